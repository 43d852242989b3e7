//! Which releases are an application's.
//!
//! Two labels on a release's records say so. Helm copies them into a revision made by hand, and a release that is
//! installed anew has none. The owner label holds the application's id. The claim label says which application
//! without a state may take the release: one with the very same arguments, as after a lost state, or, once a first
//! deploy has failed, any of the same template, since the cure may be another input.

use std::collections::BTreeMap;

use engine::actions::Health;
use engine::prepare::{Error, Session};
use engine::records::{OWNER_LABEL, Record};
use serde_json::json;
use sha2::{Digest, Sha256};
use tf_provider::value::Value;

use super::model::{Arguments, Map, Model};
use crate::plugin::Problem;

const CLAIM_LABEL: &str = "terraform-provider-helm/claim";
/// As hex, it fits the 63 characters of a label.
const LABEL_BYTES: usize = 20;

/// The claims that an application can honour.
pub(super) struct Claims {
    pub(super) same_arguments: String,
    pub(super) unfinished: String,
}

impl Claims {
    /// Stored labels are compared with these, so what is hashed must never change.
    pub(super) fn new(template_name: &str, arguments: &Arguments) -> Self {
        let hash = |what: serde_json::Value| hex::encode(&Sha256::digest(what.to_string())[..LABEL_BYTES]);
        let texts = |map: &Map<Value<String>>| map.clone().unwrap_or_default();
        let template = arguments.template_text().map(|(_, text)| text).unwrap_or_default();
        let (inputs, secrets) = (texts(&arguments.inputs), texts(&arguments.inputs_sensitive));
        Self {
            same_arguments: hash(json!([template, inputs, secrets, arguments.values.clone().unwrap_or_default()])),
            unfinished: hash(json!(template_name)),
        }
    }
}

/// Whose a release name is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holder {
    Nobody,
    Us,
    /// An earlier attempt at this application.
    Predecessor,
    Other,
}

/// One application's view of the releases in its namespace.
pub(super) struct Owner<'a> {
    pub(super) session: &'a Session,
    pub(super) namespace: String,
    pub(super) id: String,
}

impl<'a> Owner<'a> {
    /// An application that is yet to be created gets its id here.
    pub(super) fn new(session: &'a Session, application: &Model) -> Result<Self, Problem> {
        let id = application.id.clone().as_option().unwrap_or_else(|| hex::encode(rand::random::<[u8; LABEL_BYTES]>()));
        Ok(Self { session, namespace: application.arguments.namespace()?.into(), id })
    }

    /// Only an application that is being created passes its `claims`.
    pub(super) async fn holder(&self, name: &str, claims: Option<&Claims>) -> Result<Holder, Error> {
        let Some(record) = self.last(name).await? else { return Ok(Holder::Nobody) };
        let honours = |claims: &Claims| {
            [&claims.same_arguments, &claims.unfinished].iter().any(|claim| record.label(CLAIM_LABEL) == Some(claim))
        };
        Ok(if record.label(OWNER_LABEL) == Some(&self.id) {
            Holder::Us
        } else if claims.is_some_and(honours) {
            Holder::Predecessor
        } else {
            Holder::Other
        })
    }

    pub(super) fn labels(&self, claim: &str) -> BTreeMap<String, String> {
        BTreeMap::from([(OWNER_LABEL.into(), self.id.clone()), (CLAIM_LABEL.into(), claim.into())])
    }

    /// Makes the release ours, with this claim, and no new revision.
    pub(super) async fn label(&self, name: &str, claim: &str) -> Result<(), Error> {
        let labels = self.labels(claim);
        match self.last(name).await? {
            Some(record) if labels.iter().any(|(label, value)| record.label(label) != Some(value)) => {
                Ok(self.session.store()?.set_labels(&record, &labels).await?)
            }
            _ => Ok(()),
        }
    }

    async fn last(&self, name: &str) -> Result<Option<Record>, Error> {
        let last = self.session.store()?.last(&self.namespace, name).await?;
        Ok(last.filter(|last| Health::of(Some(last)) != Health::Absent))
    }
}
