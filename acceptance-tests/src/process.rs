//! Child processes and folders that never outlive this process, even when it is killed.
//!
//! Each has a small shell that reads a pipe of which only we hold the other end. The kernel closes that end
//! however we die, and the shell then cleans up.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};

/// `kill 0` ends the watcher's own process group, so it cannot hit a process id that was reused.
const RUN_TETHERED: &str = r#"exec 3<&0
(trap '' INT TERM; read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 &
exec "$@" <"${TESTBED_STDIN:-/dev/null}" 3<&-"#;

/// The pause lets the processes that write into the folder die first.
const REMOVE_FOLDER: &str = r#"read -r _; sleep 1; chmod -R u+rwX "$1"; rm -rf "$1""#;

/// A process that dies, with all that it started, when this value is dropped or this process ends.
pub struct Tethered {
    child: Child,
    _tether: ChildStdin,
}

impl Tethered {
    /// Starts `program`. `prepare` adds its arguments, environment and output; standard input is taken.
    pub fn spawn(program: impl AsRef<OsStr>, prepare: impl FnOnce(&mut Command)) -> Self {
        let mut command = shell(RUN_TETHERED);
        command.arg(program);
        prepare(&mut command);
        let mut child = command.stdin(Stdio::piped()).spawn().expect("sh starts");
        let tether = child.stdin.take().expect("standard input is piped");
        Self { child, _tether: tether }
    }

    pub(crate) fn id(&self) -> u32 {
        self.child.id()
    }

    /// How the process ended, if it has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().expect("the child can be waited for")
    }

    /// Sends a signal, named as in `INT`, to the process and all that it started.
    pub fn signal(&self, name: &str) {
        kill(name, &format!("-{}", self.child.id()));
    }

    /// Kills the direct children whose program name starts with `prefix`, and gives their number.
    pub(crate) fn kill_children(&self, prefix: &str) -> usize {
        let parent = self.child.id().to_string();
        let found = Command::new(crate::tools::find("pgrep")).args(["-P", &parent, &format!("^{prefix}")]).output();
        String::from_utf8_lossy(&found.expect("pgrep runs").stdout).lines().map(|id| kill("KILL", id)).count()
    }
}

impl Drop for Tethered {
    fn drop(&mut self) {
        // Either call fails only when the process has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A temporary folder that is removed when this value is dropped or this process ends.
pub(crate) struct Scratch {
    path: PathBuf,
    _tether: ChildStdin,
}

impl Scratch {
    pub(crate) fn new() -> Self {
        let path = tempfile::Builder::new().prefix("testbed-").tempdir().expect("a temporary folder").keep();
        let mut command = shell(REMOVE_FOLDER);
        command.arg(&path).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut janitor = command.spawn().expect("sh starts");
        let tether = janitor.stdin.take().expect("standard input is piped");
        std::thread::spawn(move || janitor.wait());
        Self { path, _tether: tether }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // What a dying process still writes, or a test made read-only, is left to the shell.
        let _ = std::fs::remove_dir_all(&self.path);
    }
}

/// A shell in a process group of its own, out of reach of the terminal's Ctrl-C.
fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script, "testbed"]);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

fn kill(signal: &str, target: &str) {
    // The target may have ended by itself, so the exit status says nothing.
    shell(r#"kill -s "$1" -- "$2""#).args([signal, target]).output().expect("sh starts");
}
