//! A Go struct that is nothing but its fields.

use gotemplate::{Map, Object, Value};

/// The shape of a struct.
pub(super) struct Layout {
    pub(super) type_name: &'static str,
    pub(super) fields: &'static [&'static str],
    /// The key of each field in JSON.
    pub(super) json_keys: &'static [&'static str],
    /// The keys that JSON has even when they are empty.
    pub(super) kept_when_empty: &'static [&'static str],
}

pub(super) struct Struct {
    pub(super) layout: &'static Layout,
    pub(super) values: Vec<Value>,
}

impl Layout {
    /// A struct with these values, in the order of the fields.
    pub(super) fn with(&'static self, values: Vec<Value>) -> Value {
        Value::object(Struct { layout: self, values })
    }
}

impl Object for Struct {
    fn type_name(&self) -> &'static str {
        self.layout.type_name
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        self.layout.fields.iter().copied().zip(self.values.iter().cloned()).collect()
    }

    fn field(&self, name: &str) -> Option<Value> {
        self.values.get(self.layout.fields.iter().position(|field| *field == name)?).cloned()
    }

    fn marshal(&self) -> Value {
        let entries = self.layout.json_keys.iter().copied().zip(self.values.iter().cloned());
        let kept = entries.filter(|(key, value)| value.is_true() || self.layout.kept_when_empty.contains(key));
        kept.collect::<Map>().into()
    }
}
