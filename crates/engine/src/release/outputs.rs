//! What a plan can say of a coming revision.
//!
//! What it shows comes from a [`Draft`], which is the same in every plan. A render with the live cluster only decides
//! whether the plan fails, and what it warns of.

use std::sync::Arc;

use chart::render::{Capabilities, KubeVersion, Options, Rendered};
use chart::values::{Interpret, Path, Redactor};

use super::draft::{Draft, deviation};
use super::last_applied::{LastApplied, Objects};
use super::value_sources::ValueSources;
use super::{Desired, PrivateState, awaited, export, validate};
use crate::changes::UNKNOWN;
use crate::render::{self, Seed, Transform, Values};
use crate::storage::{History, Record};
use crate::{Error, Session, WaitFor, Warning, blocking};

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
    /// The layer that set each.
    pub value_sources: Option<ValueSources>,
    /// The notes.
    pub notes: Option<String>,
    /// What it does to objects, a line each.
    pub changes: Option<Vec<String>>,
    /// The manifest as JSON, where the session keeps manifests.
    pub manifest: Option<String>,
}

/// A revision that is rendered only to be looked at.
pub(super) struct NextRevision<'a> {
    pub(super) session: &'a Session,
    pub(super) desired: &'a Desired,
    pub(super) values: Arc<Values>,
    /// With the live cluster, if there is one.
    pub(super) options: Options,
    /// Absent while one of them is unknown.
    pub(super) switches: Option<&'a super::Options>,
    /// The release's key, if it has one yet.
    pub(super) key: Option<&'a str>,
    /// Absent for a release that does not exist yet.
    pub(super) existing: Option<Existing<'a>>,
}

/// The release as the refresh saw it.
#[derive(Clone, Copy)]
pub(super) struct Existing<'a> {
    pub(super) history: &'a History,
    pub(super) private: &'a PrivateState,
    /// The revision whose values may be kept.
    pub(super) live: &'a Record,
}

/// A draft, and what it is compared with.
struct Drafted {
    draft: Draft,
    /// Whether the next plan is sure to get the same, and the apply has nothing else to do to it.
    is_settled: bool,
    /// Whether a render with the live cluster would give the same.
    is_live: bool,
}

