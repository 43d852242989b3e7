//! `index`, `slice` and `len`.

use crate::{Error, List, Result, Value};

pub(super) fn len(value: Value) -> Result<usize> {
    match value {
        Value::Str(text) | Value::Bytes(text) => Ok(text.len()),
        Value::List(list) => Ok(list.count()),
        Value::Map(map) => Ok(map.len()),
        Value::Nil => Err("len of nil pointer".into()),
        other => Err(format!("len of type {}", other.type_name()).into()),
    }
}

pub(super) fn index(collection: Value, keys: &[Value]) -> Result<Value> {
    if collection.is_nil() {
        return Err("index of untyped nil".into());
    }
    keys.iter().try_fold(collection, |collection, key| match (&collection, key) {
        (Value::Map(map), Value::Str(key)) => Ok(map.get(key).unwrap_or_else(|| map.go_type().element.zero())),
        (Value::Map(_), Value::Nil) => Err("value is nil; should be of type string".into()),
        (Value::Map(_), _) => Err(format!("value has type {}; should be string", key.type_name()).into()),
        (Value::List(list), _) => at(key, |index| list.item(index)),
        (Value::Str(text) | Value::Bytes(text), _) => at(key, |index| text.get(index).copied().map(Value::Uint8)),
        (Value::Nil, _) => Err("index of nil pointer".into()),
        _ => Err(format!("can't index item of type {}", collection.type_name()).into()),
    })
}

/// Applies `get` to an index, which must be an integer that `get` accepts.
fn at<T>(index: &Value, get: impl FnOnce(usize) -> Option<T>) -> Result<T> {
    let number = index.underlying().as_integer().ok_or_else(|| match index {
        Value::Nil => Error::new("cannot index slice/array with nil"),
        _ => Error::new(format!("cannot index slice/array with type {}", index.type_name())),
    })?;
    usize::try_from(number).ok().and_then(get).ok_or_else(|| format!("index out of range: {number}").into())
}

pub(super) fn slice(collection: Value, indexes: &[Value]) -> Result<Value> {
    let bounds = |length: usize| {
        let mut bounds = [0, length, length];
        if indexes.len() > bounds.len() {
            return Err(Error::new(format!("too many slice indexes: {}", indexes.len())));
        }
        for (bound, index) in bounds.iter_mut().zip(indexes) {
            *bound = at(index, |index| (index <= length).then_some(index))?;
        }
        match bounds.windows(2).find(|pair| pair[0] > pair[1]) {
            Some(pair) => Err(format!("invalid slice index: {} > {}", pair[0], pair[1]).into()),
            None => Ok(bounds[0]..bounds[1]),
        }
    };
    match &collection {
        Value::Str(_) if indexes.len() == 3 => Err("cannot 3-index slice a string".into()),
        Value::Str(text) => Ok(text[bounds(text.len())?].into()),
        Value::Bytes(bytes) => Ok(Value::Bytes(bytes[bounds(bytes.len())?].into())),
        Value::List(list) => Ok(List::typed(list.go_type(), list[bounds(list.len())?].to_vec()).into()),
        Value::Nil => Err("slice of untyped nil".into()),
        other => Err(format!("can't slice item of type {}", other.type_name()).into()),
    }
}
