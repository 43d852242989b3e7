//! One random history in twin namespaces: Terraform drives one, and Helm 3 the other.
//!
//! After each step, every object and field that Helm's twin has, ours has too, apart from [`compare`]'s short list.
//! Helm's twin is then made equal to ours, so that each step is judged from the same start.

mod chart;
mod compare;
mod namespace;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use rand::Rng;
use rand::seq::{IteratorRandom, SliceRandom};
use serde_json::{Value, json};
use testbed::{Run, Workspace};

use self::chart::{Chart, Failure, GROUP, KEYS, POLICY, Slot};
use self::compare::{Step, Written, survived};
use self::namespace::{Namespace, Snapshot, fields, handed_over, set_key};
use super::lockstep::{Outcome, Root};
use super::{Context, Model};

const RELEASE: &str = "app";

#[test]
fn what_helm_keeps_we_keep() {
    super::check::<Twins>(16);
}

/// What someone else does to both twins.
#[derive(Debug)]
enum Interference {
    SetKey(Slot, &'static str),
    Delete(Slot),
    Protect(Slot),
    HandOver(Slot),
    Rollback(usize),
}

/// What Terraform does to our twin, and Helm to the other.
#[derive(Debug, Clone)]
enum Action {
    Deploy(Chart, Options),
    Revert(Chart, Options),
    Uninstall,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Options {
    Plain,
    Atomic,
    CleanupOnFail,
    /// Imports a release whose install failed, instead of resuming it.
    Import,
}

struct Twins {
    helm: Namespace,
    ours: Namespace,
    state: Vec<Value>,
    /// The chart that the next one is drawn from.
    latest: Chart,
    /// The chart of each revision.
    revisions: Vec<Chart>,
    /// That of the last one that succeeded.
    succeeded: Option<Chart>,
    action: Action,
    /// Whether the action goes on with an install that failed.
    is_resumed: bool,
    written: Written,
    /// The objects that this release's hooks have left.
    hook_objects: BTreeSet<Slot>,
}

impl Model for Twins {
    const ROUNDS: usize = 5;

    fn set_up(t: &Workspace) {
        t.copy("acceptance-tests/charts/twin", "twin");
        let name = format!("widgets.{GROUP}");
        if t.get("CustomResourceDefinition", &name).is_none() {
            let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
            let versions = json!([{"name": "v1", "served": true, "storage": true, "schema": schema}]);
            let names = json!({"kind": "Widget", "plural": "widgets"});
            let spec = json!({"group": GROUP, "scope": "Namespaced", "names": names, "versions": versions});
            t.api().create(
                &t.api().collection("CustomResourceDefinition", ""),
                &json!({"metadata": {"name": name}, "spec": spec}),
            );
        }
        t.list(Slot::Widget.kind(), "");
    }

    fn new(context: &mut Context) -> Self {
        Self {
            helm: Namespace::create(context, "helm"),
            ours: Namespace::create(context, "ours"),
            state: Vec::new(),
            latest: Chart::draw(&mut context.random),
            revisions: Vec::new(),
            succeeded: None,
            action: Action::Uninstall,
            is_resumed: false,
            written: Written::default(),
            hook_objects: BTreeSet::new(),
        }
    }

    fn prepare(&mut self, context: &mut Context) -> Result<Root> {
        for _ in 0..context.random.gen_range(0..3) {
            let interference = self.draw_interference(context);
            context.note(&interference);
            self.interfere(context, interference)?;
        }
        self.action = self.draw_action(context);
        context.note(&self.action);
        self.is_resumed = self.is_unfinished() && !matches!(self.action, Action::Deploy(_, Options::Import));
        Ok(Root { configuration: self.configuration(context), state: self.state.clone(), flags: Vec::new() })
    }

    fn judge(&mut self, context: &mut Context, outcome: Outcome) -> Result<()> {
        let was_in_state = !self.state.is_empty();
        self.state = outcome.state;
        match self.action.clone() {
            Action::Deploy(chart, options) | Action::Revert(chart, options) => {
                self.deploy(context, chart, options, &outcome.errors)
            }
            Action::Uninstall => {
                ensure!(outcome.errors.is_empty(), "the destroy failed");
                self.uninstall(context, was_in_state)
            }
        }
    }
}

impl Twins {
    fn is_deployed(&self) -> bool {
        self.ours.snapshot.last.as_ref().is_some_and(|(_, status)| status == "deployed")
    }

