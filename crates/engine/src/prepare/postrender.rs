//! A user's program that rewrites the manifest.

use std::process::Stdio;

use chart::values::Redactor;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use super::Error;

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
    /// Runs the program. It is killed if the future is dropped.
    pub async fn run(&self, manifest: &str, redactor: &Redactor) -> Result<String, Error> {
        let failed = |cause: String| Error::PostRender { program: self.program.clone(), cause };
        let mut child = Command::new(&self.program)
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
            let complaint = redactor.redact(String::from_utf8_lossy(&output.stderr).trim());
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
