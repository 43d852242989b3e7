//! The checks of `helm lint` that are errors. Its warnings and hints stop nothing, so they are left out.

use std::rc::Rc;

use bstr::ByteSlice;
use gotemplate::{Int, Map};
use serde_json::Value;

use super::calls::{FUNCTIONS, Lenient};
use super::documents::read_documents;
use super::error::Fault;
use super::{Options, ReleaseInfo, RenderError, Stage, on_large_stack, validate};
use crate::functions::Entropy;
use crate::model::{Chart, File, Metadata, Selection, coalesce_tables, in_range, read_metadata};
use crate::{HelmVersion, yaml};

const WORKLOADS: [&str; 4] = ["Deployment", "ReplicaSet", "DaemonSet", "StatefulSet"];

/// The errors that `helm lint` finds, one message each. Empty for a sound chart.
///
/// `redact` is applied as in [`RenderError::explain`].
pub fn lint(
    chart: &Chart,
    values: &Value,
    namespace: &str,
    version: HelmVersion,
    skip_schema_validation: bool,
    redact: &dyn Fn(&str) -> String,
) -> Vec<String> {
    let mut findings: Vec<String> = check_chart_file(chart).iter().map(|text| format!("Chart.yaml: {text}")).collect();
    findings.extend(chart.templates.iter().flat_map(|template| check_source(&template.file)));
    match on_large_stack(|| check_output(chart, values, namespace, version, skip_schema_validation)) {
        Ok(found) => findings.extend(found.iter().map(|finding| redact(finding))),
        Err(error) => findings.push(error.explain(&|_| None, redact)),
    }
    findings
}

fn check_chart_file(chart: &Chart) -> Vec<String> {
    let file = File { name: "Chart.yaml".into(), data: chart.chart_file.clone() };
    let (metadata, document) = read_metadata(&file).unwrap_or_default();
    let mut findings = Vec::new();
    if !matches!(metadata.api_version.as_str(), "v1" | "v2") {
        findings.push("apiVersion must be v1 or v2".to_owned());
    }
    let unquoted =
        ["version", "appVersion"].into_iter().filter(|key| document.get(key).is_some_and(|v| !v.is_string()));
    findings.extend(unquoted.map(|key| format!("{key} must be a string; quote it")));
    if !in_range(">0.0.0-0", &metadata.version) {
        findings.push("version must be above 0.0.0-0".into());
    }
    if metadata.api_version != "v2" {
        findings.extend((!metadata.chart_type.is_empty()).then(|| "type needs apiVersion v2".into()));
        findings.extend((!metadata.dependencies.is_empty()).then(|| "dependencies need apiVersion v2".into()));
    }
    findings.extend(check_addresses(&metadata));
    let declared = |name: &str| chart.metadata().dependencies.iter().any(|dependency| dependency.name == name);
    let undeclared = chart.subcharts().iter().map(|subchart| &subchart.metadata().name).filter(|name| !declared(name));
    findings.extend(undeclared.map(|name| format!("{name} is under charts/ but not among the dependencies")));
    findings
}

fn check_addresses(metadata: &Metadata) -> Vec<String> {
    let mut findings = Vec::new();
    for maintainer in &metadata.maintainers {
        if maintainer.name.is_empty() {
            findings.push("each maintainer needs a name".to_owned());
        } else if !maintainer.email.is_empty() && !is_email(&maintainer.email) {
            findings.push(format!("the email of {} is invalid: {:?}", maintainer.name, maintainer.email));
        } else if !maintainer.url.is_empty() && !is_web_address(&maintainer.url) {
            findings.push(format!("the url of {} is invalid: {:?}", maintainer.name, maintainer.url));
        }
    }
    let links = metadata.sources.iter().map(|source| ("source", source));
    let links = links.chain((!metadata.icon.is_empty()).then_some(("icon", &metadata.icon)));
    findings
        .extend(links.filter(|(_, url)| !has_scheme(url)).map(|(what, url)| format!("{what} {url:?} is not a URL")));
    findings
}

fn is_email(text: &str) -> bool {
    text.rsplit_once('@').is_some_and(|(user, host)| {
        !user.is_empty() && !user.contains([' ', '@', '<', '>', ',', '(', ')']) && is_host(host) && host.contains('.')
    })
}