    /// Whether the release's install failed, so that Terraform does not know of it.
    fn is_unfinished(&self) -> bool {
        self.state.is_empty() && !self.revisions.is_empty()
    }

    fn draw_interference(&self, context: &mut Context) -> Interference {
        let random = &mut context.random;
        // A rollback to a failed wait would run its Job again.
        let earlier = (1..self.revisions.len()).filter(|at| self.revisions[at - 1].failure != Some(Failure::Wait));
        if let Some(revision) = earlier.choose(random).filter(|_| !self.state.is_empty() && random.gen_bool(0.2)) {
            return Interference::Rollback(revision);
        }
        let slot = *Slot::ALL.choose(random).unwrap();
        match random.gen_range(0..10) {
            _ if !self.ours.snapshot.objects.contains_key(&slot) => Interference::HandOver(slot),
            0 => Interference::Delete(slot),
            1 => Interference::Protect(slot),
            2..6 => Interference::SetKey(slot, KEYS.choose(random).unwrap()),
            _ => Interference::SetKey(slot, "theirs"),
        }
    }

    fn interfere(&mut self, context: &mut Context, interference: Interference) -> Result<()> {
        let live = |slot| self.ours.snapshot.objects[&slot].body.clone();
        let (slot, body) = match interference {
            Interference::Rollback(revision) => return self.roll_back(context, revision),
            Interference::Delete(slot) => (slot, None),
            Interference::Protect(slot) => (slot, Some(crate::verbatim::annotated(live(slot), POLICY, "keep"))),
            Interference::HandOver(slot) => {
                (slot, Some(handed_over(slot.body(&BTreeMap::from([("theirs", "older".into())])))))
            }
            Interference::SetKey(slot, key) => {
                let mut body = live(slot);
                set_key(&mut body, slot, key, &format!("edit{}", context.round));
                (slot, Some(body))
            }
        };
        for twin in [&mut self.helm, &mut self.ours] {
            twin.put(context, slot, body.as_ref());
        }
        if body.is_none() {
            self.written.objects.remove(&slot);
            self.hook_objects.remove(&slot);
        }
        Ok(())
    }

    /// The Helm CLI must make the same of our records as of its own.
    fn roll_back(&mut self, context: &mut Context, revision: usize) -> Result<()> {
        let [helm, ours] =
            [&self.helm, &self.ours].map(|twin| twin.helm(context, &["rollback", RELEASE, &revision.to_string()]));
        ensure!(helm.code == ours.code, "our twin gives {ours}, and Helm's gives {helm}");
        context.log.push(format!("   {:.160}", ours.text()));
        let chart = self.revisions[revision - 1].clone();
        self.revisions.push(chart.clone());
        self.compare(context, self.ours.read(context), Some(&chart), None)
    }

    fn draw_action(&mut self, context: &mut Context) -> Action {
        let random = &mut context.random;
        if context.round + 1 == Self::ROUNDS || (!self.revisions.is_empty() && random.gen_bool(0.05)) {
            return Action::Uninstall;
        }
        let mut options = if self.is_unfinished() && random.gen_bool(0.4) { Options::Import } else { Options::Plain };
        let last_good = self.revisions.iter().rfind(|chart| chart.failure.is_none());
        if let Some(chart) = last_good.filter(|_| !self.is_deployed() && random.gen_bool(0.45)) {
            return Action::Revert(chart.clone(), options);
        }
        let weight = if random.r#gen() { -1 } else { 1 };
        let failures = [Failure::PreHook(weight), Failure::Wait, Failure::PostHook(weight)];
        let failure = failures.get(random.gen_range(0..if self.revisions.is_empty() { 12 } else { 6 })).copied();
        match random.gen_range(0..6) {
            // Helm has one timeout for the wait that must fail and for the rollback that must not.
            0 if failure.is_some_and(|failure| failure != Failure::Wait) => options = Options::Atomic,
            1 if failure.is_some() && !self.state.is_empty() => options = Options::CleanupOnFail,
            _ => {}
        }
        Action::Deploy(self.latest.edited(random, context.round, failure), options)
    }

