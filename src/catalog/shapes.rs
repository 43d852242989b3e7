//! How the schemas of each version of hashicorp/helm differ from ours. Whatever has no row here is served as it is.

use sources::Request;
use tfplugin::Rule::{
    AsBlock, AsBlocks, AsList, AsSet, BlankField, IgnoredIf, Optional, Read, Retired, SensitiveField, Typed,
    UnchangedIf, Without,
};
use tfplugin::schema::{Number, Text, block, computed, list_of, optional, required};
use tfplugin::{Catalog, Change, Node, Rule, Shape};

use crate::arguments::{keeps_overrides, rank_in_2x};
use crate::provider::StandIn;
use crate::resources::release::{NUMBER_FIELDS, TEXT_FIELDS};

pub(super) fn reshape(catalog: Catalog, version: StandIn) -> Catalog {
    let [provider, mut release, template] = if version < StandIn([3, 0, 0]) { line_2(version) } else { line_3() };
    release.rules.extend(suppressed_differences());
    catalog
        .reshape_provider(provider)
        .reshape_resource("helm_release", release)
        .reshape_data_source("helm_template", template)
}

/// The provider block, `helm_release` and `helm_template` of 3.x.
fn line_3() -> [Shape; 3] {
    let release = vec![
        ("metadata", vec![metadata()]),
        ("postrender", vec![postrender(), Optional]),
        ("timeouts", vec![timeouts(&["create", "read", "update", "delete"]), Optional]),
        ("set", vec![BlankField("type"), Optional, UnchangedIf(has_same_entries)]),
        ("set_list", vec![Optional, UnchangedIf(has_same_entries)]),
        ("set_sensitive", vec![SensitiveField("value"), Optional, UnchangedIf(has_same_entries)]),
    ];
    let template = vec![
        ("postrender", vec![postrender(), Optional]),
        ("timeouts", vec![timeouts(&["read"]), Optional]),
        ("set", vec![AsSet, Optional]),
        ("set_list", vec![Optional]),
        ("set_sensitive", vec![SensitiveField("value"), AsSet, Optional]),
    ];
    [Vec::new(), release, template].map(|rules| Shape { rules, ..Shape::default() })
}

/// The same of 2.x.
fn line_2(version: StandIn) -> [Shape; 3] {
    let provider = vec![("kubernetes", vec![AsBlock(&["exec"])]), ("experiments", vec![AsBlock(&[])])];
    let shared = || {
        vec![
            ("postrender", vec![postrender(), AsBlock(&[])]),
            ("set", vec![Read(in_2x_order), BlankField("type"), AsSet, AsBlocks]),
            ("set_list", vec![Read(without_empty_items), AsBlocks]),
            ("set_sensitive", vec![Read(in_2x_order), BlankField("type"), SensitiveField("value"), AsSet, AsBlocks]),
            ("version", vec![IgnoredIf(names_one_chart)]),
        ]
    };
    let later_fields: &[_] =
        if version < StandIn([2, 14, 0]) { &["first_deployed", "last_deployed", "notes"] } else { &[] };
    let mut release = shared();
    release.extend([
        ("metadata", vec![metadata(), Without(later_fields), AsList]),
        ("set", vec![UnchangedIf(has_same_entries)]),
        ("set_sensitive", vec![UnchangedIf(has_same_entries)]),
    ]);
    let pair = [required("name", Text, "A path."), required("value", Text, "A text.")];
    let mut template = shared();
    template.extend([
        ("set_string", vec![Retired(block("Has no effect, as in hashicorp/helm.", pair, []))]),
        ("render_subchart_notes", vec![Read(true_by_default)]),
    ]);
    let schema_version = if version < StandIn([2, 9, 0]) { 0 } else { 1 };
    [
        Shape { rules: provider, ..Shape::default() },
        // 2.x cannot open a state that holds an identity.
        Shape { rules: release, version: Some(schema_version), hides_identity: true },
        Shape { rules: template, ..Shape::default() },
    ]
}

/// 2.x takes these for no change, and so stores something other than what is configured. A state that 3.x has
/// upgraded keeps that.
fn suppressed_differences() -> Vec<(&'static str, Vec<Rule>)> {
    let mut rules = vec![
        ("values", vec![Optional, UnchangedIf(is_alike)]),
        ("description", vec![UnchangedIf(|change| is_blank(change.configured))]),
        ("devel", vec![UnchangedIf(|change| !change.config["version"].text().is_empty() || is_alike(change))]),
        ("keyring", vec![UnchangedIf(is_idle_keyring)]),
    ];
    let texts = [
        "repository",
        "repository_username",
        "repository_password",
        "repository_ca_file",
        "repository_cert_file",
        "repository_key_file",
    ];
    rules.extend(texts.map(|name| (name, vec![UnchangedIf(is_alike)])));
    rules
}

