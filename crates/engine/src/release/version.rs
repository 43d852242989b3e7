//! Which chart a release gets, and what stands in for it while its source does not give it.

use std::sync::Arc;

use chart::model::{Chart, File};
use sources::{Loaded, Request};

use crate::{Error, Session, Warning, blocking};

/// The name of the chart of a release that has only `extra_manifests`. It is stored in records.
pub const NO_CHART: &str = "extra-manifests";

/// The chart of such a release.
pub fn chart_without_templates() -> Arc<Chart> {
    let data = format!("apiVersion: v2\nname: {NO_CHART}\nversion: 0.0.0\n").into_bytes().into();
    Chart::from_files(vec![File { name: "Chart.yaml".into(), data }]).expect("the chart is a constant").into()
}

/// The chart that a release runs.
pub struct Installed {
    /// The chart's name.
    pub name: String,
    /// Its version.
    pub version: String,
    /// Whether it came from the same place as is asked now.
    pub from_same_source: bool,
    /// Its digest, where that is known.
    pub digest: Option<String>,
    /// Its commit, if it came from Git.
    pub commit: Option<String>,
    /// Absent where the source or the version has been edited, so that a failure may be a mistake in the edit.
    pub fallback: Option<Fallback>,
}

/// The revision whose record holds a copy of the installed chart.
pub struct Fallback {
    /// The release's namespace.
    pub namespace: String,
    /// Its name.
    pub release: String,
    /// The revision.
    pub revision: u32,
    /// Whether the login and the certificates are unedited too, so that a refusal is no mistake of the user's either.
    pub has_same_access: bool,
}

/// The chart for a release.
#[derive(Clone)]
pub struct ChosenChart {
    /// The chart.
    pub chart: Arc<Chart>,
    /// Its commit, if it comes from Git.
    pub commit: Option<String>,
    /// Why `chart` is only the copy from the release's record. That has no subcharts: it can show that no revision is
    /// needed, but cannot make one.
    pub unavailable: Option<sources::Error>,
}

/// The chart of the release's last revision; `None` where there is no such release.
pub async fn installed(session: &Session, namespace: &str, name: &str) -> Result<Option<Installed>, Error> {
    let last = session.store()?.last(namespace, name).await?;
    Ok(last.map(|last| {
        let chart = last.release.chart.label();
        Installed {
            name: chart.name,
            version: chart.version,
            from_same_source: false,
            digest: None,
            commit: None,
            fallback: None,
        }
    }))
}

/// Loads the chart. An installed version that still satisfies `request` stays, so that an
/// unrelated edit never drags in a new chart.
pub async fn choose_chart(
    session: &Session,
    request: &Request,
    installed: Option<&Installed>,
    warnings: &mut Vec<Warning>,
) -> Result<ChosenChart, Error> {
    if request.chart.is_empty() {
        return Ok(ChosenChart { chart: chart_without_templates(), commit: None, unavailable: None });
    }
    let cause = match load(session, request, installed).await {
        Ok(loaded) => return accept(loaded, request, installed, warnings),
        Err(cause) => cause,
    };
    let Some(installed @ Installed { fallback: Some(fallback), .. }) = installed else { return Err(cause.into()) };
    let is_gone = cause.is_outage() || cause.is_not_found() || (cause.is_denied() && fallback.has_same_access);
    if !is_gone || request.is_local() || !request.accepts(&installed.version) {
        return Err(cause.into());
    }
    let warn = |outcome: &str| {
        Warning::new(format!("The chart of {} cannot be fetched", fallback.release), format!("{cause}\n\n{outcome}"))
    };
    if let Some(commit) = installed.commit.clone()
        && let Some(loaded) = session.sources.load_cached(&Request { commit, ..request.clone() }).await
    {
        warnings.push(warn("The installed commit is used, from the cache."));
        return accept(loaded, request, Some(installed), warnings);
    }
    let Some(chart) = from_record(session, installed, fallback).await? else {
        return Err(Error::ChartUnavailable { cause, is_needed: false });
    };
    warnings.push(warn("The release needs it only for a new revision."));
    Ok(ChosenChart { chart: chart.into(), commit: installed.commit.clone(), unavailable: Some(cause) })
}

async fn load(session: &Session, request: &Request, installed: Option<&Installed>) -> Result<Loaded, sources::Error> {
    if let Some(installed) = installed.filter(|installed| !request.is_exact() && request.accepts(&installed.version)) {
        match session.sources.load(&request.pinned(&installed.version)).await {
            Ok(loaded) if loaded.chart.metadata().name == installed.name => return Ok(loaded),
            Ok(_) => {}
            // The version may be that of another chart, or one that the new source never had.
            Err(error) if error.is_not_found() => {
                let newest = session.sources.load(request).await?;
                let is_gone = installed.from_same_source && newest.chart.metadata().name == installed.name;
                return if is_gone { Err(error) } else { Ok(newest) };
            }
            Err(error) => return Err(error),
        }
    }
    session.sources.load(request).await
}

fn accept(
    loaded: Loaded,
    request: &Request,
    installed: Option<&Installed>,
    warnings: &mut Vec<Warning>,
) -> Result<ChosenChart, Error> {
    warnings.extend(Warning::of_source(&loaded));
    let Loaded { chart, mut commit, .. } = loaded;
    // A path, an archive's URL or a commit holds one version, whichever was asked for.
    let found = &chart.metadata().version;
    if !request.version.trim().is_empty() && !request.accepts(found) {
        return Err(Error::VersionMismatch { found: found.clone(), wanted: request.version.clone() });
    }
    // A branch may move without touching the chart, which must plan nothing.
    if let Some(installed) = installed
        && installed.from_same_source
        && installed.digest.as_deref() == Some(chart.digest())
    {
        commit = installed.commit.clone().or(commit);
    }
    Ok(ChosenChart { chart, commit, unavailable: None })
}

/// `None` where the record cannot be had, or nothing says which digest the whole chart has.
async fn from_record(session: &Session, installed: &Installed, fallback: &Fallback) -> Result<Option<Chart>, Error> {
    let Ok(store) = session.store() else { return Ok(None) };
    let Some(record) = store.get(&fallback.namespace, &fallback.release, fallback.revision).await? else {
        return Ok(None);
    };
    let digest = record.metadata.as_ref().map(|metadata| metadata.chart_digest.clone()).or(installed.digest.clone());
    Ok(blocking(move || Chart::from_record(&serde_json::from_str(record.release.chart.json()).ok()?, digest?)).await)
}
