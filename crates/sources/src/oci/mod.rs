//! Pulls charts from OCI registries.
//!
//! The few requests are made here, not by an OCI library, so that they share the client certificates, retries and
//! cache of the other sources.

mod challenge;
mod credentials;
mod reference;
mod session;
mod tags;

use std::sync::Arc;

use bytes::Bytes;
use serde::Deserialize;

use crate::cache::Cache;
use crate::digest::Digest;
use crate::http::{Clients, TlsFiles};
use crate::provenance::Package;
use crate::settings::Paths;
use crate::tasks::Memo;
use crate::transfer::{FileRequest, Kind};
use crate::{Access, Error, RegistryLogin, Request};
pub(crate) use reference::Reference;
use reference::{as_tag, as_version};
use session::{PlainHttp, Session};

/// The second is what Helm wrote before 3.7.
const CHART_LAYERS: [&str; 2] = ["application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"];
const PROVENANCE_LAYERS: [&str; 1] = ["application/vnd.cncf.helm.chart.provenance.v1.prov"];
/// Each costs a request.
const MOST_IN_AN_INDEX: usize = 100;

pub(crate) struct Registries {
    logins: Vec<RegistryLogin>,
    paths: Arc<Paths>,
    cache: Cache,
    clients: Clients,
    repositories: Memo<(Reference, Access), Arc<Repository>>,
}

/// One chart's tags, manifests and layers.
struct Repository {
    reference: Reference,
    session: Session,
    cache: Cache,
    tags: Memo<(), Arc<[String]>>,
    files: Memo<String, Bytes>,
}

/// An image manifest or an index. Any other document is as little a chart as a manifest without layers.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    config: Descriptor,
    layers: Vec<Descriptor>,
    manifests: Vec<Descriptor>,
}

impl Manifest {
    fn parse(content: &[u8]) -> Self {
        serde_json::from_slice(content).unwrap_or_default()
    }

