//! Servers on loopback that pass connections on to the control plane, and to nothing else.

use std::sync::{Arc, Mutex};

use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConfig, RootCertStore, ServerConfig};
use testbed::{Cluster, runtime};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::{TlsAcceptor, TlsConnector};

/// An HTTP proxy that tunnels.
pub(super) struct Tunnel {
    pub(super) address: String,
    /// The head of each `CONNECT`.
    pub(super) requests: Arc<Mutex<Vec<String>>>,
}

impl Tunnel {
    pub(super) fn start() -> Self {
        let requests = Arc::new(Mutex::new(Vec::new()));
        let seen = requests.clone();
        let address = serve(move |socket| {
            let seen = seen.clone();
            async move {
                let (mut client, mut head) = (BufReader::new(socket), String::new());
                while client.read_line(&mut head).await? > 2 {}
                seen.lock().unwrap().push(head);
                client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
                copy_bidirectional(&mut client, &mut control_plane().await?).await
            }
        });
        Self { address, requests }
    }
}

/// Starts a SOCKS5 proxy for IPv4 addresses that asks for no password, and gives its address.
pub(super) fn socks_proxy() -> String {
    serve(|mut client| async move {
        client.read_exact(&mut [0; 3]).await?;
        client.write_all(&[5, 0]).await?;
        client.read_exact(&mut [0; 10]).await?;
        client.write_all(&[5, 0, 0, 1, 127, 0, 0, 1, 0, 0]).await?;
        copy_bidirectional(&mut client, &mut control_plane().await?).await
    })
}

/// A TLS server named `front.test` that speaks HTTP/1.1 only, and lets in only a client with its certificate.
pub(super) struct Front {
    pub(super) address: String,
    /// Its own certificate, which is an authority's too, as `openssl req -x509` makes them.
    pub(super) authority: String,
    pub(super) client_certificate: String,
    pub(super) client_key: String,
}

impl Front {
    pub(super) fn start() -> Self {
        runtime();
        let crypto = rustls::crypto::CryptoProvider::get_default().expect("the runtime installs one");
        let (key, client_key) = (KeyPair::generate().unwrap(), KeyPair::generate().unwrap());
        let mut params = CertificateParams::new(["front.test".to_owned()]).unwrap();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let authority = params.self_signed(&key).unwrap();
        let client = CertificateParams::new(["client.test".to_owned()])
            .unwrap()
            .signed_by(&client_key, &authority, &key)
            .unwrap();

        let clients = rustls::server::WebPkiClientVerifier::builder_with_provider(
            roots([authority.der().clone()]).into(),
            crypto.clone(),
        )
        .build()
        .unwrap();
        let server = ServerConfig::builder_with_provider(crypto.clone()).with_safe_default_protocol_versions().unwrap();
        let server = server.with_client_cert_verifier(clients);
        let server =
            server.with_single_cert(vec![authority.der().clone()], PrivateKeyDer::Pkcs8(key.serialize_der().into()));
        let acceptor = TlsAcceptor::from(Arc::new(server.unwrap()));
        let trusted = roots(CertificateDer::pem_file_iter(&Cluster::shared().ca_file).unwrap().flatten());
        let upstream =
            ClientConfig::builder_with_provider(crypto.clone()).with_safe_default_protocol_versions().unwrap();
        let connector = TlsConnector::from(Arc::new(upstream.with_root_certificates(trusted).with_no_client_auth()));

        let address = serve(move |socket| {
            let (acceptor, connector) = (acceptor.clone(), connector.clone());
            async move {
                let mut client = acceptor.accept(socket).await?;
                let mut server = connector.connect("127.0.0.1".try_into().unwrap(), control_plane().await?).await?;
                copy_bidirectional(&mut client, &mut server).await
            }
        });
        Self {
            address,
            authority: authority.pem(),
            client_certificate: client.pem(),
            client_key: client_key.serialize_pem(),
        }
    }
}

fn roots(certificates: impl IntoIterator<Item = CertificateDer<'static>>) -> RootCertStore {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    roots
}

async fn control_plane() -> std::io::Result<TcpStream> {
    TcpStream::connect(Cluster::shared().server.trim_start_matches("https://")).await
}

/// Handles each connection to a new port, and gives its address.
fn serve<Handling>(handle: impl Fn(TcpStream) -> Handling + Send + 'static) -> String
where
    Handling: Future<Output = std::io::Result<(u64, u64)>> + Send + 'static,
{
    let listener = runtime().block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let address = listener.local_addr().unwrap().to_string();
    runtime().spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            tokio::spawn(handle(socket));
        }
    });
    address
}
