//! From a manifest's text to objects.

use serde_json::Value;

use super::{Object, ObjectId, RESOURCE_POLICY};
use crate::json::text;

/// A manifest that does not describe objects.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{template}: {cause}")]
pub struct Error {
    template: String,
    cause: String,
}

/// The objects of a manifest in order, with lists flattened and empty documents left out.
pub(crate) fn parse(manifest: &str, namespace: &str) -> Result<Vec<Object>, Error> {
    parse_file("the manifest", manifest, namespace)
}

/// As [`parse`], blaming `file` for a document that does not say where it came from.
pub(crate) fn parse_file(file: &str, manifest: &str, namespace: &str) -> Result<Vec<Object>, Error> {
    let mut objects = Vec::new();
    for document in documents(manifest) {
        chart::yaml::read_manifest(document)
            .map_err(|error| error.to_string())
            .and_then(|body| collect(body, namespace, false, &mut objects))
            .map_err(|cause| {
                let source = document.lines().find_map(|line| line.strip_prefix("# Source: "));
                Error { template: source.unwrap_or(file).to_owned(), cause }
            })?;
    }
    Ok(objects)
}

/// The objects of one document. The error quotes nothing.
pub(crate) fn objects_in(document: Value, namespace: &str) -> Result<Vec<Object>, String> {
    let mut objects = Vec::new();
    collect(document, namespace, false, &mut objects).map(|()| objects)
}

/// Splits where Kubernetes' clients do: at a line of `---` with at most a comment after it.
pub(crate) fn documents(manifest: &str) -> Vec<&str> {
    let mut documents = Vec::new();
    let (mut start, mut end) = (0, 0);
    for line in manifest.split_inclusive('\n') {
        if line.strip_prefix("---").map(str::trim).is_some_and(|rest| rest.is_empty() || rest.starts_with('#')) {
            documents.push(&manifest[start..end]);
            start = end + line.len();
        }
        end += line.len();
    }
    documents.push(&manifest[start..]);
    documents
}

fn collect(mut body: Value, namespace: &str, inherits_policy: bool, objects: &mut Vec<Object>) -> Result<(), String> {
    match &body {
        Value::Null => return Ok(()),
        Value::Object(_) => {}
        _ => return Err("a document is not a Kubernetes object".into()),
    }
    let has_resource_policy = inherits_policy || body["metadata"]["annotations"].get(RESOURCE_POLICY).is_some();
    if text(&body["kind"]).ends_with("List") && body.get("items").is_some() {
        let (api_version, kind) = (body["apiVersion"].take(), text(&body["kind"]).trim_end_matches("List").to_owned());
        for mut item in body["items"].as_array_mut().map(std::mem::take).unwrap_or_default() {
            if let Some(fields) = item.as_object_mut() {
                fields.entry("apiVersion").or_insert(api_version.clone());
                fields.entry("kind").or_insert(kind.clone().into());
            }
            collect(item, namespace, has_resource_policy, objects)?;
        }
        return Ok(());
    }
    objects.push(Object { id: identify(&body, namespace)?, body, has_resource_policy });
    Ok(())
}

fn identify(body: &Value, namespace: &str) -> Result<ObjectId, String> {
    let required = |field| Some(text(&body[field])).filter(|found| !found.is_empty());
    let kind = required("kind").ok_or("an object has no `kind`")?;
    let api_version = required("apiVersion").ok_or_else(|| format!("a {kind} has no `apiVersion`"))?;
    let optional = |field| match &body["metadata"][field] {
        Value::Null => Ok(""),
        value => value.as_str().ok_or_else(|| format!("the `metadata.{field}` of a {kind} is not text; quote it")),
    };
    let own_namespace = optional("namespace")?;
    let namespace = if own_namespace.is_empty() { namespace } else { own_namespace };
    Ok(ObjectId::new(api_version, kind, namespace, optional("name")?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_flattened_and_empty_documents_skipped() {
        let manifest = "---\n# only a comment\n--- # next\r\n\
            {apiVersion: v1, kind: ConfigMapList, items: [{metadata: {name: a}}, {metadata: {name: b, namespace: x}}]}\n\
            ---\napiVersion: v1\nkind: Secret\nmetadata: {name: c}\nstringData:\n  pem: |\n    ---\n";
        let ids: Vec<_> = parse(manifest, "apps").unwrap().into_iter().map(|object| object.id).collect();
        let expected = [("ConfigMap", "apps", "a"), ("ConfigMap", "x", "b"), ("Secret", "apps", "c")];
        assert_eq!(ids, expected.map(|(kind, namespace, name)| ObjectId::new("v1", kind, namespace, name)));
    }

    #[test]
    fn any_resource_policy_counts_and_a_list_hands_its_own_down() {
        let item = |annotations| format!("{{apiVersion: v1, kind: Pod, metadata: {{annotations: {{{annotations}}}}}}}");
        let list =
            format!("{{kind: List, metadata: {{annotations: {{{RESOURCE_POLICY}: keep}}}}, items: [{}]}}", item(""));
        let manifest = [item(""), item("helm.sh/resource-policy: retain"), item("helm.sh/resource-policy: "), list];
        let objects = parse(&manifest.join("\n---\n"), "apps").unwrap();
        assert_eq!(
            objects.iter().map(|object| object.has_resource_policy).collect::<Vec<_>>(),
            [false, true, true, true]
        );
    }

    #[test]
    fn an_error_names_the_template() {
        let error = parse("---\n# Source: web/templates/a.yaml\nkind: Service\n", "apps").err().unwrap();
        assert_eq!(error.to_string(), "web/templates/a.yaml: a Service has no `apiVersion`");
    }
}
