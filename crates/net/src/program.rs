//! Runs the programs that take part in a connection: credential helpers, downloader plugins and Git.

use std::ffi::OsStr;
use std::process::{Output, Stdio};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;
use tokio::sync::watch;

/// How long a pipe is still read after the program has ended.
const GRACE: Duration = Duration::from_millis(200);

/// Why a program gave no result. The messages follow its name.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It could not be started, or listened to.
    #[error("cannot be started: {0}")]
    Start(#[from] std::io::Error),
    /// It ran for longer than this.
    #[error("did not finish within {} seconds", .0.as_secs())]
    Timeout(Duration),
    /// It printed more than this many bytes.
    #[error("printed more than the limit of {} MiB", .0 >> 20)]
    TooLarge(usize),
}

/// A command for the program `name`. On Windows that may be a script such as `gcloud.cmd`, which Go's clients find by
/// `PATHEXT`, and the standard library does not.
pub fn command(name: impl AsRef<OsStr>) -> Command {
    #[cfg(windows)]
    if let Ok(found) = which::which(&name) {
        return Command::new(found);
    }
    Command::new(name)
}

/// Gives `command` its `input`, and collects up to `limit` bytes from each of its outputs.
///
/// Its standard error is not awaited to the end: a browser or a tunnel that it started may hold that open for hours.
/// Go's clients never wait for it, as they let the program write to their own.
pub async fn run(mut command: Command, input: &[u8], limit: usize, timeout: Duration) -> Result<Output, Error> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let mut child = command.spawn()?;
    let (Some(mut stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        unreachable!("all three are piped")
    };
    let (sender, complaint) = watch::channel(Vec::new());
    // It goes on afterwards, as a write to a closed pipe would end the tunnel.
    let listener = tokio::spawn(listen(stderr, sender, limit));
    let finish = async {
        // A program need not read its input.
        let _ = stdin.write_all(input).await;
        drop(stdin);
        let mut printed = Vec::new();
        stdout.take(limit as u64 + 1).read_to_end(&mut printed).await?;
        if printed.len() > limit {
            return Err(Error::TooLarge(limit));
        }
        Ok((child.wait().await?, printed))
    };
    let (status, stdout) = tokio::time::timeout(timeout, finish).await.map_err(|_| Error::Timeout(timeout))??;
    let _ = tokio::time::timeout(GRACE, listener).await;
    let stderr = complaint.borrow().clone();
    Ok(Output { status, stdout, stderr })
}

async fn listen(mut pipe: impl AsyncRead + Unpin, heard: watch::Sender<Vec<u8>>, limit: usize) {
    let mut buffer = vec![0; 8 << 10];
    while let Ok(length @ 1..) = pipe.read(&mut buffer).await {
        if !heard.is_closed() && heard.borrow().len() < limit {
            heard.send_modify(|all| all.extend_from_slice(&buffer[..length]));
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    async fn shell(script: &str, timeout: Duration) -> Result<Output, Error> {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        run(command, b"input", 100, timeout).await
    }

    #[tokio::test]
    async fn a_child_that_keeps_standard_error_is_not_awaited() {
        let folder = tempfile::tempdir().unwrap();
        let lingering = format!("while [ -d {:?} ]; do sleep 0.1; done >/dev/null &", folder.path());
        let output = shell(&format!("{lingering} cat; echo complaint >&2; exit 3"), Duration::from_secs(60)).await;
        let Output { status, stdout, stderr } = output.unwrap();
        assert_eq!((status.code(), &stdout[..], &stderr[..]), (Some(3), &b"input"[..], &b"complaint\n"[..]));
    }

    #[tokio::test]
    async fn output_and_time_are_limited() {
        assert!(matches!(shell("exec yes", Duration::from_secs(60)).await, Err(Error::TooLarge(100))));
        assert!(matches!(shell("exec sleep 60", Duration::from_millis(10)).await, Err(Error::Timeout(_))));
    }
}
