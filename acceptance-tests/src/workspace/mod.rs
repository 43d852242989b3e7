//! A scratch Terraform folder with a home, a provider and a namespace of its own.

mod files;
mod objects;
mod plugins;
mod terraform;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

pub(crate) use files::ECHO_TEMPLATE;
pub use plugins::{ADDRESS, HASHICORP_ADDRESS};
pub use terraform::{Plan, attributes};

use crate::cluster::kubeconfig;
use crate::process::Scratch;
use crate::{Cluster, Run, Running, eventually, tools};

/// Where one test works. Commands run in it with an empty environment apart from what it sets, so they never
/// see the user's kubeconfig, caches or credentials.
pub struct Workspace {
    scratch: Scratch,
    namespace: String,
    cli: &'static str,
    env: BTreeMap<String, OsString>,
    commands: AtomicUsize,
}

impl Workspace {
    /// A workspace with a new namespace on the shared control plane. The provider finds the cluster through
    /// `KUBE_CONFIG_PATH`, and `HELM_NAMESPACE` makes that namespace the default for it and for `helm`.
    #[expect(clippy::new_without_default, reason = "it creates a namespace, which a default value should not")]
    pub fn new() -> Self {
        Self::in_namespace(&unique_name())
    }

    /// The same in a namespace that may exist, such as another workspace's.
    pub fn in_namespace(namespace: &str) -> Self {
        let mut workspace = Self::offline();
        let cluster = Cluster::shared();
        workspace.namespace = namespace.to_owned();
        if workspace.get("Namespace", namespace).is_none() {
            cluster.api.create("/api/v1/namespaces", &json!({"metadata": {"name": namespace}}));
        }
        // Pods are refused until a controller has made this account.
        eventually("the default service account", || workspace.get("ServiceAccount", "default"));
        let admin = workspace.private("admin.kubeconfig");
        fs::write(&admin, kubeconfig(&cluster.server, &cluster.ca_file, &cluster.token)).expect("a scratch file");
        workspace.connect(&cluster.server, &cluster.ca_file, &cluster.token);
        workspace.set_env("KUBE_CONFIG_PATH", workspace.kubeconfig());
        workspace.set_env("KUBECONFIG", admin).set_env("HELM_NAMESPACE", namespace);
        workspace
    }

    /// A second workspace in this namespace, with a copy of these files and no state.
    pub fn fork(&self) -> Self {
        let fork = Self::in_namespace(&self.namespace);
        files::copy_folder(&self.path(""), &fork.path("")).expect("a scratch folder");
        fork
    }

    /// A workspace with no cluster.
    pub fn offline() -> Self {
        let mut workspace = Self {
            scratch: Scratch::new(),
            namespace: unique_name(),
            cli: "terraform",
            env: BTreeMap::new(),
            commands: AtomicUsize::new(0),
        };
        for folder in ["work", "home", "tmp", "logs"] {
            fs::create_dir(workspace.private(folder)).expect("a scratch folder");
        }
        for (name, file) in [("HOME", "home"), ("TMPDIR", "tmp"), ("TF_CLI_CONFIG_FILE", "terraformrc")] {
            workspace.set_env(name, workspace.private(file));
        }
        workspace.set_env("PATH", std::env::var_os("PATH").unwrap_or_default());
        workspace.set_env("CHECKPOINT_DISABLE", "1").set_env("TF_INPUT", "0");
        // The plugin's certificates take a third of a short run. The tests of `switch` run with them.
        workspace.set_env("TF_DISABLE_PLUGIN_TLS", "1");
        workspace.use_binary(tools::provider());
        workspace
    }

    /// Runs OpenTofu wherever Terraform would run.
    pub fn with_tofu(mut self) -> Self {
        self.cli = "tofu";
        self
    }

    /// The namespace of this workspace. Its name is unique, so it also serves to name cluster-wide objects.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// The home folder that commands see.
    pub fn home(&self) -> PathBuf {
        self.private("home")
    }

    /// The kubeconfig that the provider reads. `helm` has another, and always acts as the administrator.
    pub fn kubeconfig(&self) -> PathBuf {
        self.private("provider.kubeconfig")
    }

    /// Points the provider at another address or gives it another token.
    pub fn connect(&self, server: &str, ca_file: &Path, token: &str) {
        fs::write(self.kubeconfig(), kubeconfig(server, ca_file, token)).expect("a scratch file");
    }

    /// Sets a variable for later commands.
    pub fn set_env(&mut self, name: &str, value: impl Into<OsString>) -> &mut Self {
        self.env.insert(name.into(), value.into());
        self
    }

    /// Removes a variable for later commands.
    pub fn unset_env(&mut self, name: &str) -> &mut Self {
        self.env.remove(name);
        self
    }

    /// Starts any program in this workspace's folder and environment.
    pub fn spawn_program(&self, program: &Path, args: &[&str]) -> Running {
        self.start(program, args, None)
    }

    /// Runs Helm 3, which must succeed.
    #[track_caller]
    pub fn helm(&self, args: &[&str]) -> Run {
        self.try_helm(args).succeeds()
    }

    /// Runs Helm 3, whatever its exit code.
    pub fn try_helm(&self, args: &[&str]) -> Run {
        self.spawn_program(&tools::find("helm"), args).wait()
    }

    /// Runs Helm 4, which must succeed.
    #[track_caller]
    pub fn helm4(&self, args: &[&str]) -> Run {
        self.spawn_program(&tools::helm4(), args).wait().succeeds()
    }

    /// Runs our binary as a person would, whatever its exit code.
    pub fn command(&self, args: &[&str]) -> Run {
        self.spawn_program(tools::provider(), args).wait()
    }

    /// The same, with `input` on standard input.
    pub fn command_with_input(&self, args: &[&str], input: &str) -> Run {
        self.start(tools::provider(), args, Some(input)).wait()
    }

    fn start(&self, program: &Path, args: &[&str], input: Option<&str>) -> Running {
        let log = self.unique_file("log");
        Running::start(program, args, &log, |command| {
            command.current_dir(self.path("")).env_clear().envs(&self.env);
            if let Some(input) = input {
                fs::write(&log, input).expect("a scratch file");
                command.env("TESTBED_STDIN", &log);
            }
        })
    }

    fn unique_file(&self, extension: &str) -> PathBuf {
        self.private(&format!("logs/{}.{extension}", self.commands.fetch_add(1, Ordering::Relaxed)))
    }

    /// A path outside the folder that Terraform reads.
    fn private(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }
}

fn unique_name() -> String {
    format!("t{}", hex::encode(rand::random::<[u8; 5]>()))
}
