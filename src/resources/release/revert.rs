//! Rewrites a state file so that hashicorp/helm plans its releases as unchanged.

use std::collections::BTreeSet;

use anyhow::{Context, bail, ensure};
use serde_json::{Map, Value as Json, json};

use crate::arguments::without_mark;

/// The attributes of `helm_release` that hashicorp/helm does not have.
const OUR_ATTRIBUTES: &[&str] = &[
    "repository_insecure",
    "repository_plain_http",
    "repository_password_wo",
    "skip_schema_validation",
    "values_sensitive",
    "values_wo",
    "values_from",
    "sensitive_paths",
    "environment",
    "interpret",
    "ignore_values",
    "object_drift",
    "ignore_fields",
    "upgrade_crds",
    "stale_after",
    "server_side_apply",
    "helm_version",
    "patches",
    "extra_manifests",
    "redeploy_on",
    "labels",
    "wait_for",
    "run_tests",
    "owner_id",
    "merged_values",
    "values_hash",
    "value_sources",
    "recreate_on_immutable",
    "chart_digest",
    "chart_commit",
    "changes",
    "drift",
];

/// Those of them whose loss would change what is installed.
const VALUE_SOURCES: [&str; 7] =
    ["values_sensitive", "values_from", "environment", "interpret", "patches", "extra_manifests", "helm_version"];

const OUR_RESOURCES: [&str; 2] = ["helm_application", "helm_application_template"];

/// Returns a warning for each release that uses something which hashicorp/helm lacks.
pub(crate) fn revert(state: &mut Json) -> anyhow::Result<Vec<String>> {
    ensure!(state["version"] == 4, "this is not a Terraform state of format 4; pipe in `terraform state pull`");
    let serial = state["serial"].as_u64().context("the state has no serial")?;
    // `terraform state push` refuses different content under the same serial.
    state["serial"] = json!(serial + 1);
    let resources = state["resources"].as_array_mut().context("the state has no resources")?;
    // Data sources are read again in every plan, and ours do not fit hashicorp/helm's schemas.
    resources.retain(|resource| !matches!(kind(resource), ("data", "helm_release" | "helm_template" | "helm_values")));

    let mut warnings = BTreeSet::new();
    for resource in resources {
        let address = address(resource);
        match kind(resource) {
            ("managed", "helm_release") => {}
            ("managed", ours) if OUR_RESOURCES.contains(&ours) => {
                bail!("hashicorp/helm has no {ours}: destroy {address}, or remove it with `terraform state rm`")
            }
            _ => continue,
        }
        let Some(instances) = resource["instances"].as_array_mut() else { continue };
        // A skipped release was never installed, so to hashicorp/helm it does not exist.
        instances.retain(|instance| instance["attributes"]["status"] != super::model::SKIPPED);
        for instance in instances.iter_mut().filter_map(Json::as_object_mut) {
            let lost = revert_instance(instance).into_iter();
            warnings.extend(lost.map(|name| format!("{address} uses {name}, which hashicorp/helm does not have")));
        }
    }
    Ok(warnings.into_iter().collect())
}

/// Returns the value sources that were in use.
fn revert_instance(instance: &mut Map<String, Json>) -> Vec<&'static str> {
    if let Some(Json::Array(paths)) = instance.get_mut("sensitive_attributes") {
        paths.retain(|path| {
            let attribute = path[0]["value"].as_str().unwrap_or_default();
            // hashicorp/helm marks each value of `set_sensitive`, not the list, and nothing write-only.
            let whole = path.as_array().is_some_and(|steps| steps.len() == 1);
            !(OUR_ATTRIBUTES.contains(&attribute) || whole && ["set_sensitive", "set_wo"].contains(&attribute))
        });
    }
    let Some(Json::Object(attributes)) = instance.get_mut("attributes") else { return Vec::new() };
    let in_use = |name: &&str| attributes.get(*name).is_some_and(|value| !value.is_null() && *value != json!([]));
    let lost = VALUE_SOURCES.into_iter().filter(in_use).collect();
    attributes.retain(|name, _| !OUR_ATTRIBUTES.contains(&name.as_str()));

    for name in ["values", "set", "set_list", "set_sensitive"] {
        attributes.get_mut(name).into_iter().for_each(remove_marks);
    }
    unwrap_object(attributes, "metadata", &[]);
    unwrap_object(attributes, "postrender", &["binary_path", "args"]);
    unwrap_object(attributes, "timeouts", &["create", "read", "update", "delete"]);
    if let Some(Json::Array(settings)) = attributes.get_mut("set") {
        for setting in settings.iter_mut().filter(|setting| setting.is_object() && setting["type"].is_null()) {
            setting["type"] = json!("");
        }
    }
    lost
}

/// Takes out what a refresh recorded of drift.
fn remove_marks(argument: &mut Json) {
    match argument {
        Json::Array(items) => {
            let was_empty = items.is_empty();
            items.retain(|item| item.as_str().and_then(without_mark).is_none());
            items.iter_mut().for_each(remove_marks);
            if items.is_empty() && !was_empty {
                *argument = Json::Null;
            }
        }
        Json::Object(entry) => entry.get_mut("value").into_iter().for_each(remove_marks),
        Json::String(text) => *text = without_mark(text).unwrap_or(text).to_owned(),
        _ => {}
    }
}

/// Takes a dynamic attribute out of its `{value, type}`, and gives it all of its `fields`.
fn unwrap_object(attributes: &mut Map<String, Json>, name: &str, fields: &[&str]) {
    let Some(attribute) = attributes.get_mut(name) else { return };
    if attribute.get("type").is_some() {
        *attribute = attribute["value"].take();
    }
    if let Json::Object(object) = attribute {
        for field in fields {
            object.entry(*field).or_insert(Json::Null);
        }
    }
}

fn kind(resource: &Json) -> (&str, &str) {
    (resource["mode"].as_str().unwrap_or_default(), resource["type"].as_str().unwrap_or_default())
}

fn address(resource: &Json) -> String {
    let parts = ["module", "type", "name"].into_iter().filter_map(|part| resource[part].as_str());
    parts.collect::<Vec<_>>().join(".")
}
