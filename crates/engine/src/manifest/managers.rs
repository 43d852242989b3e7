//! Field managers: who wrote which fields of a live object.

use serde_json::{Value, json};

use crate::json::{as_map, items, text};

/// The Helm CLI's, so that it and we can take turns without conflicts.
pub(crate) const FIELD_MANAGER: &str = "helm";
/// hashicorp/helm goes by the name of its file.
const PROVIDER_MANAGER: &str = "terraform-provider-helm";

/// The fields of a live object, as sets in the notation of `managedFields`. A set is null if nobody of its side wrote.
pub(crate) struct ManagedFields {
    /// Written by Helm, hashicorp/helm or us.
    pub(crate) ours: Value,
    pub(crate) theirs: Value,
}

impl ManagedFields {
    pub(crate) fn of(live: &Value) -> Self {
        let mut managed = Self { ours: Value::Null, theirs: Value::Null };
        for entry in items(&live["metadata"]["managedFields"]) {
            unite(if is_ours(entry) { &mut managed.ours } else { &mut managed.theirs }, &entry["fieldsV1"]);
        }
        managed
    }
}

/// Whether Helm or we last applied this live object server-side.
pub(crate) fn is_applied_server_side(live: &Value) -> bool {
    items(&live["metadata"]["managedFields"]).any(is_our_apply)
}

/// A merge patch that gives our apply entry the fields that were written client-side, if there are any.
///
/// Without it those fields keep an owner, and stay when the chart drops them.
pub(crate) fn fold_managers(live: &Value) -> Option<Value> {
    let (ours, mut entries): (Vec<_>, Vec<_>) =
        items(&live["metadata"]["managedFields"]).partition(|entry| is_ours(entry));
    if ours.iter().all(|entry| is_our_apply(entry)) {
        return None;
    }
    let mut fields = json!({});
    ours.iter().for_each(|entry| unite(&mut fields, &entry["fieldsV1"]));
    let folded = json!({
        "manager": FIELD_MANAGER, "operation": "Apply", "apiVersion": live["apiVersion"],
        "fieldsType": "FieldsV1", "fieldsV1": fields,
    });
    entries.push(&folded);
    Some(json!({"metadata": {"managedFields": entries, "resourceVersion": live["metadata"]["resourceVersion"]}}))
}

fn is_ours(entry: &Value) -> bool {
    let manager = text(&entry["manager"]);
    (manager == FIELD_MANAGER || manager.starts_with(PROVIDER_MANAGER)) && text(&entry["subresource"]).is_empty()
}

fn is_our_apply(entry: &Value) -> bool {
    entry["manager"] == FIELD_MANAGER && entry["operation"] == "Apply"
}

fn unite(set: &mut Value, more: &Value) {
    for (key, children) in more.as_object().into_iter().flatten() {
        unite(as_map(set).entry(key).or_insert_with(|| json!({})), children);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::yaml;

    #[test]
    fn client_side_entries_join_the_apply_entry_and_others_stay() {
        let live = yaml(
            "{apiVersion: v1, metadata: {resourceVersion: '7', managedFields: [
              {manager: helm, operation: Update, fieldsV1: {'f:data': {'f:a': {}}}},
              {manager: kubectl, operation: Update, fieldsV1: {'f:data': {'f:k': {}}}},
              {manager: terraform-provider-helm_v3.1.2_x5, operation: Update, fieldsV1: {'f:data': {'f:b': {}}}}]}}",
        );
        let patch = fold_managers(&live).unwrap();
        let entries = &patch["metadata"]["managedFields"];
        assert_eq!((&entries[0]["manager"], &entries[2]), (&json!("kubectl"), &Value::Null));
        assert_eq!(entries[1]["fieldsV1"], yaml("'f:data': {'f:a': {}, 'f:b': {}}"));
        assert!(is_applied_server_side(&patch) && fold_managers(&patch).is_none());
    }
}
