//! Runs the same configurations on hashicorp/helm and on this provider, and prints a Markdown table.

mod support {
    pub(crate) mod distance;
    pub(crate) mod fleet;
    pub(crate) mod meter;
    pub(crate) mod platform;
    pub(crate) mod repository;
}

use std::path::Path;
use std::time::Duration;

use support::distance::distant;
use support::fleet::releases;
use support::meter::{Cost, measure};
use support::platform::{CHART, platform};
use support::repository::large_repository;
use testbed::{Cluster, ControlPlane, Workspace, tools};

const APPLY: &[&str] = &["apply", "-auto-approve"];
const LOCAL: &str = "chart = \"./chart.tgz\"";

const FAR: Option<Duration> = Some(Duration::from_millis(100));

type Steps = Vec<(&'static str, Cost)>;

fn main() {
    let repository = large_repository(platform(1));
    let remote = format!("repository = {:?}\nchart = {CHART:?}", repository.url());
    println!("| Workload | Step | hashicorp/helm | This provider | Faster by |\n|---|---|---|---|---|");
    compare("20 releases from a large repository", |binary| life(binary, 20, 1, &remote, None));
    compare("20 releases of a local chart", |binary| life(binary, 20, 1, LOCAL, None));
    compare("One release of 120 objects", |binary| life(binary, 1, 20, LOCAL, None));
    compare("The same, 100 ms away", |binary| life(binary, 1, 20, LOCAL, FAR));
    compare("20 `helm_template` of 120 objects", templates);
}

/// Words on the command line pick the workloads whose name holds one of them.
fn compare(workload: &str, run: impl Fn(&Path) -> Steps) {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if !words.is_empty() && !words.iter().any(|word| workload.contains(word)) {
        return;
    }
    let mut title = workload;
    for ((step, theirs), (_, ours)) in run(&tools::hashicorp_helm()).into_iter().zip(run(tools::provider())) {
        let title = std::mem::take(&mut title);
        println!("| {title} | {step} | {theirs} | {ours} | {:.1}× |", theirs.seconds / ours.seconds);
    }
}

fn workspace(binary: &Path, components: usize) -> Workspace {
    let t = Workspace::offline();
    t.use_binary(binary);
    t.write("chart.tgz", platform(components));
    t
}

/// Each life has a new control plane and an empty cache, so that neither provider finds the other's leavings.
fn life(binary: &Path, count: usize, components: usize, source: &str, round_trip: Option<Duration>) -> Steps {
    let (plane, mut t) = (ControlPlane::start(), workspace(binary, components));
    let Cluster { server, ca_file, token, .. } = Cluster::open(plane.folder());
    t.connect(&round_trip.map_or(server.clone(), |round_trip| distant(&server, round_trip)), &ca_file, &token);
    t.set_env("KUBE_CONFIG_PATH", t.kubeconfig());
    t.configure(&releases(count, source, "first"));
    let mut steps = vec![("Install", measure(&t, APPLY)), ("Empty plan", measure(&t, &["plan", "-detailed-exitcode"]))];
    t.configure(&releases(count, source, "second"));
    steps.extend([("Upgrade", measure(&t, APPLY)), ("Destroy", measure(&t, &["destroy", "-auto-approve"]))]);
    steps
}

fn templates(binary: &Path) -> Steps {
    let t = workspace(binary, 20);
    t.configure(&format!(
        "data \"helm_template\" \"each\" {{\ncount = 20\nname = \"r${{count.index}}\"\n{LOCAL}\n}}\n"
    ));
    vec![("Plan", measure(&t, &["plan"]))]
}
