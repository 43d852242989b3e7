//! One revision as the Secret or ConfigMap that holds it.

use std::sync::Arc;

use base64::prelude::*;
use chart::HelmVersion;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::driver::merge_patch;
use super::{DriverKind, Error, LabelChanges, Labels, ProviderMetadata, Release, Status, codec, labels};
use crate::json::{as_map, map_at, text};
use crate::manifest::{ObjectId, annotation, created};

const RELEASE_KEY: &str = "release";
const METADATA_KEY: &str = "terraform-provider-helm";
/// Shows in a list of metadata which records hold ours. Helm erases both together.
const MARKED: &str = "terraform-provider-helm/marked";
/// An annotation, since Helm would copy a label into later revisions.
const HEARTBEAT: &str = "terraform-provider-helm/heartbeat";
const STOPPED: &str = "stopped";
/// Room for what a record gains when its operation ends: a description, and the times of each hook.
const ROOM_TO_GROW: usize = 2048;
const ROOM_PER_HOOK: usize = 64;

/// One stored revision. Clones are cheap.
#[derive(Clone)]
pub struct Record {
    /// What Helm reads.
    pub release: Arc<Release>,
    /// What we keep beside it, if we wrote it last.
    pub(crate) metadata: Option<ProviderMetadata>,
    pub(super) object: Arc<Value>,
}

/// What a record's metadata alone tells.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub(crate) revision: u32,
    pub(crate) status: Status,
    pub(crate) heartbeat: Heartbeat,
    /// When it took its status, as far as is known.
    pub(crate) since: Option<Timestamp>,
    pub(crate) labels: Labels,
    /// Whether it holds [`ProviderMetadata`].
    pub(crate) has_metadata: bool,
    /// Changes with each write.
    pub(super) resource_version: String,
}

/// The sign of life of the operation that holds a record.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Heartbeat {
    /// The operation is over, or it is Helm's.
    Absent,
    /// The last beat, which differs from each one before.
    Beat(String),
    /// It ended without giving the record a final status.
    Stopped,
}

pub(super) fn object_id(driver: DriverKind, namespace: &str, release: &str, revision: u32) -> ObjectId {
    ObjectId::new("v1", driver.object_kind(), namespace, &format!("sh.helm.release.v1.{release}.v{revision}"))
}

impl Entry {
    /// `None` for an object that has Helm's labels but is not named as a record.
    pub(super) fn of(object: &Value) -> Option<Self> {
        let labels = &object["metadata"]["labels"];
        let suffix = text(&object["metadata"]["name"]).strip_prefix("sh.helm.release.v1.")?;
        let status = Status::from(text(&labels["status"]));
        // A pending record inherits `modifiedAt` from the revision before it.
        let modified = text(&labels["modifiedAt"]).parse().ok().and_then(|at| Timestamp::from_second(at).ok());
        Some(Self {
            revision: suffix.strip_prefix(text(&labels["name"]))?.strip_prefix(".v")?.parse().ok()?,
            status,
            heartbeat: Heartbeat::of(object),
            since: modified.filter(|_| status == Status::Uninstalling).or(created(object)),
            labels: Labels::of(object),
            has_metadata: annotation(object, MARKED).is_some(),
            resource_version: text(&object["metadata"]["resourceVersion"]).to_owned(),
        })
    }

    /// Whether an operation may be working on the release whose last record this is.
    pub(crate) fn is_locked(&self) -> bool {
        self.status.is_pending() || (self.status == Status::Uninstalling && self.heartbeat != Heartbeat::Stopped)
    }
}

impl Heartbeat {
    pub(super) fn of(object: &Value) -> Self {
        match annotation(object, HEARTBEAT) {
            None => Self::Absent,
            Some(STOPPED) => Self::Stopped,
            Some(beat) => Self::Beat(beat.to_owned()),
        }
    }
}

impl Record {
    pub(super) fn read(object: Value) -> Result<Self, Error> {
        let packed = data(&object, RELEASE_KEY).ok_or_else(|| format!("it has no `{RELEASE_KEY}`"));
        let mut release = packed.and_then(|packed| codec::decode(&packed)).map_err(|cause| Error::Corrupt {
            record: format!("{}/{}", text(&object["kind"]), text(&object["metadata"]["name"])),
            namespace: text(&object["metadata"]["namespace"]).to_owned(),
            cause,
        })?;
        release.namespace = text(&object["metadata"]["namespace"]).to_owned();
        let metadata = data(&object, METADATA_KEY).and_then(|json| serde_json::from_slice(&json).ok());
        Ok(Self { release: Arc::new(release), metadata, object: Arc::new(object) })
    }

    /// A new record, not yet stored. As in Helm, it inherits the labels that users gave its `predecessor`.
    pub(crate) fn draft(
        driver: DriverKind,
        release: Release,
        metadata: Option<ProviderMetadata>,
        ours: &Labels,
        predecessor: Option<&Self>,
    ) -> Result<Self, Error> {
        let inherited = predecessor.and_then(|record| record.object["metadata"]["labels"].as_object());
        let mut labels = inherited.cloned().unwrap_or_default();
        labels.retain(|name, _| !labels::is_reserved(name));
        labels.extend(ours.entries());
        let id = object_id(driver, &release.namespace, &release.name, release.revision);
        let mut object = json!({
            "apiVersion": id.api_version,
            "kind": id.kind,
            "metadata": {"name": id.name, "namespace": id.namespace, "labels": labels},
        });
        if id.is_secret() {
            object["type"] = "helm.sh/release.v1".into();
        }
        let mut spare = ROOM_TO_GROW + ROOM_PER_HOOK * release.hooks.len();
        if let Some(json) = metadata.as_ref().and_then(|metadata| serde_json::to_string(metadata).ok()) {
            spare += json.len();
            set_data(&mut object, METADATA_KEY, json);
            object["metadata"]["annotations"][MARKED] = "true".into();
        }
        set_release(&mut object, &release, spare, "createdAt")?;
        Ok(Self { release: Arc::new(release), metadata, object: Arc::new(object) })
    }

