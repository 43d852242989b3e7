//! What one configured provider works with.

use std::sync::Arc;
use std::time::Duration;

use chart::HelmVersion;
use chart::render::{Options, ReleaseInfo};
use chart::values::Cloak;
use sources::Sources;
use tokio::sync::OnceCell;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::Error;
use crate::drift::Observer;
use crate::kube::{Cluster, StoredCapabilities};
use crate::storage::{DriverKind, Store};

/// How long bookkeeping may go on once Ctrl-C has been pressed.
const GRACE: Duration = Duration::from_millis(400);

/// The provider's chart sources, cluster and settings.
pub struct Session {
    /// Where charts come from.
    pub sources: Sources,
    /// False in a plan while a registry login or one of Helm's paths is unknown.
    pub sources_are_known: bool,
    /// Absent in a plan while it is unknown which cluster is meant.
    pub connection: Option<Connection>,
    /// What is hidden besides declared secrets.
    pub cloak: Cloak,
    /// The version of Helm to follow where a resource names none.
    pub helm_version: Option<HelmVersion>,
    /// Whether manifests and live objects are kept in state.
    pub keep_manifests: bool,
    /// Fires on Ctrl-C.
    pub stop: CancellationToken,
}

/// A cluster, with what is read from it. It sends nothing until it is asked.
pub struct Connection {
    pub(crate) store: Store,
    pub(crate) observer: Observer,
    /// What every release's refresh stores.
    capabilities: OnceCell<StoredCapabilities>,
}

impl Connection {
    /// Keeps release records by `driver`.
    pub fn new(cluster: Cluster, driver: DriverKind) -> Self {
        Self {
            observer: Observer::new(cluster.clone()),
            store: Store::new(cluster, driver),
            capabilities: OnceCell::new(),
        }
    }
}

impl Session {
    /// Whether it is known which cluster is meant.
    pub fn is_settled(&self) -> bool {
        self.connection.is_some()
    }

    /// The release records, and through them the cluster.
    pub fn store(&self) -> Result<&Store, Error> {
        self.connection.as_ref().map(|connection| &connection.store).ok_or(Error::Unsettled)
    }

    /// Runs `work`, which changes nothing, unless Ctrl-C comes first.
    pub async fn unless_stopped<T, E: From<Error>>(&self, work: impl Future<Output = Result<T, E>>) -> Result<T, E> {
        self.stop.run_until_cancelled(work).await.unwrap_or_else(|| Err(Error::Interrupted.into()))
    }

    /// Runs bookkeeping that is worth a moment even after Ctrl-C.
    pub(crate) async fn briefly<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let grace = async {
            self.stop.cancelled().await;
            tokio::time::sleep(GRACE).await;
        };
        tokio::select! {
            done = work => Some(done),
            () = grace => None,
        }
    }

    /// The cluster's version and APIs as this process first found them.
    pub(crate) async fn stored_capabilities(&self) -> Option<StoredCapabilities> {
        let connection = self.connection.as_ref()?;
        let discover =
            async || connection.store.cluster().capabilities().await.map(|found| StoredCapabilities::of(&found));
        connection.capabilities.get_or_try_init(discover).await.ok().cloned()
    }

    /// The options of a render that sees the cluster's version, its APIs and its objects.
    pub async fn live_options(&self, release: ReleaseInfo) -> Result<Options, Error> {
        self.live_options_since(release, Instant::now()).await
    }

    /// The same, with the APIs as the server told them at `since` or later.
    pub(crate) async fn live_options_since(&self, release: ReleaseInfo, since: Instant) -> Result<Options, Error> {
        let cluster = self.store()?.cluster();
        let capabilities = Arc::new(cluster.capabilities_since(since).await?);
        Ok(Options { capabilities, lookup: Some(cluster.lookup()), ..Options::offline(release) })
    }
}
