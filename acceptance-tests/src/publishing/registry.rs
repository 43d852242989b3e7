//! A real OCI registry, `crane registry serve`, behind a gate that adds what hosted ones have: TLS, logins and pages.

use std::ops::Deref;
use std::path::Path;
use std::process::Stdio;

use bytes::Bytes;
use http::{Request, Response, header};
use serde_json::{Value, json};

use super::web::{basic, reply, text};
use super::{Transport, Web, echo_package, helm_in};
use crate::{Tethered, eventually, free_port, runtime, tools};

const TAGS_PER_PAGE: usize = 2;

/// How a gate asks for [`Registry::USERNAME`] and [`Registry::PASSWORD`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Login {
    /// With each request.
    Basic,
    /// In exchange for a token. The password also serves as an identity token.
    Token,
    /// The same, from a service that knows only OAuth 2's form.
    OAuth,
}

/// The registry. Its own address is plain HTTP and open to all.
pub struct Registry {
    host: String,
    _process: Tethered,
}

impl Registry {
    /// The user that a gate knows.
    pub const USERNAME: &str = "robot";
    /// That user's password.
    pub const PASSWORD: &str = "registry-s3cret";
    /// What a gate gives for them.
    pub const TOKEN: &str = "granted-token";

    /// An empty registry.
    pub fn start() -> Self {
        let host = format!("127.0.0.1:{}", free_port());
        let mut process = Tethered::spawn(tools::find("crane"), |command| {
            command.args(["registry", "serve", "--address", &host]).stdout(Stdio::null()).stderr(Stdio::null());
        });
        eventually("the registry to listen", || {
            assert!(process.status().is_none(), "`crane registry serve --address {host}` ended");
            std::net::TcpStream::connect(&host).ok()
        });
        Self { host, _process: process }
    }

    /// The value for `repository`.
    pub fn url(&self) -> String {
        format!("oci://{}/charts", self.host)
    }

    /// Pushes these versions of an [`echo_package`].
    pub fn publish(&self, name: &str, versions: &[&str]) -> &Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        for version in versions {
            let archive = folder.path().join(format!("{name}-{version}.tgz"));
            std::fs::write(&archive, echo_package(name, version)).expect("a scratch file");
            self.push(&archive);
        }
        self
    }

    /// Pushes an archive with Helm, and the provenance file beside it if there is one. Gives the manifest's digest.
    pub fn push(&self, archive: &Path) -> String {
        let folder = archive.parent().expect("a file has a folder");
        let printed = helm_in(folder, &["push", "--plain-http", &archive.to_string_lossy(), &self.url()]);
        printed.split_whitespace().find(|word| word.starts_with("sha256:")).expect("Helm prints the digest").into()
    }

    /// Stores a manifest or an index of the chart `name` under a tag. Gives its digest.
    pub fn put_manifest(&self, name: &str, tag: &str, manifest: &Value) -> String {
        let _inside = runtime().enter();
        let request = client().put(format!("http://{}/v2/charts/{name}/manifests/{tag}", self.host));
        let request = request.header(header::CONTENT_TYPE, manifest["mediaType"].as_str().expect("a media type"));
        let response = runtime().block_on(request.body(manifest.to_string()).send()).expect("the registry answers");
        let response = response.error_for_status().expect("the registry takes the manifest");
        response.headers()["docker-content-digest"].to_str().expect("a digest is text").into()
    }

    /// Another address for the same charts, below `/charts`, that wants a login.
    pub fn gate(&self, transport: Transport, login: Login) -> Gate {
        let _inside = runtime().enter();
        let scheme = if transport == Transport::Plain { "http" } else { "https" };
        let keeper = Keeper { upstream: self.host.clone(), client: client(), scheme, login };
        Gate(Web::start(transport, Box::new(move |request| keeper.answer(request))))
    }
}

fn client() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().tls_certs_only([]).build().expect("an HTTP client")
}

/// A way into a [`Registry`] for pulling.
pub struct Gate(Web);

impl Gate {
    /// The value for `repository`.
    pub fn url(&self) -> String {
        format!("oci://{}/charts", self.host())
    }
}

impl Deref for Gate {
    type Target = Web;

    fn deref(&self) -> &Web {
        &self.0
    }
}

struct Keeper {
    upstream: String,
    client: reqwest::Client,
    scheme: &'static str,
    login: Login,
}

impl Keeper {
    fn answer(&self, request: &Request<Bytes>) -> Response<Bytes> {
        let (path, given) = (request.uri().path(), text(request, header::AUTHORIZATION).unwrap_or_default());
        let password = basic(Registry::USERNAME, Registry::PASSWORD);
        if path == "/token" {
            let fields =
                format!("{}{}", request.uri().query().unwrap_or_default(), String::from_utf8_lossy(request.body()));
            let is_known = match self.login {
                Login::OAuth => fields.contains(&format!("password={}", Registry::PASSWORD)),
                _ => given == password || fields.contains(&format!("refresh_token={}", Registry::PASSWORD)),
            };
            let is_complete = fields.contains("service=gate") && fields.contains("scope=repository");
            return reply(
                if is_known && is_complete { 200 } else { 401 },
                &[],
                json!({"token": Registry::TOKEN}).to_string(),
            );
        }
        let realm = format!("{}://{}/token", self.scheme, text(request, header::HOST).unwrap_or_default());
        let (expected, challenge) = match self.login {
            Login::Basic => (password, "Basic realm=\"gate\"".to_owned()),
            Login::Token | Login::OAuth => {
                (format!("Bearer {}", Registry::TOKEN), format!("Bearer realm=\"{realm}\",service=\"gate\""))
            }
        };
        if given != expected {
            return reply(401, &[("www-authenticate", &challenge)], "");
        }
        let response = runtime().block_on(self.forward(path)).expect("the registry answers");
        if path.ends_with("/tags/list") && response.status() == 200 { page(request, response.body()) } else { response }
    }

    async fn forward(&self, path: &str) -> anyhow::Result<Response<Bytes>> {
        let response = self.client.get(format!("http://{}{path}", self.upstream)).send().await?;
        let mut head = Response::builder().status(response.status());
        head.headers_mut().expect("a valid head").clone_from(response.headers());
        Ok(head.body(response.bytes().await?)?)
    }
}

fn page(request: &Request<Bytes>, all: &[u8]) -> Response<Bytes> {
    let all: Value = serde_json::from_slice(all).expect("a list of tags");
    let last = request.uri().query().and_then(|query| query.strip_prefix("last=")).unwrap_or_default();
    let tags = all["tags"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let tags: Vec<_> = tags.filter(|tag| *tag > last).take(TAGS_PER_PAGE).collect();
    let link = tags.get(TAGS_PER_PAGE - 1).map(|last| format!("<{}?last={last}>; rel=\"next\"", request.uri().path()));
    let headers: Vec<_> = link.iter().map(|link| ("link", link.as_str())).collect();
    reply(200, &headers, json!({"tags": tags}).to_string())
}
