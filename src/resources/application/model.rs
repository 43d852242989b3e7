//! A `helm_application` as Terraform holds it: a configuration, a plan or a state.

use std::collections::BTreeMap;

use chart::model::Chart;
use engine::Session;
use engine::application::Application;
use engine::release::{Options, Owner, RecreatedKind, Summary};
use engine::storage::Status;
use serde::{Deserialize, Serialize};
use tf_provider::value::Value;
use tfplugin::Number;

use super::private::{Member, Private};
use crate::arguments::{
    DriftArguments, Known, ObjectDrift, Unresolved, count, default_namespace, default_to, is_on, known, known_if,
    parse_each, seconds,
};
use crate::resources::application_template::Revision;

pub(super) type Map<T> = Value<BTreeMap<String, T>>;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Model {
    #[serde(flatten)]
    pub(super) arguments: Arguments,
    /// Not in private state, which the destroy of a replacement does not get.
    pub(super) id: Value<String>,
    pub(super) releases: Map<Entry>,
    /// Not in `releases`: a refresh empties it, and whatever refers to `releases` would then change.
    pub(super) changes: Map<Value<Vec<String>>>,
}

/// What users write.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Arguments {
    pub(super) template: Value<String>,
    pub(super) template_revision: Value<Revision>,
    pub(super) namespace: Value<String>,
    pub(super) create_namespace: Value<bool>,
    pub(super) repositories: Map<Value<String>>,
    pub(super) inputs: Map<Value<String>>,
    pub(super) inputs_sensitive: Map<Value<String>>,
    pub(super) values: Map<Value<Vec<Value<String>>>>,
    pub(super) extra_manifests: Map<Value<Vec<Value<String>>>>,
    pub(super) patches: Map<Value<Vec<Value<String>>>>,
    pub(super) helm_version: Value<String>,
    pub(super) run_tests: Value<bool>,
    pub(super) wait: Value<bool>,
    pub(super) timeout: Value<Number>,
    pub(super) atomic: Value<bool>,
    pub(super) skip_schema_validation: Value<bool>,
    pub(super) max_history: Value<Number>,
    pub(super) recreate_on_immutable: Value<Vec<Value<String>>>,
    #[serde(flatten)]
    pub(super) drift: DriftArguments,
}

/// One item of `releases`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) revision: Value<u32>,
    pub(super) version: Value<String>,
    pub(super) status: Value<String>,
    pub(super) values: Value<String>,
    pub(super) values_hash: Value<String>,
    pub(super) chart_digest: Value<String>,
    pub(super) drift: Value<Vec<String>>,
}

impl Model {
    /// A plan that cannot yet say which releases there will be.
    pub(super) fn undecided(arguments: Arguments, prior: Option<&Self>) -> Self {
        Self {
            arguments,
            id: prior.map_or(Value::Unknown, |prior| prior.id.clone()),
            releases: Value::Unknown,
            changes: Value::Unknown,
        }
    }

    pub(super) fn entry(&self, name: &str) -> Option<&Entry> {
        self.releases.as_ref_option()?.get(name)
    }

    /// The lines of one release, where they are known.
    pub(super) fn changes_of(&self, name: &str) -> Option<&Vec<String>> {
        self.changes.as_ref_option()?.get(name)?.as_ref_option()
    }

