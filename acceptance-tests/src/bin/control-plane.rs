//! Runs a throwaway control plane on loopback.
//!
//! `control-plane COMMAND…` runs the command against it and ends with it. With no command it prints the variables
//! that point at it, and runs until it is ended.

use std::process::{Command, ExitCode};

use anyhow::Context;
use testbed::ControlPlane;

fn main() -> anyhow::Result<ExitCode> {
    let plane = ControlPlane::start();
    let kubeconfig = plane.folder().join("kubeconfig");
    let variables =
        [("TESTBED_CLUSTER", plane.folder()), ("KUBECONFIG", &kubeconfig), ("KUBE_CONFIG_PATH", &kubeconfig)];
    let mut args = std::env::args_os().skip(1);
    let Some(program) = args.next() else {
        for (name, path) in variables {
            println!("export {name}={}", path.display());
        }
        loop {
            std::thread::park();
        }
    };
    let status = Command::new(&program).args(args).envs(variables).status();
    let status = status.with_context(|| format!("cannot run {}", program.display()))?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
