//! The time between hashicorp/helm's last apply of a release and our first.

use engine::release::Live;
use serde_json::{Value as Json, json};
use tf_provider::Diagnostics;

use super::metadata::Metadata;
use super::model::{Arguments, Model, Results};
use super::private::{Origin, Private};
use crate::arguments::{ValuesArguments, keeps_overrides};
use crate::problem::Problem;

/// The private state that fits `state`. hashicorp/helm drops our attributes from a state that went back to it, but
/// hands our private state on.
pub(super) fn private_for(state: &Model, private: Private) -> Private {
    let went_back = state.results.values_hash.is_null() && !state.is_skipped();
    if went_back && private.origin != Origin::Imported { Private::default() } else { private }
}

/// The metadata of `live` with the texts that hashicorp/helm has `shown` for it, unless it is another revision or they
/// expose a declared secret.
pub(super) fn as_shown(live: &Live, shown: &Metadata) -> Option<Metadata> {
    let (metadata, values) = (Metadata::of(&live.summary), shown.values.as_deref_option()?);
    let notes = shown.notes.as_deref_option().filter(|notes| !notes.is_empty());
    if metadata.revision != shown.revision || live.is_exposed_by(values, notes.unwrap_or_default()) {
        return None;
    }
    let notes = if notes.is_some() { shown.notes.clone() } else { metadata.notes.clone() };
    Some(Metadata { values: shown.values.clone(), notes, ..metadata })
}

/// Whether `version` in `arguments` is what hashicorp/helm 2.x stored as the version in `prior`: it kept the chart's
/// own, in place of a range or of the same version with another prefix.
pub(super) fn resolved_to(arguments: &Arguments, prior: &Model) -> bool {
    let stored = &prior.arguments.chart.version;
    let is_accepted = |version| arguments.chart.request().is_ok_and(|request| request.accepts(version));
    *stored == prior.results.metadata().version && stored.as_deref_option().is_some_and(is_accepted)
}

/// Says why a plan changes values that the configuration has not changed.
pub(super) fn explain(diags: &mut Diagnostics, prior: &Model, config: &Model, planned: &Results) {
    let (stored, values) = (prior.arguments.values.unmarked(), &planned.merged_values);
    let has_drifted = stored != prior.arguments.values;
    let differs = if values.is_unknown() { has_drifted } else { *values != prior.results.merged_values };
    // A revision that did not succeed explains the difference. It may be ours: a kill loses the private state.
    let is_deployed = prior.results.status == planned.status;
    if !differs || !is_deployed || planned.metadata().revision.is_value() {
        return;
    }
    let reasons = reasons(&stored, &config.arguments.values);
    if !reasons.is_empty() {
        let detail = format!("{}\n\nThe plan shows the difference. Read it before you apply.", reasons.join("\n\n"));
        Problem::new("The release gets other values than hashicorp/helm gave it", detail).warn(diags);
    }
}

/// Names no value, since entries may be secret.
fn reasons(stored: &ValuesArguments, configured: &ValuesArguments) -> Vec<String> {
    // An unknown has no JSON form of its own, and counts as an edit.
    let [stored, configured] = [stored, configured].map(|arguments| json!(arguments));
    let entries = |arguments: &Json, name: &str| Vec::from_iter(items(&arguments[name]).iter().map(without_blanks));
    let is_unedited = |name: &str| {
        let [mut before, mut now] = [&stored, &configured].map(|arguments| entries(arguments, name));
        [&mut before, &mut now].into_iter().for_each(|list| list.sort_by_cached_key(Json::to_string));
        before == now
    };
    let mut reasons = Vec::new();
    for name in ["set", "set_sensitive"].into_iter().filter(|name| is_unedited(name)) {
        let [before, now] = [&stored, &configured].map(|arguments| entries(arguments, name));
        if !keeps_overrides(&before, &now, |entry| entry["name"].as_str().unwrap_or_default(), PartialEq::eq) {
            reasons.push(format!(
                "Entries of {name} override each other. hashicorp/helm 2.x applied them in an order of its own; here \
                 the last one wins."
            ));
        }
    }
    if is_unedited("set_list") {
        for (index, entry) in items(&configured["set_list"]).iter().enumerate() {
            let texts = Vec::from_iter(items(&entry["value"]).iter().filter_map(Json::as_str));
            if texts.is_empty() {
                reasons.push(format!("set_list[{index}] has no items. hashicorp/helm made that one empty text."));
            } else if texts.contains(&"") {
                reasons.push(format!("set_list[{index}] has an empty item, which hashicorp/helm 2.x dropped."));
            } else if texts.iter().any(|text| text.contains(',')) {
                reasons.push(format!("set_list[{index}] has an item with a comma, at which hashicorp/helm split it."));
            }
        }
    }
    let names = ["values", "values_sensitive", "values_from", "environment", "set", "set_list", "set_sensitive"];
    if reasons.is_empty()
        && names.into_iter().all(is_unedited)
        && entries(&stored, "values") == entries(&configured, "values")
    {
        let has_none = names.into_iter().all(|name| entries(&configured, name).iter().all(Json::is_null));
        reasons.push(if has_none {
            "The configuration sets no values, but the release has some. hashicorp/helm kept those; here it returns to \
             the chart's defaults, unless reuse_values is set."
                .into()
        } else {
            "The release's values are not those that its arguments give. hashicorp/helm does not notice when something \
             else, such as `helm upgrade`, changes them."
                .to_owned()
        });
    }
    reasons
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// 2.x stores null and `""` alike.
fn without_blanks(value: &Json) -> Json {
    match value {
        Json::String(text) if text.is_empty() => Json::Null,
        Json::Array(items) => items.iter().map(without_blanks).filter(|item| !item.is_null()).collect(),
        Json::Object(fields) => fields.iter().map(|(name, field)| (name.clone(), without_blanks(field))).collect(),
        _ => value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arguments(written: &Json) -> ValuesArguments {
        let mut all = json!(ValuesArguments::default());
        all.as_object_mut().unwrap().extend(written.as_object().unwrap().clone());
        serde_json::from_value(all).unwrap()
    }

    #[test]
    fn each_difference_has_its_reason_and_an_edit_has_none() {
        let set =
            |values: [&str; 2]| json!({"set": values.map(|value| json!({"name": "a", "value": value, "type": null}))});
        let list = |items: Json| json!({"set_list": [{"name": "a", "value": items}]});
        let layer = |text: &str| json!({"values": [text]});
        for (stored, configured, expected) in [
            (set(["1", "2"]), set(["2", "1"]), Some("override each other")),
            (set(["1", "2"]), set(["1", "3"]), None),
            (list(json!(["x", null])), list(json!(["x", ""])), Some("empty item")),
            (list(json!(["x,y"])), list(json!(["x,y"])), Some("comma")),
            (list(json!(["x"])), list(json!(["x,y"])), None),
            (list(json!([])), list(json!([])), Some("no items")),
            (json!({}), json!({"values": []}), Some("sets no values")),
            (layer("a: 1"), layer("a: 1"), Some("helm upgrade")),
            (layer("a: 1"), layer("a: 2"), None),
        ] {
            let reasons = reasons(&arguments(&stored), &arguments(&configured)).concat();
            assert!(expected.map_or(reasons.is_empty(), |text| reasons.contains(text)), "{configured}: {reasons}");
        }
    }
}
