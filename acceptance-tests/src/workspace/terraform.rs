//! Terraform's commands, plans and state.

use std::ops::Deref;

use serde_json::Value;

use super::Workspace;
use crate::{Run, Running, tools};

impl Workspace {
    /// Starts Terraform with these arguments and no colours.
    pub fn spawn(&self, args: &[&str]) -> Running {
        // Terraform takes this flag anywhere, OpenTofu only between the command and its operands.
        let words = if matches!(args.first(), Some(&("state" | "providers" | "workspace"))) { 2 } else { 1 };
        let (command, rest) = args.split_at(words.min(args.len()));
        self.spawn_program(&tools::find(self.cli), &[command, &["-no-color"], rest].concat())
    }

    /// Starts an apply.
    pub fn spawn_apply(&self) -> Running {
        self.spawn(&["apply", "-auto-approve"])
    }

    /// Runs Terraform, whatever its exit code.
    pub fn terraform(&self, args: &[&str]) -> Run {
        self.spawn(args).wait()
    }

    /// An apply that must succeed.
    #[track_caller]
    pub fn apply(&self) -> Run {
        self.spawn_apply().wait().succeeds()
    }

    /// An apply that must fail.
    #[track_caller]
    pub fn apply_fails(&self) -> Run {
        self.spawn_apply().wait().fails()
    }

    /// A destroy that must succeed.
    #[track_caller]
    pub fn destroy(&self) -> Run {
        self.terraform(&["destroy", "-auto-approve"]).succeeds()
    }

    /// A plan that must succeed, with or without changes.
    #[track_caller]
    pub fn plan(&self) -> Plan<'_> {
        let file = self.unique_file("tfplan").display().to_string();
        let run = self.terraform(&["plan", "-detailed-exitcode", &format!("-out={file}")]);
        assert!(matches!(run.code, Some(0 | 2)), "expected a plan from {run}");
        Plan { workspace: self, run, file }
    }

    /// A plan that must fail.
    #[track_caller]
    pub fn plan_fails(&self) -> Run {
        self.terraform(&["plan"]).fails()
    }

    /// A plan that must have no changes.
    #[track_caller]
    pub fn plan_is_empty(&self) -> Run {
        let plan = self.plan();
        assert!(!plan.has_changes(), "expected no changes from {}", plan.run);
        plan.run
    }

    /// The attributes of a resource, addressed as `helm_release.web`, `data.helm_values.all` or
    /// `module.app.helm_release.web["a"]`. They come from the state file, so Terraform does not run.
    #[track_caller]
    pub fn state(&self, address: &str) -> Value {
        self.try_state(address).unwrap_or_else(|| panic!("{address} is not in the state"))
    }

    /// The same, or `None` if the state has no such resource.
    pub fn try_state(&self, address: &str) -> Option<Value> {
        let state = self.state_file();
        let mut instances = items(&state["resources"])
            .flat_map(|resource| items(&resource["instances"]).map(move |instance| (resource, instance)));
        let (_, instance) = instances.find(|(resource, instance)| address_of(resource, instance) == address)?;
        Some(attributes(instance))
    }

    /// The value of an output, sensitive or not.
    #[track_caller]
    pub fn output(&self, name: &str) -> Value {
        self.state_file()["outputs"].get(name).unwrap_or_else(|| panic!("no output {name}"))["value"].clone()
    }

    fn state_file(&self) -> Value {
        match std::fs::read(self.path("terraform.tfstate")).unwrap_or_default().as_slice() {
            [] => Value::Null,
            text => serde_json::from_slice(text).expect("the state is JSON"),
        }
    }
}

/// A saved plan. It dereferences to what `terraform plan` printed.
pub struct Plan<'a> {
    workspace: &'a Workspace,
    run: Run,
    file: String,
}

impl Plan<'_> {
    /// Whether applying it would change anything.
    pub fn has_changes(&self) -> bool {
        self.run.code == Some(2)
    }

    /// The path of the plan file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The whole plan, from `terraform show -json`.
    #[track_caller]
    pub fn json(&self) -> Value {
        self.workspace.terraform(&["show", "-json", &self.file]).succeeds().json()
    }

    /// One resource's `actions`, `before`, `after` and `after_unknown`. Each call runs Terraform.
    #[track_caller]
    pub fn change(&self, address: &str) -> Value {
        let plan = self.json();
        let found = items(&plan["resource_changes"]).find(|change| change["address"] == address);
        found.unwrap_or_else(|| panic!("{address} is not in the plan"))["change"].clone()
    }

    /// Applies exactly this plan, whatever the exit code.
    pub fn try_apply(&self) -> Run {
        self.workspace.terraform(&["apply", &self.file])
    }

    /// Applies exactly this plan, which must succeed.
    #[track_caller]
    pub fn apply(&self) -> Run {
        self.try_apply().succeeds()
    }
}

impl Deref for Plan<'_> {
    type Target = Run;

    fn deref(&self) -> &Run {
        &self.run
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn address_of(resource: &Value, instance: &Value) -> String {
    let mode = (resource["mode"] == "data").then_some("data");
    let parts = [resource["module"].as_str(), mode, resource["type"].as_str(), resource["name"].as_str()];
    let index = instance.get("index_key").map(|key| format!("[{key}]")).unwrap_or_default();
    parts.into_iter().flatten().collect::<Vec<_>>().join(".") + &index
}

/// The attributes of one of a state file's instances.
pub fn attributes(instance: &Value) -> Value {
    let stored = instance["attributes"].as_object().into_iter().flatten();
    stored.map(|(name, value)| (name.clone(), without_type(value).clone())).collect()
}

/// State holds a dynamic attribute as `{value, type}`.
fn without_type(attribute: &Value) -> &Value {
    match attribute.as_object() {
        Some(fields) if fields.len() == 2 && fields.contains_key("type") => fields.get("value").unwrap_or(attribute),
        _ => attribute,
    }
}