    fn configuration(&self, context: &Context) -> String {
        let (Action::Deploy(chart, options) | Action::Revert(chart, options)) = &self.action else {
            return String::new();
        };
        let (label, namespace) = (context.prefix(), &self.ours.name);
        let release = format!(
            r#"resource "helm_release" "{label}" {{
                 name            = "{RELEASE}"
                 namespace       = "{namespace}"
                 chart           = "./twin"
                 values          = [{:?}]
                 wait_for_jobs   = true
                 atomic          = {}
                 cleanup_on_fail = {}
               }}
            "#,
            chart.values().to_string(),
            *options == Options::Atomic,
            *options == Options::CleanupOnFail,
        );
        match options {
            Options::Import => {
                release + &crate::support::import(&format!("helm_release.{label}"), &format!("{namespace}/{RELEASE}"))
            }
            _ => release,
        }
    }

    fn helm_deploy(&self, context: &Context, chart: &Chart, options: Options, more: &[&str]) -> Run {
        let file = format!("{}.json", context.prefix());
        context.t.write(&file, chart.values().to_string());
        let mut arguments =
            vec!["upgrade", "--install", RELEASE, "./twin", "-f", &file, "--disable-openapi-validation"];
        if chart.failure == Some(Failure::Wait) {
            arguments.extend(["--wait", "--wait-for-jobs", "--timeout=1ms"]);
        }
        arguments.extend(match options {
            Options::Atomic => Some("--atomic"),
            Options::CleanupOnFail => Some("--cleanup-on-fail"),
            Options::Plain | Options::Import => None,
        });
        self.helm.helm(context, &[&arguments, more].concat())
    }

    fn deploy(&mut self, context: &mut Context, chart: Chart, options: Options, errors: &[String]) -> Result<()> {
        let ours = self.ours.read(context);
        let mut helm = self.helm_deploy(context, &chart, options, &[]);
        if helm.stderr.contains("invalid ownership metadata") {
            if errors.iter().any(|error| error.contains("take_ownership")) {
                let is_foreign = |slot: &Slot| {
                    chart.object(*slot).is_some() && !self.hook_objects.contains(slot) && self.is_unmarked(*slot)
                };
                ensure!(Slot::ALL.iter().any(is_foreign), "the object of the release's own hook was refused");
                context.count("both refuse an object");
                return self.compare(context, ours, None, None);
            }
            context.count("Helm needs --take-ownership");
            helm = self.helm_deploy(context, &chart, options, &["--take-ownership"]);
        }
        if !went_as_drawn(&helm, chart.failure) {
            context.log.push(format!("   {:.240}", helm.text()));
            context.count("cut short, as Helm fails by itself");
            context.is_cut_short = true;
            return Ok(());
        }
        ensure!(errors.is_empty() == chart.failure.is_none(), "the apply ended otherwise than {helm}");

        let running = self.revisions.last().filter(|_| self.is_deployed()).cloned();
        self.revisions.push(chart.clone());
        self.latest = chart.clone();
        match (chart.failure, options, self.succeeded.clone()) {
            (None, ..) => self.compare(context, ours, Some(&chart), running.as_ref()),
            (_, Options::Atomic, Some(target)) => {
                self.revisions.push(target.clone());
                self.compare(context, ours, Some(&target), None)
            }
            (_, Options::Atomic, None) if self.revisions.len() == 1 => self.compare_uninstalled(context, ours, None),
            _ => self.compare(context, ours, Some(&chart), None),
        }
    }

    fn is_unmarked(&self, slot: Slot) -> bool {
        let live = self.ours.snapshot.objects.get(&slot);
        live.is_some_and(|live| live.body["metadata"]["annotations"]["meta.helm.sh/release-name"].is_null())
    }

