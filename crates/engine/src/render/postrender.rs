//! A user's program that rewrites the manifest.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use chart::HelmVersion;
use chart::render::Rendered;
use chart::values::Redactor;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::io::AsyncWriteExt;

use crate::{Error, blocking};

/// The most characters of a failed program's standard error that a message repeats.
const STDERR_SHOWN: usize = 1500;

/// A program that reads a manifest on standard input and prints another.
#[derive(Clone, PartialEq, Eq)]
pub struct PostRenderer {
    /// A path, or a name on `PATH`.
    pub program: String,
    /// Its arguments, passed with no shell between.
    pub args: Vec<String>,
}

impl PostRenderer {
    /// The command line, with a digest of each file on it.
    pub(super) fn fingerprint(&self) -> Value {
        let digests: Vec<_> = self.files().map(|file| digest(&file)).collect();
        json!([self.program, self.args, digests])
    }

    /// The program, and the arguments that name a file. A binary from `PATH` is left out: it differs between machines.
    fn files(&self) -> impl Iterator<Item = PathBuf> {
        let program = if self.program.contains(std::path::is_separator) {
            Some(PathBuf::from(&self.program))
        } else {
            let folders = std::env::var_os("PATH").unwrap_or_default();
            let mut candidates = std::env::split_paths(&folders).map(|folder| folder.join(&self.program));
            candidates.find(|file| file.is_file()).filter(|file| is_script(file))
        };
        let arguments = self.args.iter().map(|arg| arg.split_once('=').map_or(arg.as_str(), |(_, value)| value));
        program.into_iter().chain(arguments.map(PathBuf::from)).filter(|file| file.is_file())
    }

    /// Passes through the program what this version of Helm would: the manifest, or the hooks as well.
    pub(super) async fn rewrite(
        &self,
        rendered: Rendered,
        version: HelmVersion,
        redactor: &Redactor,
    ) -> Result<Rendered, Error> {
        if !version.behavior().post_renders_hooks {
            return Ok(Rendered { manifest: self.run(&rendered.manifest, redactor).await?, ..rendered });
        }
        let (stream, rendered) = blocking(move || (rendered.to_stream(), rendered)).await;
        let stream = self.run(&stream, redactor).await?;
        blocking(move || rendered.with_stream(&stream, version)).await.map_err(|error| {
            let fault = error.explain(&|_| None, &|text| redactor.redact(text));
            Error::PostRender { program: self.program.clone(), cause: format!("printed what is no manifest: {fault}") }
        })
    }

    /// Runs the program. It is killed if the future is dropped.
    async fn run(&self, manifest: &str, redactor: &Redactor) -> Result<String, Error> {
        let failed = |cause: String| Error::PostRender { program: self.program.clone(), cause };
        let mut child = net::program::command(&self.program)
            .args(&self.args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .map_err(|error| failed(format!("cannot be started: {error}")))?;
        let stdin = child.stdin.take();
        // A program may end without reading all of its input; its exit status says whether that is a fault.
        let feed = async move { stdin?.write_all(manifest.as_bytes()).await.ok() };
        let (_, output) = tokio::join!(feed, child.wait_with_output());
        let output = output.map_err(|error| failed(format!("cannot be read: {error}")))?;
        if !output.status.success() {
            let complaint = redactor.redact_output(String::from_utf8_lossy(&output.stderr).trim());
            return Err(failed(format!("failed ({}): {complaint:.STDERR_SHOWN$}", output.status)));
        }
        let rewritten =
            String::from_utf8(output.stdout).map_err(|_| failed("printed what is not UTF-8 text".into()))?;
        if rewritten.trim().is_empty() && !manifest.trim().is_empty() {
            return Err(failed("printed nothing, which would delete every object of the release".into()));
        }
        Ok(rewritten)
    }
}

fn is_script(file: &Path) -> bool {
    let mut start = [0; 2];
    File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"#!"
}

/// `None` for a program that may be run but not read.
fn digest(file: &Path) -> Option<String> {
    let mut hash = Sha256::new();
    std::io::copy(&mut File::open(file).ok()?, &mut hash).ok()?;
    Some(hex::encode(hash.finalize()))
}
