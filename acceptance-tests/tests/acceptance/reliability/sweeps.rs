//! Hits each request of an install, an upgrade and an uninstall in turn, and a random tenth of all of them.
//!
//! A plain run takes a sample, which `SWEEP_SEED` varies. `scripts/test sweeps -- --ignored` runs every case.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};
use testbed::{Call, Fault, Proxy, Running, Treatment, Workspace, eventually};

use crate::support::import;
use crate::workload::{RELEASE, configure, workspace};

/// Most of a case is waiting: for a Job, or for a dead owner's record to stand still.
const CASES_AT_ONCE: usize = 8;

#[test]
fn a_sample_of_failed_requests_converges() {
    sweep(&[Blow::Unavailable, Blow::Reset, Blow::Outage], Some(3));
}

#[test]
fn a_sample_of_kills_converges() {
    sweep(&[Blow::Kill], Some(2));
}

#[test]
fn applies_succeed_when_a_tenth_of_calls_fail() {
    flaky_runs(1);
}

#[test]
#[ignore = "takes many minutes; CI runs a sample"]
fn every_failed_request_converges() {
    sweep(&[Blow::Unavailable, Blow::Reset, Blow::Outage], None);
}

#[test]
#[ignore = "takes many minutes; CI runs a sample"]
fn every_kill_converges() {
    sweep(&[Blow::Kill], None);
}

