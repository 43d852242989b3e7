//! Refreshes an application's state from the cluster.

use engine::application::Found;
use engine::drift::Drift;
use engine::{Error, Session};
use futures::future::join_all;
use tf_provider::Diagnostics;
use tf_provider::value::Value;

use super::failure;
use super::model::Model;
use super::private::Private;
use crate::arguments::ObjectDrift;
use crate::problem::Problem;

/// A release that is gone leaves `releases`, and the next plan brings it back. The application stays.
pub(super) async fn read(
    session: &Session,
    diags: &mut Diagnostics,
    state: Model,
    private: Private,
) -> Result<(Model, Private), Problem> {
    if !session.is_settled() {
        return Ok((state, private));
    }
    let mut application = state.application(session, &private, &state.arguments)?;
    let mode = state.arguments.object_drift()?;
    let ignored = state.arguments.drift.ignored_fields()?;
    let refresh = async |name: &String| -> Result<_, Error> {
        let found = application.observe(name, &application.members[name].source).await?;
        let drift = match &found {
            Found::Member(member)
                if mode != ObjectDrift::Off
                    && let Some(live) = &member.live =>
            {
                live.object_drift(session, &ignored).await
            }
            _ => Drift::default(),
        };
        Ok((found, drift))
    };
    let names: Vec<_> = application.members.keys().cloned().collect();
    let refreshing: Vec<_> = names.iter().map(refresh).collect();
    let findings = join_all(refreshing).await;
    application.members.clear();
    let mut drifts = Vec::new();
    for (name, finding) in names.into_iter().zip(findings) {
        match finding.map_err(|error| failure(&name, error))? {
            (Found::Member(member), drift) => {
                mode.report(diags, (&application.namespace, &name), &drift);
                drifts.push(drift.lines);
                application.members.insert(name, *member);
            }
            (Found::Stranger, _) => {
                let detail = "Something else has installed a release of that name. The application leaves it alone.";
                Problem::new(
                    format!("The release {}/{name} is no longer this application's", application.namespace),
                    detail,
                )
                .warn(diags);
            }
            (Found::Gone, _) => {}
        }
    }
    let (mut state, private) = state.with_members(private, application);
    for (entry, lines) in state.releases.iter_mut().flat_map(|releases| releases.values_mut()).zip(drifts) {
        entry.drift = Value::Value(lines);
    }
    Ok((state, private))
}
