//! `eq`, `lt` and their kin. Integers of any type compare with each other; nothing else is converted.

use std::rc::Rc;

use crate::{Error, Kind, Result, Str, Value};

/// A value of one of the kinds that Go compares directly.
#[derive(PartialEq)]
enum Basic {
    Bool(bool),
    Integer(i128),
    Float(f64),
    Complex(f64, f64),
    Text(Str),
}

fn basic(value: &Value) -> Option<Basic> {
    Some(match value {
        Value::Bool(flag) => Basic::Bool(*flag),
        Value::Float(number) => Basic::Float(*number),
        Value::Complex(real, imaginary) => Basic::Complex(*real, *imaginary),
        Value::Str(text) => Basic::Text(text.clone()),
        Value::Object(object) => basic(&object.underlying()?)?,
        other => Basic::Integer(other.as_integer()?),
    })
}

pub(super) fn equals_any(value: Value, candidates: &[Value]) -> Result<bool> {
    if candidates.is_empty() {
        return Err("missing argument for comparison".into());
    }
    for candidate in candidates {
        if equal(&value, candidate)? {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(super) fn equal(a: &Value, b: &Value) -> Result<bool> {
    if let (Value::Str(a), Value::Str(b)) = (a, b) {
        return Ok(a == b);
    }
    match (basic(a), basic(b)) {
        (Some(x), Some(y)) if std::mem::discriminant(&x) == std::mem::discriminant(&y) => Ok(x == y),
        (None, None) => equal_composites(a, b),
        _ if a.is_nil() || b.is_nil() => Ok(false),
        _ => Err(incompatible(a, b)),
    }
}

fn equal_composites(a: &Value, b: &Value) -> Result<bool> {
    if a.kind() != b.kind() && !a.is_nil() && !b.is_nil() {
        return Err(format!("non-comparable types {} and {}", a.type_name(), b.type_name()).into());
    }
    match (a, b) {
        _ if is_any_nil(a) || is_any_nil(b) => Ok(is_any_nil(a) == is_any_nil(b)),
        (Value::Object(x), Value::Object(y)) if b.kind() == Kind::Pointer => Ok(Rc::ptr_eq(x, y)),
        (_, Value::Object(_)) if is_comparable(b) => a.deep_equal(b),
        _ => Err(format!("non-comparable type {}", b.type_name()).into()),
    }
}

/// Go compares no slice or map, and no struct that holds one.
fn is_comparable(value: &Value) -> bool {
    match value {
        Value::Object(object) if value.kind() == Kind::Struct => {
            object.fields().iter().all(|(_, field)| is_comparable(field))
        }
        _ => !matches!(value.kind(), Kind::Slice | Kind::Map),
    }
}

fn is_any_nil(value: &Value) -> bool {
    match value {
        Value::List(list) => list.is_nil(),
        Value::Map(map) => map.is_nil(),
        other => other.is_nil(),
    }
}

pub(super) fn less(a: &Value, b: &Value) -> Result<bool> {
    match (basic(a), basic(b)) {
        (Some(Basic::Integer(x)), Some(Basic::Integer(y))) => Ok(x < y),
        (Some(Basic::Float(x)), Some(Basic::Float(y))) => Ok(x < y),
        (Some(Basic::Text(x)), Some(Basic::Text(y))) => Ok(x < y),
        (Some(x), Some(y)) if std::mem::discriminant(&x) != std::mem::discriminant(&y) => Err(incompatible(a, b)),
        _ => Err("invalid type for comparison".into()),
    }
}

pub(super) fn less_or_equal(a: &Value, b: &Value) -> Result<bool> {
    Ok(less(a, b)? || equal(a, b)?)
}

fn incompatible(a: &Value, b: &Value) -> Error {
    format!("incompatible types for comparison: {} and {}", a.type_name(), b.type_name()).into()
}
