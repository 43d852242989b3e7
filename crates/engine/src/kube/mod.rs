//! A Kubernetes API server: finding it, its kinds, and requests that survive passing faults.

mod access;
mod capabilities;
mod discovery;
mod error;
mod kinds;
mod lookup;
mod read;
mod settings;
mod transport;
mod watch;
mod write;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub(crate) use capabilities::StoredCapabilities;
pub use error::{Error, Reason};
pub(crate) use read::Query;
pub use settings::{Exec, Settings};
use transport::Transport;
pub(crate) use watch::Event;
pub(crate) use write::{Deletion, Verb, WriteOptions, Written};

/// How long a wait that is under way outlasts a server that is down, as during a control plane upgrade.
pub(crate) const LONGEST_OUTAGE: Duration = Duration::from_secs(120);

/// A cluster, connected at first use. Clones share the connection and what was discovered.
#[derive(Clone)]
pub struct Cluster(Arc<Shared>);

struct Shared {
    settings: Settings,
    transport: OnceLock<Arc<Transport>>,
    kinds: kinds::Kinds,
    discovery: discovery::Discovery,
}

impl Cluster {
    /// Reads no file and opens no connection yet.
    pub fn new(settings: Settings) -> Self {
        Self(Arc::new(Shared {
            settings,
            transport: OnceLock::new(),
            kinds: kinds::Kinds::default(),
            discovery: discovery::Discovery::default(),
        }))
    }

    /// A failure is not remembered: the kubeconfig may be written later in the same apply.
    fn transport(&self) -> Result<&Arc<Transport>, Error> {
        if let Some(transport) = self.0.transport.get() {
            return Ok(transport);
        }
        let transport = Transport::new(&self.0.settings)?;
        Ok(self.0.transport.get_or_init(|| Arc::new(transport)))
    }
}
