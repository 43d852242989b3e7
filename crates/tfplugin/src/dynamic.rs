//! Values whose shape the schema does not fix.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use serde_json::{Value as Json, json};
use tf_provider::value::Value;

/// Any Terraform value. Unlike `tf_provider`'s `ValueAny`, it holds fractions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Tree {
    Bool(bool),
    Number(serde_json::Number),
    String(String),
    List(Vec<Value<Tree>>),
    Map(BTreeMap<String, Value<Tree>>),
}

impl Tree {
    /// The value as JSON, or `None` while any part of it is unknown.
    pub fn known(tree: &Value<Self>) -> Option<Json> {
        Some(match tree {
            Value::Unknown => return None,
            Value::Null => Json::Null,
            Value::Value(Self::Bool(flag)) => Json::Bool(*flag),
            Value::Value(Self::Number(number)) => Json::Number(number.clone()),
            Value::Value(Self::String(text)) => Json::String(text.clone()),
            Value::Value(Self::List(items)) => Json::Array(items.iter().map(Self::known).collect::<Option<_>>()?),
            Value::Value(Self::Map(entries)) => Json::Object(
                entries.iter().map(|(key, value)| Some((key.clone(), Self::known(value)?))).collect::<Option<_>>()?,
            ),
        })
    }
}

/// The value of a `dynamic` attribute or parameter. It travels with its type, which must come
/// back unchanged: to Terraform a tuple of strings is not a list of strings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound(deserialize = "T: DeserializeOwned"))]
pub struct Dynamic<T = Value<Tree>>(ByteBuf, pub T);

impl<T> Dynamic<T> {
    /// `value_type` is in Terraform's JSON notation for types, such as `["list","string"]`.
    pub fn new(value_type: &Json, value: T) -> Self {
        Self(ByteBuf::from(value_type.to_string()), value)
    }
}

/// Terraform's notation for an object type.
pub fn object_type<'a>(fields: impl IntoIterator<Item = (&'a str, Json)>) -> Json {
    json!(["object", fields.into_iter().collect::<BTreeMap<_, _>>()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dynamic_value_keeps_its_type_and_its_unknown_parts() {
        let tree = Tree::List(vec![Value::Value(Tree::String("a".into())), Value::Unknown, Value::Null]);
        let sent = Value::Value(Dynamic::new(&json!(["list", "string"]), Value::Value(tree)));
        let received: Value<Dynamic> = rmp_serde::from_slice(&rmp_serde::to_vec_named(&sent).unwrap()).unwrap();
        assert_eq!(received, sent);
        assert_eq!(Tree::known(&received.unwrap().1), None);
    }

    #[test]
    fn an_unknown_with_refinements_is_unknown() {
        let refined = [0xc7, 3, 12, 0x81, 1, 0xc2];
        assert_eq!(rmp_serde::from_slice::<Value<Dynamic>>(&refined).unwrap(), Value::Unknown);
        assert_eq!(rmp_serde::from_slice::<Value<Tree>>(&refined).unwrap(), Value::Unknown);
    }
}
