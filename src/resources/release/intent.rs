//! What a release's arguments ask of the engine.

use std::time::Duration;

use chart::values::Path;
use engine::Session;
use engine::release::{ChosenChart, Desired, Fallback, Installed, Options, PriorState, RecreatedKind, Retention};
use engine::render::{Spec, Transform};
use sources::Request;
use tf_provider::value::Value;

use super::model::{Arguments, Model};
use super::private::Private;
use crate::arguments::{
    self, ChartArguments, Known, ObjectDrift, Operation, Unresolved, WriteOnlyArguments, count, is_on, known,
    known_entries, seconds,
};

impl Arguments {
    /// The namespace and the name.
    pub(super) fn address(&self) -> Known<(&str, &str)> {
        Ok((known(&self.namespace)?.ok_or(Unresolved::Unknown)?, known(&self.name)?.ok_or(Unresolved::Unknown)?))
    }

    /// `write_only` comes from the configuration, since plans and states have none.
    pub(super) fn spec(&self, session: &Session, write_only: &WriteOnlyArguments) -> Known<Spec> {
        let (namespace, name) = self.address()?;
        Ok(Spec {
            name: name.into(),
            namespace: namespace.into(),
            inputs: self.values.unmarked().inputs(write_only)?,
            references: self.values.references()?,
            helm_version: arguments::helm_version(&self.helm_version, session)?,
            transforms: self.transforms()?,
            subchart_notes: is_on(&self.render_subchart_notes)?,
            skip_schema_validation: is_on(&self.skip_schema_validation)?,
        })
    }

    pub(super) fn transforms(&self) -> Known<Vec<Transform>> {
        Ok([self.objects.transforms("")?, arguments::transforms(&self.postrender)?].concat())
    }

    /// The write-only password comes from `config`.
    pub(super) fn request(&self, config: &Self) -> Known<Request> {
        let mut request = self.chart.request()?;
        if let Some(password) = known(&config.repository_password_wo)? {
            request.access.password.clone_from(password);
        }
        Ok(request)
    }

    /// An install has no `prior`.
    pub(super) fn desired(
        &self,
        session: &Session,
        write_only: &WriteOnlyArguments,
        prior: Option<&Self>,
        chosen: &ChosenChart,
    ) -> Known<Desired> {
        let write_only_revision = known(&self.set_wo_revision)?;
        let retention = Retention {
            ignored: self.ignored_values()?,
            drifted: prior.map(|prior| self.values.ignored_drift(&prior.values)).unwrap_or_default(),
            reuse: is_on(&self.reuse_values)? && !is_on(&self.reset_values)?,
            write_only: prior.is_some_and(|prior| write_only_revision == prior.set_wo_revision.as_ref_option()),
        };
        let triggers = known_entries(&self.redeploy_on)?;
        let redeploy =
            prior.is_some_and(|prior| known_entries(&prior.redeploy_on).is_ok_and(|before| before != triggers));
        let ChosenChart { chart, unavailable, .. } = chosen.clone();
        Ok(Desired {
            spec: self.spec(session, write_only)?,
            chart,
            unavailable,
            retention,
            redeploy,
            lint: self.lint == Value::Value(true),
        })
    }

    pub(super) fn ignored_values(&self) -> Known<Vec<Path>> {
        arguments::parse_each("ignore_values", &self.ignore_values)
    }

    pub(super) fn object_drift(&self, session: &Session) -> Known<ObjectDrift> {
        self.drift.mode(default_object_drift(session))
    }

    pub(super) fn recreated_kinds(&self) -> Known<Vec<RecreatedKind>> {
        arguments::parse_each("recreate_on_immutable", &self.recreate_on_immutable)
    }

    pub(super) fn time_limit(&self, operation: Operation) -> Known<Option<Duration>> {
        arguments::timeout(&self.timeouts, operation, &Operation::ALL)
    }

