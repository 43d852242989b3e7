//! Which pods belong to a workload.

use serde_json::Value;

use crate::json::{items, text};

/// The label selector of a controller's pods, as a list request takes it. Empty if it has none.
pub(crate) fn pod_selector(live: &Value) -> String {
    let selector = &live["spec"]["selector"];
    let labels = if live["kind"] == "ReplicationController" { selector } else { &selector["matchLabels"] };
    let equalities = labels.as_object().into_iter().flatten().map(|(key, value)| format!("{key}={}", text(value)));
    let expressions = items(&selector["matchExpressions"]).map(|expression| {
        let (key, values) = (text(&expression["key"]), items(&expression["values"]).map(text).collect::<Vec<_>>());
        match text(&expression["operator"]) {
            "Exists" => key.to_owned(),
            "DoesNotExist" => format!("!{key}"),
            operator => format!("{key} {} ({})", operator.to_lowercase(), values.join(",")),
        }
    });
    equalities.chain(expressions).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn selectors() {
        let expressions = json!([
            {"key": "tier", "operator": "NotIn", "values": ["a", "b"]},
            {"key": "old", "operator": "DoesNotExist"},
        ]);
        let set = json!({"spec": {"selector": {"matchLabels": {"app": "web"}, "matchExpressions": expressions}}});
        assert_eq!(pod_selector(&set), "app=web,tier notin (a,b),!old");
        assert_eq!(pod_selector(&json!({"kind": "ReplicationController", "spec": {"selector": {"a": "b"}}})), "a=b");
    }
}
