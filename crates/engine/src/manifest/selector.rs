//! Label selectors: those of workloads, and those that users write.

use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;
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

/// A selector such as `app=web,tier in (a, b),!canary`.
#[derive(Clone)]
pub(crate) struct Selector(Vec<Requirement>);

#[derive(Clone)]
struct Requirement {
    key: String,
    /// `None` asks only whether the key is there.
    values: Option<Vec<String>>,
    is_negated: bool,
}

impl FromStr for Selector {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        static REQUIREMENT: LazyLock<Regex> = LazyLock::new(|| {
            let (key, value) = ("[A-Za-z0-9_./-]+", "[A-Za-z0-9_.-]*");
            let comparison = format!(r"\s*(==|!=|=)\s*({value})|\s+(in|notin)\s*\(([A-Za-z0-9_.,\s-]*)\)");
            let pattern = format!(r"^\s*(?:!\s*({key})|({key})(?:{comparison})?)\s*(?:,|$)");
            Regex::new(&pattern).expect("the pattern is a constant")
        });
        let (mut requirements, mut rest) = (Vec::new(), text);
        while !rest.trim().is_empty() {
            let found =
                REQUIREMENT.captures(rest).ok_or("write `key`, `!key`, `key=a`, `key!=a` or `key in (a, b)`")?;
            let either = |one, other| found.get(one).or(found.get(other)).map(|part| part.as_str());
            requirements.push(Requirement {
                key: either(1, 2).unwrap_or_default().into(),
                values: either(4, 6).map(|list| list.split(',').map(|value| value.trim().into()).collect()),
                is_negated: found.get(1).is_some() || matches!(either(3, 5), Some("!=" | "notin")),
            });
            rest = &rest[found[0].len()..];
        }
        Ok(Self(requirements))
    }
}

impl Selector {
    pub(crate) fn matches(&self, labels: &Value) -> bool {
        self.0.iter().all(|Requirement { key, values, is_negated }| {
            let is_listed = |found: &Value| values.as_ref().is_none_or(|values| values.iter().any(|it| found == it));
            labels.get(key).is_some_and(is_listed) != *is_negated
        })
    }
}

#[cfg(test)]
mod selector_tests {
    use super::*;

    #[test]
    fn each_form_of_requirement() {
        let labels = serde_json::json!({"app": "web", "example.test/tier": "a"});
        for (selector, expected) in [
            ("app=web", Some(true)),
            ("app == db", Some(false)),
            ("app!=db,other!=x", Some(true)),
            ("app, !other", Some(true)),
            ("!app", Some(false)),
            ("example.test/tier in (a, b),app notin (db)", Some(true)),
            ("other in (a)", Some(false)),
            ("app: web", None),
            ("app in web", None),
        ] {
            assert_eq!(selector.parse::<Selector>().ok().map(|it| it.matches(&labels)), expected, "{selector}");
        }
    }
}
