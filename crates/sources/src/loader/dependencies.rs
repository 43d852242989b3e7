//! Dependencies that a chart declares but does not hold, or holds in another version: refused, or fetched with
//! `dependency_update`.
//!
//! Fetched charts stay in the cache and in memory. The only file written to a chart's folder is its lock file.

use std::path::Path;
use std::sync::Arc;

use chart::model::{Chart, Dependency};
use futures::future::try_join_all;

use super::{Found, Sources, Stored, lock};
use crate::location::Location;
use crate::versions::Wanted;
use crate::{Error, Request};

pub(super) async fn complete(
    sources: &Sources,
    found: Found,
    update: bool,
    warnings: &mut Vec<String>,
) -> Result<Arc<Chart>, Error> {
    let folder = match &found.stored {
        Stored::Path(path) if path.is_dir() => Some(path.as_path()),
        _ => None,
    };
    let mut missing: Vec<_> = found.chart.missing_dependencies().iter().map(|missing| missing.name.as_str()).collect();
    if let (true, Some(folder)) = (update, folder) {
        let declared = found.chart.metadata().dependencies.iter();
        missing.extend(declared.filter(|it| is_outdated(&found.chart, folder, it)).map(|it| it.name.as_str()));
    }
    if missing.is_empty() {
        return Ok(found.chart);
    }
    if !update {
        return Err(refusal(&found.chart, &missing));
    }
    let declared = with_urls(sources, &found.chart.metadata().dependencies).await?;
    let missing: Vec<_> = declared.iter().filter(|dependency| missing.contains(&dependency.name.as_str())).collect();
    let mut fetches = Vec::new();
    for dependency in &missing {
        fetches.push(async {
            let step = format!("cannot fetch the dependency {:?}", dependency.name);
            let outcome = fetch(sources, &found.chart, folder, dependency).await;
            outcome.map_err(|error| error.during(step).blaming("dependency_update"))
        });
    }
    let mut fetched = Vec::new();
    for dependency in try_join_all(fetches).await? {
        warnings.extend(dependency.warnings);
        fetched.push(dependency.chart);
    }
    if let Some(folder) = folder
        && missing.iter().any(|dependency| lock::may_move(&found.chart, dependency))
    {
        lock::write(folder, &found.chart, &declared, &fetched);
    }
    // Read again: the first copy is shared, and lacks the lock file that later runs will find.
    Ok(with_subcharts(sources.read(&found.stored).await?, &fetched))
}

/// Whether `helm dependency build` would replace what `charts/` holds of a dependency.
fn is_outdated(chart: &Chart, folder: &Path, dependency: &Dependency) -> bool {
    if let Some(path) = dependency.repository.strip_prefix("file://") {
        let source = folder.join(path);
        return source.is_dir() && !source.starts_with(folder.join("charts"));
    }
    let wanted = Wanted::new(lock::version(chart, dependency).unwrap_or(&dependency.version), false);
    let fits =
        |held: &Arc<Chart>| held.metadata().name == dependency.name && wanted.allows_given(&held.metadata().version);
    !dependency.repository.is_empty() && !chart.subcharts().iter().any(fits)
}

fn with_subcharts(mut chart: Chart, fetched: &[Arc<Chart>]) -> Arc<Chart> {
    for subchart in fetched {
        chart.remove_subcharts(&subchart.metadata().name);
    }
    for (position, subchart) in fetched.iter().enumerate() {
        // One chart may be declared under several aliases.
        if !fetched[..position].iter().any(|earlier| Arc::ptr_eq(earlier, subchart)) {
            chart.add_subchart(subchart.clone());
        }
    }
    Arc::new(chart)
}

fn refusal(chart: &Chart, missing: &[&str]) -> Error {
    let message = format!(
        "the chart {} has dependencies that are found in Chart.yaml, but missing in charts/ directory: {}. \
         Run `helm dependency build` on it, or set dependency_update = true",
        chart.metadata().name,
        missing.join(", ")
    );
    Error::new("chart", message)
}

/// Replaces `@name` and `alias:name` by the repository's URL, which is what a lock file holds.
async fn with_urls(sources: &Sources, declared: &[Dependency]) -> Result<Vec<Dependency>, Error> {
    let mut declared = declared.to_vec();
    for dependency in &mut declared {
        if let Some(alias) = dependency.repository.strip_prefix('@').or(dependency.repository.strip_prefix("alias:")) {
            dependency.repository = sources.repositories.config().await?.url_of(alias)?.to_owned();
        }
    }
    Ok(declared)
}

async fn fetch(
    sources: &Sources,
    parent: &Chart,
    folder: Option<&Path>,
    dependency: &Dependency,
) -> Result<Found, Error> {
    let request = Request {
        chart: dependency.name.clone(),
        repository: dependency.repository.clone(),
        version: lock::version(parent, dependency).unwrap_or(&dependency.version).to_owned(),
        ..Request::default()
    };
    let refuse = |cause: &str| Err(Error::new("chart", cause));
    let location = match (dependency.repository.strip_prefix("file://"), folder) {
        (Some(path), Some(folder)) => Location::Local(folder.join(path)),
        (Some(_), None) => return refuse("a packed chart cannot refer to a folder"),
        (None, _) => match Location::of(&request)? {
            remote @ (Location::Repository { .. } | Location::Registry(_)) => remote,
            _ => return refuse("it has no repository that is a URL or an @alias, so it must lie in charts/"),
        },
    };
    let found = sources.find(location, &request).await?;
    let chart = &found.chart;
    let (name, version, range) = (&chart.metadata().name, &chart.metadata().version, &dependency.version);
    if *name != dependency.name || !Wanted::new(range, false).allows_given(version) {
        return refuse(&format!("its repository holds {name} {version}, but Chart.yaml asks for {range:?}"));
    }
    Ok(found)
}
