//! A loopback control plane and a Terraform driver, for the acceptance tests and the demo.
//!
//! A test makes a [`Workspace`]: a scratch Terraform folder with a home and a namespace of its own. Every
//! helper panics with the reason when it cannot do its job, so tests read as a list of steps.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `TESTBED_CLUSTER` | The folder of a running `control-plane`. Unset: the test binary starts its own |
//! | `TESTBED_PROVIDER` | The provider binary. Unset: `cargo build` makes it |
//! | `HELM4` | Helm 4, as `helm` on `PATH` is Helm 3 |
//! | `HASHICORP_HELM` | The binary of hashicorp/helm 3.1.2 |
//! | `HASHICORP_HELM_2` | That of 2.17.0 |

mod cluster;
mod process;
mod proxy;
pub mod publishing;
mod run;
pub mod tools;
mod workspace;

use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub use cluster::{Api, Cluster, ControlPlane};
pub use process::Tethered;
pub use proxy::{Call, Fault, Proxy, Treatment};
pub use run::{Run, Running};
pub use workspace::{ADDRESS, HASHICORP_ADDRESS, Plan, Workspace, attributes};

/// How long anything may take before the test counts as hung. It is far above what a loaded machine needs.
const TIMEOUT: Duration = Duration::from_secs(600);

/// The runtime behind the synchronous helpers, and the one for a test's own servers.
pub fn runtime() -> &'static tokio::runtime::Runtime {
    static RUNTIME: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| {
        // An error only says that a provider is installed already.
        let _ = crypto().install_default();
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build().expect("a tokio runtime")
    });
    &RUNTIME
}

/// Asks until `probe` gives a value, and panics naming `what` if it never does.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(start.elapsed() < TIMEOUT, "gave up waiting for {what}");
        std::thread::sleep((start.elapsed() / 20).clamp(Duration::from_millis(10), Duration::from_millis(250)));
    }
}

/// A port on 127.0.0.1 that nothing listened on a moment ago.
pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").and_then(|socket| socket.local_addr()).expect("a free port").port()
}

fn crypto() -> rustls::crypto::CryptoProvider {
    rustls::crypto::aws_lc_rs::default_provider()
}
