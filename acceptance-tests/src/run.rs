//! A command that runs, and what it printed.

use std::fmt;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::{Tethered, eventually};

/// A command that has been started. Dropping it kills it.
pub struct Running {
    process: Tethered,
    command: String,
    stdout: PathBuf,
    stderr: PathBuf,
}

impl Running {
    /// Output goes to files beside `log`, because a pipe that nobody reads would block the command.
    pub(crate) fn start(program: &Path, args: &[&str], log: &Path, prepare: impl FnOnce(&mut Command)) -> Self {
        let (stdout, stderr) = (log.with_extension("out"), log.with_extension("err"));
        let create = |path: &Path| File::create(path).expect("a log file");
        let process = Tethered::spawn(program, |command| {
            prepare(command.args(args).stdout(create(&stdout)).stderr(create(&stderr)));
        });
        let name = program.file_name().unwrap_or_default().to_string_lossy();
        Self { process, command: format!("{name} {}", args.join(" ")), stdout, stderr }
    }

    /// The command's process id.
    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// Ctrl-C, as a terminal sends it: to the command and to its providers.
    pub fn interrupt(&self) {
        self.process.signal("INT");
    }

    /// SIGKILL to the command and to its providers, as when a runner is lost.
    pub fn kill(&self) {
        self.process.signal("KILL");
    }

    /// SIGKILL to Terraform's providers alone, as when one runs out of memory.
    #[track_caller]
    pub fn kill_provider(&self) {
        assert!(self.process.kill_children("terraform-prov") > 0, "`{}` runs no provider", self.command);
    }

    /// Whether the command has ended.
    pub fn has_ended(&mut self) -> bool {
        self.process.status().is_some()
    }

    /// All that the command has printed so far.
    pub fn printed(&self) -> String {
        read(&self.stdout) + &read(&self.stderr)
    }

    /// Asks until `probe` gives a value, and panics if the command ends first.
    #[track_caller]
    pub fn until<T>(&mut self, what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
        eventually(what, || {
            let ended = self.has_ended();
            let found = probe();
            assert!(found.is_some() || !ended, "`{}` ended before {what}:\n{}", self.command, self.printed());
            found
        })
    }

    /// Waits for the end, whatever the exit code.
    #[track_caller]
    pub fn wait(mut self) -> Run {
        let status = eventually(&format!("`{}` to end", self.command), || self.process.status());
        Run { code: status.code(), stdout: read(&self.stdout), stderr: read(&self.stderr), command: self.command }
    }
}

/// A command that has ended.
#[derive(Debug)]
pub struct Run {
    /// The exit code, or `None` after a signal.
    pub code: Option<i32>,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
    command: String,
}

impl Run {
    /// Asserts that the exit code is 0.
    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert!(self.code == Some(0), "expected success from {self}");
        self
    }

    /// Asserts that the command failed, and not by a crash of the provider.
    #[track_caller]
    pub fn fails(self) -> Self {
        assert!(self.code != Some(0), "expected a failure from {self}");
        self.never_says("panicked at").never_says("Plugin did not respond");
        self
    }

    /// Both outputs with each run of white space as one blank, which undoes Terraform's line wrapping.
    pub fn text(&self) -> String {
        squeeze(&format!("{} {}", self.stdout, self.stderr))
    }

    /// Asserts that the output holds `expected`, however it is wrapped.
    #[track_caller]
    pub fn says(&self, expected: &str) -> &Self {
        assert!(self.text().contains(&squeeze(expected)), "expected {expected:?} from {self}");
        self
    }

    /// Asserts that the output does not hold `unwanted`, however it is wrapped.
    #[track_caller]
    pub fn never_says(&self, unwanted: &str) -> &Self {
        assert!(!self.text().contains(&squeeze(unwanted)), "did not expect {unwanted:?} from {self}");
        self
    }

    /// Asserts that there is no warning but Terraform's own about the provider's binary.
    #[track_caller]
    pub fn never_warns(&self) -> &Self {
        let text = self.text().replace("Warning: Provider development overrides", "");
        assert!(!text.contains("Warning:"), "did not expect a warning from {self}");
        self
    }

    /// Standard output as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("no JSON ({error}) from {self}"))
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` (exit code {:?}):\n{}{}", self.command, self.code, self.stdout, self.stderr)
    }
}

fn read(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).expect("the log file exists")).into_owned()
}

fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
