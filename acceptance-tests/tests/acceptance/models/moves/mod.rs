//! Random Terraform moves on one release or application, from two workspaces, judged by [`rules`].

mod configuration;
mod rules;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rand::Rng;
use serde_json::Value;
use testbed::Workspace;

use self::configuration::{Configuration, Ignored, Move, Repetition, Resource};
use self::rules::Apply;
use super::lockstep::{Outcome, Root};
use super::{Context, Model, last_record};
use crate::support::import;

/// One Secret shows the values, and stands for the release's data.
const STORE: &str = "apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  values: {{ toJson .Values | quote }}
";

const SUITE: &str = "name: suite
charts:
  - {name: db, chart: ./store, values: [{single: '{{ inputs.single }}'}]}
  - {name: web, chart: ./store, values: [{single: '{{ inputs.single }}'}]}
inputs:
  - {name: single, type: string}
";

#[test]
fn every_release_in_state_is_in_the_cluster_as_planned() {
    super::check::<Moves>(25);
}

/// A release as the cluster has it.
struct Live {
    revision: usize,
    status: String,
    values: Value,
    /// The uid of its last record.
    record: Value,
    /// The uid of its Secret.
    data: Value,
}

/// The model's own ids stand for the provider's, which it never reads.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Nobody,
    Resource(usize),
    /// An application that was imported from releases of different owners wrote last.
    Unknown,
}

#[derive(Clone, Default)]
struct State {
    resources: Vec<Value>,
    /// The owner id of the resource.
    id: Option<usize>,
    /// That id and all before it, which a deposed resource may still hold.
    earlier_ids: BTreeSet<usize>,
}

struct Side {
    configuration: Configuration,
    state: State,
    backups: Vec<State>,
}

struct Moves {
    namespace: String,
    workspaces: [Side; 2],
    /// The workspace of this round.
    current: usize,
    releases: BTreeMap<&'static str, Live>,
    owners: BTreeMap<&'static str, Owner>,
    has_failing_dependant: bool,
    /// Nothing has happened since an apply of this workspace succeeded.
    is_settled: bool,
}

impl Model for Moves {
    const ROUNDS: usize = 6;

    fn set_up(t: &Workspace) {
        t.chart("store", "", &[("store.yaml", STORE)]);
        t.write("suite.yaml", SUITE);
    }

    fn new(context: &mut Context) -> Self {
        let resource = if context.random.gen_bool(0.3) { Resource::Application } else { Resource::Release };
        context.note(&resource);
        let configuration = Configuration {
            resource,
            is_present: true,
            label: context.prefix(),
            repetition: Repetition::Single,
            layer: "first".into(),
            single: "first".into(),
            ignored: Ignored::Nothing,
            create_before_destroy: false,
            upgrade_install: false,
        };
        Self {
            namespace: context.create_namespace("moves"),
            workspaces: [(); 2].map(|()| Side {
                configuration: configuration.clone(),
                state: State::default(),
                backups: Vec::new(),
            }),
            current: 0,
            releases: BTreeMap::new(),
            owners: resource.releases().iter().map(|&name| (name, Owner::Nobody)).collect(),
            has_failing_dependant: false,
            is_settled: false,
        }
    }

    fn prepare(&mut self, context: &mut Context) -> Result<Root> {
        if context.round > 0 && context.random.gen_bool(0.3) {
            self.current = 1 - self.current;
            self.is_settled = false;
            context.note(&format_args!("Workspace {}", self.current));
        }
        let side = &mut self.workspaces[self.current];
        let was_present = std::mem::replace(&mut side.configuration.is_present, true);
        let mut moves = Move::draw(&mut context.random, side.configuration.resource, side.backups.len());
        if context.round == 0 {
            moves.clear();
        } else if instance(&side.state.resources).is_none() && !self.releases.is_empty() && context.random.gen_bool(0.4)
        {
            moves = vec![Move::Import];
        }
        self.is_settled &= was_present && moves.is_empty();
        self.has_failing_dependant = false;

        let mut root = Root::default();
        for step in moves {
            context.note(&step);
            self.make(context, step, &mut root);
        }
        let side = &self.workspaces[self.current];
        root.configuration += &side.configuration.text(&self.namespace);
        root.state = side.state.resources.clone();
        Ok(root)
    }

    fn judge(&mut self, context: &mut Context, outcome: Outcome) -> Result<()> {
        let after = self.read(context);
        let side = &mut self.workspaces[self.current];
        let apply = Apply {
            configuration: &side.configuration,
            prior: &side.state,
            owners: &self.owners,
            before: &self.releases,
            after: &after,
            outcome: &outcome,
            has_failing_dependant: self.has_failing_dependant,
        };
        apply.judge()?;
        ensure!(!self.is_settled || outcome.planned.is_empty(), "the plan after a successful apply is not empty");
        self.is_settled = outcome.errors.is_empty();
        context.count(if self.is_settled { "applies that succeed" } else { "applies that fail" });

        if outcome.did("create") {
            side.state.id = Some(context.round);
            side.state.earlier_ids.insert(context.round);
        }
        for (name, owner) in &mut self.owners {
            match after.get(name) {
                None => *owner = Owner::Nobody,
                Some(live) if self.releases.get(name).is_some_and(|before| before.record == live.record) => {}
                Some(_) => *owner = side.state.id.map_or(Owner::Unknown, Owner::Resource),
            }
        }
        side.state.resources = outcome.state;
        side.backups.push(side.state.clone());
        self.releases = after;
        Ok(())
    }
}

