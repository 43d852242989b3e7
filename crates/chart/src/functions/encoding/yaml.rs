//! Helm's YAML functions.

use gotemplate::{Error, Functions, List, Map, Result, Str, Type, Value};

use super::{ERROR_KEY, mismatch, or_empty};
use crate::HelmVersion;
use crate::yaml::{self, Cause};

pub(super) fn register(functions: &mut Functions, version: HelmVersion) {
    if version.behavior().has_must_encoders {
        functions.add("mustToYaml", |value: Value| yaml::to_yaml(&value).map(without_last_break));
    }
    functions
        .add("toYaml", |value: Value| finish(yaml::to_yaml(&value)))
        .add("toYamlPretty", |value: Value| finish(yaml::to_yaml_pretty(&value)))
        .add("fromYaml", |text: Str| {
            let map = read(&text, Type::MAP, |value| value.as_map().cloned());
            map.map(|map| map.unwrap_or_else(|complaint| Map::from_iter([(ERROR_KEY, complaint.into())])))
        })
        .add("fromYamlArray", |text: Str| {
            let list = read(&text, Type::LIST, |value| value.as_list().cloned());
            list.map(|list| list.unwrap_or_else(|complaint| List::from(vec![complaint.into()])))
        });
}

fn finish(text: Result<String>) -> Result<Str> {
    or_empty(text).map(without_last_break)
}

fn without_last_break(text: String) -> Str {
    text.strip_suffix('\n').unwrap_or(&text).into()
}

/// The document as a `wanted`, or Helm's complaint. Only passing a limit is an error.
fn read<T: Default>(text: &[u8], wanted: &Type, pick: fn(&Value) -> Option<T>) -> Result<Result<T, String>> {
    Ok(match yaml::from_yaml(text) {
        Ok(Value::Nil) => Ok(T::default()),
        Ok(value) => pick(&value)
            .ok_or_else(|| format!("error unmarshaling JSON: while decoding JSON: {}", mismatch(&value, wanted))),
        Err(error) if matches!(error.cause, Cause::TooDeep | Cause::TooLarge) => {
            return Err(Error::new(format!("the text passes a limit: {error}")));
        }
        Err(error) => Err(error.helm_message()),
    })
}