    pub(super) fn options(&self, session: &Session, operation: Operation, prior: Option<&Self>) -> Known<Options> {
        let defaults = Options::default();
        Ok(Options {
            wait: is_on(&self.wait)?,
            wait_for_jobs: is_on(&self.wait_for_jobs)?,
            wait_for: self.wait_for.parse()?,
            run_tests: is_on(&self.run_tests)?,
            labels: arguments::label_changes(&self.labels, prior.map(|prior| &prior.labels))?,
            timeout: seconds("timeout", &self.timeout)?.unwrap_or(defaults.timeout),
            overall_timeout: self.time_limit(operation)?,
            atomic: is_on(&self.atomic)?,
            cleanup_on_fail: is_on(&self.cleanup_on_fail)?,
            force_update: is_on(&self.force_update)?,
            recreate_on_immutable: self.recreated_kinds()?,
            recreate_pods: is_on(&self.recreate_pods)?,
            replace: is_on(&self.replace)?,
            upgrade_install: is_on(&self.upgrade_install)?,
            take_ownership: is_on(&self.take_ownership)?,
            create_namespace: is_on(&self.create_namespace)?,
            disable_hooks: is_on(&self.disable_webhooks)?,
            disable_openapi_validation: is_on(&self.disable_openapi_validation)?,
            skip_crds: is_on(&self.skip_crds)?,
            upgrade_crds: is_on(&self.upgrade_crds)?,
            server_side_apply: known(&self.server_side_apply)?.copied(),
            max_history: count("max_history", &self.max_history)?.unwrap_or_default() as usize,
            stale_after: seconds("stale_after", &self.stale_after)?.unwrap_or(defaults.stale_after),
            description: known(&self.description)?.filter(|text| !text.is_empty()).cloned(),
            correct_drift: self.drift.correction(default_object_drift(session))?,
        })
    }
}

/// hashicorp/helm's `experiments.manifest` plans away what was changed in live objects.
fn default_object_drift(session: &Session) -> ObjectDrift {
    if session.keep_manifests { ObjectDrift::Correct } else { ObjectDrift::Warn }
}

impl Model {
    /// The chart that this state runs, as `arguments` would find it.
    pub(super) fn installed(&self, arguments: &Arguments) -> Option<Installed> {
        let (metadata, before, now) = (self.results.metadata(), &self.arguments.chart, &arguments.chart);
        let from_same_source = before.chart == now.chart && before.repository == now.repository;
        let is_unedited = from_same_source && (!now.version.is_value() || now.version == before.version);
        let access = |chart: &ChartArguments| ChartArguments { version: Value::Null, ..chart.clone() };
        let (namespace, release) = self.arguments.address().ok()?;
        let fallback = Fallback {
            namespace: namespace.into(),
            release: release.into(),
            revision: metadata.revision.as_option()?.try_into().ok()?,
            has_same_access: access(before) == access(now),
        };
        Some(Installed {
            name: metadata.chart.as_option()?,
            version: metadata.version.as_option()?,
            from_same_source,
            digest: self.results.chart_digest.clone().as_option(),
            commit: self.results.chart_commit.clone().as_option(),
            fallback: is_unedited.then_some(fallback),
        })
    }

    /// What this state says of the live release, for the engine to compare against.
    pub(super) fn prior_state(&self, private: &Private) -> PriorState {
        PriorState {
            revision: self
                .results
                .metadata()
                .revision
                .as_option()
                .and_then(|it| it.try_into().ok())
                .unwrap_or_default(),
            status: self.results.status.as_deref_option().unwrap_or_default().into(),
            chart_digest: self.results.chart_digest.clone().as_option(),
            transforms: self.arguments.transforms().unwrap_or_default(),
            private: private.release.clone(),
        }
    }

    /// The id that this state goes by, if it has one yet.
    pub(super) fn owner_id(&self, private: &Private) -> Option<String> {
        self.results.owner_id.clone().as_option().or_else(|| Some(private.release.as_ref()?.implied_owner()))
    }
}