    fn uninstall(&mut self, context: &mut Context, was_in_state: bool) -> Result<()> {
        if !self.revisions.is_empty() {
            self.helm.helm(context, &["uninstall", RELEASE]).succeeds();
            // Terraform does not know of a first install that failed.
            if !was_in_state {
                self.ours.helm(context, &["uninstall", RELEASE]).succeeds();
            }
        }
        let running = self.revisions.last().filter(|_| self.is_deployed()).cloned();
        self.compare_uninstalled(context, self.ours.read(context), running.as_ref())
    }

    fn compare_uninstalled(&mut self, context: &mut Context, ours: Snapshot, replaced: Option<&Chart>) -> Result<()> {
        self.compare(context, ours, None, replaced)?;
        self.revisions.clear();
        self.succeeded = None;
        self.hook_objects.clear();
        self.written = Written::default();
        Ok(())
    }

    /// Judges the step that led to `ours`, and levels the twins for the next.
    fn compare(
        &mut self,
        context: &mut Context,
        ours: Snapshot,
        applied: Option<&Chart>,
        replaced: Option<&Chart>,
    ) -> Result<()> {
        let helm = self.helm.read(context);
        let step = Step {
            applied,
            replaced,
            is_resumed: std::mem::take(&mut self.is_resumed),
            written: &self.written,
            helm: [&self.helm.snapshot, &helm],
            ours: [&self.ours.snapshot, &ours],
        };
        step.compare()?.into_iter().for_each(|allowed| context.count(&format!("allowed: {allowed}")));
        self.remember_writes(&ours);
        self.helm.snapshot = helm;
        self.ours.snapshot = ours;
        if self.is_deployed() {
            self.succeeded = self.revisions.last().cloned();
        }

        for slot in Slot::ALL {
            let ours = self.ours.snapshot.objects.get(&slot).map(|live| &live.body);
            if self.helm.snapshot.objects.get(&slot).map(|live| fields(&live.body)) != ours.map(fields) {
                self.helm.put(context, slot, ours);
            }
        }
        Ok(())
    }

    fn remember_writes(&mut self, after: &Snapshot) {
        let before = &self.ours.snapshot;
        let has_failed = after.last.as_ref().is_some_and(|(_, status)| status == "failed");
        for slot in Slot::ALL {
            let live = after.objects.get(&slot).map(|live| &live.body);
            if !survived([before, after], slot) {
                self.written.objects.remove(&slot);
                self.hook_objects.remove(&slot);
                match live.map(|body| body["metadata"]["annotations"]["helm.sh/hook"].is_string()) {
                    Some(true) => drop(self.hook_objects.insert(slot)),
                    Some(false) => drop(self.written.objects.insert(slot)),
                    None => {}
                }
            }
            if has_failed {
                let old = before.objects.get(&slot).map(|live| fields(&live.body)).unwrap_or_default();
                // What a hook wrote becomes the work of the revision that takes its object into the manifest.
                let hook = ".metadata.annotations.helm.sh/hook";
                let new = live.map(fields).unwrap_or_default();
                let is_taken_over = old.contains_key(hook) && !new.contains_key(hook);
                let is_edit = |value: &Value| value.as_str().is_some_and(|text| text.starts_with("edit"));
                let changed = new
                    .into_iter()
                    .filter(|(path, value)| old.get(path) != Some(value) || (is_taken_over && !is_edit(value)));
                self.written.fields.extend(changed.map(|(path, value)| ((slot, path), value)));
            }
        }
    }
}

/// Helm has faults of its own, after which it is no oracle.
fn went_as_drawn(helm: &Run, failure: Option<Failure>) -> bool {
    let expected = match failure {
        None => return helm.code == Some(0),
        // The wait's short timeout also ends the deletion of a hook's claim.
        Some(Failure::Wait) if helm.stderr.contains("failed pre-install") => return false,
        Some(Failure::Wait) => "context deadline",
        Some(Failure::PreHook(_) | Failure::PostHook(_)) => "pod fails-",
    };
    helm.stderr.contains(expected) && !helm.stderr.contains("an error occurred while")
}