    /// The same record with other content, not yet stored.
    pub(super) fn revised(&self, release: Release) -> Result<Self, Error> {
        let mut record = self.clone();
        let object = Arc::make_mut(&mut record.object);
        set_release(object, &release, 0, "modifiedAt")?;
        map_at(map_at(as_map(object), "metadata"), "labels").remove("createdAt");
        record.release = Arc::new(release);
        Ok(record)
    }

    pub(crate) fn labels(&self) -> Labels {
        Labels::of(&self.object)
    }

    /// Its labels, if they were written for its manifest, and not merely copied by Helm.
    pub(crate) fn own_labels(&self) -> Option<Labels> {
        let labels = self.labels();
        let written_for = labels.written_for()?;
        (written_for == self.release.revision || Some(written_for) == self.release.rolled_back_to()).then_some(labels)
    }

    /// The version of Helm that its manifest was rendered by or as. Of the two, only Helm 4 writes `apply_method`.
    pub(crate) fn helm_version(&self) -> HelmVersion {
        match self.own_labels() {
            Some(labels) => labels.helm_version.and_then(|version| version.parse().ok()).unwrap_or_default(),
            None if self.metadata.is_none() && self.release.apply_method.is_some() => HelmVersion::V4,
            None => HelmVersion::V3,
        }
    }

    /// The same draft with the user's labels set or removed.
    pub(crate) fn labelled(mut self, changes: &LabelChanges) -> Self {
        merge_patch(self.metadata_mut().entry("labels").or_insert(Value::Null), &json!(changes));
        self
    }

    /// Whether `changes` would leave its labels as they are.
    pub(crate) fn is_labelled(&self, changes: &LabelChanges) -> bool {
        changes.iter().all(|(name, value)| self.object["metadata"]["labels"][name].as_str() == value.as_deref())
    }

    /// The patch that stores its heartbeat alone. It clears `managedFields`, which would be half of each answer.
    pub(super) fn heartbeat_patch(&self) -> Value {
        let metadata = &self.object["metadata"];
        json!({"metadata": {
            "resourceVersion": metadata["resourceVersion"],
            "annotations": {HEARTBEAT: metadata["annotations"][HEARTBEAT]},
            "managedFields": [{}],
        }})
    }

    pub(super) fn with_heartbeat(mut self, heartbeat: Heartbeat) -> Self {
        let annotations = map_at(self.metadata_mut(), "annotations");
        match heartbeat {
            Heartbeat::Absent => annotations.remove(HEARTBEAT),
            Heartbeat::Beat(beat) => annotations.insert(HEARTBEAT.into(), beat.into()),
            Heartbeat::Stopped => annotations.insert(HEARTBEAT.into(), STOPPED.into()),
        };
        self
    }

    /// Takes over what the server assigned, so that the next write is conditional on this version.
    pub(super) fn stored_as(mut self, metadata: &Value) -> Self {
        for field in ["resourceVersion", "uid", "creationTimestamp"] {
            self.metadata_mut().insert(field.into(), metadata[field].clone());
        }
        self
    }

    fn metadata_mut(&mut self) -> &mut serde_json::Map<String, Value> {
        map_at(as_map(Arc::make_mut(&mut self.object)), "metadata")
    }

    /// Its line in the history. Helm believes the JSON over the labels, and so does this.
    pub(crate) fn entry(&self) -> Entry {
        Entry {
            revision: self.release.revision,
            status: self.release.info.status,
            heartbeat: Heartbeat::of(&self.object),
            since: Entry::of(&self.object).and_then(|entry| entry.since),
            labels: self.labels(),
            has_metadata: self.metadata.is_some(),
            resource_version: text(&self.object["metadata"]["resourceVersion"]).to_owned(),
        }
    }

    /// Tells it from a record of the same revision in a release that was installed anew.
    pub(crate) fn uid(&self) -> Option<&str> {
        self.object["metadata"]["uid"].as_str()
    }

    /// When the server stored it first.
    pub(crate) fn created(&self) -> Option<Timestamp> {
        created(&self.object)
    }
}

fn set_release(object: &mut Value, release: &Release, spare: usize, time_label: &str) -> Result<(), Error> {
    set_data(object, RELEASE_KEY, codec::encode(release, spare)?);
    let labels = [
        ("name", release.name.clone()),
        ("owner", "helm".to_owned()),
        ("status", release.info.status.to_string()),
        ("version", release.revision.to_string()),
        (time_label, Timestamp::now().as_second().to_string()),
    ];
    let stored = map_at(map_at(as_map(object), "metadata"), "labels");
    stored.extend(labels.map(|(name, value)| (name.to_owned(), value.into())));
    Ok(())
}

fn data(object: &Value, key: &str) -> Option<Vec<u8>> {
    let stored = object["data"][key].as_str()?;
    if object["kind"] == "Secret" { BASE64_STANDARD.decode(stored).ok() } else { Some(stored.into()) }
}

fn set_data(object: &mut Value, key: &str, text: String) {
    let stored = if object["kind"] == "Secret" { BASE64_STANDARD.encode(text) } else { text };
    map_at(as_map(object), "data").insert(key.into(), stored.into());
}
