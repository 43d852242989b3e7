//! The `values` command: prints merged values, or where each of them came from.

use std::fmt::Write as _;
use std::sync::Arc;

use anyhow::{Context, Result};
use chart::render::Options;
use chart::values::{Cloak, Interpret, Path, Resolved};
use engine::kube::{self, Cluster};
use engine::render::{self, Seed, Values};
use engine::storage::{DriverKind, Store};

use super::chart_flags::ChartFlags;
use super::output::print;
use super::release_flags::ReleaseFlags;
use super::value_flags::ValueFlags;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A chart, whose defaults then lie under the values
    chart: Option<String>,
    /// For each leaf, print the layer and line that set it and what it overrode
    #[arg(long)]
    explain: bool,
    /// Leave out the chart's defaults: print what a release would store, and `helm get values` give
    #[arg(long)]
    no_defaults: bool,
    /// The release that interpreted values see
    #[arg(long, default_value = "release-name")]
    name: String,
    /// Interpret as for a first install, not as for an upgrade of the live release
    #[arg(long)]
    install: bool,
    /// Interpret without a cluster: there is no live release, and `lookup` finds nothing
    #[arg(long)]
    offline: bool,
    #[command(flatten)]
    release: ReleaseFlags,
    #[command(flatten)]
    source: ChartFlags,
    #[command(flatten)]
    values: ValueFlags,
}

pub(super) async fn run(arguments: &Arguments) -> Result<()> {
    let inputs = arguments.values.inputs()?;
    let chart = match &arguments.chart {
        Some(chart) => Some(arguments.source.load(chart).await?),
        None => None,
    };
    let offline = arguments.release.options(&arguments.name);
    // Only expressions can see a cluster.
    let store = if arguments.offline || inputs.interpret == Interpret::Off { None } else { store()? };
    let (options, seed) = match store {
        Some(store) => live(&store, offline, arguments.install)
            .await
            .context("cannot read the cluster (--offline does without it)")?,
        None => (offline, None),
    };
    let resolved = render::resolve(inputs, chart.clone(), options, Seed::Optional(seed)).await?;
    let values = Arc::new(Values::new(resolved, Cloak::Declared));
    for warning in values.advice(chart.clone()).await {
        eprintln!("Warning: {}", warning.detail);
    }
    let resolved = match chart.filter(|_| !arguments.no_defaults) {
        Some(chart) => &values.resolved.clone().with_defaults(&chart)?,
        None => &values.resolved,
    };
    let text = if arguments.explain { explain(resolved) } else { chart::yaml::write(&resolved.values) };
    Ok(print(text)?)
}

/// The cluster that the provider's `KUBE_*` variables name or, failing those, the one that `helm` would use.
fn store() -> Result<Option<Store>> {
    let mut settings = kube::Settings::default().with_environment()?;
    if settings.host.is_none() && settings.config_path.is_none() && settings.config_paths.is_empty() {
        let default = || std::env::home_dir().map(|home| home.join(".kube").join("config").into());
        let paths = std::env::var_os("KUBECONFIG").or_else(default).unwrap_or_default();
        let existing = std::env::split_paths(&paths).filter(|path| path.is_file());
        settings.config_paths = existing.map(|path| path.display().to_string()).collect();
        if settings.config_paths.is_empty() {
            return Ok(None);
        }
    }
    let driver =
        std::env::var("HELM_DRIVER").ok().filter(|name| !name.is_empty()).map(|name| name.parse::<DriverKind>());
    Ok(Some(Store::new(Cluster::new(settings), driver.transpose()?.unwrap_or_default())))
}

/// What the next revision would see, and the key that its random values would be drawn from.
async fn live(store: &Store, offline: Options, install: bool) -> Result<(Options, Option<String>)> {
    let cluster = store.cluster();
    let capabilities = Arc::new(cluster.capabilities().await?);
    let mut options = Options { capabilities, lookup: Some(cluster.lookup()), ..offline };
    let release = &mut options.release;
    let last = if install { None } else { store.last(&release.namespace, &release.name).await? };
    let Some(last) = last else { return Ok((options, None)) };
    (release.revision, release.is_upgrade) = (last.release.revision + 1, true);
    let key = store.last_metadata(&release.namespace, &release.name).await?.map(|metadata| metadata.key);
    Ok((options, key))
}

fn explain(resolved: &Resolved) -> String {
    // Not Go's JSON, which would escape `<`, `>` and `&`; but its numbers, which have no `.0`.
    let shown =
        |value: &serde_json::Value| if value.is_string() { value.to_string() } else { chart::json::to_string(value) };
    let mut text = String::new();
    for path in Path::leaves(&resolved.values) {
        let Some(value) = path.get(&resolved.values) else { continue };
        _ = writeln!(text, "{path}: {}  # {}", shown(value), resolved.source_of(&path));
        for old in resolved.overridden_at(&path).iter().rev() {
            _ = writeln!(text, "  # overrides {} from {}", shown(&old.value), old.source);
        }
    }
    text
}