impl NextRevision<'_> {
    pub(super) async fn outputs(mut self, warnings: &mut Vec<Warning>) -> Result<PlannedOutputs, Error> {
        let spec = &self.desired.spec;
        let values_are_settled = self.values_are_settled().await;
        let last = match self.existing {
            Some(existing) => LastApplied::load(self.session.store()?, existing.history).await?,
            None => LastApplied::default(),
        };
        let shows_objects = self.existing.is_some() || self.session.keep_manifests;
        let drafted = if shows_objects { self.draft(&last, values_are_settled).await } else { None };
        if let Some(Drafted { draft, .. }) = &drafted {
            self.values = self.desired.widened(&self.values, &draft.rendered).unwrap_or(self.values);
        }
        let live = match &drafted {
            Some(Drafted { draft, is_live: true, .. }) if self.wait_for().is_empty() => Some(draft.rendered.clone()),
            // An install's plan runs no post-renderer unless it must know the objects.
            _ if shows_objects || !self.wait_for().is_empty() => self.live_render(&spec.transforms, warnings).await?,
            _ => self.live_render(&spec.pure_transforms(), warnings).await?,
        };
        let mut outputs = PlannedOutputs::default();
        if values_are_settled {
            self.add_values(live.as_ref(), &mut outputs);
        }
        if let Some(live) = &live {
            warnings.extend(self.values.exponents(live, &spec.name));
            self.check_size(live).await?;
        }
        if let Some(Drafted { draft, is_settled: true, .. }) = &drafted {
            let (influences, of_notes) = (draft.rendered.influences, draft.rendered.notes_influences);
            // One template may hand what it looked up to another, through `.Values`.
            let reads_cluster = of_notes.capabilities || (influences.lookup && !draft.rendered.notes.is_empty());
            if draft.has_fixed_notes && !reads_cluster && outputs.values.is_some() {
                outputs.notes = Some(self.redactor().redact_output(&draft.rendered.notes));
            }
            if self.session.keep_manifests {
                outputs.manifest = Some(export::manifest_json(&draft.objects.manifest, &self.redactor()));
            }
        }
        if let Some((existing, options)) = self.existing.zip(self.switches) {
            outputs.changes = self.changes((existing, options), &last, drafted, live.as_ref(), warnings).await?;
        }
        Ok(outputs)
    }

    async fn draft(&self, last: &LastApplied, values_are_settled: bool) -> Option<Drafted> {
        let write_only = self.write_only();
        let render =
            async |options: &Options| Draft::render(self.desired, &self.values, &write_only, options, last).await;
        let stored = self.existing.and_then(|existing| existing.private.capabilities());
        let is_refreshed = stored.is_some();
        let capabilities = stored.map_or_else(|| self.options.capabilities.clone(), Arc::new);
        let is_same_cluster = capabilities == self.options.capabilities;
        let draft = render(&Options { capabilities, ..self.options.clone() }).await?;
        let influences = draft.rendered.influences;
        // Without a refresh to fix the capabilities, only what holds for any later ones is sure.
        let holds_later = is_refreshed
            || !influences.capabilities
            || render(&self.later_options())
                .await
                .is_some_and(|later| later.rendered.manifests().eq(draft.rendered.manifests()));
        let is_pure = self.desired.spec.transforms.iter().all(Transform::is_pure);
        let reads_cluster = influences.lookup || (influences.capabilities && !is_same_cluster);
        Some(Drafted {
            is_settled: values_are_settled && is_pure && holds_later,
            is_live: is_pure && !reads_cluster && !draft.has_faults,
            draft,
        })
    }

    /// `None`, with a warning, after a failure that the same apply may yet cure.
    async fn live_render(
        &self,
        transforms: &[Transform],
        warnings: &mut Vec<Warning>,
    ) -> Result<Option<Rendered>, Error> {
        let name = &self.desired.spec.name;
        warnings.push(match self.render(self.options.clone(), transforms).await {
            // The same apply may write the program, or what it reads.
            Err(error @ Error::PostRender { .. }) => {
                Warning::new(format!("The post-renderer of {name} cannot be checked yet"), error)
            }
            Err(error) if self.may_pass_later(&error, transforms).await => {
                let detail = format!("As the cluster is now, it fails. The apply will try again.\n\n{error}");
                Warning::new(format!("The chart of {name} cannot be checked yet"), detail)
            }
            outcome => return outcome.map(Some),
        });
        Ok(None)
    }

    fn add_values(&self, live: Option<&Rendered>, outputs: &mut PlannedOutputs) {
        let view = self.values.view(self.key);
        outputs.merged_values = Some(view.merged_values);
        // What only this cluster or a post-renderer sends into a Secret may be otherwise at the apply.
        let is_pure = self.desired.spec.transforms.iter().all(Transform::is_pure);
        let is_cloak_settled = match live {
            Some(live) => self.desired.widened(&self.values, live).is_none(),
            None => is_pure && self.existing.is_some(),
        };
        if !is_cloak_settled {
            return;
        }
        // Before an install, the same apply often creates what the chart looks up.
        let may_widen = live.is_none_or(|live| live.influences.lookup) || !self.desired.spec.transforms.is_empty();
        outputs.values_hash = (self.key.is_some() || !view.depends_on_key && !may_widen).then_some(view.hash);
        let kept = self.existing.map(|existing| &existing.live.release.config);
        outputs.value_sources = Some(self.desired.retention.value_sources(&self.values.resolved, &view.cloaked, kept));
        outputs.values = Some(view.json);
    }

    async fn changes(
        &self,
        (existing, options): (Existing<'_>, &super::Options),
        last: &LastApplied,
        drafted: Option<Drafted>,
        live: Option<&Rendered>,
        warnings: &mut Vec<Warning>,
    ) -> Result<Option<Vec<String>>, Error> {
        let (spec, is_upgrade) = (&self.desired.spec, self.options.release.is_upgrade);
        let redactor = last.redactor(self.values.redactor.clone(), existing.private, self.session.cloak);
        let planned = drafted.as_ref().filter(|drafted| drafted.is_settled).map(|Drafted { draft, .. }| {
            let changes = last.changes(&draft.objects, (self.desired, options), is_upgrade, &redactor);
            (changes.losses(), draft.own_lines(changes))
        });
        let (mut losses, planned) = planned.unzip();
        if let Some(live) = live {
            let objects = Objects::of(live, &spec.namespace).await?;
            let widened = self.desired.widened(&self.values, live).unwrap_or_else(|| self.values.clone());
            let mut redactor = last.redactor(widened.redactor.clone(), existing.private, self.session.cloak);
            redactor.add_manifests(live.manifests());
            if is_upgrade {
                let checking =
                    validate::upgrade(self.session, spec, options, existing.history, objects.manifest.clone());
                warnings.extend(checking.await.map(|refusals| {
                    let detail = format!(
                        "{}\n\nThe apply asks again, and stops if this is still so.",
                        redactor.redact(&refusals)
                    );
                    Warning::new(format!("The cluster would refuse the upgrade of {}", spec.name), detail)
                }));
            }
            if planned.is_none() || drafted.as_ref().is_none_or(|drafted| !drafted.is_live) {
                let draft = drafted.as_ref().map(|drafted| &drafted.draft);
                let objects = if let Some(draft) = draft { draft.mask(objects) } else { objects };
                let changes = last.changes(&objects, (self.desired, options), is_upgrade, &redactor);
                losses.get_or_insert_with(|| changes.losses());
                let lines = if let Some(draft) = draft { draft.lines(changes) } else { changes.into_lines(UNKNOWN) };
                warnings.extend(live_changes(&spec.name, planned.as_deref(), &lines));
            }
        }
        if let Some(losses) = losses.filter(|losses| !losses.is_empty()) {
            warnings.push(Warning::new(format!("The upgrade of {} deletes data", spec.name), losses.join("\n")));
        }
        Ok(planned)
    }

    fn write_only(&self) -> Vec<Path> {
        self.desired.retention.sent_paths(&self.values.resolved.secrets, self.existing.map(|existing| existing.live))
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
        if !self.desired.spec.transforms.iter().all(Transform::is_pure) {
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
    async fn may_pass_later(&self, error: &Error, transforms: &[Transform]) -> bool {
        let (Error::Render { influences, .. } | Error::Unmatched { influences, .. }) = error else { return false };
        if influences.lookup || self.values_read_cluster() {
            return true;
        }
        // Other objects change the nearest ones, so a patch or a block must match to count as another outcome.
        let is_same = |again: Error| match (error, &again) {
            (Error::Unmatched { .. }, _) => true,
            _ => again.to_string() == error.to_string(),
        };
        influences.capabilities && !self.render(self.later_options(), transforms).await.is_err_and(is_same)
    }

    /// A cluster that serves every API, in a version beyond any that a chart asks for.
    fn later_options(&self) -> Options {
        let kube_version = KubeVersion::assumed(999);
        let capabilities =
            Capabilities { kube_version, has_every_api: true, ..Capabilities::clone(&self.options.capabilities) };
        Options { capabilities: Arc::new(capabilities), ..self.options.clone() }
    }

    async fn render(&self, options: Options, transforms: &[Transform]) -> Result<Rendered, Error> {
        let options = Options { preview: true, ..options };
        let rendered = render::render(&self.desired.chart, &self.values, options, transforms).await?;
        let unmatched = awaited::unmatched(self.wait_for(), &rendered, &self.desired.spec.namespace).await?;
        unmatched.map_or(Ok(rendered), Err)
    }

    fn wait_for(&self) -> &[WaitFor] {
        self.switches.map_or(&[], |switches| &switches.wait_for)
    }
}

/// The warning about the lines that a render with the live cluster gives, if `changes` does not have just those.
fn live_changes(name: &str, planned: Option<&[String]>, lines: &[String]) -> Option<Warning> {
    if let Some(planned) = planned {
        let why = "`changes` answers `lookup` from the release's own manifest. With the cluster as it is now:";
        let detail = format!("{why}\n\n{}", deviation(planned, lines)?);
        return Some(Warning::new(format!("The changes to {name} may be others"), detail));
    }
    let shown = crate::abridged(lines, CHANGES_SHOWN).join("\n");
    let why = "The manifest depends on more than the configuration, so `changes` is known only after the apply.";
    (!lines.is_empty()).then(|| Warning::new(format!("Expected changes to {name}"), format!("{shown}\n\n{why}")))
}
