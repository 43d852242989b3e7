//! What must hold after an apply.

use std::collections::BTreeMap;

use anyhow::{Context as _, Result, bail, ensure};
use serde_json::Value;

use super::configuration::{Configuration, Ignored, Resource};
use super::{Live, Owner, State, instance};
use crate::models::lockstep::Outcome;
use crate::support::parsed;

const REFUSAL: &str = "cannot re-use a name";

pub(super) struct Apply<'a> {
    pub(super) configuration: &'a Configuration,
    /// The state that it started from, an import included.
    pub(super) prior: &'a State,
    pub(super) owners: &'a BTreeMap<&'static str, Owner>,
    pub(super) before: &'a BTreeMap<&'static str, Live>,
    pub(super) after: &'a BTreeMap<&'static str, Live>,
    pub(super) outcome: &'a Outcome,
    pub(super) has_failing_dependant: bool,
}

impl Apply<'_> {
    pub(super) fn judge(&self) -> Result<()> {
        if self.outcome.errors.is_empty() {
            self.every_release_in_state_is_in_the_cluster_as_planned()?;
        }
        self.only_an_owners_destroy_uninstalls()?;
        self.a_create_takes_nothing_by_guess()?;
        self.every_error_has_a_cause()
    }

    fn every_release_in_state_is_in_the_cluster_as_planned(&self) -> Result<()> {
        let attributes = instance(&self.outcome.state);
        ensure!(attributes.is_some() == self.configuration.is_present, "the state does not follow the configuration");
        let Some(attributes) = attributes else { return Ok(()) };
        for &name in self.configuration.resource.releases() {
            let stored = match self.configuration.resource {
                Resource::Release => &attributes["metadata"],
                Resource::Application => &attributes["releases"][name],
            };
            let live =
                self.after.get(name).with_context(|| format!("{name} is in the state and not in the cluster"))?;
            ensure!(live.status == "deployed", "{name} is {}", live.status);
            ensure!(
                stored["revision"] == live.revision,
                "{name} is at revision {}, and the state says {}",
                live.revision,
                stored["revision"]
            );
            // An import cloaks each value until an argument explains it, which `ignore_changes` puts off.
            let (shown, may_cloak) = (parsed(&stored["values"]), self.configuration.ignored != Ignored::Nothing);
            let agrees = |(key, value): (&String, &Value)| {
                shown[key] == *value || (may_cloak && shown[key] == "(sensitive value)")
            };
            let has_same_keys = shown.as_object().map(|it| it.len()) == live.values.as_object().map(|it| it.len());
            ensure!(
                has_same_keys && live.values.as_object().into_iter().flatten().all(agrees),
                "{name} has {}, and the state says {}",
                live.values,
                stored["values"]
            );
            self.has_the_planned_values(name, live)?;
        }
        Ok(())
    }

    fn has_the_planned_values(&self, name: &str, live: &Live) -> Result<()> {
        let Configuration { layer, single, resource, .. } = self.configuration;
        let ignored = if self.outcome.did("create") { Ignored::Nothing } else { self.configuration.ignored };
        let before = self.before.get(name);
        for (key, configured, by) in [("layer", layer, Ignored::Layer), ("single", single, Ignored::Single)] {
            let value = &live.values[key];
            if ignored == by || ignored == Ignored::All {
                let is_left = before.is_some_and(|before| before.values[key] == *value);
                ensure!(is_left || *value == self.prior_argument(name, key), "{name} has the ignored {key} {value}");
            } else {
                ensure!(value == configured, "{name} has the {key} {value}, and {configured} was planned");
            }
        }
        let Some(before) = before else { return Ok(()) };
        let has_other_changes = before.values["single"] != *single || self.prior_argument(name, "single") != *single;
        if *resource == Resource::Release
            && (ignored == Ignored::All || (ignored == Ignored::Layer && !has_other_changes))
        {
            ensure!(live.record == before.record, "{name} was upgraded, though all that differs is ignored");
        }
        Ok(())
    }

    /// The value that the arguments in the prior state give.
    fn prior_argument(&self, name: &str, key: &str) -> Value {
        let Some(attributes) = instance(&self.prior.resources) else { return Value::Null };
        let from_layers = |layers: &Value| {
            let layers = layers.as_array().into_iter().flatten().filter_map(Value::as_str);
            layers.filter_map(|layer| serde_yaml::from_str::<Value>(layer).ok()?.get(key).cloned()).next_back()
        };
        let found = match (self.configuration.resource, key) {
            (Resource::Release, "layer") => from_layers(&attributes["values"]),
            // A refresh may have put a line about drift before the value.
            (Resource::Release, _) => attributes["set"][0]["value"].as_str().map(|text| text.lines().last().into()),
            (Resource::Application, "layer") => from_layers(&attributes["values"][name]),
            (Resource::Application, _) => attributes["inputs"].get(key).cloned(),
        };
        found.unwrap_or_default()
    }

    fn only_an_owners_destroy_uninstalls(&self) -> Result<()> {
        let may_destroy = self.outcome.did("delete") && !self.creates_before_it_destroys();
        let has_left_state = instance(&self.prior.resources).is_some() && instance(&self.outcome.state).is_none();
        for (name, before) in self.before {
            let has_survived = self.after.get(name).is_some_and(|after| after.data == before.data);
            let owner = self.owners[name];
            let may_own = !matches!(owner, Owner::Resource(id) if !self.prior.earlier_ids.contains(&id));
            ensure!(has_survived || (may_destroy && may_own), "{name} lost its data, and its owner was not destroyed");
            ensure!(!(has_left_state && self.owns(name) && has_survived), "{name} outlived its owner");
        }
        Ok(())
    }

    fn a_create_takes_nothing_by_guess(&self) -> Result<()> {
        if self.outcome.did("create") && !self.configuration.upgrade_install {
            for (name, before) in self.before {
                ensure!(self.after.get(name).is_none_or(|after| after.data != before.data), "a create adopted {name}");
            }
        }
        Ok(())
    }

    fn every_error_has_a_cause(&self) -> Result<()> {
        for error in &self.outcome.errors {
            if error.contains(REFUSAL) {
                ensure!(error.contains("import {"), "the refusal shows no import block");
                ensure!(
                    !self.before.is_empty() && !self.configuration.upgrade_install,
                    "a create was refused for no reason"
                );
                // After a rename the old resource's destroy goes on, so that one more apply converges.
                let is_stuck = self.before.keys().all(|name| self.owns(name)) && !self.after.is_empty();
                ensure!(
                    !is_stuck || self.creates_before_it_destroys() || self.has_failing_dependant,
                    "the next apply cannot converge"
                );
            } else if error.contains("is required") {
                // Terraform withholds an ignored argument from an imported resource.
                let is_withheld = self.configuration.ignored == Ignored::Single;
                ensure!(is_withheld && self.prior_argument("db", "single").is_null(), "the apply failed: {error}");
            } else if !(self.has_failing_dependant && error.contains("local-exec provisioner error")) {
                bail!("the apply failed: {error}");
            }
        }
        Ok(())
    }

    /// Whether the resource in the prior state is surely the release's owner.
    fn owns(&self, name: &str) -> bool {
        instance(&self.prior.resources).is_some()
            && match self.owners[name] {
                // An application leaves alone what Helm has installed anew under the name of one of its releases.
                Owner::Nobody => self.configuration.resource == Resource::Release,
                Owner::Resource(id) => self.prior.id == Some(id),
                Owner::Unknown => false,
            }
    }

    fn creates_before_it_destroys(&self) -> bool {
        self.configuration.create_before_destroy && self.outcome.planned.iter().any(|action| action == "replace")
    }
}
