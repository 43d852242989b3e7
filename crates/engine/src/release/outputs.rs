//! Renders a revision ahead of time, to find its faults and what is sure about it.
//!
//! What a plan shows must hold when the plan is made again during the apply, after other resources have
//! changed the cluster. Where a template reads the cluster's APIs or version, the chart is
//! rendered once more for a cluster that has everything, and only what both agree on counts.

use std::sync::Arc;

use chart::render::{Capabilities, Influences, KubeVersion, Options, Rendered};
use chart::values::{Interpret, Redactor};

use super::Desired;
use super::live::parse;
use super::retention::write_only_paths;
use crate::manifest::{self, Change, Object};
use crate::render::{self, Seed, Transform, Values};
use crate::{Error, Session, Warning, blocking};

/// The most changes that a warning lists.
const CHANGES_SHOWN: usize = 50;

/// A record of fewer bytes fits Kubernetes' 1 MiB even if it does not compress, so a plan need not try.
const SURELY_FITS: usize = 700 << 10;

/// What is sure about a coming revision. `None` is known only after the apply.
#[derive(Default)]
pub struct PlannedOutputs {
    /// The values as JSON, with secrets cloaked.
    pub values: Option<String>,
    /// The same with the secrets that state may hold.
    pub merged_values: Option<String>,
    /// Their hash.
    pub values_hash: Option<String>,
    /// The notes.
    pub notes: Option<String>,
    /// The objects that it adds, changes and removes.
    pub changes: Option<Vec<String>>,
    /// The manifest as JSON, where the session keeps manifests.
    pub manifest: Option<String>,
}

/// A revision that is rendered only to be looked at.
pub(super) struct Draft<'a> {
    pub(super) session: &'a Session,
    pub(super) desired: &'a Desired,
    pub(super) values: Arc<Values>,
    pub(super) options: Options,
    /// The release's key, if it has one yet.
    pub(super) key: Option<&'a str>,
    /// The objects of the revision that runs.
    pub(super) before: Option<Vec<Object>>,
}

