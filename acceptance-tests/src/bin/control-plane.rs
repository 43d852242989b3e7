//! Runs a throwaway control plane on loopback, until Ctrl-C.
//!
//! `control-plane COMMAND…` runs the command against it and ends with it. With no command it prints the variables
//! that point at it.

use std::process::ExitCode;
use std::time::Duration;

use testbed::{ControlPlane, Tethered, runtime};

fn main() -> ExitCode {
    let plane = ControlPlane::start();
    let kubeconfig = plane.folder().join("kubeconfig");
    let variables =
        [("TESTBED_CLUSTER", plane.folder()), ("KUBECONFIG", &kubeconfig), ("KUBE_CONFIG_PATH", &kubeconfig)];
    let mut args = std::env::args_os().skip(1);
    let command = args.next().map(|program| {
        Tethered::spawn(program, |command| {
            command.args(args).envs(variables);
        })
    });
    if command.is_none() {
        variables.iter().for_each(|(name, path)| println!("export {name}={}", path.display()));
    }
    runtime().block_on(async {
        tokio::select! {
            code = end_of(command) => code,
            _ = tokio::signal::ctrl_c() => ExitCode::from(130),
        }
    })
}

async fn end_of(command: Option<Tethered>) -> ExitCode {
    let Some(mut command) = command else { return std::future::pending().await };
    loop {
        match command.status() {
            Some(status) if status.success() => return ExitCode::SUCCESS,
            Some(_) => return ExitCode::FAILURE,
            None => tokio::time::sleep(Duration::from_millis(100)).await,
        }
    }
}
