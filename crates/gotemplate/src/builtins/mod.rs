//! Go's predefined functions.

mod collections;
mod compare;
mod escape;

use crate::{Error, Function, Functions, Result, Str, Value, format};

pub(crate) fn register(functions: &mut Functions) {
    functions
        .insert("and", short_circuit(false))
        .insert("or", short_circuit(true))
        .add("not", |value: Value| !value.is_true())
        .add("call", call)
        .add("eq", compare::equals_any)
        .add("ne", |a: Value, b: Value| compare::equal(&a, &b).map(|equal| !equal))
        .add("lt", |a: Value, b: Value| compare::less(&a, &b))
        .add("le", |a: Value, b: Value| compare::less_or_equal(&a, &b))
        .add("gt", |a: Value, b: Value| compare::less_or_equal(&a, &b).map(|at_most| !at_most))
        .add("ge", |a: Value, b: Value| compare::less(&a, &b).map(|less| !less))
        .add("index", collections::index)
        .add("len", collections::len)
        .add("slice", collections::slice)
        .add("print", format::sprint)
        .add("println", format::sprintln)
        .add("printf", |text: Str, arguments: &[Value]| format::sprintf(&text, arguments))
        .add("html", escape::html)
        .add("js", escape::js)
        .add("urlquery", escape::url_query);
}

/// The executor evaluates these itself. The function only supplies the signature.
fn short_circuit(stop: bool) -> Function {
    let mut function = Function::new(|first: Value, _: &[Value]| first);
    function.stops_at = Some(stop);
    function
}

/// No [`Value`] is a function, so there is never anything to call.
fn call(callee: Value, _: &[Value]) -> Result<Value> {
    Err(match callee {
        Value::Nil => Error::new("call of nil"),
        other => Error::new(format!("non-function of type {}", other.type_name())),
    })
}
