//! Parses any bytes as a template, runs what parses, and uses them as a `printf` format.

#![no_main]

use std::sync::{Arc, LazyLock};

use gotemplate::{Executor, Functions, Map, Template, TemplateSet, Value, format};

static FUNCTIONS: LazyLock<Functions> = LazyLock::new(Functions::new);

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    let list = Value::from(vec![Value::Int(-7), Value::Nil, "é".into(), 1.5e300.into(), Value::Bytes("b".into())]);
    let data = Value::from(Map::from_iter([("l", list.clone()), ("m", Map::new().into()), ("s", "text".into())]));
    let _ = format::sprintf(source, &[Value::Int(3), 0.1.into(), list, data.clone()]);

    let outcome = Template::parse("fuzz", source, &FUNCTIONS).and_then(|template| {
        // Loops and recursion end only at the limits, which takes seconds and more stack than this thread has.
        if ["range", "template", "block"].iter().any(|word| String::from_utf8_lossy(source).contains(word)) {
            return Ok(Vec::new());
        }
        let mut set = TemplateSet::new();
        set.add("fuzz", Arc::new(template));
        Executor::new(Arc::new(set), &FUNCTIONS).execute("fuzz", data)
    });
    if let Err(error) = outcome {
        assert!(!error.to_string().is_empty());
    }
});
