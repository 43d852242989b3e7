//! The functions that need the render itself: `include`, `tpl`, `required`, `fail` and `lookup`.

use std::cell::Cell;
use std::sync::LazyLock;

use bstr::ByteSlice;
use gotemplate::format::NO_VALUE;
use gotemplate::{Error, Executor, Functions, Map, Result, Str, Value};

use super::{Influences, Options};
use crate::HelmVersion;
use crate::helm_version::PerVersion;

/// The functions of a chart's templates.
pub(super) static FUNCTIONS: LazyLock<PerVersion<Functions>> = LazyLock::new(|| PerVersion::new(helm_functions));

/// Notes what templates read of the cluster and the revision.
#[derive(Default)]
pub(crate) struct Trace(Cell<Influences>);

impl Trace {
    /// What was read since the last call. Randomness and the clock are the `Entropy`'s to tell.
    pub(crate) fn take(&self) -> Influences {
        self.0.take()
    }

    pub(super) fn note(&self, mark: impl FnOnce(&mut Influences)) {
        let mut influences = self.0.get();
        mark(&mut influences);
        self.0.set(influences);
    }
}

/// Present as state of the executor when `required` and `fail` must not stop it, as under `lint`.
#[derive(Default)]
pub(super) struct Lenient(Cell<bool>);

impl Lenient {
    /// Whether one of them would have.
    pub(super) fn was_needed(&self) -> bool {
        self.0.get()
    }
}

/// Every function that Helm offers. They need the state that a `Stage` attaches.
pub(crate) fn helm_functions(version: HelmVersion) -> Functions {
    let mut functions = Functions::new();
    crate::functions::register(&mut functions, version);
    functions
        .add("include", |executor: &Executor, name: Str, dot: Value| executor.execute(name, dot))
        .add("tpl", |executor: &Executor, text: Str, dot: Value| executor.execute_text(&text, dot).map(drop_no_value))
        .add("required", required)
        .add("fail", fail)
        .add("lookup", lookup);
    functions
}

/// Helm removes what Go prints for a missing value.
pub(crate) fn drop_no_value(text: Vec<u8>) -> Vec<u8> {
    if text.contains_str(NO_VALUE) { text.replace(NO_VALUE, "") } else { text }
}

fn required(executor: &Executor, message: Str, value: Value) -> Result<Value> {
    if value.is_nil() || value.as_str().is_some_and(|text| text.is_empty()) {
        return fail(executor, message);
    }
    Ok(value)
}

fn fail(executor: &Executor, message: Str) -> Result<Value> {
    executor.state::<Lenient>().map_err(|_| Error::raised(message))?.0.set(true);
    Ok("".into())
}

fn lookup(executor: &Executor, api_version: Str, kind: Str, namespace: Str, name: Str) -> Result<Value> {
    executor.state::<Trace>()?.note(|read| read.lookup = true);
    let Some(cluster) = &executor.state::<Options>()?.lookup else { return Ok(Map::new().into()) };
    let found = cluster.lookup(&api_version.to_text(), &kind.to_text(), &namespace.to_text(), &name.to_text());
    Ok(found.map_err(Error::new)?.map_or_else(|| Map::new().into(), |object| Value::from(&object)))
}