impl Draft<'_> {
    pub(super) async fn outputs(mut self, warnings: &mut Vec<Warning>) -> Result<PlannedOutputs, Error> {
        let mut outputs = PlannedOutputs::default();
        let values_are_settled = self.values_are_settled().await;
        outputs.merged_values = values_are_settled.then(|| self.values.view(None).merged_values);
        let shows_objects = self.before.is_some() || self.session.keep_manifests;
        let transforms = if shows_objects { &self.desired.spec.transforms[..] } else { &[] };
        let rendered = match self.render(self.options.clone(), transforms).await {
            Ok(rendered) => rendered,
            // The same apply may write the program, or what it reads.
            Err(error @ Error::PostRender { .. }) => {
                let summary = format!("The post-renderer of {} cannot be checked yet", self.desired.spec.name);
                warnings.push(Warning::new(summary, error));
                return Ok(outputs);
            }
            Err(error) if self.may_pass_later(&error).await => {
                let detail = format!("As the cluster is now, it fails. The apply will try again.\n\n{error}");
                warnings.push(Warning::new(
                    format!("The chart of {} cannot be checked yet", self.desired.spec.name),
                    detail,
                ));
                return Ok(outputs);
            }
            Err(error) => return Err(error),
        };
        warnings.extend(self.values.exponents(&rendered, &self.desired.spec.name));
        // What only this cluster or a post-renderer sends into a Secret may be otherwise at the apply.
        let widened = self.desired.widened(&self.values, &rendered);
        let is_cloak_settled = values_are_settled && widened.is_none();
        self.values = widened.unwrap_or(self.values);
        if is_cloak_settled {
            let view = self.values.view(self.key);
            // Before an install, the same apply often creates what the chart looks up.
            let may_widen = rendered.influences.lookup || !self.desired.spec.transforms.is_empty();
            outputs.values_hash = (self.key.is_some() || !view.depends_on_key && !may_widen).then_some(view.hash);
            outputs.values = Some(view.json);
        }
        let inputs_are_settled = is_cloak_settled && write_only_paths(&self.values.resolved.secrets).next().is_none();
        if inputs_are_settled && rendered.notes_influences == Influences::default() {
            outputs.notes = Some(self.redactor().redact_output(&rendered.notes));
        }
        self.check_size(&rendered).await?;
        if shows_objects {
            self.add_objects(&rendered, inputs_are_settled, &mut outputs, warnings).await?;
        }
        Ok(outputs)
    }

    async fn add_objects(
        &self,
        rendered: &Rendered,
        inputs_are_settled: bool,
        outputs: &mut PlannedOutputs,
        warnings: &mut Vec<Warning>,
    ) -> Result<(), Error> {
        let spec = &self.desired.spec;
        let redactor = self.redactor();
        let after = parse(rendered.manifest.clone(), &spec.namespace).await?;
        // Hooks and notes are not in the manifest, so their random text does not count.
        let volatile = rendered.documents.iter().any(|document| document.influences.volatile);
        let revision = rendered.documents.iter().any(|document| document.influences.revision);
        let influences = Influences { volatile, revision, ..rendered.influences };
        let is_repeatable =
            inputs_are_settled && spec.transforms.is_empty() && !influences.volatile && !influences.lookup;
        let later = match influences.capabilities && is_repeatable {
            true => self.later_objects(rendered).await,
            false => Later::Same,
        };

        if self.session.keep_manifests && is_repeatable && !influences.revision && matches!(later, Later::Same) {
            outputs.manifest = Some(manifest::manifest_json(&after, &|text| redactor.redact(text)));
        }
        let Some(before) = &self.before else { return Ok(()) };
        let changes = manifest::changes(before, &after, &spec.namespace);
        let losses = changes.iter().filter_map(Change::warning);
        warnings.extend(losses.map(|loss| Warning::new(format!("The upgrade of {} deletes data", spec.name), loss)));
        let lines = change_lines(&changes, &self.values.redactor);
        let holds_later = match &later {
            Later::Same => true,
            Later::Other(objects) => {
                lines == change_lines(&manifest::changes(before, objects, &spec.namespace), &self.values.redactor)
            }
            Later::Fails => false,
        };
        if is_repeatable && holds_later {
            outputs.changes = Some(lines);
        } else if !lines.is_empty() {
            warnings.push(likely_changes(&spec.name, &lines));
        }
        Ok(())
    }

    /// Whether the values will be the same at apply, write-only ones apart.
    async fn values_are_settled(&self) -> bool {
        let (resolved, inputs) = (&self.values.resolved, &self.desired.spec.inputs);
        if self.values_read_cluster() || !resolved.volatile.is_empty() || resolved.used_seed && self.key.is_none() {
            return false;
        }
        if inputs.interpret == Interpret::Off {
            return true;
        }
        // Expressions see `.Capabilities` too.
        let seed = Seed::Key(self.key.unwrap_or_default().into());
        let resolve =
            |options| render::resolve(inputs.clone(), Some(self.desired.chart.clone()), options, seed.clone());
        let both = tokio::try_join!(resolve(self.options.clone()), resolve(self.later_options()));
        both.is_ok_and(|(now, later)| now.values == later.values)
    }

    /// An apply installs `crds/` before it renders, so a record that cannot be stored is refused here.
    async fn check_size(&self, rendered: &Rendered) -> Result<(), Error> {
        if !self.desired.spec.transforms.is_empty() {
            return Ok(());
        }
        let content = self.desired.content(&self.values, rendered, "", None)?;
        let hooks: usize = content.hooks.iter().map(|hook| hook.manifest.len()).sum();
        let values = chart::json::to_string(&content.values).len();
        if content.chart.json().len() + content.manifest.len() + content.notes.len() + hooks + values < SURELY_FITS {
            return Ok(());
        }
        let refused = |error: super::AttemptError| {
            error.during(format!("store {}", self.desired.spec.name), &self.values.redactor)
        };
        blocking(move || content.check_size()).await.map_err(refused)
    }

    /// The one that the revision will be read with, which knows nothing of the secrets before it.
    fn redactor(&self) -> Redactor {
        Redactor::new(&self.values.resolved.values, &self.values.resolved.secrets, self.session.cloak)
    }

    fn values_read_cluster(&self) -> bool {
        !self.desired.spec.references.is_empty() || self.values.resolved.used_lookup
    }

    /// Whether another resource of the same apply could make the error go away.
    async fn may_pass_later(&self, error: &Error) -> bool {
        let Error::Render { message, influences } = error else { return false };
        if influences.lookup || self.values_read_cluster() {
            return true;
        }
        influences.capabilities
            && !matches!(self.render(self.later_options(), &[]).await, Err(Error::Render { message: again, .. }) if again == *message)
    }

    async fn later_objects(&self, now: &Rendered) -> Later {
        match self.render(self.later_options(), &[]).await {
            Ok(later) if later.manifest == now.manifest => Later::Same,
            Ok(later) => parse(later.manifest, &self.desired.spec.namespace).await.map_or(Later::Fails, Later::Other),
            Err(_) => Later::Fails,
        }
    }

    /// A cluster that serves every API, in a version beyond any that a chart asks for.
    fn later_options(&self) -> Options {
        let kube_version = KubeVersion { version: "v1.999.0".into(), major: "1".into(), minor: "999".into() };
        let capabilities =
            Capabilities { kube_version, has_every_api: true, ..Capabilities::clone(&self.options.capabilities) };
        Options { capabilities: Arc::new(capabilities), ..self.options.clone() }
    }

    async fn render(&self, options: Options, transforms: &[Transform]) -> Result<Rendered, Error> {
        render::render(&self.desired.chart, &self.values, Options { preview: true, ..options }, transforms).await
    }
}

/// The manifest for a later cluster, beside that for the present one.
enum Later {
    Same,
    Other(Vec<Object>),
    Fails,
}

/// An object's name or a key in it may be made from a secret.
pub(super) fn change_lines(changes: &[Change], redactor: &Redactor) -> Vec<String> {
    changes.iter().map(|change| redactor.redact(&change.to_string())).collect()
}

fn likely_changes(name: &str, lines: &[String]) -> Warning {
    let shown = crate::abridged(lines, CHANGES_SHOWN).join("\n");
    let why = "The manifest depends on more than the configuration, so `changes` is known only after the apply.";
    Warning::new(format!("Expected changes to {name}"), format!("{shown}\n\n{why}"))
}
