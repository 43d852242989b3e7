//! What one Terraform command costs. The provider's share is read from `/proc`, so it needs Linux.

use std::collections::HashMap;
use std::time::{Duration, Instant};
use std::{fmt, fs, thread};

use testbed::Workspace;

const SAMPLE_EVERY: Duration = Duration::from_millis(10);
/// `USER_HZ`, which is fixed in the kernel's interface.
const TICKS_PER_SECOND: f64 = 100.0;

/// The cost of a command.
#[derive(Clone, Copy)]
pub(crate) struct Cost {
    /// From start to end.
    pub(crate) seconds: f64,
    /// Of all the provider's processes together.
    cpu_seconds: f64,
    /// Of the largest of those.
    peak_mib: f64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2} s, {:.2} s, {:.0} MiB", self.seconds, self.cpu_seconds, self.peak_mib)
    }
}

/// Runs Terraform, which must succeed.
pub(crate) fn measure(workspace: &Workspace, args: &[&str]) -> Cost {
    let start = Instant::now();
    let mut terraform = workspace.spawn(args);
    let mut providers = HashMap::new();
    while !terraform.has_ended() {
        providers.extend(children(terraform.id()).into_iter().filter_map(|id| Some((id, usage(id)?))));
        thread::sleep(SAMPLE_EVERY);
    }
    let seconds = start.elapsed().as_secs_f64();
    terraform.wait().succeeds();
    assert!(!providers.is_empty(), "/proc showed no provider");
    Cost {
        seconds,
        cpu_seconds: providers.values().map(|(cpu, _)| cpu).sum(),
        peak_mib: providers.values().map(|(_, mib)| *mib).fold(0.0, f64::max),
    }
}

fn children(parent: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
    let listed: String = threads.filter_map(|task| fs::read_to_string(task.path().join("children")).ok()).collect();
    listed.split_whitespace().filter_map(|id| id.parse().ok()).collect()
}

/// The CPU seconds and peak MiB so far, if this is a provider that still runs.
fn usage(id: u32) -> Option<(f64, f64)> {
    let read = |file| fs::read_to_string(format!("/proc/{id}/{file}")).ok();
    let (stat, status) = (read("stat")?, read("status")?);
    let (_, fields) = stat.split_once("(terraform-provi)")?;
    let ticks: f64 = fields.split_whitespace().skip(11).take(2).filter_map(|ticks| ticks.parse::<f64>().ok()).sum();
    let kib: f64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some((ticks / TICKS_PER_SECOND, kib / 1024.0))
}