    fn layer(&self, types: &[&str]) -> Option<&Descriptor> {
        self.layers.iter().find(|layer| types.contains(&layer.media_type.as_str()))
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Descriptor {
    media_type: String,
    digest: String,
}

impl Registries {
    pub(crate) fn new(logins: Vec<RegistryLogin>, paths: Arc<Paths>, cache: Cache, clients: Clients) -> Self {
        Self { logins, paths, cache, clients, repositories: Memo::default() }
    }

    pub(crate) async fn pull(&self, reference: &Reference, request: &Request) -> Result<Package, Error> {
        let (version, wanted) = (request.version.trim(), request.wanted());
        if let Some(tag) = &reference.tag
            && !(version.is_empty() || version == tag || wanted.accepts(&as_version(tag)))
        {
            let cause = format!("{reference} has the tag {tag}, but the version is {version:?}. Remove one of them");
            return Err(Error::new("version", cause));
        }
        let untagged = Reference { tag: None, digest: None, ..reference.clone() };
        let key = (untagged.clone(), request.access.clone());
        let repository = self.repositories.get(key, self.open(untagged, &request.access)).await?;
        let manifest = Manifest::parse(&repository.manifest(reference, request).await?);
        repository.package(&repository.chart_in(manifest).await?, request.verify).await
    }

    async fn open(&self, reference: Reference, access: &Access) -> Result<Arc<Repository>, Error> {
        // Layers often come from a public store, whoever signed the registry's certificate.
        let tls = TlsFiles { keep_system_authorities: true, ..TlsFiles::of(access) };
        let plain_http = if access.plain_http {
            PlainHttp::Always
        } else if tls.ca_file.is_none() && tls.cert_file.is_none() {
            PlainHttp::AsFallback
        } else {
            PlainHttp::Never
        };
        let login = access.login().or_else(|| credentials::configured(&self.logins, &reference.host));
        let client = self.clients.get(&tls).await?;
        let session = Session::new(reference.clone(), client, self.paths.clone(), login, plain_http);
        let (tags, files) = Default::default();
        Ok(Arc::new(Repository { reference, session, cache: self.cache.clone(), tags, files }))
    }
}

impl Repository {
    async fn manifest(&self, reference: &Reference, request: &Request) -> Result<Bytes, Error> {
        let wanted = reference.wanted(request);
        let named_tag = as_tag(wanted.text());
        if let Some(digest) = reference.digest {
            return self.manifest_by_digest(digest, named_tag).await;
        }
        // Listing tags needs a right that not every login has, so it comes last.
        if let Some(tag) = named_tag {
            match self.manifest_by_tag(&tag).await {
                Err(error) if error.is_not_found() => {}
                outcome => return outcome,
            }
        }
        let tags = self.tags.get((), tags::list(&self.session)).await?;
        let versions: Vec<_> = tags.iter().map(|tag| as_version(tag)).collect();
        let versions: Vec<_> = versions.iter().map(String::as_str).collect();
        self.manifest_by_tag(&tags[wanted.select(&self.reference.to_string(), &versions)?]).await
    }

    async fn manifest_by_tag(&self, tag: &str) -> Result<Bytes, Error> {
        self.file(format!("manifests/{tag}"), Kind::MANIFEST, None).await
    }

    /// As in Helm, a tag beside the digest need not exist, but must not point elsewhere.
    async fn manifest_by_digest(&self, digest: Digest, tag: Option<String>) -> Result<Bytes, Error> {
        if let Some(tag) = tag
            && let Ok(actual) = self.manifest_by_tag(&tag).await.map(Digest::of)
            && actual != digest
        {
            let cause = format!("{}:{tag} has the digest {actual}, but the chart names {digest}", self.reference);
            return Err(Error::new("chart", cause));
        }
        self.file(format!("manifests/{digest}"), Kind::MANIFEST, Some(digest)).await
    }

    /// The first chart of an index, which may also list images and attestations. Any other manifest is its own.
    async fn chart_in(&self, root: Manifest) -> Result<Manifest, Error> {
        for digest in root.manifests.iter().take(MOST_IN_AN_INDEX).filter_map(|entry| Digest::parse(&entry.digest)) {
            let manifest = Manifest::parse(&self.manifest_by_digest(digest, None).await?);
            if manifest.layer(&CHART_LAYERS).is_some() {
                return Ok(manifest);
            }
        }
        Ok(root)
    }

    async fn package(&self, manifest: &Manifest, signed: bool) -> Result<Package, Error> {
        let Some(chart) = manifest.layer(&CHART_LAYERS) else {
            return Err(Error::new("chart", format!("{} is not a Helm chart: it has no chart layer", self.reference)));
        };
        let archive = self.blob(chart, Kind::ARCHIVE).await?;
        let Some(provenance) = manifest.layer(&PROVENANCE_LAYERS).filter(|_| signed) else {
            return Ok(Package { file_name: self.reference.to_string(), archive, provenance: None });
        };
        let provenance = Some(self.blob(provenance, Kind::SMALL).await?);
        Ok(Package { file_name: self.signed_name(manifest).await?, archive, provenance })
    }

    /// The name that the archive had when it was signed.
    async fn signed_name(&self, manifest: &Manifest) -> Result<String, Error> {
        let config = self.blob(&manifest.config, Kind::SMALL).await?;
        let metadata: serde_json::Value = serde_json::from_slice(&config).unwrap_or_default();
        Ok(format!("{}-{}.tgz", self.reference.chart_name(), metadata["version"].as_str().unwrap_or_default()))
    }

    async fn blob(&self, descriptor: &Descriptor, kind: Kind) -> Result<Bytes, Error> {
        let digest = Digest::parse(&descriptor.digest)
            .ok_or_else(|| Error::new("chart", format!("{} has a layer without a SHA-256 digest", self.reference)))?;
        self.file(format!("blobs/{digest}"), kind, Some(digest)).await
    }

    async fn file(&self, path: String, kind: Kind, digest: Option<Digest>) -> Result<Bytes, Error> {
        let ask = FileRequest { digest, ..FileRequest::new(self.session.url(&path)?, kind) };
        self.files.get(path, async { Ok(self.cache.get(&self.session, ask).await?.content) }).await
    }
}
