//! A render as `helm template` prints it: the manifest, then the hooks.

use super::documents::{split_as, with_source};
use super::{Hook, Rendered};
use crate::HelmVersion;
use crate::model::Glob;

/// The text that `helm template` prints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing(String);

/// One document of a [`Listing`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Listed<'a> {
    /// Its place among the documents, from 0.
    pub index: usize,
    /// The path of its `# Source:` line below the top chart, such as `templates/service.yaml`; empty if it has none.
    pub template: &'a str,
    /// The YAML, with that line.
    pub text: &'a str,
}

/// No document came from a template that was asked for.
#[derive(Debug, thiserror::Error)]
#[error("no document comes from {0:?}: the chart has no such template, or it renders to nothing with these values")]
pub struct UnknownTemplate(String);

impl Rendered {
    /// The files of `crds/`, each after `---` and a `# Source:` line, to stand before the manifest.
    pub fn crd_manifest(&self) -> String {
        self.crds.iter().map(|crd| with_source(&crd.path, &String::from_utf8_lossy(&crd.data)).concat()).collect()
    }
}

impl Listing {
    /// Lists a manifest, post-rendered or not, and after it `hooks`.
    pub fn new<'a>(manifest: &str, hooks: impl IntoIterator<Item = &'a Hook>) -> Self {
        let hooks = hooks.into_iter().flat_map(|hook| with_source(&hook.document.path, &hook.document.text));
        let mut parts = vec![manifest.trim(), "\n"];
        hooks.for_each(|part| parts.push(part));
        Self(parts.concat())
    }

    /// The whole text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn documents(&self, version: HelmVersion) -> Vec<Listed<'_>> {
        let documents = split_as(&self.0, version).into_iter().enumerate();
        documents.map(|(index, text)| Listed { index, template: template_of(text).unwrap_or_default(), text }).collect()
    }

    /// For each pattern in turn, such as `templates/*.yaml`, the documents of the templates that it matches. With no
    /// patterns, every document.
    pub fn show_only(&self, patterns: &[String], version: HelmVersion) -> Result<Vec<Listed<'_>>, UnknownTemplate> {
        let documents = self.documents(version);
        if patterns.is_empty() {
            return Ok(documents);
        }
        let mut shown = Vec::new();
        for pattern in patterns {
            let glob = Glob::path(&pattern.replace(std::path::MAIN_SEPARATOR, "/"));
            let is_wanted =
                |template: &str| !template.is_empty() && glob.as_ref().is_some_and(|glob| glob.matches(template));
            let before = shown.len();
            shown.extend(documents.iter().filter(|document| is_wanted(document.template)));
            if shown.len() == before {
                return Err(UnknownTemplate(pattern.clone()));
            }
        }
        Ok(shown)
    }
}

fn template_of(document: &str) -> Option<&str> {
    document.split_once("# Source: ")?.1.split_once('/')?.1.split('\n').next()
}