impl Moves {
    /// Blocks and flags that hold for one apply go into `root`.
    fn make(&mut self, context: &Context, step: Move, root: &mut Root) {
        let Side { configuration, state, backups } = &mut self.workspaces[self.current];
        let from = configuration.address();
        let fresh = format!("edit{}", context.round);
        match step {
            Move::EditLayer => configuration.layer = fresh,
            Move::EditSingle => configuration.single = fresh,
            Move::Ignore(ignored) => configuration.ignored = ignored,
            Move::CreateBeforeDestroy(is_set) => configuration.create_before_destroy = is_set,
            Move::UpgradeInstall(is_set) => {
                configuration.upgrade_install = is_set && configuration.resource == Resource::Release
            }
            Move::Rename { .. } => configuration.label = context.prefix() + &fresh,
            Move::Repeat { by, .. } => configuration.repetition = by,
            Move::Replace => root.flags.push(format!("-replace={from}")),
            Move::Taint => taint(&mut state.resources),
            Move::Remove => configuration.is_present = false,
            Move::Forget => *state = State::default(),
            Move::Restore(backup) => *state = backups[backup].clone(),
            Move::FailDependant if configuration.is_present => {
                self.has_failing_dependant = true;
                root.configuration +=
                    &failing_dependant(&format!("{}dependant", context.prefix()), &configuration.block());
            }
            Move::Import if self.releases.len() == self.owners.len() => {
                let names = configuration.resource.releases().join(",");
                root.configuration += &import(&from, &format!("{}/{names}", self.namespace));
                *state = imported(&self.owners, context.round);
            }
            Move::HelmUpgrade(name) if self.releases.contains_key(name) => {
                self.helm(
                    context,
                    &[
                        "upgrade",
                        name,
                        "./store",
                        "--reuse-values",
                        "--disable-openapi-validation",
                        "--set",
                        &format!("layer=helm{}", context.round),
                    ],
                );
            }
            Move::HelmUninstall(name) if self.releases.contains_key(name) => {
                self.helm(context, &["uninstall", name]);
                self.owners.insert(name, Owner::Nobody);
            }
            Move::HelmInstall(name) => self.helm(
                context,
                &["install", name, "./store", "--disable-openapi-validation", "--set=layer=helm,single=helm"],
            ),
            Move::FailDependant | Move::Import | Move::HelmUpgrade(_) | Move::HelmUninstall(_) => {}
        }
        let to = self.workspaces[self.current].configuration.address();
        if matches!(step, Move::Rename { moved: true } | Move::Repeat { moved: true, .. }) && from != to {
            root.configuration += &format!("moved {{\nfrom = {from}\nto = {to}\n}}\n");
        }
    }

    fn helm(&mut self, context: &Context, arguments: &[&str]) {
        context.t.helm(&[arguments, &["--namespace", &self.namespace]].concat());
        self.releases = self.read(context);
    }

    fn read(&self, context: &Context) -> BTreeMap<&'static str, Live> {
        let secrets = context.list("Secret", &self.namespace);
        let secret =
            |name: &str| secrets.iter().find(|secret| secret["metadata"]["name"] == name).unwrap_or(&Value::Null);
        let live = |name: &str| {
            let (revision, status) = last_record(&secrets, name)?;
            let values = BASE64_STANDARD.decode(secret(name)["data"]["values"].as_str().unwrap_or_default()).unwrap();
            Some(Live {
                revision,
                status,
                values: serde_json::from_slice(&values).unwrap_or_default(),
                record: secret(&format!("sh.helm.release.v1.{name}.v{revision}"))["metadata"]["uid"].clone(),
                data: secret(name)["metadata"]["uid"].clone(),
            })
        };
        self.owners.keys().filter_map(|&name| Some((name, live(name)?))).collect()
    }
}

/// An import takes on the id of the releases' owner, or draws `fresh` if they have none.
fn imported(owners: &BTreeMap<&str, Owner>, fresh: usize) -> State {
    let id_of = |owner: &Owner| match owner {
        Owner::Nobody => Some(fresh),
        Owner::Resource(id) => Some(*id),
        Owner::Unknown => None,
    };
    let ids: BTreeSet<_> = owners.values().map(id_of).collect();
    let id = if ids.len() == 1 { ids.first().copied().flatten() } else { None };
    let earlier_ids =
        if ids.contains(&None) { (0..Moves::ROUNDS).collect() } else { ids.into_iter().flatten().collect() };
    State { resources: Vec::new(), id, earlier_ids }
}

/// What `terraform taint` writes.
fn taint(resources: &mut [Value]) {
    let instances = resources.iter_mut().filter_map(|resource| resource["instances"].as_array_mut()).flatten();
    instances
        .filter(|instance| instance["deposed"].is_null())
        .for_each(|instance| instance["status"] = "tainted".into());
}

fn failing_dependant(label: &str, block: &str) -> String {
    format!(
        r#"resource "terraform_data" "{label}" {{
             depends_on = [{block}]
             provisioner "local-exec" {{ command = "exit 1" }}
           }}
        "#
    )
}

/// The attributes of the provider's resource in a state, unless it is deposed.
fn instance(resources: &[Value]) -> Option<Value> {
    let ours = resources.iter().filter(|resource| resource["type"] != "terraform_data");
    let mut instances = ours.flat_map(|resource| resource["instances"].as_array().into_iter().flatten());
    instances.find(|instance| instance["deposed"].is_null()).map(testbed::attributes)
}
