//! A resource's attributes in a state file, turned into a value of the current schema.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use serde_json::{Value as Json, json};
use tf_provider::schema::{Attribute, AttributeType, Block};

use super::dynamic::{Dynamic, object_type};
use super::schema::{body, fields, is_write_only};

/// JSON, except that dynamic attributes carry their type.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Conformed {
    Plain(Json),
    Dynamic(Dynamic<Json>),
    List(Vec<Conformed>),
    Object(BTreeMap<String, Conformed>),
}

/// Gives `stored` exactly the schema's attributes: one that it lacks is null, and an absent block is `[]`.
pub(crate) fn conform(block: &Block, mut stored: Json) -> Conformed {
    let mut conformed = attributes(&block.attributes, &mut stored);
    for (name, child) in &block.blocks {
        let items = if let Json::Array(items) = take(&mut stored, name) { items } else { Vec::new() };
        let items = items.into_iter().map(|item| conform(body(child), item));
        conformed.insert(name.clone(), Conformed::List(items.collect()));
    }
    Conformed::Object(conformed)
}

fn attributes(attributes: &HashMap<String, Attribute>, stored: &mut Json) -> BTreeMap<String, Conformed> {
    let conform_one = |(name, attribute): (&String, &Attribute)| {
        let value = if is_write_only(name) { Json::Null } else { take(stored, name) };
        (name.clone(), typed(&attribute.attr_type, value))
    };
    attributes.iter().map(conform_one).collect()
}

fn typed(kind: &AttributeType, mut value: Json) -> Conformed {
    let object = |fields, mut item: Json| match item {
        Json::Null => Conformed::Plain(item),
        _ => Conformed::Object(attributes(fields, &mut item)),
    };
    match (kind, fields(kind), &mut value) {
        (_, _, Json::Null) => Conformed::Plain(value),
        (AttributeType::Any, ..) => Conformed::Dynamic(dynamic(value)),
        (AttributeType::AttributeSingle(fields), ..) => object(fields, value),
        (_, Some(fields), Json::Array(items)) => Conformed::List(items.drain(..).map(|i| object(fields, i)).collect()),
        (_, Some(fields), Json::Object(entries)) => Conformed::Object(
            entries.iter_mut().map(|(key, item)| (key.clone(), object(fields, item.take()))).collect(),
        ),
        _ => Conformed::Plain(value),
    }
}

/// Terraform stores a dynamic attribute as `{value, type}`; hashicorp/helm's typed ones are bare.
fn dynamic(mut stored: Json) -> Dynamic<Json> {
    match stored.as_object() {
        Some(entries) if entries.keys().eq(["type", "value"]) => {
            let value = stored["value"].take();
            Dynamic::new(&stored["type"], value)
        }
        _ => Dynamic::new(&implied_type(&stored), stored),
    }
}

/// The type that the same literal has in a configuration.
fn implied_type(value: &Json) -> Json {
    match value {
        Json::Null => json!("dynamic"),
        Json::Bool(_) => json!("bool"),
        Json::Number(_) => json!("number"),
        Json::String(_) => json!("string"),
        Json::Array(items) => json!(["tuple", items.iter().map(implied_type).collect::<Vec<_>>()]),
        Json::Object(entries) => object_type(entries.iter().map(|(key, value)| (key.as_str(), implied_type(value)))),
    }
}

fn take(object: &mut Json, name: &str) -> Json {
    object.get_mut(name).map(Json::take).unwrap_or_default()
}
