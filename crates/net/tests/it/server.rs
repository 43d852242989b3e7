//! A server that answers with its request's line and headers, or on `/endless` with a body that never ends.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::Incoming;
use hyper_util::rt::{TokioExecutor, TokioIo};
use rcgen::{Certificate, KeyPair};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ServerConfig, SupportedProtocolVersion};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

pub(crate) const MOST_STREAMS: u32 = 10;

pub(crate) struct Server {
    pub(crate) port: u16,
    connections: Arc<AtomicUsize>,
}

impl Server {
    pub(crate) async fn plain() -> Self {
        Self::listen(|socket| serve(TokioIo::new(socket))).await
    }

    /// With a certificate that nobody vouches for, and HTTP/2.
    pub(crate) async fn self_signed() -> Self {
        let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
        Self::secure(&[&made.cert], &made.key_pair, &rustls::version::TLS13).await
    }

    pub(crate) async fn secure(
        chain: &[&Certificate],
        key: &KeyPair,
        version: &'static SupportedProtocolVersion,
    ) -> Self {
        let key = PrivatePkcs8KeyDer::from(key.serialize_der()).into();
        let key = rustls::crypto::aws_lc_rs::sign::any_supported_type(&key).unwrap();
        let identity = CertifiedKey::new(chain.iter().map(|one| one.der().clone()).collect(), key);
        let builder = ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
        let builder = builder.with_protocol_versions(&[version]).unwrap().with_no_client_auth();
        let mut config = builder.with_cert_resolver(Arc::new(SingleCertAndKey::from(identity)));
        config.alpn_protocols = vec![b"h2".to_vec()];
        let acceptor = TlsAcceptor::from(Arc::new(config));
        Self::listen(move |socket| {
            let accepting = acceptor.accept(socket);
            async {
                if let Ok(stream) = accepting.await {
                    serve(TokioIo::new(stream)).await;
                }
            }
        })
        .await
    }

    pub(crate) async fn listen<Handling: Future<Output: Send> + Send + 'static>(
        handle: impl Fn(TcpStream) -> Handling + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let server = Self { port: listener.local_addr().unwrap().port(), connections: Arc::default() };
        let connections = server.connections.clone();
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                connections.fetch_add(1, Ordering::SeqCst);
                tokio::spawn(handle(socket));
            }
        });
        server
    }

    pub(crate) fn url(&self, scheme: &str) -> String {
        format!("{scheme}://127.0.0.1:{}", self.port)
    }

    pub(crate) fn connections(&self) -> usize {
        self.connections.load(Ordering::SeqCst)
    }
}

async fn serve(stream: impl hyper::rt::Read + hyper::rt::Write + Unpin + 'static) {
    let service = hyper::service::service_fn(|request: http::Request<Incoming>| async move {
        let body = match request.uri().path() {
            "/endless" => StreamBody::new(futures::stream::pending()).boxed(),
            _ => Full::<Bytes>::from(format!("{} {:?}", request.uri(), request.headers())).boxed(),
        };
        Ok::<_, Infallible>(http::Response::new(body))
    });
    let mut builder = hyper_util::server::conn::auto::Builder::new(TokioExecutor::new());
    builder.http2().max_concurrent_streams(MOST_STREAMS);
    let _ = builder.serve_connection(stream, service).await;
}
