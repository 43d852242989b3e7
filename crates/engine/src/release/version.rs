//! Which version of a chart a release gets.

use std::sync::Arc;

use chart::model::Chart;
use sources::Request;

use crate::{Error, Session};

/// The chart that a release runs.
pub struct Installed {
    /// The chart's name.
    pub name: String,
    /// Its version.
    pub version: String,
    /// Whether it was asked for in the same way, from the same place, as now.
    pub from_same_source: bool,
}

/// The chart of the release's last revision; `None` where there is no such release.
pub async fn installed(session: &Session, namespace: &str, name: &str) -> Result<Option<Installed>, Error> {
    let last = session.store()?.last(namespace, name).await?;
    Ok(last.map(|last| {
        let chart = last.release.chart.label();
        Installed { name: chart.name, version: chart.version, from_same_source: false }
    }))
}

/// Loads the chart. An installed version that still satisfies `request` stays, so that an
/// unrelated edit never drags in a new chart.
pub async fn choose_chart(
    session: &Session,
    request: &Request,
    installed: Option<&Installed>,
) -> Result<Arc<Chart>, Error> {
    if let Some(installed) = installed.filter(|installed| !request.is_exact() && request.accepts(&installed.version)) {
        match session.sources.load(&request.pinned(&installed.version)).await {
            Ok(chart) if chart.metadata().name == installed.name => return checked(chart, request),
            Ok(_) => {}
            // The version may be that of another chart, or one that the new source never had.
            Err(error) if error.is_not_found() => {
                let newest = session.sources.load(request).await?;
                let is_gone = installed.from_same_source && newest.metadata().name == installed.name;
                return if is_gone { Err(error.into()) } else { checked(newest, request) };
            }
            Err(error) => return Err(error.into()),
        }
    }
    checked(session.sources.load(request).await?, request)
}

/// A path or an archive's URL holds one version, whichever was asked for.
fn checked(chart: Arc<Chart>, request: &Request) -> Result<Arc<Chart>, Error> {
    let found = &chart.metadata().version;
    if request.version.trim().is_empty() || request.accepts(found) {
        return Ok(chart);
    }
    Err(Error::VersionMismatch { found: found.clone(), wanted: request.version.clone() })
}
