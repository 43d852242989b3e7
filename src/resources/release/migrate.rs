//! Opens the states that hashicorp/helm wrote, in schema versions 0, 1 (its 2.x line) and 2.

use serde_json::{Map, Value as Json, json};

use super::metadata::{NUMBER_FIELDS, TEXT_FIELDS};
use super::model::Arguments;
use crate::arguments::rank_in_2x;

pub(super) fn migrate(version: i64, attributes: &mut Json) {
    let Some(attributes) = attributes.as_object_mut() else { return };
    if version < 2 {
        from_blocks(attributes);
    }
    add_defaults(attributes);
}

/// In 2.x `metadata` and `postrender` were lists of at most one block, and an empty list of values was null's twin.
fn from_blocks(attributes: &mut Map<String, Json>) {
    for name in ["metadata", "postrender"] {
        if let Some(Json::Array(blocks)) = attributes.get_mut(name) {
            attributes[name] = blocks.pop().unwrap_or_default();
        }
    }
    for name in ["set", "set_sensitive"] {
        if let Some(Json::Array(entries)) = attributes.get_mut(name) {
            entries.sort_by_cached_key(|entry| {
                let [name, kind, value] = ["name", "type", "value"].map(|it| entry[it].as_str().unwrap_or_default());
                rank_in_2x(name, kind, value)
            });
        }
    }
    if let Some(Json::Object(metadata)) = attributes.get_mut("metadata") {
        // The dates and the notes came late in 2.x. The next refresh fills them in.
        let blanks =
            TEXT_FIELDS.map(|name| (name, json!(""))).into_iter().chain(NUMBER_FIELDS.map(|name| (name, json!(0))));
        for (name, blank) in blanks {
            fill(metadata, name, blank);
        }
    }
}

/// Arguments that a version did not have yet get their defaults, so that they plan as unchanged.
fn add_defaults(attributes: &mut Map<String, Json>) {
    let Ok(Json::Object(defaults)) = serde_json::to_value(Arguments::default().for_state()) else { return };
    for (name, default) in defaults {
        fill(attributes, &name, default);
    }
}

fn fill(object: &mut Map<String, Json>, name: &str, default: Json) {
    let value = object.entry(name).or_insert(Json::Null);
    if value.is_null() {
        *value = default;
    }
}
