//! The life of a plugin process: handshake, serve, shut down.

use std::time::Duration;

use anyhow::{Context, ensure};
use base64::prelude::*;
use futures::{Stream, StreamExt, stream};
use tokio_util::sync::CancellationToken;
use tonic::transport::server::Router;
use tonic::{Request, Response, Status};

use super::catalog::Catalog;
use super::listener::Listener;
use super::proto::grpc_controller_server::{GrpcController, GrpcControllerServer};
use super::proto::provider_server::ProviderServer;
use super::service::Service;
use super::{guard, logging, tls};

const COOKIE: (&str, &str) =
    ("TF_PLUGIN_MAGIC_COOKIE", "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2");
const MAX_MESSAGE_BYTES: usize = 256 << 20;
/// Handshakes in flight, so that a client which stalls in one does not keep Terraform out.
const CONCURRENT_HANDSHAKES: usize = 64;

pub fn started_by_terraform() -> bool {
    std::env::var(COOKIE.0).is_ok_and(|value| value == COOKIE.1)
}

/// Serves `catalog` until Terraform is done with it. `stop` fires on Ctrl-C.
pub async fn serve(catalog: Catalog, stop: CancellationToken) -> anyhow::Result<()> {
    logging::init();
    guard::record_panics();
    let offered = std::env::var("PLUGIN_PROTOCOL_VERSIONS").unwrap_or_else(|_| "6".into());
    ensure!(offered.split(',').any(|version| version == "6"), "this provider needs Terraform 1.0 or later");

    let shutdown = CancellationToken::new();
    let provider = ProviderServer::new(Service { catalog, stop: stop.clone(), deferral: Default::default() })
        .max_decoding_message_size(MAX_MESSAGE_BYTES)
        .max_encoding_message_size(MAX_MESSAGE_BYTES);
    let router = tonic::transport::Server::builder()
        .add_service(provider)
        .add_service(GrpcControllerServer::new(Controller(shutdown.clone())));
    let listener = Listener::bind().await.context("cannot listen for Terraform")?;

    tokio::select! {
        // Polled first, so that the handler stands before the handshake line is printed.
        biased;
        failed = ignore_interrupts() => failed,
        () = shutdown.cancelled() => Ok(()),
        () = outlive_terraform(&stop) => Ok(()),
        served = accept(router, &listener) => served,
    }
}

async fn accept(router: Router, listener: &Listener) -> anyhow::Result<()> {
    let address = listener.address()?;
    let Ok(client_certificate) = std::env::var("PLUGIN_CLIENT_CERT") else {
        ensure!(Listener::IS_PRIVATE, "this provider needs TLS here: unset TF_DISABLE_PLUGIN_TLS");
        println!("1|6|{address}|grpc|");
        return Ok(router.serve_with_incoming(connections(|| listener.accept())).await?);
    };
    let (acceptor, certificate) = tls::acceptor(&client_certificate)?;
    println!("1|6|{address}|grpc|{}", BASE64_STANDARD_NO_PAD.encode(certificate));
    let authenticated = connections(|| listener.accept())
        .map(|connection| async { acceptor.accept(connection?).await })
        .buffer_unordered(CONCURRENT_HANDSHAKES)
        .filter(|handshake| std::future::ready(handshake.is_ok()));
    Ok(router.serve_with_incoming(authenticated).await?)
}

fn connections<F: Future>(accept: impl FnMut() -> F) -> impl Stream<Item = F::Output> {
    stream::repeat_with(accept).then(|accepting| accepting)
}

/// Ctrl-C reaches the whole process group. Terraform follows it with `StopProvider`.
async fn ignore_interrupts() -> anyhow::Result<()> {
    loop {
        tokio::signal::ctrl_c().await?;
    }
}

/// Ends a little after Terraform is killed, once running operations have had time to record that
/// they stopped. Otherwise they would hold their releases with nobody to report to.
#[cfg(unix)]
async fn outlive_terraform(stop: &CancellationToken) {
    let terraform = std::os::unix::process::parent_id();
    while std::os::unix::process::parent_id() == terraform {
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
    stop.cancel();
    tokio::time::sleep(Duration::from_secs(2)).await;
}

#[cfg(not(unix))]
async fn outlive_terraform(_stop: &CancellationToken) {
    tokio::time::sleep(Duration::MAX).await;
}

struct Controller(CancellationToken);

#[tonic::async_trait]
impl GrpcController for Controller {
    async fn shutdown(&self, _: Request<()>) -> Result<Response<()>, Status> {
        self.0.cancel();
        Ok(Response::new(()))
    }
}
