//! Layers of values that are kept in Secrets and ConfigMaps.

use base64::prelude::*;
use chart::values::{Body, Inputs, Layer, Secrecy, SetKind};
use futures::future::try_join_all;
use serde_json::Value;

use super::Spec;
use crate::manifest::ObjectId;
use crate::{Error, Session};

/// One key of a Secret or ConfigMap in the release's namespace.
#[derive(Clone)]
pub struct Reference {
    /// How messages name it, such as `values_from[0]`.
    pub label: String,
    /// The object's kind.
    pub kind: ReferenceKind,
    /// The object's name.
    pub name: String,
    /// The key in its data.
    pub key: String,
    /// Where its text goes as one value. Without it the text is a layer of YAML.
    pub target_path: Option<String>,
    /// Whether it may be missing.
    pub optional: bool,
}

/// The kinds that hold values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReferenceKind {
    /// Its content never reaches state.
    Secret,
    /// Its content is plain.
    ConfigMap,
}

impl Spec {
    /// All layers in order: references, then the user's own, then references with a target.
    pub async fn gather(&self, session: &Session) -> Result<Inputs, Error> {
        let fetches = self.references.iter().map(|reference| reference.fetch(session, &self.namespace));
        let fetched = try_join_all(fetches).await?.into_iter().flatten();
        let (below, above): (Vec<_>, Vec<_>) = fetched.partition(|layer| matches!(layer.body, Body::Yaml(_)));
        let mut inputs = self.inputs.clone();
        inputs.layers.splice(..0, below);
        inputs.layers.extend(above);
        Ok(inputs)
    }
}

impl Reference {
    async fn fetch(&self, session: &Session, namespace: &str) -> Result<Option<Layer>, Error> {
        let (kind, secrecy) = match self.kind {
            ReferenceKind::Secret => ("Secret", Secrecy::FromSecret),
            ReferenceKind::ConfigMap => ("ConfigMap", Secrecy::Plain),
        };
        let id = ObjectId::new("v1", kind, namespace, &self.name);
        let fault = |cause: String, missing| Error::Reference { label: self.label.clone(), cause, missing };
        let object = session.store()?.cluster().get(&id).await?;
        let text = match object.as_ref().map(|object| self.text_in(object)) {
            Some(Some(text)) => text.ok_or_else(|| fault(format!("{} in {id} is not UTF-8 text", self.key), false))?,
            _ if self.optional => return Ok(None),
            Some(None) => return Err(fault(format!("{id} has no key {}", self.key), true)),
            None => return Err(fault(format!("there is no {id} in the namespace {namespace}"), true)),
        };
        let body = match &self.target_path {
            Some(path) => Body::Set { name: path.clone(), value: text, kind: SetKind::Verbatim },
            None => Body::Yaml(text),
        };
        Ok(Some(Layer { label: self.label.clone(), secrecy, body }))
    }

    /// `None` if the key is absent; `Some(None)` if it does not hold text.
    fn text_in(&self, object: &Value) -> Option<Option<String>> {
        let entry = |field: &str| object[field][&self.key].as_str();
        let decoded = |encoded: &str| String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok();
        match self.kind {
            ReferenceKind::Secret => entry("data").map(decoded),
            ReferenceKind::ConfigMap => {
                entry("data").map(|text| Some(text.into())).or_else(|| entry("binaryData").map(decoded))
            }
        }
    }
}