fn metadata() -> Rule {
    let texts = TEXT_FIELDS.map(|name| computed(name, Text, ""));
    Typed(texts.into_iter().chain(NUMBER_FIELDS.map(|name| computed(name, Number, ""))).collect())
}

fn postrender() -> Rule {
    Typed(vec![required("binary_path", Text, "The program."), optional("args", list_of(Text), "Its arguments.")])
}

fn timeouts(operations: &[&'static str]) -> Rule {
    Typed(operations.iter().map(|name| optional(name, Text, "A duration, such as `20m`.")).collect())
}

fn in_2x_order(settings: &mut Node) {
    settings.items_mut().sort_by_cached_key(|it| rank_in_2x(it["name"].text(), it["type"].text(), it["value"].text()));
}

fn without_empty_items(settings: &mut Node) {
    for entry in settings.items_mut() {
        if let Some(Node::List(items)) = entry.field_mut("value") {
            items.retain(|item| !is_blank(item));
        }
    }
}

fn true_by_default(switch: &mut Node) {
    if *switch == Node::Null {
        *switch = Node::Bool(true);
    }
}

/// Whether the chart is a path or an archive's URL, for which 2.x reads no `version`.
fn names_one_chart(config: &Node) -> bool {
    let (Node::Text(chart), repository @ (Node::Text(_) | Node::Null)) = (&config["chart"], &config["repository"])
    else {
        return false;
    };
    let request = Request { chart: chart.clone(), repository: repository.text().into(), ..Request::default() };
    request.is_local() || chart.starts_with("http://") || chart.starts_with("https://")
}

fn is_idle_keyring(change: Change) -> bool {
    let is_default = *change.configured == Node::Null && change.prior.text().ends_with("/.gnupg/pubring.gpg");
    is_blank(&change.config["verify"]) || is_default
}

fn is_alike(change: Change) -> bool {
    are_alike(change.configured, change.prior)
}

/// Whether two lists of settings differ at most in an order that does not matter.
fn has_same_entries(Change { configured, prior, .. }: Change) -> bool {
    *configured != Node::Unknown
        && keeps_overrides(configured.items(), prior.items(), |entry| entry["name"].text(), are_alike)
}

/// 2.x does not tell null from an empty value.
fn are_alike(one: &Node, other: &Node) -> bool {
    match (one, other) {
        _ if is_blank(one) && is_blank(other) => true,
        (Node::List(ones), Node::List(others)) => {
            ones.len() == others.len() && ones.iter().zip(others).all(|(one, other)| are_alike(one, other))
        }
        (Node::Object(fields), Node::Object(_)) => fields.iter().all(|(name, one)| are_alike(one, &other[name])),
        _ => one == other,
    }
}

fn is_blank(value: &Node) -> bool {
    match value {
        Node::Null | Node::Bool(false) => true,
        Node::Text(text) => text.is_empty(),
        Node::List(items) => items.is_empty(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_2x_takes_for_no_change_is_suppressed() {
        for (name, config, prior, expected) in [
            ("values", json!({"values": [""]}), json!([null]), true),
            ("values", json!({"values": []}), json!(null), true),
            ("values", json!({"values": []}), json!(["a: 1"]), false),
            ("values", json!({"values": "?"}), json!(null), false),
            ("devel", json!({"devel": true, "version": "1.0.0"}), json!(null), true),
            ("devel", json!({"devel": true}), json!(null), false),
            ("keyring", json!({"keyring": "keys", "verify": false}), json!(null), true),
            ("keyring", json!({"keyring": "keys", "verify": true}), json!(null), false),
            ("keyring", json!({"keyring": "keys", "verify": "?"}), json!(null), false),
            ("keyring", json!({"verify": true}), json!("/home/a/.gnupg/pubring.gpg"), true),
            ("description", json!({"description": ""}), json!("Install complete"), true),
            ("description", json!({"description": "new"}), json!(null), false),
            ("repository", json!({}), json!(""), true),
            ("repository", json!({}), json!("https://a.test"), false),
        ] {
            let (config, prior) = (Node::from(config), Node::from(prior));
            let rules = suppressed_differences().into_iter().filter(|row| row.0 == name).flat_map(|row| row.1);
            let change = || Change { configured: &config[name], prior: &prior, config: &config };
            let is_suppressed = rules.into_iter().any(|rule| matches!(rule, UnchangedIf(holds) if holds(change())));
            assert_eq!(is_suppressed, expected, "{name} in {config:?}");
        }
    }
}
