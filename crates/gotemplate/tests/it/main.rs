//! Tests of what the engine adds to Go's language: errors, limits, host types and re-entrant calls.
//! The language itself is compared with Helm in the chart crate's fixtures.

mod errors;
mod host;
mod limits;
mod sets;

use std::sync::{Arc, LazyLock};

use gotemplate::{Error, Executor, Functions, Int, Map, Result, Str, Template, TemplateSet, Value};
use serde_json::json;

static FUNCTIONS: LazyLock<Functions> = LazyLock::new(|| {
    let mut functions = Functions::new();
    functions
        .add("include", |executor: &Executor, name: Str, dot: Value| executor.execute(name, dot))
        .add("tpl", |executor: &Executor, text: Str, dot: Value| executor.execute_text(&text, dot))
        .add("fail", |message: Str| Err::<Value, _>(Error::raised(message)))
        .add("upper", |text: Str| text.to_ascii_uppercase())
        .add("list", |items: &[Value]| items.to_vec())
        .add("dict", Map::new)
        .add("zeros", |Int(count): Int| vec![0_u8; count as usize])
        .add("deepCopy", |value: Value| value.deep_copy())
        .add("set", |map: Map, key: Str, value: Value| {
            map.insert(key, value);
            map
        });
    functions
});

/// Adds the files in order and runs the last, on a stack of the stated size.
fn render_files(files: &[(&str, &str)], dot: fn() -> Value) -> Result<String> {
    let run = || {
        let mut set = TemplateSet::new();
        for (name, source) in files {
            set.add(name, Arc::new(Template::parse(name, source.as_bytes(), &FUNCTIONS)?));
        }
        let executor = Executor::new(Arc::new(set), &FUNCTIONS).with_recursion_limit(1_001);
        executor.execute(files[files.len() - 1].0, dot()).map(|output| String::from_utf8(output).unwrap())
    };
    let builder = std::thread::Builder::new().stack_size(gotemplate::limits::STACK_BYTES);
    std::thread::scope(|scope| builder.spawn_scoped(scope, run).unwrap().join().unwrap())
}

fn data() -> Value {
    Value::from(&json!({"Values": {"image": {"name": "web"}, "ports": [{"port": 80}]}}))
}

fn render(source: &str) -> Result<String> {
    render_files(&[("a.yaml", source)], data)
}

#[track_caller]
fn failure(source: &str) -> Error {
    render(source).expect_err(source)
}