#[test]
#[ignore = "takes minutes; CI runs one of each"]
fn twenty_of_twenty_applies_succeed_when_a_tenth_of_calls_fail() {
    flaky_runs(20);
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Operation {
    Install,
    Upgrade,
    Uninstall,
}

impl Operation {
    const ALL: [Self; 3] = [Self::Install, Self::Upgrade, Self::Uninstall];

    /// A workspace in which the next apply does this.
    fn stage(self) -> (Workspace, Proxy) {
        let t = workspace("extra: old", "");
        let proxy = Proxy::start(&t);
        if self == Self::Uninstall {
            Self::Install.configure(&t);
        }
        if self != Self::Install {
            t.apply();
        }
        self.configure(&t);
        proxy.heal();
        (t, proxy)
    }

    /// The upgrade runs a hook, and adds, changes and removes objects.
    fn configure(self, t: &Workspace) {
        match self {
            Self::Install => configure(t, "extra: old, hookImage: one", ""),
            Self::Upgrade => configure(t, "extra: new, hookImage: two, image: two, greeting: hi", ""),
            Self::Uninstall => t.configure(""),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Blow {
    /// One 503, which the apply must ride out.
    Unavailable,
    /// One reset, likewise.
    Reset,
    /// A 401 for this request and all later ones.
    Outage,
    Kill,
}

/// One request of an operation. Requests run concurrently, so it is named and not just counted.
#[derive(Debug, Clone, PartialEq)]
struct Target {
    request: String,
    occurrence: usize,
}

/// Gives each call of one run its name.
fn namer(namespace: &str) -> impl FnMut(&Call) -> Target + Send + use<> {
    let (namespace, mut seen) = (namespace.to_owned(), HashMap::<String, usize>::new());
    move |call| {
        let verb = if call.is_watch() { "WATCH" } else { call.method.as_str() };
        let request = format!("{verb} {}", call.path.replace(&namespace, "NAMESPACE"));
        let occurrence = *seen.entry(request.clone()).and_modify(|count| *count += 1).or_default();
        Target { request, occurrence }
    }
}

#[derive(Debug)]
struct Case {
    operation: Operation,
    target: Target,
    blow: Blow,
    lands: bool,
}

impl Case {
    /// Gives whether the run made the request; the number of heartbeats and watches varies.
    fn run(&self, expected: &Value) -> bool {
        let (t, proxy) = self.operation.stage();
        proxy.treat(self.rule(t.namespace()));
        let mut apply = t.spawn_apply();
        if self.blow == Blow::Kill {
            kill_at_first_fault(&mut apply, &proxy);
        }
        let (run, reached) = (apply.wait(), proxy.faults() > 0);
        proxy.heal();
        if matches!(self.blow, Blow::Unavailable | Blow::Reset) || run.code == Some(0) {
            // A success must be true as it stands, with no second apply.
            run.succeeds();
        } else {
            assert!(
                self.operation == Operation::Install || t.try_state(RELEASE).is_some(),
                "the state lost the release"
            );
            if self.operation == Operation::Install && self.blow == Blow::Kill && has_finished(&t) {
                t.apply_fails().says("import {");
                t.write("import.tf", import(RELEASE, &format!("{}/web", t.namespace())));
                println!("{self:?} needs an import");
            }
            t.apply();
        }
        assert_eq!(outcome(&t), *expected);
        reached
    }

    fn rule(&self, namespace: &str) -> impl FnMut(&Call) -> Treatment + Send + use<> {
        let (fault, lasts) = match self.blow {
            Blow::Unavailable => (Fault::Status(503), false),
            Blow::Reset => (Fault::Reset, false),
            Blow::Outage => (Fault::Status(401), true),
            Blow::Kill => (Fault::Silence, true),
        };
        let strike = if self.lands { Treatment::After } else { Treatment::Before };
        let (mut name, target, mut struck) = (namer(namespace), self.target.clone(), false);
        move |call| {
            if name(call) == target {
                struck = true;
                strike(fault.clone())
            } else if struck && lasts {
                Treatment::Before(fault.clone())
            } else {
                Treatment::Pass
            }
        }
    }
}

/// Whether a create has made its last write, after which only an import takes the release.
fn has_finished(t: &Workspace) -> bool {
    !t.list("Secret", "owner=helm,status=deployed,!terraform-provider-helm/claim").is_empty()
}

fn kill_at_first_fault(apply: &mut Running, proxy: &Proxy) {
    eventually("the request or the end", || (proxy.faults() > 0 || apply.has_ended()).then_some(()));
    if !apply.has_ended() {
        apply.kill_provider();
    }
}

/// The result of an undisturbed run, and the cases that its requests give.
fn cases_of(operation: Operation, blows: &[Blow]) -> (Value, Vec<Case>) {
    let (t, proxy) = operation.stage();
    t.apply();
    let (mut name, mut cases) = (namer(t.namespace()), Vec::new());
    for call in proxy.calls() {
        let target = name(&call);
        // Whether a read landed makes no difference.
        for lands in [false, true].into_iter().filter(|&lands| !lands || call.is_write()) {
            cases.extend(blows.iter().map(|&blow| Case { operation, target: target.clone(), blow, lands }));
        }
    }
    cases.sort_by_key(|case| format!("{case:?}"));
    (outcome(&t), cases)
}

/// Runs every case, or `sample` cases for each operation.
fn sweep(blows: &[Blow], sample: Option<usize>) {
    let references = Operation::ALL.map(|operation| cases_of(operation, blows));
    let mut random = StdRng::seed_from_u64(seed());
    let mut chosen = Vec::new();
    for (expected, cases) in &references {
        chosen.extend(cases.choose_multiple(&mut random, sample.unwrap_or(cases.len())).map(|case| (case, expected)));
    }
    let reached = run_all(&chosen, |(case, _)| format!("{case:?}"), |(case, expected)| case.run(expected));
    let reached = reached.into_iter().filter(|&reached| reached).count();
    println!("{blows:?}: {} cases converged, of which {reached} reached their request", chosen.len());
    assert!(reached * 2 > chosen.len());
}

/// Installs, upgrades and uninstalls `runs` times for each kind of failure. Half of the failed calls land first.
fn flaky_runs(runs: u64) {
    let expected = Operation::ALL.map(|operation| cases_of(operation, &[]).0);
    let faults = [Fault::Status(503), Fault::Status(429), Fault::Reset];
    let cases: Vec<_> = faults.iter().enumerate().flat_map(|kind| (0..runs).map(move |run| (kind, run))).collect();
    let dealt = run_all(
        &cases,
        |case| format!("{case:?}"),
        |&((kind, fault), run)| {
            let (t, proxy) = Operation::Install.stage();
            let (fault, mut random) =
                (fault.clone(), StdRng::seed_from_u64(seed() ^ (run << 32) ^ ((kind as u64) << 48)));
            proxy.treat(move |_| match random.gen_range(0..20) {
                0 => Treatment::Before(fault.clone()),
                1 => Treatment::After(fault.clone()),
                _ => Treatment::Pass,
            });
            for (operation, expected) in Operation::ALL.iter().zip(&expected) {
                operation.configure(&t);
                t.apply();
                assert_eq!(outcome(&t), *expected);
            }
            (proxy.faults(), proxy.calls().len())
        },
    );
    let (faults, calls) = dealt.iter().fold((0, 0), |sum, run| (sum.0 + run.0, sum.1 + run.1));
    println!("{} applies succeeded, with {faults} of {calls} calls failing", cases.len() * Operation::ALL.len());
    assert!(faults > 0);
}

/// Runs all cases even if some fail, then names those that did.
fn run_all<C: Sync, R: Send>(cases: &[C], name: impl Fn(&C) -> String + Sync, run: impl Fn(&C) -> R + Sync) -> Vec<R> {
    let queue = Mutex::new(cases.iter());
    let next = || queue.lock().unwrap().next();
    let attempt = |case| catch_unwind(AssertUnwindSafe(|| run(case))).map_err(|_| name(case));
    let results: Vec<_> = std::thread::scope(|scope| {
        let work = || std::iter::from_fn(next).map(attempt).collect::<Vec<_>>();
        let workers: Vec<_> = (0..CASES_AT_ONCE).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    let failed: Vec<_> = results.iter().filter_map(|result| result.as_ref().err()).collect();
    assert!(failed.is_empty(), "{} of {} cases failed: {failed:#?}", failed.len(), cases.len());
    results.into_iter().flatten().collect()
}

fn seed() -> u64 {
    std::env::var("SWEEP_SEED").map_or(1, |seed| seed.parse().expect("SWEEP_SEED is a number"))
}

/// All that must equal a clean run: the objects, the records that are neither history nor failed, and the state.
fn outcome(t: &Workspace) -> Value {
    let mut objects = Vec::new();
    for kind in ["ConfigMap", "Secret", "Service", "Deployment", "Job"] {
        for mut live in
            t.list(kind, "owner!=helm").into_iter().filter(|live| live["metadata"]["name"] != "kube-root-ca.crt")
        {
            if let Some(spec) = live["spec"].as_object_mut() {
                spec.retain(|key, _| !key.starts_with("clusterIP"));
            }
            let (metadata, ready) = (&live["metadata"], &live["status"]["readyReplicas"].as_u64().is_some());
            let owner = &metadata["annotations"]["meta.helm.sh/release-name"];
            objects.push(json!([kind, metadata["name"], metadata["labels"], owner, live["data"], live["spec"], ready]));
        }
    }
    let records = t.records("web");
    let current =
        records.iter().filter(|record| !matches!(record["info"]["status"].as_str(), Some("superseded" | "failed")));
    json!({
        "objects": objects,
        "current": current.map(|record| json!([record["info"]["status"], record["config"]])).collect::<Vec<_>>(),
        "last": records.last().map(|record| &record["info"]["status"]),
        "state": t.try_state(RELEASE).map(|state| json!([state["status"], state["values_hash"]])),
    })
}
