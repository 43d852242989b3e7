//! Fields that a chart leaves empty for a controller to fill.

use serde_json::Value;

use super::field::{Field, Step};
use super::merge::item_key;
use super::{Object, ObjectId};
use crate::json::items;

/// An encoded line break, with which charts ask for a CA bundle to be injected.
const CA_PLACEHOLDER: &str = "Cg==";

/// Whether `value`, which the chart gives `field` of `object`, leaves that field for someone else to fill.
pub(crate) fn is_blank(object: &Object, field: &Field, value: &Value) -> bool {
    match field.key() {
        "rules" if object.body["aggregationRule"].is_object() => true,
        "caBundle" if value == CA_PLACEHOLDER => true,
        "nodePort" | "targetPort" if value == 0 => true,
        _ if object.id.is_custom() => value == "" || value.as_array().is_some_and(Vec::is_empty),
        _ => value == "" && !holds_text(&object.id, field),
    }
}

/// Whether an empty string here is content, and not a request for the default.
fn holds_text(id: &ObjectId, field: &Field) -> bool {
    let mut keys = field.keys();
    match (keys.next(), keys.next()) {
        // A chart declares an empty key in a Secret for its workload to fill with a certificate.
        (_, Some("data")) => !id.is_secret(),
        (Some("value"), Some("env")) | (_, Some("labels" | "annotations")) => true,
        _ => false,
    }
}

/// `wanted`, with the live value in each blank that someone else has filled.
///
/// A field that the `deployed` version set, or that holds what one of the `attempts` set, is being cleared.
pub(super) fn keep_filled(wanted: &Object, deployed: Option<&Value>, attempts: &[Value], live: &Value) -> Object {
    let mut kept = wanted.clone();
    let mut walk = Walk { object: wanted, is_known: deployed.is_some(), at: Field::default() };
    walk.value(&mut kept.body, deployed.unwrap_or(&Value::Null), &attempts.iter().collect::<Vec<_>>(), live);
    kept
}

struct Walk<'a> {
    object: &'a Object,
    /// Whether there is a deployed version.
    is_known: bool,
    at: Field,
}

impl Walk<'_> {
    fn value(&mut self, wanted: &mut Value, deployed: &Value, attempts: &[&Value], live: &Value) {
        if live.is_null() {
            return;
        }
        if is_blank(self.object, &self.at, wanted) {
            // In a custom resource, a new blank may be meant to override a default.
            let is_new = deployed.is_null() && !(self.is_known && self.object.id.is_custom());
            if (is_new || is_blank(self.object, &self.at, deployed)) && !attempts.contains(&live) {
                wanted.clone_from(live);
            }
            return;
        }
        let is_unchanged = !self.is_known || wanted == deployed;
        match wanted {
            Value::Object(entries) => {
                for (key, wanted) in entries {
                    self.within(Step::Key(key.clone()), wanted, deployed, attempts, live, |value| &value[key]);
                }
            }
            Value::Array(list) => {
                let (id, list_field) = (&self.object.id, self.at.clone());
                let key = |item: &Value| item_key(id, list_field.parent(), list_field.key(), item);
                let is_aligned = is_unchanged && list.len() == items(live).count();
                for (index, item) in list.iter_mut().enumerate() {
                    let step = Step::Index(index);
                    match key(item) {
                        None if is_aligned => self.within(step, item, deployed, attempts, live, |list| &list[index]),
                        None => return,
                        name => self.within(step, item, deployed, attempts, live, |list| {
                            items(list).find(|item| key(item) == name).unwrap_or(&Value::Null)
                        }),
                    }
                }
            }
            _ => {}
        }
    }

    fn within(
        &mut self,
        step: Step,
        wanted: &mut Value,
        deployed: &Value,
        attempts: &[&Value],
        live: &Value,
        child: impl Fn(&Value) -> &Value,
    ) {
        let attempts: Vec<_> = attempts.iter().map(|attempt| child(attempt)).collect();
        self.at.0.push(step);
        self.value(wanted, child(deployed), &attempts, child(live));
        self.at.0.pop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::{object, yaml};

    #[test]
    fn a_blank_keeps_what_others_filled_in_and_clears_what_the_chart_did() {
        let hooks = "webhooks: [{name: a, caBundle: ''}, {name: b, caBundle: Cg==}]";
        let (injected, reordered) = (
            "webhooks: [{name: a, caBundle: A}, {name: b, caBundle: B}]",
            "webhooks: [{name: b, caBundle: B}, {name: a, caBundle: A}]",
        );
        for (kind, wanted, deployed, attempt, live, expected) in [
            ("Widget", "{a: '', b: []}", Some("{a: '', b: []}"), "{}", "{a: x, b: [x]}", "{a: x, b: [x]}"),
            ("Widget", "a: ''", None, "{}", "a: x", "a: x"),
            ("Widget", "a: ''", Some("a: x"), "{}", "a: x", "a: ''"),
            ("Widget", "a: ''", Some("{}"), "{}", "a: default", "a: ''"),
            ("Widget", "a: ''", Some("a: ''"), "a: x", "a: x", "a: ''"),
            ("Widget", "a: ''", Some("a: ''"), "a: never-applied", "a: x", "a: x"),
            ("Widget", "l: [{a: ''}]", Some("l: [{a: ''}]"), "{}", "l: [{a: x}]", "l: [{a: x}]"),
            (
                "Widget",
                "l: [{k: 2, a: ''}]",
                Some("l: [{k: 1, a: ''}]"),
                "{}",
                "l: [{k: 1, a: x}]",
                "l: [{k: 2, a: ''}]",
            ),
            ("Secret", "data: {cert: ''}", Some("{}"), "{}", "data: {cert: eA==}", "data: {cert: eA==}"),
            ("ConfigMap", "data: {a: ''}", Some("data: {a: ''}"), "{}", "data: {a: x}", "data: {a: ''}"),
            ("Pod", "args: []", Some("args: []"), "{}", "args: [x]", "args: []"),
            ("Webhooks", hooks, Some(hooks), "{}", reordered, injected),
        ] {
            let kept = keep_filled(&object(kind, wanted), deployed.map(yaml).as_ref(), &[yaml(attempt)], &yaml(live));
            assert_eq!(kept.body, yaml(expected), "{kind} {wanted} after {deployed:?}");
        }
    }
}
