//! `Chart.lock`, which keeps a dependency's range from moving between runs.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use chart::model::{Chart, Dependency, Lock};
use url::Url;

use crate::digest::Digest;
use crate::versions::Wanted;

/// The lock file is part of the chart, so a real date would make each fresh checkout an upgrade.
const GENERATED: &str = "1970-01-01T00:00:00Z";

/// The newest locked version of `dependency` that `Chart.yaml` still allows.
pub(super) fn version<'a>(chart: &'a Chart, dependency: &Dependency) -> Option<&'a str> {
    let is_same = |locked: &&Dependency| {
        locked.name == dependency.name
            && locked.repository.trim_end_matches('/') == dependency.repository.trim_end_matches('/')
    };
    let versions: Vec<_> = chart.lock()?.dependencies.iter().filter(is_same).map(|locked| &*locked.version).collect();
    Some(versions[Wanted::new(&dependency.version, false).select(&dependency.name, &versions).ok()?])
}

/// Whether a later run could fetch another version.
pub(super) fn may_move(chart: &Chart, dependency: &Dependency) -> bool {
    !dependency.repository.starts_with("file://")
        && !Wanted::new(&dependency.version, false).is_exact()
        && version(chart, dependency).is_none()
}

/// Writes the file as `helm dependency build` expects it. A read-only folder goes without.
pub(super) fn write(folder: &Path, chart: &Chart, declared: &[Dependency], fetched: &[Arc<Chart>]) {
    let name = if chart.metadata().api_version == "v1" { "requirements.lock" } else { "Chart.lock" };
    let subcharts: Vec<_> = fetched.iter().chain(chart.subcharts()).collect();
    let locked = declared.iter().map(|dependency| locked(dependency, &subcharts)).collect();
    if let Err(cause) = save(&folder.join(name), declared, locked) {
        tracing::warn!("cannot write {name} in {}, so its dependencies may move: {cause}", folder.display());
    }
}

fn locked(dependency: &Dependency, subcharts: &[&Arc<Chart>]) -> Dependency {
    let same_name = subcharts.iter().map(|subchart| subchart.metadata()).filter(|held| held.name == dependency.name);
    let versions: Vec<_> = same_name.map(|held| held.version.as_str()).collect();
    let selected = Wanted::new(&dependency.version, false).select(&dependency.name, &versions);
    Dependency {
        name: dependency.name.clone(),
        repository: dependency.repository.clone(),
        version: selected.map_or(dependency.version.as_str(), |at| versions[at]).to_owned(),
        ..Dependency::default()
    }
}

fn save(path: &Path, declared: &[Dependency], locked: Vec<Dependency>) -> Result<(), Box<dyn Error>> {
    if locked.iter().any(|dependency| Url::parse(&dependency.repository).is_ok_and(|url| url.password().is_some())) {
        return Err("a repository's URL holds a password".into());
    }
    // Helm hashes Go's JSON, which escapes these three.
    let json = serde_json::to_string(&[declared, &locked])?;
    let digest = Digest::of(json.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026"));
    let lock = Lock { generated: GENERATED.into(), digest: digest.to_string(), dependencies: locked };
    Ok(std::fs::write(path, chart::yaml::write(&serde_json::to_value(lock)?))?)
}
