//! `provider::helm::env_refs`.

use std::collections::BTreeMap;

use async_trait::async_trait;
use serde_json::{Map, Value as Json, json};
use tf_provider::schema::{FunctionSchema, Type};
use tf_provider::{Diagnostics, Function};
use tfplugin::{Dynamic, Tree, object_type};

use super::{parameter, signature};
use crate::problem::{Problem, Report};

/// The names that go with one kind of object.
struct Kind {
    /// The argument's list of short references.
    list: &'static str,
    /// The field of a short reference that names the object.
    object: &'static str,
    /// The field of Kubernetes' `valueFrom`.
    selector: &'static str,
}

const KINDS: [Kind; 2] = [
    Kind { list: "secretKeyRefs", object: "secretName", selector: "secretKeyRef" },
    Kind { list: "configMapKeyRefs", object: "configMapName", selector: "configMapKeyRef" },
];

pub(crate) struct EnvRefs;

#[async_trait]
impl Function for EnvRefs {
    type Input<'a> = (Dynamic,);
    type Output<'a> = Dynamic<Json>;

    fn schema(&self, _: &mut Diagnostics) -> Option<FunctionSchema> {
        let references = "An object with `secretKeyRefs`, a list of `{ name, secretName, key }`, and `configMapKeyRefs`, a \
                          list of `{ name, configMapName, key }`. Either may be absent, and a reference may have `optional`.";
        Some(signature(
            parameter("references", Type::Any, references),
            Type::Any,
            "Turns short key references into Kubernetes env entries",
            "Gives a list of `env` entries with `valueFrom`, those of Secrets first, for a chart's `extraEnv` or the like. \
             A missing field or a repeated name is an error.",
        ))
    }

    async fn call<'a>(&self, diags: &mut Diagnostics, (references,): Self::Input<'a>) -> Option<Dynamic<Json>> {
        let entries = entries(&Tree::known(&references.1).unwrap_or_default());
        let entries = entries.map_err(|fault| Problem::new("Invalid references", fault)).report(diags)?;
        Some(Dynamic::new(&type_of(&entries), entries))
    }
}

fn entries(references: &Json) -> Result<Json, String> {
    let lists = fields(references, "the argument", &KINDS.map(|kind| kind.list))?;
    let (mut entries, mut places) = (Vec::new(), BTreeMap::new());
    for kind in &KINDS {
        let list = match lists.get(kind.list) {
            None | Some(Json::Null) => continue,
            Some(list) => list.as_array().ok_or_else(|| format!("{} must be a list", kind.list))?,
        };
        for (index, reference) in list.iter().enumerate() {
            let place = format!("{}[{index}]", kind.list);
            let entry = entry(kind, reference, &place)?;
            if let Some(first) = places.insert(entry["name"].to_string(), place.clone()) {
                return Err(format!("{place} repeats the name {} of {first}", entry["name"]));
            }
            entries.push(entry);
        }
    }
    Ok(entries.into())
}

fn entry(kind: &Kind, reference: &Json, place: &str) -> Result<Json, String> {
    fields(reference, place, &["name", kind.object, "key", "optional"])?;
    let text = |field: &str| match &reference[field] {
        Json::String(text) if !text.is_empty() => Ok(text),
        Json::Null => Err(format!("{place} has no {field}")),
        _ => Err(format!("{place}.{field} must be a string that is not empty")),
    };
    let (name, mut selector) = (text("name")?, json!({"name": text(kind.object)?, "key": text("key")?}));
    match &reference["optional"] {
        Json::Null => {}
        // Terraform turns a boolean into text where it shares a map with strings.
        flag if flag == true || flag == "true" => selector["optional"] = true.into(),
        flag if flag == false || flag == "false" => selector["optional"] = false.into(),
        _ => return Err(format!("{place}.optional must be true or false")),
    }
    Ok(json!({"name": name, "valueFrom": {kind.selector: selector}}))
}

/// The fields of an object that has none but the `known` ones.
fn fields<'a>(object: &'a Json, place: &str, known: &[&str]) -> Result<&'a Map<String, Json>, String> {
    let expected = known.join(", ");
    let fields = object.as_object().ok_or_else(|| format!("{place} must be an object with the fields {expected}"))?;
    match fields.keys().find(|field| !known.contains(&field.as_str())) {
        Some(field) => Err(format!("{place} has the unknown field {field}; expected {expected}")),
        None => Ok(fields),
    }
}

/// The entries differ in shape, so they travel as a tuple. A list of one type would pad them with nulls.
fn type_of(value: &Json) -> Json {
    match value {
        Json::Array(items) => json!(["tuple", items.iter().map(type_of).collect::<Vec<_>>()]),
        Json::Object(fields) => object_type(fields.iter().map(|(name, field)| (name.as_str(), type_of(field)))),
        Json::Bool(_) => "bool".into(),
        _ => "string".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn faults_are_named() {
        let secret = json!({"name": "A", "secretName": "s", "key": "k"});
        let config = json!({"name": "A", "configMapName": "c", "key": "k"});
        let cases = [
            (json!({"secretKeyRefs": [{"name": "A", "key": "k"}]}), "secretKeyRefs[0] has no secretName"),
            (
                json!({"secretKeyRefs": [secret], "configMapKeyRefs": [config]}),
                r#"configMapKeyRefs[0] repeats the name "A" of secretKeyRefs[0]"#,
            ),
            (json!({"secretKeyRefs": [config]}), "secretKeyRefs[0] has the unknown field configMapName"),
            (json!({"secretRefs": []}), "the argument has the unknown field secretRefs"),
            (json!({"secretKeyRefs": secret}), "secretKeyRefs must be a list"),
            (json!([]), "the argument must be an object"),
        ];
        for (references, expected) in cases {
            let fault = entries(&references).unwrap_err();
            assert!(fault.starts_with(expected), "{fault}");
        }
    }
}
