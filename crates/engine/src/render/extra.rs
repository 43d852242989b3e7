//! `extra_manifests`: objects that a release has besides its chart's.

use chart::HelmVersion;
use chart::render::Rendered;
use serde_json::Value;

use super::written::{self, Written};
use crate::Error;
use crate::manifest::{self, Object};

/// The folder of the chart that their `# Source:` lines name.
const FOLDER: &str = "extra_manifests";

/// One text of objects. It is never a template.
#[derive(Clone)]
pub struct ExtraManifest {
    label: String,
    index: usize,
    documents: Vec<Written>,
}

impl ExtraManifest {
    /// Reads item `index` of the list `argument`. The error quotes nothing of the text.
    pub fn parse(argument: &str, index: usize, text: &str) -> Result<Self, String> {
        let label = format!("{argument}[{index}]");
        let documents = written::read(text).map_err(|fault| format!("{label}, {fault}"))?;
        for Written { line, content, .. } in &documents {
            let fault = |cause| format!("{label}, line {line}: {cause}");
            let objects = manifest::objects_in(content.clone(), "").map_err(fault)?;
            if let Some(unnamed) = objects.iter().find(|it| it.id.name.is_empty() && !manifest::is_hook(&it.body)) {
                return Err(fault(format!("a {} has no `metadata.name`", unnamed.id.kind)));
            }
        }
        Ok(Self { label, index, documents })
    }

    /// Whether it holds no object.
    pub fn is_empty(&self) -> bool {
        self.documents.is_empty()
    }

    pub(super) fn content(&self) -> Value {
        self.documents.iter().map(|document| document.content.clone()).collect()
    }

    pub(super) fn add_to(&self, rendered: Rendered, chart: &str, version: HelmVersion) -> Result<Rendered, Error> {
        let text: String = self
            .documents
            .iter()
            .map(|document| format!("---\n{}", written::for_helm(&document.text, &document.content)))
            .collect();
        let added = rendered.with_added(&format!("{chart}/{FOLDER}/{}.yaml", self.index), &text, version);
        added.map_err(|cause| Error::Transform(format!("{}: {cause}", self.label)))
    }
}

impl PartialEq for ExtraManifest {
    fn eq(&self, other: &Self) -> bool {
        self.content() == other.content()
    }
}

/// The objects of a release's manifest that came from `extra_manifests`.
pub(crate) fn extra_objects(text: &str, namespace: &str) -> Vec<Object> {
    let is_extra = |document: &&str| {
        let source = document.lines().next().and_then(|line| line.strip_prefix("# Source: "));
        source.is_some_and(|source| source.split('/').nth(1) == Some(FOLDER))
    };
    let documents = manifest::documents(text).into_iter().filter(is_extra);
    documents.flat_map(|document| manifest::parse(document, namespace)).flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn objects_arrive_as_written() {
        let head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n";
        let indented = format!("  {}", head.replace('\n', "\n  "));
        let tails = ["  a: '{{ b }}'", "  a: |\n    b", "  a: |+\n    b\n\n", "  a: |\n    b  \n"];
        for text in tails.map(|tail| format!("{head}{tail}")).into_iter().chain([indented]) {
            let extra = ExtraManifest::parse("extra_manifests", 0, &text).unwrap();
            for version in HelmVersion::ALL {
                let rendered = extra.add_to(Rendered::default(), "web", version).unwrap();
                let bodies: Value = extra_objects(&rendered.manifest, "apps").into_iter().map(|it| it.body).collect();
                assert_eq!(bodies, extra.content(), "{text:?}");
            }
        }
    }

    #[test]
    fn what_is_no_object_is_refused_with_its_line() {
        for (text, expected) in [
            ("- a", "line 1: a document is not a Kubernetes object"),
            ("---\n\nkind: Secret", "line 3: a Secret has no `apiVersion`"),
            ("{apiVersion: v1, kind: Secret}", "line 1: a Secret has no `metadata.name`"),
        ] {
            let error = ExtraManifest::parse("extra_manifests", 2, text).err().unwrap();
            assert_eq!(error, format!("extra_manifests[2], {expected}"));
        }
    }
}
