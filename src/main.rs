//! A Terraform provider for Helm releases. Started by Terraform it serves the plugin protocol;
//! started by a person it is a command-line tool.

mod arguments;
mod catalog;
mod cli;
mod data_sources;
mod functions;
mod problem;
mod provider;
mod resources;
mod step_limit;

use std::path::PathBuf;
use std::process::ExitCode;

use tokio_util::sync::CancellationToken;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Room to walk values and objects that nest as deeply as the limits allow. Templates run on a stack of their own.
const STACK_BYTES: usize = 8 << 20;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("Error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> anyhow::Result<()> {
    net::use_built_in_resolver();
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    let runtime = builder.worker_threads(engine::cores()).thread_stack_size(STACK_BYTES).enable_all().build()?;
    let outcome = runtime.block_on(async {
        if tfplugin::started_by_terraform() && std::env::args_os().len() == 1 {
            let stop = CancellationToken::new();
            let program = PathBuf::from(std::env::args_os().next().unwrap_or_default());
            tfplugin::serve(catalog::of_program(&program, stop.clone()), stop).await
        } else {
            cli::run().await
        }
    });
    // An abandoned render may still be running, and nobody wants its result. The threads end with the process:
    // a shutdown would detach them while they exit, at which glibc can crash.
    std::mem::forget(runtime);
    outcome
}
