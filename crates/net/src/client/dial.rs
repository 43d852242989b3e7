//! Opens a byte stream to a server: directly or through a proxy, with TLS where the URL says so.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderValue, Uri, header};
use http_body_util::Empty;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::SocksV5;
use hyper_util::rt::TokioIo;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tower::ServiceExt;
use url::Url;

use super::{basic_authorization, login_in};
use crate::{Error, Proxies, Tls};

/// Shared among a name's addresses.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// Probes find a connection that died silently, which a quiet watch never would. HTTP/2's pings cannot: on a slow
/// link they wait behind the uploads, and would end a connection that works.
const PROBE_AFTER: Duration = Duration::from_secs(15);
const PROBE_INTERVAL: Duration = Duration::from_secs(5);
const PROBES: u32 = 4;
const SOCKS_PORT: u16 = 1080;
const HTTP_PORT: u16 = 80;

pub(super) trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

/// How requests are written to a stream.
#[derive(Clone)]
pub(super) enum Protocol {
    Http1,
    /// HTTP/1.1 to a proxy that forwards each request, with the login for it.
    Forwarded(Option<HeaderValue>),
    Http2,
}

pub(super) struct Dialer {
    tcp: HttpConnector,
    to_server: TlsConnector,
    /// As in Go, an `https` proxy is trusted on the same terms as the server.
    to_proxy: TlsConnector,
    server_name: Option<String>,
    proxies: Proxies,
}

impl Dialer {
    pub(super) fn new(tls: &Tls, proxies: Proxies) -> Self {
        let mut tcp = HttpConnector::new();
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
        tcp.set_keepalive(Some(PROBE_AFTER));
        tcp.set_keepalive_interval(Some(PROBE_INTERVAL));
        tcp.set_keepalive_retries(Some(PROBES));
        let offering = |protocols: &[&str]| {
            let mut config = tls.config();
            config.alpn_protocols = protocols.iter().map(|name| name.as_bytes().to_vec()).collect();
            TlsConnector::from(Arc::new(config))
        };
        let to_server = offering(&["h2", "http/1.1"]);
        Self { tcp, to_server, to_proxy: offering(&["http/1.1"]), server_name: tls.server_name.clone(), proxies }
    }

    pub(super) async fn dial(&self, url: &Url) -> Result<(Box<dyn Stream>, Protocol), Error> {
        let (stream, protocol) = match self.proxies.for_url(url) {
            None => (self.connect(url).await?, Protocol::Http1),
            Some(proxy) => self.through(proxy, url).await.map_err(|cause| Error::Proxy {
                address: format!("{}://{}", proxy.scheme(), host_and_port(proxy)),
                cause: cause.into(),
            })?,
        };
        if url.scheme() != "https" {
            return Ok((stream, protocol));
        }
        let name = self.server_name.as_deref().or(url.host_str()).unwrap_or_default();
        let stream = secure(&self.to_server, name, stream).await?;
        let is_http2 = stream.get_ref().1.alpn_protocol() == Some(b"h2");
        Ok((Box::new(stream), if is_http2 { Protocol::Http2 } else { Protocol::Http1 }))
    }

    async fn connect(&self, url: &Url) -> Result<Box<dyn Stream>, Error> {
        let socket = self.tcp.clone().oneshot(endpoint(url)?).await.map_err(|cause| Error::of(&cause))?;
        Ok(Box::new(socket.into_inner()))
    }

    async fn through(&self, proxy: &Url, url: &Url) -> Result<(Box<dyn Stream>, Protocol), Error> {
        let login = login_in(proxy);
        if is_socks(proxy) {
            // Under either scheme the proxy resolves the name, as in Go.
            let mut socks = SocksV5::new(endpoint(proxy)?, self.tcp.clone());
            if let Some((username, password)) = login {
                socks = socks.with_auth(username, password);
            }
            let socket = socks.oneshot(endpoint(url)?).await.map_err(|cause| Error::of(&cause))?;
            return Ok((Box::new(socket.into_inner()), Protocol::Http1));
        }
        let mut stream = self.connect(proxy).await?;
        if proxy.scheme() == "https" {
            stream = Box::new(secure(&self.to_proxy, proxy.host_str().unwrap_or_default(), stream).await?);
        }
        let authorization = login.map(|(username, password)| basic_authorization(&username, &password));
        if url.scheme() != "https" {
            return Ok((stream, Protocol::Forwarded(authorization)));
        }
        Ok((tunnel(stream, url, authorization).await?, Protocol::Http1))
    }
}

async fn secure(tls: &TlsConnector, name: &str, stream: Box<dyn Stream>) -> Result<TlsStream<Box<dyn Stream>>, Error> {
    let invalid = |_| Error::Url(format!("{name:?} is not a host name"));
    let name = ServerName::try_from(name.trim_matches(['[', ']']).to_owned()).map_err(invalid)?;
    tls.connect(name, stream).await.map_err(|cause| Error::of(&cause))
}

async fn tunnel(proxy: Box<dyn Stream>, url: &Url, login: Option<HeaderValue>) -> Result<Box<dyn Stream>, Error> {
    let broken = |cause: hyper::Error| Error::of(&cause);
    let mut builder = hyper::client::conn::http1::Builder::new();
    let (mut sender, connection) =
        builder.title_case_headers(true).handshake(TokioIo::new(proxy)).await.map_err(broken)?;
    tokio::spawn(connection.with_upgrades());
    let target = host_and_port(url);
    let mut request = http::Request::connect(&target).header(header::HOST, &target);
    if let Some(login) = login {
        request = request.header(header::PROXY_AUTHORIZATION, login);
    }
    let request = request.body(Empty::<Bytes>::new()).map_err(|cause| Error::Url(cause.to_string()))?;
    let response = sender.send_request(request).await.map_err(broken)?;
    if !response.status().is_success() {
        return Err(Error::Tunnel(response.status()));
    }
    Ok(Box::new(TokioIo::new(hyper::upgrade::on(response).await.map_err(broken)?)))
}

fn is_socks(proxy: &Url) -> bool {
    matches!(proxy.scheme(), "socks5" | "socks5h")
}

fn host_and_port(url: &Url) -> String {
    let port = url.port_or_known_default().unwrap_or(if is_socks(url) { SOCKS_PORT } else { HTTP_PORT });
    format!("{}:{port}", url.host_str().unwrap_or_default())
}

/// A host and port, in the form that hyper's connectors take.
fn endpoint(url: &Url) -> Result<Uri, Error> {
    Uri::try_from(format!("http://{}", host_and_port(url))).map_err(|cause| Error::Url(cause.to_string()))
}
