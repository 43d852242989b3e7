//! Creates, updates and destroys an application, and says what a failure leaves behind.

use engine::application::{Application, Component, Failure};
use engine::release::{self, Expected};
use engine::{Error, Session, Warning};
use tf_provider::Diagnostics;
use tf_provider::value::Value;

use super::blueprint::Part;
use super::failure;
use super::model::{Arguments, Entry, Model};
use super::private::Private;
use crate::arguments::{import_block, known_or, warn_about, warn_all};
use crate::problem::{Problem, Report};

/// A failure gives no state, because Terraform would taint it and next destroy what had succeeded.
pub(super) async fn create(session: &Session, diags: &mut Diagnostics, planned: Model) -> Option<(Model, Private)> {
    let empty = Model::undecided(planned.arguments.clone(), None);
    let mut application = empty.application(session, &Private::default(), &planned.arguments).report(diags)?;
    let parts = planned.arguments.parts(session).report(diags)?;
    if deploy(diags, &mut application, &parts, &planned, None).await.is_some() {
        let (state, private) = empty.with_members(Private::default(), application);
        return Some((as_planned(state, &planned), private));
    }
    let kept: Vec<_> = parts.iter().map(Part::name).filter(|name| application.members.contains_key(*name)).collect();
    if !kept.is_empty() {
        let detail = format!(
            "These releases stay in the cluster: {}. The next apply goes on from there. The application is not in \
             the state yet, so `terraform destroy` cannot see them; to give up, remove them with `helm uninstall`.",
            kept.join(", ")
        );
        Problem::new("The application is partly deployed", detail).fail(diags);
    }
    None
}

/// A failure gives the releases as they now are, under the arguments that were last applied in full.
pub(super) async fn update(
    session: &Session,
    diags: &mut Diagnostics,
    prior: Model,
    planned: Model,
    private: Private,
) -> Option<(Model, Private)> {
    let mut application = prior.application(session, &private, &planned.arguments).report(diags)?;
    let parts = planned.arguments.parts(session).report(diags)?;
    let is_done = deploy(diags, &mut application, &parts, &planned, Some((&prior, &private))).await.is_some()
        && remove_all_but(diags, &mut application, &parts, &prior.arguments, &planned.arguments).await.is_some();
    let (state, private) = prior.with_members(private, application);
    Some((if is_done { as_planned(state, &planned) } else { state }, private))
}

/// Takes the arguments from the plan, with its changes and the drift that is only reported.
fn as_planned(mut state: Model, planned: &Model) -> Model {
    for (name, entry) in state.releases.iter_mut().flatten() {
        if let Some(planned) = planned.entry(name) {
            entry.drift = known_or(planned.drift.clone(), entry.drift.clone());
        }
    }
    for (name, lines) in state.changes.iter_mut().flatten() {
        if let Some(planned) = planned.changes_of(name) {
            *lines = Value::Value(planned.clone());
        }
    }
    Model { arguments: planned.arguments.clone(), ..state }
}

pub(super) async fn destroy(session: &Session, diags: &mut Diagnostics, prior: Model, private: Private) -> Option<()> {
    let mut application = prior.application(session, &private, &prior.arguments).report(diags)?;
    remove_all_but(diags, &mut application, &[], &prior.arguments, &prior.arguments).await
}

async fn deploy(
    diags: &mut Diagnostics,
    application: &mut Application<'_>,
    parts: &[Part],
    planned: &Model,
    prior: Option<(&Model, &Private)>,
) -> Option<()> {
    let session = application.session;
    let mut components = Vec::new();
    for part in parts {
        let mut warnings = Vec::new();
        let loaded = session.unless_stopped(component(session, part, planned, prior, &mut warnings)).await;
        warn_about(diags, (part.namespace(), part.name()), warnings);
        components.push(loaded.report(diags)?);
    }
    let mut warnings = Vec::new();
    let outcome = application.deploy(&components, prior.is_none(), &mut warnings).await;
    warn_all(diags, warnings);
    let Err(failures) = outcome else { return Some(()) };
    for Failure { release, error } in failures {
        let problem = match error {
            Error::NameInUse { .. } => name_in_use(&application.namespace, &release, &error, prior.is_none()),
            error => failure(&release, error),
        };
        problem.fail(diags);
    }
    None
}

/// One release with the chart that the plan showed, or an error before anything is changed.
async fn component(
    session: &Session,
    part: &Part,
    planned: &Model,
    prior: Option<(&Model, &Private)>,
    warnings: &mut Vec<Warning>,
) -> Result<Component, Problem> {
    let name = part.name();
    let entry = planned.entry(name).cloned().unwrap_or_else(|| Entry::pending(None));
    let request =
        entry.version.as_ref_option().map_or_else(|| part.request.clone(), |version| part.request.pinned(version));
    let installed = prior.and_then(|(prior, private)| private.members.get(name)?.installed(prior.entry(name)?, part));
    let chart = release::choose_chart(session, &request, installed.as_ref(), warnings)
        .await
        .map_err(|error| failure(name, error))?;
    if entry.chart_digest.as_ref_option().is_some_and(|digest| digest != chart.chart.digest()) {
        let detail = "Its files are no longer those that the plan showed. Nothing was changed; plan again.";
        return Err(Problem::new(format!("The chart of {name} changed after the plan"), detail));
    }
    let mut options = planned.arguments.options()?;
    // An update of one release need not read the objects of all the others.
    let may_have_drift = |(prior, _): (&Model, _)| {
        prior.arguments.drift != planned.arguments.drift || prior.entry(name).is_some_and(Entry::has_drift)
    };
    if !prior.is_some_and(may_have_drift) {
        options.correct_drift = None;
    }
    Ok(Component {
        desired: part.desired(&chart),
        source: part.request.clone(),
        options,
        expected: Expected {
            no_revision: entry.revision.is_value(),
            merged_values: None,
            has_changes: planned.changes_of(name).is_some(),
        },
    })
}

/// Uninstalls the other releases, in the reverse of the order in which `applied` installed them.
async fn remove_all_but(
    diags: &mut Diagnostics,
    application: &mut Application<'_>,
    kept: &[Part],
    applied: &Arguments,
    arguments: &Arguments,
) -> Option<()> {
    let order = applied.parts(application.session).unwrap_or_default();
    let mut names: Vec<_> =
        application.members.keys().filter(|name| kept.iter().all(|part| part.name() != *name)).cloned().collect();
    // Any others are from an update that failed since, and so the newest.
    names.sort_by_key(|name| order.iter().position(|part| part.name() == name).unwrap_or(order.len()));
    names.reverse();
    let mut warnings = Vec::new();
    let outcome = application.remove(&names, &arguments.options().report(diags)?, &mut warnings).await;
    warn_all(diags, warnings);
    outcome.map_err(|Failure { release, error }| failure(&release, error)).report(diags)
}

fn name_in_use(namespace: &str, name: &str, error: &Error, is_new: bool) -> Problem {
    let way_in = if is_new {
        "If this resource was renamed, add a `moved` block. To manage the release here, import it, which brings the \
         other releases of its owner along"
    } else {
        "To manage the release here, remove the application from the state and import it with this release added to \
         the id, after a comma"
    };
    let block = import_block("helm_application", &format!("{namespace}/{name}"));
    let way_out =
        format!("Or use another name or namespace, or remove it with `helm uninstall {name} -n {namespace}`.");
    Problem::new(format!("The release name {name} is in use"), format!("{error}.\n\n{way_in}:\n\n{block}\n\n{way_out}"))
}
