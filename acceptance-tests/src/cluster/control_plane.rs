//! Starts etcd, kube-apiserver and kube-controller-manager.
//!
//! Service addresses lie in 127.0.0.0/8 and admission webhooks are off, so nothing is dialled off this machine.

use std::fs::{self, File};
use std::path::Path;

use super::{Cluster, kubeconfig, node, volumes};
use crate::process::Scratch;
use crate::{Tethered, eventually, free_port, runtime, tools};

/// A control plane with a simulated node. It ends when this value is dropped or this process ends.
pub struct ControlPlane {
    programs: Vec<(&'static str, Tethered)>,
    node: Option<tokio::task::JoinHandle<()>>,
    scratch: Scratch,
}

impl ControlPlane {
    /// Starts the programs and waits until workloads can run.
    pub fn start() -> Self {
        let mut plane = Self { programs: Vec::new(), node: None, scratch: Scratch::new() };
        let port = free_port();
        plane.write_credentials(port);
        let etcd = plane.start_etcd();
        plane.start_api_server(&etcd, port);
        // The server writes its certificates before it listens.
        plane.until("the API server to listen", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());
        let api = Cluster::open(plane.folder()).api;
        plane.until("the API server to be ready", || api.answers("/readyz"));
        plane.start_controllers();
        plane.until("the controllers to start", || api.answers("/api/v1/namespaces/default/serviceaccounts/default"));
        plane.node = Some(runtime().spawn(async move {
            tokio::join!(node::run(&api), volumes::run(&api));
        }));
        plane
    }

    /// The folder that holds `kubeconfig` and the programs' logs.
    pub fn folder(&self) -> &Path {
        self.scratch.path()
    }

    fn write_credentials(&self, port: u16) {
        let write = |name: &str, text: String| fs::write(self.folder().join(name), text).expect("a scratch file");
        let key = rcgen::KeyPair::generate().expect("a signing key");
        write("accounts.key", key.serialize_pem());
        write("accounts.pub", key.public_key_pem());
        let token = hex::encode(rand::random::<[u8; 16]>());
        write("tokens.csv", format!("{token},admin,1,system:masters\n"));
        let ca_file = self.folder().join("certs/apiserver.crt");
        write("kubeconfig", kubeconfig(&format!("https://127.0.0.1:{port}"), &ca_file, &token));
    }

    fn start_etcd(&mut self) -> String {
        let url = format!("http://127.0.0.1:{}", free_port());
        self.spawn(
            "etcd",
            &[
                "--data-dir=etcd",
                "--unsafe-no-fsync",
                &format!("--listen-client-urls={url}"),
                &format!("--advertise-client-urls={url}"),
                &format!("--listen-peer-urls=http://127.0.0.1:{}", free_port()),
            ],
        );
        url
    }

    fn start_api_server(&mut self, etcd: &str, port: u16) {
        self.spawn(
            "kube-apiserver",
            &[
                &format!("--etcd-servers={etcd}"),
                &format!("--secure-port={port}"),
                "--cert-dir=certs",
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=127.96.0.0/16",
                "--token-auth-file=tokens.csv",
                "--authorization-mode=RBAC",
                "--allow-privileged",
                "--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook",
                "--enable-aggregator-routing",
                "--service-account-issuer=https://localhost",
                "--service-account-key-file=accounts.pub",
                "--service-account-signing-key-file=accounts.key",
            ],
        );
    }

    fn start_controllers(&mut self) {
        self.spawn(
            "kube-controller-manager",
            &[
                "--kubeconfig=kubeconfig",
                "--secure-port=0",
                "--leader-elect=false",
                "--kube-api-qps=500",
                "--kube-api-burst=500",
                "--service-account-private-key-file=accounts.key",
            ],
        );
    }

    fn spawn(&mut self, name: &'static str, args: &[&str]) {
        let log = File::create(self.folder().join(format!("{name}.log"))).expect("a log file");
        let process = Tethered::spawn(tools::find(name), |command| {
            command.args(args).current_dir(self.folder()).stdout(log.try_clone().expect("a log file")).stderr(log);
        });
        self.programs.push((name, process));
    }

    /// Waits for `ready`, and fails at once with its log if a program ends.
    fn until(&mut self, what: &str, ready: impl Fn() -> bool) {
        eventually(what, || {
            for (name, process) in &mut self.programs {
                if let Some(status) = process.status() {
                    let log = fs::read_to_string(self.scratch.path().join(format!("{name}.log"))).unwrap_or_default();
                    panic!("{name} ended ({status}):\n{log}");
                }
            }
            ready().then_some(())
        });
    }
}

impl Drop for ControlPlane {
    fn drop(&mut self) {
        if let Some(node) = &self.node {
            node.abort();
        }
    }
}