/// A URL whose scheme may be left out.
fn is_web_address(text: &str) -> bool {
    let (scheme, rest) = text.split_once("://").unwrap_or(("", text));
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default().split(':').next().unwrap_or_default();
    let known = matches!(scheme, "http" | "https" | "ftp" | "tcp" | "udp" | "ws" | "wss");
    !text.contains(' ') && is_host(host) && (known || scheme.is_empty() && authority.contains(['.', ':']))
}

fn is_host(text: &str) -> bool {
    let is_label = |label: &str| !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    text.strip_suffix('.').unwrap_or(text).split('.').all(is_label)
}

fn has_scheme(url: &str) -> bool {
    url.split_once(':').is_some_and(|(scheme, _)| {
        scheme.starts_with(|first: char| first.is_ascii_alphabetic())
            && scheme.chars().all(|letter| letter.is_ascii_alphanumeric() || "+-.".contains(letter))
    })
}

fn check_source(File { name, data }: &File) -> Vec<String> {
    let mut findings = Vec::new();
    if ![".yaml", ".yml", ".tpl", ".txt"].iter().any(|extension| name.ends_with(extension)) {
        findings.push(format!("{name}: a template's name must end in .yaml, .yml, .tpl or .txt"));
    }
    if data.contains_str(".Release.Time") {
        findings.push(format!("{name}: .Release.Time no longer exists; use `now`"));
    }
    findings
}

/// Renders as `helm lint` does, as neither install nor upgrade and with `required` and `fail` turned off, and
/// checks the top chart's own documents.
fn check_output(
    chart: &Chart,
    values: &Value,
    namespace: &str,
    version: HelmVersion,
    skip_schema_validation: bool,
) -> Result<Vec<String>, RenderError> {
    let selection = Selection::new(chart, values, version)?;
    let coalesced = selection.coalesce(values)?;
    if !skip_schema_validation {
        check_own_values(&selection, values)?;
        validate::against_schemas(&selection, &coalesced)?;
    }

    let options = Options::offline(ReleaseInfo::install("test-release", namespace).following(version));
    let mut stage = Stage::with_selection(&selection, coalesced, &options, &FUNCTIONS, Rc::new(Entropy::preview()))?;
    if let Some(gotemplate::Value::Map(release)) = stage.scope.get("Release") {
        release.insert("IsInstall", false);
        release.insert("Revision", Int(0));
    }
    stage.executor = stage.executor.with_state(Rc::new(Lenient::default()));
    let own = format!("{}/templates/", chart.metadata().name);
    let mut findings = Vec::new();
    for (path, output) in stage.run(None)?.iter().filter(|(path, _)| path.starts_with(&own) && path.ends_with(".yaml"))
    {
        let has_selector = output.text.contains_str("matchLabels") || output.text.contains_str("matchExpressions");
        for (text, head) in read_documents(path, &output.text, version).map_err(Fault::Output)? {
            if WORKLOADS.contains(&head.kind.as_str()) && !has_selector {
                findings.push(format!("{path}: {} {:?} needs matchLabels or matchExpressions", head.kind, head.name));
            } else if head.kind == "List" && has_kept_item(text) {
                findings.push(format!("{path}: helm.sh/resource-policy has no effect on an item of a List"));
            }
        }
    }
    Ok(findings)
}

/// The top chart's schema must also hold without the defaults of subcharts.
fn check_own_values(selection: &Selection, values: &Value) -> Result<(), Fault> {
    let chart = selection.chart(Selection::ROOT);
    if chart.values_file.is_none() {
        return Ok(());
    }
    let values = values.as_object().map(Map::from).unwrap_or_default();
    coalesce_tables(&values, &Map::from(selection.own_defaults(Selection::ROOT)?), selection.version);
    let violations = validate::check_chart(selection, Selection::ROOT, &values, "")?;
    if violations.is_empty() { Ok(()) } else { Err(Fault::Schema(violations)) }
}

fn has_kept_item(list: &str) -> bool {
    let list = yaml::read_manifest(list).unwrap_or_default();
    let mut items = list["items"].as_array().into_iter().flatten();
    items.any(|item| item["metadata"]["annotations"].get("helm.sh/resource-policy").is_some())
}
