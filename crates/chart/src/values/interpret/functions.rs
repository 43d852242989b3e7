//! The functions that expressions have besides Helm's.

use std::sync::LazyLock;

use gotemplate::{Error, Executor, Functions, Result, Str, Value};

use super::evaluator::Evaluator;
use super::expression::Name;
use super::node::UNITS;
use super::output::{DROPPED, envelope};
use crate::helm_version::PerVersion;
use crate::render::helm_functions;
use crate::values::{Path, Step};

const PRESERVE_TYPE: &str = "preserve-type";
pub(super) const SET_ONLY_IF: &str = "set-only-if";
pub(super) const SET_IF_DEFINED: &str = "set-if-defined";

pub(super) static FUNCTIONS: LazyLock<PerVersion<Functions>> = LazyLock::new(|| {
    PerVersion::new(|version| {
        let mut functions = helm_functions(version);
        functions.add("eval", eval).add("preserveType", preserve_type).add("unitName", unit_name);
        functions.add("include", include);
        functions
    })
});

/// The interpreted value at a path. A path that leads nowhere is an error, since it is most likely a slip.
fn eval(executor: &Executor, path: Str) -> Result<Value> {
    let text = path.to_text();
    let path: Path = text.parse().map_err(|cause| format!("{text:?} is not a path: {cause}"))?;
    let root = Evaluator::of(executor)?.values();
    let found = path.steps().iter().try_fold(Value::Map(root), |value, step| match step {
        Step::Key(key) => value.as_map()?.get(key),
        Step::Index(index) => value.as_list()?.item(*index),
    });
    found.ok_or_else(|| Error::new(format!("there is no value at {path}")))
}

fn preserve_type(executor: &Executor, value: Value) -> Result<Value> {
    let evaluator = Evaluator::of(executor)?;
    evaluator.preserve(|| value.to_json().map(|json| envelope(&json))).map(Value::from)
}

/// It takes `.` for the sake of existing files, but needs no argument.
fn unit_name(executor: &Executor, _: &[Value]) -> Result<Value> {
    let evaluator = Evaluator::of(executor)?;
    match evaluator.current_unit() {
        Some(Name::Written(name)) => Ok((*name).into()),
        Some(Name::Computed(key)) => {
            Ok(evaluator.read(&key).and_then(|key| key.value.as_ref()).map(Value::from).unwrap_or_default())
        }
        None => Err(Error::new(format!("this expression is not inside an entry of `{UNITS}`"))),
    }
}

/// Helm's `include`, with three named templates that exist whatever the chart.
fn include(executor: &Executor, name: Str, argument: Value) -> Result<Value> {
    let kept = match (&*name.to_text(), argument.as_list()) {
        (PRESERVE_TYPE, _) => Some(argument),
        (SET_IF_DEFINED, _) => Some(argument).filter(|value| !value.is_nil()),
        (SET_ONLY_IF, Some(pair)) if pair.len() >= 2 => pair[1].is_true().then(|| pair[0].clone()),
        (SET_ONLY_IF, _) => return Err(Error::new(format!("{SET_ONLY_IF} needs `tuple VALUE CONDITION`"))),
        _ => return executor.execute(&name, argument).map(Value::from),
    };
    kept.map_or_else(|| Ok(DROPPED.into()), |value| preserve_type(executor, value))
}
