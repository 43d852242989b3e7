//! Running `git` with a resource's login and certificates.

use std::path::Path;
use std::time::Duration;

use net::program;
use tokio::process::Command;
use url::Url;

use super::Source;
use crate::complaint::quote;
use crate::http::{TlsFiles, is_http};
use crate::{Access, Error};

const TIMEOUT: Duration = Duration::from_secs(600);
const LARGEST_OUTPUT: usize = 256 << 20;
/// Set when Terraform runs in a Git hook. They would point our commands at the user's repository.
const INHERITED: [&str; 7] = [
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
    "GIT_SHALLOW_FILE",
];
/// A commit must give the same bytes on every machine, and nothing may go on working in the background.
const SETTINGS: [&str; 6] = [
    "core.autocrlf=false",
    "core.eol=lf",
    "core.fsmonitor=false",
    "core.sparseCheckout=false",
    "gc.auto=0",
    "maintenance.auto=false",
];
/// Reads the login from the environment, which other users cannot list as they can a command line.
const HELPER: &str = r#"!f() { printf 'username=%s\npassword=%s\n' "$HELM_GIT_USERNAME" "$HELM_GIT_PASSWORD"; }; f"#;

pub(super) struct Git<'a> {
    pub(super) source: &'a Source,
    /// Without the login.
    url: Url,
    login: Option<(String, String)>,
    tls: TlsFiles,
}

impl<'a> Git<'a> {
    pub(super) fn new(source: &'a Source, access: &Access) -> Result<Self, Error> {
        let mut url = source.url.clone();
        let mut login = access.login();
        if !is_http(&url) && login.is_some() {
            let cause = format!("a password is not used with git+{}; remove it, or use git+https", url.scheme());
            return Err(Error::new("repository_username", cause));
        }
        // A user name alone stays, as it may only choose among the logins that Git has stored.
        if is_http(&url) && (login.is_some() || url.password().is_some()) {
            login = login.or(net::login_in(&url));
            let _ = url.set_password(None).and(url.set_username(""));
        }
        if login
            .as_ref()
            .is_some_and(|(username, password)| [username, password].iter().any(|text| text.contains('\n')))
        {
            return Err(Error::new("repository_username", "the user name or password holds a line break"));
        }
        let tls = TlsFiles::of(access);
        // For our errors, which name the argument and never quote a key.
        tls.load()?;
        Ok(Self { source, url, login, tls })
    }

    /// Runs a command that reaches the server. The URL and the `operands` come after `--`.
    pub(super) async fn remote(&self, repository: &Path, words: &[&str], operands: &[&str]) -> Result<String, Error> {
        let mut command = command(repository);
        if let Some((username, password)) = &self.login {
            // The empty helper drops the user's own, which would store the password. Ours serves this origin alone.
            let ours = format!("credential.{}.helper={HELPER}", self.url.origin().ascii_serialization());
            command.args(["-c", "credential.helper=", "-c", &ours]);
            command.env("HELM_GIT_USERNAME", username).env("HELM_GIT_PASSWORD", password);
        }
        let TlsFiles { ca_file, cert_file, key_file, insecure, .. } = &self.tls;
        let files = [("GIT_SSL_CAINFO", ca_file), ("GIT_SSL_CERT", cert_file), ("GIT_SSL_KEY", key_file)];
        command.envs(files.into_iter().filter_map(|(name, path)| Some((name, path.as_ref()?))));
        if *insecure {
            command.env("GIT_SSL_NO_VERIFY", "1");
        }
        command.args(words).args(["--", self.url.as_str()]).args(operands);
        self.run(command, Error::outage).await
    }

    /// Runs a command on a fetched repository. Its files and its index go into the folder `checkout`.
    pub(super) async fn local(
        &self,
        repository: &Path,
        checkout: Option<&Path>,
        words: &[&str],
    ) -> Result<String, Error> {
        let mut command = command(repository);
        if let Some(folder) = checkout {
            command.env("GIT_WORK_TREE", folder.join("tree")).env("GIT_INDEX_FILE", folder.join("index"));
        }
        command.args(words);
        self.run(command, |message| Error::new("repository", message)).await
    }

    async fn run(&self, command: Command, failed: fn(String) -> Error) -> Result<String, Error> {
        let message = |cause: String| format!("cannot fetch {}: {cause}", self.source);
        match program::run(command, &[], LARGEST_OUTPUT, TIMEOUT).await {
            Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            Ok(output) => {
                let password = self.login.as_ref().map(|(_, password)| password.as_str());
                // Over HTTP a user name alone is often a token.
                let token = is_http(&self.url).then(|| self.url.username());
                Err(failed(message(quote(&output.stderr, &[password, token, self.url.password()]))))
            }
            Err(error @ program::Error::Start(_)) => {
                Err(Error::new("repository", message(format!("git {error}. Is it on PATH?"))))
            }
            Err(error) => Err(failed(message(format!("git {error}")))),
        }
    }
}

fn command(repository: &Path) -> Command {
    let mut command = Command::new("git");
    for name in INHERITED {
        command.env_remove(name);
    }
    command.env("GIT_DIR", repository).env("GIT_TERMINAL_PROMPT", "0");
    command.args(SETTINGS.into_iter().flat_map(|setting| ["-c", setting]));
    command
}
