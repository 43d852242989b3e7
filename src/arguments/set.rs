//! The entries of `set`, `set_list`, `set_sensitive` and `set_wo`.

use chart::values::{Body, SetKind};
use serde::{Deserialize, Serialize};
use tf_provider::schema::AttributeType;
use tf_provider::value::Value;
use tfplugin::schema::{Text, list_of, objects, optional, required};

use super::{Known, known, known_items};
use crate::problem::Problem;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Setting {
    name: Value<String>,
    pub(super) value: Value<String>,
    #[serde(rename = "type")]
    kind: Value<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ListSetting {
    name: Value<String>,
    pub(super) value: Value<Vec<Value<String>>>,
}

const NAME: &str = "A path such as `a.b[0].c`. `\\.` is a dot within a key.";

impl Setting {
    #[rustfmt::skip]
    pub(crate) fn list_type() -> AttributeType {
        objects([
            required("name", Text, NAME),
            optional("value", Text, "The value. Under `auto` and `string`, a comma in it is written `\\,`. Null or omitted, it is the empty string, with a warning."),
            optional("type", Text, "`auto` (the default, as Helm's `--set`), `string` (as `--set-string`), `literal` (YAML, under one top-level key), `verbatim` (text, untouched) or `json`."),
        ])
    }

    /// An entry of the default type.
    pub(crate) fn new(name: String, value: String) -> Self {
        Self { name: name.into(), value: value.into(), kind: Value::Null }
    }

    /// The `name`, which is empty while it is unknown.
    pub(crate) fn path(&self) -> &str {
        self.name.as_deref_option().unwrap_or_default()
    }

    /// hashicorp/helm stores an omitted `type` as `""`.
    pub(crate) fn is_equivalent(&self, other: &Self) -> bool {
        let kind = |setting: &Self| setting.kind().ok().and_then(Result::ok);
        self.name == other.name && self.value == other.value && kind(self).is_some() && kind(self) == kind(other)
    }

    pub(super) fn body(&self, argument: &'static str, index: usize) -> Known<Body> {
        let kind = self.kind()?.map_err(|_| {
            let detail = format!(
                "{argument}[{index}].type must be \"auto\", \"string\", \"literal\", \"verbatim\" or \"json\"."
            );
            Problem::invalid_item(argument, index, detail)
        })?;
        let name = required_field(&self.name, argument, index, "name")?.clone();
        Ok(match known(&self.value)? {
            Some(value) => Body::Set { name, value: value.clone(), kind },
            None => Body::SetNull { name, kind },
        })
    }

    fn kind(&self) -> Known<Result<SetKind, String>> {
        Ok(known(&self.kind)?.map_or("", String::as_str).parse())
    }
}

impl ListSetting {
    pub(super) fn list_type() -> AttributeType {
        objects([
            required("name", Text, NAME),
            required("value", list_of(Text), "The items, each typed as `auto`. A comma does not split one."),
        ])
    }

    pub(super) fn body(&self, argument: &'static str, index: usize) -> Known<Body> {
        let name = required_field(&self.name, argument, index, "name")?.clone();
        required_field(&self.value, argument, index, "value")?;
        Ok(Body::SetList { name, items: known_items(&self.value)? })
    }
}

/// Terraform takes every field as optional where a list is written as blocks.
pub(super) fn required_field<'a, T>(
    field: &'a Value<T>,
    argument: &'static str,
    index: usize,
    name: &str,
) -> Known<&'a T> {
    let missing = || Problem::invalid_item(argument, index, format!("{argument}[{index}].{name} is required."));
    Ok(known(field)?.ok_or_else(missing)?)
}
