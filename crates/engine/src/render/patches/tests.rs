use super::*;
use crate::manifest::yaml;
use crate::render::ExtraManifest;

const OBJECTS: &str = "\
# Kept as it is.
apiVersion: v1
kind: Service
metadata:   {name: web, labels: {tier: front}}
---
{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: '1'}}]}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: other}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, annotations: {helm.sh/hook: pre-install}}}
";

fn patched(text: &str) -> Result<Rendered, String> {
    let release = ReleaseInfo::install("web", "apps");
    let extra = ExtraManifest::parse("extra_manifests", 0, OBJECTS)?;
    let rendered = extra.add_to(Rendered::default(), "web", release.helm_version).unwrap();
    apply(&Patch::parse("patches", 0, text)?, rendered, &release).map_err(|error| error.to_string())
}

#[test]
fn an_untouched_object_keeps_its_bytes() {
    for patch in ["{kind: ConfigMap, metadata: {name: a}, data: {b: '2'}}", "{kind: Service, metadata: {name: web}}"] {
        assert!(patched(patch).unwrap().manifest.contains(OBJECTS.split("---").next().unwrap()));
    }
}

#[test]
fn a_named_object_is_in_the_namespace_of_the_release_and_may_be_in_a_list() {
    let rendered = patched("{kind: ConfigMap, metadata: {name: a}, data: {a: null, b: '2'}}").unwrap();
    let mut objects = manifest::objects(&rendered.manifest);
    objects.retain(|object| object.id.kind == "ConfigMap");
    let data: Vec<_> = objects.iter().map(|object| (object.id.namespace.as_str(), &object.body["data"])).collect();
    assert_eq!(data, [("other", &Value::Null), ("apps", &yaml("b: '2'"))]);
}

#[test]
fn a_hook_can_be_edited_deleted_or_made_an_object() {
    let job = |rest: &str| patched(&format!("{{kind: Job, {rest}}}")).unwrap();
    assert_eq!(job("metadata: {name: migrate, annotations: {helm.sh/hook-weight: 5}}").hooks[0].weight, 5);
    assert!(job("metadata: {name: migrate}, $patch: delete").all_documents().all(|document| document.kind != "Job"));
    let ordinary = job("metadata: {name: migrate, annotations: {helm.sh/hook: null}}");
    assert!(ordinary.hooks.is_empty() && ordinary.manifest.contains("kind: Job"));
}

#[test]
fn what_may_be_absent_is_optional() {
    for patch in
        ["{kind: Pod, metadata: {name: a}, optional: true}", "{target: {kind: Pod}, patch: {a: 1}, optional: true}", ""]
    {
        assert!(patched(patch).is_ok(), "{patch}");
    }
}

#[test]
fn an_error_names_the_patch_and_the_cause_and_no_value() {
    let for_service = |patch: &str| format!("{{target: {{labelSelector: tier=front}}, patch: {patch}}}");
    let doubling =
        vec!["{op: copy, from: /metadata, path: /metadata/a}, {op: copy, from: /metadata, path: /metadata/b}"; 40];
    for (patch, expected) in [
        ("{kind: Service, metadata: {name: wbe}}", "kind \"Service\", name \"wbe\". The nearest are Service/web,"),
        ("{spec: {a: MARK}}", "must name its object"),
        ("MARK.yaml", "must be a map"),
        ("[{op: add, path: /a, value: MARK}]", "needs a target"),
        ("{path: MARK.yaml}", "has no field `path`"),
        ("{target: {knid: Pod}, patch: {}}", "has no field `knid`"),
        ("{target: {name: '('}, patch: {}}", "no regular expression"),
        ("{target: {labelSelector: 'a: b'}, patch: {}}", "`target.labelSelector`"),
        ("{target: {kind: Pod}}", "`patch` is missing"),
        (&for_service("[{op: MARK, path: /a}]"), "operation 1 needs"),
        (&for_service("[{op: add, path: /a/b, value: MARK}]"), "Service/web: operation 1, at /a/b"),
        (&for_service("[{op: replace, path: '', value: MARK}]"), "leaves no object"),
        (&for_service(&format!("[{}]", doubling.join(", "))), "copies more than"),
        (&for_service("{metadata: {labels: [MARK]}}"), "`labels` is a map in the object and a list"),
        (&for_service("{spec: {ports: [{name: MARK}]}}"), "has no `port`"),
        (&for_service("{spec: {$patch: MARK}}"), "must be delete, replace or merge"),
    ] {
        let error = patched(patch).err().unwrap();
        assert!(error.starts_with("patches[0], line 1") && error.contains(expected), "{patch}: {error}");
        assert!(!error.contains("MARK"), "{error}");
    }
}
