//! A Git repository in a temporary folder.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use super::web::{basic, reply, text};
use super::{Transport, Web};
use crate::workspace::ECHO_TEMPLATE;

/// A repository whose branch is `main`.
pub struct GitRepository(TempDir);

impl GitRepository {
    /// An empty repository.
    pub fn init() -> Self {
        let repository = Self(TempDir::new().expect("a temporary folder"));
        repository.git(&["init", "--initial-branch=main"]);
        repository
    }

    /// The value for `repository`, without a `ref`.
    pub fn url(&self) -> String {
        format!("git+file://{}", self.0.path().display())
    }

    /// A path in its work tree.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Runs Git in it, which must succeed, and gives what it printed.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let mut git = Command::new("git");
        git.current_dir(self.0.path()).env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
        let done = git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(args).output();
        let done = done.expect("git starts");
        assert!(done.status.success(), "git {args:?} failed: {}", String::from_utf8_lossy(&done.stderr));
        String::from_utf8_lossy(&done.stdout).trim().to_owned()
    }

    /// Commits these files and whatever else has changed, and gives the commit.
    pub fn commit(&self, files: &[(&str, &str)]) -> String {
        for (name, content) in files {
            let path = self.path(name);
            std::fs::create_dir_all(path.parent().expect("a file has a folder")).expect("a scratch folder");
            std::fs::write(path, content).expect("a scratch file");
        }
        self.git(&["add", "--all"]);
        self.git(&["commit", "--message=change"]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// Commits version 1.0.0 of an [`echo_chart`](crate::Workspace::echo_chart) named `app`, with this default `from`.
    pub fn commit_chart(&self, folder: &str, from: &str) -> String {
        self.commit(&[
            (&format!("{folder}/Chart.yaml"), "apiVersion: v2\nname: app\nversion: 1.0.0\n"),
            (&format!("{folder}/values.yaml"), &format!("from: {from}\n")),
            (&format!("{folder}/templates/echo.yaml"), ECHO_TEMPLATE),
        ])
    }

    /// Serves it as it is now at `/.git`, to this login only. Plain files allow no shallow fetch.
    pub fn serve(&self, transport: Transport, username: &str, password: &str) -> Web {
        self.git(&["update-server-info"]);
        let (root, expected) = (self.path(""), basic(username, password));
        Web::start(
            transport,
            Box::new(move |request| {
                if text(request, http::header::AUTHORIZATION) != Some(&expected) {
                    return reply(401, &[("www-authenticate", "Basic realm=\"git\"")], "");
                }
                let file = std::fs::read(root.join(&request.uri().path()[1..]));
                file.map_or_else(|_| reply(404, &[], ""), |content| reply(200, &[], content))
            }),
        )
    }
}
