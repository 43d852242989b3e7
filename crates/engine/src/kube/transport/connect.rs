//! An HTTP client for one API server: direct or through a proxy, on HTTP/2 where the server offers it.

use std::time::Duration;

use bytes::Bytes;
use http::Uri;
use http_body_util::Full;
use hyper::body::Incoming;
use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder, MaybeHttpsStream};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use kube::client::ConfigExt;
use rustls::ClientConfig;
use tokio::net::TcpStream;
use tower::util::BoxCloneSyncService;
use tower::{BoxError, Layer, ServiceExt};

use super::tls;
use crate::kube::Error;
use crate::kube::access::{Access, Identity};
use crate::kube::error::with_causes;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Pings find a connection that died silently, which a quiet watch never would.
const PING_INTERVAL: Duration = Duration::from_secs(15);
/// The protocol's default of 64 KiB would make a large record wait for acknowledgements.
const STREAM_WINDOW: u32 = 4 << 20;

pub(super) type HttpClient =
    BoxCloneSyncService<http::Request<Full<Bytes>>, http::Response<Incoming>, hyper_util::client::legacy::Error>;

/// Opens the byte stream that the server's own TLS runs over.
type Dialer = BoxCloneSyncService<Uri, MaybeHttpsStream<TokioIo<TcpStream>>, BoxError>;

pub(super) fn client(access: &Access, identity: Option<&Identity>) -> Result<HttpClient, Error> {
    let tls = tls::client_config(access, identity)?;
    let dialer = dialer(access, &tls)?;
    let mut builder = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http();
    if let Some(name) = &access.tls_server_name {
        let invalid = |_| Error::Settings(format!("`tls_server_name` {name:?} is not a host name"));
        builder =
            builder.with_server_name_resolver(FixedServerNameResolver::new(name.clone().try_into().map_err(invalid)?));
    }
    let client = hyper_util::client::legacy::Client::builder(TokioExecutor::new())
        .timer(TokioTimer::new())
        .pool_timer(TokioTimer::new())
        .http2_keep_alive_interval(PING_INTERVAL)
        .http2_initial_stream_window_size(STREAM_WINDOW)
        .http2_initial_connection_window_size(4 * STREAM_WINDOW)
        .build(builder.enable_all_versions().wrap_connector(dialer));

    let mut config = kube::Config::new(Uri::default());
    config.auth_info = access.user.clone();
    let impersonation = config.extra_headers_layer().map_err(|error| Error::Settings(with_causes(&error)))?;
    Ok(BoxCloneSyncService::new(impersonation.layer(client)))
}

fn dialer(access: &Access, tls: &ClientConfig) -> Result<Dialer, Error> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
    let Some(proxy) = proxy(access)? else {
        return Ok(Dialer::new(tcp.map_response(MaybeHttpsStream::Http).map_err(BoxError::from)));
    };
    if matches!(proxy.uri().scheme_str(), Some("socks5" | "socks5h")) {
        let mut socks = SocksV5::new(proxy.uri().clone(), tcp);
        if let Some((user, password)) = proxy.raw_auth() {
            socks = socks.with_auth(user.to_owned(), password.to_owned());
        }
        return Ok(Dialer::new(socks.map_response(MaybeHttpsStream::Http).map_err(BoxError::from)));
    }
    // As in client-go, an https proxy is trusted on the same terms as the server.
    let to_proxy = HttpsConnectorBuilder::new().with_tls_config(tls.clone()).https_or_http().enable_http1();
    let mut tunnel = Tunnel::new(proxy.uri().clone(), to_proxy.wrap_connector(tcp));
    if let Some(authorization) = proxy.basic_auth() {
        tunnel = tunnel.with_auth(authorization.clone());
    }
    Ok(Dialer::new(tunnel.map_err(BoxError::from)))
}

/// The configured proxy, else the one that `HTTPS_PROXY` and `NO_PROXY` give for a server that is not local.
fn proxy(access: &Access) -> Result<Option<Intercept>, Error> {
    let server: Uri = access.address().parse().map_err(|_| Error::Settings("`host` is not a valid URL".into()))?;
    let Some(url) = &access.proxy_url else {
        return Ok(Matcher::from_env().intercept(&server).filter(|_| !access.is_loopback()));
    };
    let proxy = Matcher::builder().all(url.clone()).build().intercept(&server);
    proxy
        .filter(|proxy| matches!(proxy.uri().scheme_str(), Some("http" | "https" | "socks5" | "socks5h")))
        .map(Some)
        .ok_or_else(|| Error::Settings("`proxy_url` must be an http, https or socks5 URL".into()))
}
