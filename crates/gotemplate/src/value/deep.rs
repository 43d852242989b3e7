//! Copying and comparing whole values.

use std::rc::Rc;

use crate::{List, Map, Result, Value, Walk};

impl Value {
    /// A copy that shares no map with the original. Types are kept, and a lazy map's copy stays lazy.
    pub fn deep_copy(&self) -> Result<Self> {
        copy(self, &mut Walk::new())
    }

    /// Go's `reflect.DeepEqual`: values of different types always differ.
    #[inline]
    pub fn deep_equal(&self, other: &Self) -> Result<bool> {
        match (self, other) {
            (Self::Str(a), Self::Str(b)) => Ok(a == b),
            (Self::Str(_), _) => Ok(false),
            _ => equal(self, other, &mut Walk::new()),
        }
    }
}

fn copy(value: &Value, walk: &mut Walk) -> Result<Value> {
    match value {
        Value::Map(map) if !map.is_nil() => walk.nested(|walk| {
            let mut entries = map.loaded_entries();
            for (_, item) in &mut entries {
                copy_in_place(item, walk)?;
            }
            Ok(map.with_loaded_entries(entries).into())
        }),
        // Lists are immutable, so one that leads to no map is as good as its copy.
        Value::List(list) if list.iter().any(Value::is_container) => walk.nested(|walk| {
            let mut items = list.to_vec();
            for item in &mut items {
                copy_in_place(item, walk)?;
            }
            Ok(List::typed(list.go_type(), items).into())
        }),
        _ => Ok(value.clone()),
    }
}

fn copy_in_place(value: &mut Value, walk: &mut Walk) -> Result<()> {
    if value.is_container() {
        *value = copy(value, walk)?;
    }
    Ok(())
}

fn equal(a: &Value, b: &Value, walk: &mut Walk) -> Result<bool> {
    Ok(match (a, b) {
        (Value::Nil, Value::Nil) => true,
        (Value::Bool(a), Value::Bool(b)) => a == b,
        (Value::Int(a), Value::Int(b)) | (Value::Int64(a), Value::Int64(b)) => a == b,
        (Value::Uint8(a), Value::Uint8(b)) => a == b,
        (Value::Uint64(a), Value::Uint64(b)) => a == b,
        (Value::Float(a), Value::Float(b)) => a == b,
        (Value::Complex(a, i), Value::Complex(b, j)) => a == b && i == j,
        (Value::Str(a), Value::Str(b)) | (Value::Bytes(a), Value::Bytes(b)) => a == b,
        _ if a.type_name() != b.type_name() => false,
        (Value::List(a), Value::List(b)) => {
            a.address() == b.address()
                || a.is_nil() == b.is_nil() && a.len() == b.len() && all_equal(a.iter().zip(b.iter()), walk)?
        }
        (Value::Map(a), Value::Map(b)) => a.is_same(b) || a.is_nil() == b.is_nil() && same_entries(a, b, walk)?,
        (Value::Object(a), Value::Object(b)) => {
            let (a_fields, b_fields) = (a.fields(), b.fields());
            let fields = a_fields.iter().zip(&b_fields).map(|(a, b)| (&a.1, &b.1));
            Rc::ptr_eq(a, b)
                || a.string() == b.string()
                    && equal(&a.underlying().unwrap_or_default(), &b.underlying().unwrap_or_default(), walk)?
                    && all_equal(fields, walk)?
        }
        _ => false,
    })
}

fn same_entries(a: &Map, b: &Map, walk: &mut Walk) -> Result<bool> {
    if a.len() != b.len() {
        return Ok(false);
    }
    let (a, b) = (a.entries(), b.entries());
    Ok(a.iter().zip(&b).all(|(a, b)| a.0 == b.0) && all_equal(a.iter().zip(&b).map(|(a, b)| (&a.1, &b.1)), walk)?)
}

fn all_equal<'a>(pairs: impl Iterator<Item = (&'a Value, &'a Value)>, walk: &mut Walk) -> Result<bool> {
    walk.nested(|walk| {
        for (a, b) in pairs {
            if !equal(a, b, walk.count_item()?)? {
                return Ok(false);
            }
        }
        Ok(true)
    })
}
