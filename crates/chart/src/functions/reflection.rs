//! Types, kinds, and copying or comparing whole values.

use gotemplate::{Error, Functions, List, Result, Str, Type, Value};

use super::{AddAll, versions};

pub(super) fn register(functions: &mut Functions) {
    functions
        .add("typeOf", |value: Value| value.type_name())
        .add("typeIs", |name: Str, value: Value| value.type_name().as_bytes() == &*name)
        .add("typeIsLike", |name: Str, value: Value| {
            let found = value.type_name().as_bytes();
            found == &*name || found.strip_prefix(b"*") == Some(&name)
        })
        .add("kindOf", |value: Value| value.kind().name())
        .add("kindIs", |name: Str, value: Value| value.kind().name().as_bytes() == &*name)
        .add("deepEqual", |a: Value, b: Value| a.deep_equal(&b))
        .add_all(&["deepCopy", "mustDeepCopy"], deep_copy);
}

fn deep_copy(value: Value) -> Result<Value> {
    match &value {
        Value::Nil => Err(Error::new("cannot copy nil; give it a default, as in `default dict`")),
        // Other lists never change, but `sortAlpha` sorts these in place.
        Value::List(list) if list.go_type().name == Type::STRINGS.name && !list.is_nil() => {
            Ok(List::typed(Type::STRINGS, list.to_vec()).into())
        }
        _ => versions::blank_copy(&value).map_or_else(|| value.deep_copy(), Ok),
    }
}
