//! Applies the configurations of many histories in one run of Terraform, whose start costs more than a release does.
//!
//! Their resources do not depend on each other, so Terraform goes on with the rest when one fails. An error in the
//! plan stops them all, and the rest are then applied again.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::{Value, json};
use testbed::Workspace;

/// One history's root module. The names of its resources start with the history's prefix.
#[derive(Default)]
pub(super) struct Root {
    pub(super) configuration: String,
    /// The `resources` of its state.
    pub(super) state: Vec<Value>,
    /// More arguments for `terraform apply`.
    pub(super) flags: Vec<String>,
}

/// What an apply of one root alone would have reported and stored.
#[derive(Default)]
pub(super) struct Outcome {
    pub(super) state: Vec<Value>,
    /// The planned actions on the provider's resources, such as `create` or `replace`.
    pub(super) planned: Vec<String>,
    /// The actions on them that succeeded, in order.
    pub(super) completed: Vec<String>,
    /// Empty if the exit code would have been 0.
    pub(super) errors: Vec<String>,
}

impl Outcome {
    pub(super) fn did(&self, action: &str) -> bool {
        self.completed.iter().any(|completed| completed == action)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "planned {:?}, completed {:?}", self.planned, self.completed)?;
        self.errors.iter().try_for_each(|error| write!(f, ", error \"{error:.240}\""))
    }
}

/// Both maps are by prefix.
pub(super) fn apply(t: &Workspace, mut roots: BTreeMap<String, Root>) -> BTreeMap<String, Outcome> {
    let mut outcomes = BTreeMap::new();
    while !roots.is_empty() {
        let events = run(t, &roots);
        let state: Value = serde_json::from_str(&t.read("terraform.tfstate")).expect("the state is JSON");
        let errors: Vec<_> = events.iter().filter(|event| is_error(event)).collect();
        let was_applied = errors.is_empty() || events.iter().any(|event| event["type"] == "apply_start");
        let is_alone = roots.len() == 1;
        let is_about = |error: &Value, prefix: &str| is_alone || error.to_string().contains(prefix);
        if let Some(error) = errors.iter().find(|error| !roots.keys().any(|prefix| is_about(error, prefix))) {
            // The error of an import names no resource, so halving the batch finds its history.
            assert!(!was_applied, "no history has caused {error}");
            let middle = roots.keys().nth(roots.len() / 2).unwrap().clone();
            outcomes.extend(apply(t, roots.split_off(&middle)));
            continue;
        }
        roots.retain(|prefix, _| {
            let errors = errors.iter().filter(|error| is_about(error, prefix)).map(|error| message(error)).collect();
            let outcome = Outcome { errors, ..outcome_of(prefix, &events, &state) };
            let is_done = was_applied || !outcome.errors.is_empty();
            if is_done {
                outcomes.insert(prefix.clone(), outcome);
            }
            !is_done
        });
    }
    outcomes
}

/// Gives the lines of Terraform's machine-readable output.
fn run(t: &Workspace, roots: &BTreeMap<String, Root>) -> Vec<Value> {
    // The charts write their values into Secrets, and the models read those values in the state.
    t.configure("provider \"helm\" {\ncloak = \"declared\"\n}");
    // An error that names no resource still names its file.
    roots.iter().for_each(|(prefix, root)| t.write(&format!("{prefix}.tf"), &root.configuration));
    let resources: Vec<_> = roots.values().flat_map(|root| &root.state).collect();
    t.write(
        "terraform.tfstate",
        json!({"version": 4, "serial": 1, "lineage": "models", "resources": resources}).to_string(),
    );

    // With no limit to speak of, a history's own resources race as they would alone.
    let mut arguments = vec!["apply", "-auto-approve", "-json", "-parallelism=100"];
    arguments.extend(roots.values().flat_map(|root| &root.flags).map(String::as_str));
    let run = t.terraform(&arguments);
    roots.keys().for_each(|prefix| t.remove(&format!("{prefix}.tf")));
    let events: Vec<Value> = run.stdout.lines().map(|line| serde_json::from_str(line).expect("an event")).collect();
    assert_eq!(run.code == Some(0), !events.iter().any(is_error), "the exit code and the errors disagree in {run}");
    events
}

fn outcome_of(prefix: &str, events: &[Value], state: &Value) -> Outcome {
    let actions = |kind: &str, field: &str| {
        let bodies = events.iter().filter(|event| event["type"] == kind).map(|event| &event[field]);
        let ours = bodies.filter(|body| body["resource"]["implied_provider"] == "helm");
        let own = ours.filter(|body| text(&body["resource"]["resource_name"]).starts_with(prefix));
        own.map(|body| text(&body["action"])).collect()
    };
    let resources = state["resources"].as_array().into_iter().flatten();
    Outcome {
        state: resources.filter(|resource| text(&resource["name"]).starts_with(prefix)).cloned().collect(),
        planned: actions("planned_change", "change"),
        completed: actions("apply_complete", "hook"),
        errors: Vec::new(),
    }
}

fn is_error(event: &Value) -> bool {
    event["diagnostic"]["severity"] == "error"
}

fn message(event: &Value) -> String {
    let whole = format!("{}: {}", text(&event["diagnostic"]["summary"]), text(&event["diagnostic"]["detail"]));
    whole.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
