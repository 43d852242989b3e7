//! A value on the wire, opened without a model.

use std::collections::BTreeMap;
use std::ops::Index;

use crate::Problem;
use crate::proto::DynamicValue;

/// Any value that Terraform sends. Unlike `Tree`, it carries the types of dynamic attributes through untouched.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Node {
    #[default]
    Null,
    Unknown,
    Bool(bool),
    Text(String),
    List(Vec<Node>),
    Object(BTreeMap<String, Node>),
    /// A number, or the type of a dynamic value.
    Opaque(rmpv::Value),
}

impl Node {
    pub(super) fn decode(encoded: Option<&DynamicValue>) -> Result<Self, Problem> {
        let Some(encoded) = encoded.filter(|encoded| !encoded.msgpack.is_empty()) else { return Ok(Self::Null) };
        let value = rmpv::decode::read_value(&mut encoded.msgpack.as_slice());
        value.map(Self::from).map_err(|error| Problem::new("Cannot read Terraform's request", error))
    }

    pub(super) fn encode(self) -> DynamicValue {
        let mut msgpack = Vec::new();
        rmpv::encode::write_value(&mut msgpack, &self.into()).expect("a vector takes every write");
        DynamicValue { msgpack }
    }

    /// The text, or `""` for anything else.
    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    /// The items of a list; anything else has none.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub fn items_mut(&mut self) -> &mut [Self] {
        if let Self::List(items) = self { items } else { &mut [] }
    }

    /// An object's field, which is added as null if it is absent.
    pub fn field_mut(&mut self, name: &str) -> Option<&mut Self> {
        if let Self::Object(fields) = self { Some(fields.entry(name.into()).or_default()) } else { None }
    }

    /// Sets a field, if this is an object.
    pub(super) fn set(&mut self, name: &str, value: Self) {
        if let Some(field) = self.field_mut(name) {
            *field = value;
        }
    }

    pub(super) fn remove(&mut self, name: &str) {
        if let Self::Object(fields) = self {
            fields.remove(name);
        }
    }
}

/// An object's field, or null.
impl Index<&str> for Node {
    type Output = Self;

    fn index(&self, name: &str) -> &Self {
        match self {
            Self::Object(fields) => fields.get(name).unwrap_or(&Self::Null),
            _ => &Self::Null,
        }
    }
}

impl From<rmpv::Value> for Node {
    fn from(value: rmpv::Value) -> Self {
        match value {
            rmpv::Value::Nil => Self::Null,
            rmpv::Value::Ext(..) => Self::Unknown,
            rmpv::Value::Boolean(flag) => Self::Bool(flag),
            rmpv::Value::String(text) if text.is_str() => Self::Text(text.into_str().unwrap_or_default()),
            rmpv::Value::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            rmpv::Value::Map(entries) => {
                let field =
                    |(key, value): (rmpv::Value, _)| (key.as_str().unwrap_or_default().into(), Self::from(value));
                Self::Object(entries.into_iter().map(field).collect())
            }
            other => Self::Opaque(other),
        }
    }
}

impl From<Node> for rmpv::Value {
    fn from(node: Node) -> Self {
        match node {
            Node::Null => Self::Nil,
            Node::Unknown => Self::Ext(0, vec![0]),
            Node::Bool(flag) => flag.into(),
            Node::Text(text) => text.into(),
            Node::List(items) => items.into_iter().map(Self::from).collect(),
            Node::Object(fields) => {
                Self::Map(fields.into_iter().map(|(key, value)| (key.into(), value.into())).collect())
            }
            Node::Opaque(value) => value,
        }
    }
}

/// For tests: JSON, in which the text `"?"` is an unknown.
#[cfg(any(test, feature = "testing"))]
impl From<serde_json::Value> for Node {
    fn from(json: serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(flag) => Self::Bool(flag),
            Json::Number(number) => Self::Opaque(number.as_i64().unwrap().into()),
            Json::String(text) if text == "?" => Self::Unknown,
            Json::String(text) => Self::Text(text),
            Json::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Json::Object(fields) => Self::Object(fields.into_iter().map(|(key, value)| (key, value.into())).collect()),
        }
    }
}