    /// The engine's view of this state, under the template of `arguments`. One that is being created gets its id here.
    pub(super) fn application<'a>(
        &self,
        session: &'a Session,
        private: &Private,
        arguments: &Arguments,
    ) -> Known<Application<'a>> {
        let entries = self.releases.as_ref_option().into_iter().flatten();
        Ok(Application {
            session,
            namespace: arguments.namespace()?.into(),
            name: arguments.template().ok().map(|template| template.name),
            id: self.id.clone().as_option().unwrap_or_else(Owner::random_id),
            members: entries.map(|(name, entry)| (name.clone(), private.member(name, entry))).collect(),
        })
    }

    /// This state, with the releases that `application` has now.
    pub(super) fn with_members(self, mut private: Private, application: Application<'_>) -> (Self, Private) {
        let mut releases = self.releases.unwrap_or_default();
        releases.retain(|name, _| application.members.contains_key(name));
        private.members.retain(|name, _| application.members.contains_key(name));
        let mut changes: BTreeMap<_, _> =
            releases.keys().map(|name| (name.clone(), Value::Value(Vec::new()))).collect();
        for (name, member) in application.members {
            if let Some(live) = &member.live {
                releases.insert(name.clone(), Entry::of(&live.summary, member.prior.chart_digest.clone()));
                changes.insert(name.clone(), Value::Value(member.changes.clone()));
                private.members.insert(name, Member::new(live, &member));
            }
        }
        (
            Self {
                arguments: self.arguments,
                id: Value::Value(application.id),
                releases: Value::Value(releases),
                changes: Value::Value(changes),
            },
            private,
        )
    }
}

impl Arguments {
    pub(super) fn with_defaults(&self) -> Self {
        let (mut arguments, defaults) = (self.clone(), Options::default());
        default_to(&mut arguments.namespace, default_namespace());
        default_to(&mut arguments.create_namespace, defaults.create_namespace);
        default_to(&mut arguments.wait, defaults.wait);
        default_to(&mut arguments.timeout, Number::Whole(defaults.timeout.as_secs().cast_signed()));
        default_to(&mut arguments.atomic, defaults.atomic);
        arguments
    }

    pub(super) fn namespace(&self) -> Known<&str> {
        Ok(known(&self.namespace)?.ok_or(Unresolved::Unknown)?)
    }

    pub(super) fn object_drift(&self) -> Known<ObjectDrift> {
        self.drift.mode(ObjectDrift::Correct)
    }

    pub(super) fn recreated_kinds(&self) -> Known<Vec<RecreatedKind>> {
        parse_each("recreate_on_immutable", &self.recreate_on_immutable)
    }

    pub(super) fn options(&self) -> Known<Options> {
        let defaults = Options::default();
        Ok(Options {
            wait: is_on(&self.wait)?,
            timeout: seconds("timeout", &self.timeout)?.unwrap_or(defaults.timeout),
            run_tests: is_on(&self.run_tests)?,
            atomic: is_on(&self.atomic)?,
            create_namespace: is_on(&self.create_namespace)?,
            max_history: count("max_history", &self.max_history)?.unwrap_or_default() as usize,
            recreate_on_immutable: self.recreated_kinds()?,
            correct_drift: self.drift.correction(ObjectDrift::Correct)?,
            ..defaults
        })
    }
}

impl Entry {
    /// What a release's record says, with no drift.
    pub(super) fn of(summary: &Summary, chart_digest: Option<String>) -> Self {
        Self {
            revision: Value::Value(summary.revision),
            version: Value::Value(summary.version.clone()),
            status: Value::Value(summary.status.to_string()),
            values: Value::Value(summary.view.json.clone()),
            values_hash: Value::Value(summary.view.hash.clone()),
            chart_digest: chart_digest.into(),
            drift: Value::Value(Vec::new()),
        }
    }

    /// A revision to come, of which nothing but the chart, if that, is known.
    pub(super) fn pending(chart: Option<&Chart>) -> Self {
        Self {
            revision: Value::Unknown,
            version: known_if(chart.map(|chart| chart.metadata().version.clone())),
            status: Value::Value(Status::Deployed.to_string()),
            values: Value::Unknown,
            values_hash: Value::Unknown,
            chart_digest: known_if(chart.map(|chart| chart.digest().into())),
            drift: Value::Value(Vec::new()),
        }
    }

    pub(super) fn has_drift(&self) -> bool {
        self.drift.as_ref_option().is_some_and(|lines| !lines.is_empty())
    }
}
