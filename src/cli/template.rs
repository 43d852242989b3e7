//! `template`: prints what `helm template` prints.

use std::sync::Arc;

use anyhow::bail;
use chart::render::{HookEvent, Listing, Rendered};
use chart::values::Cloak;
use engine::render::{self, PostRenderer, Seed, Transform, Values};

use super::chart_flags::ChartFlags;
use super::output::print;
use super::release_flags::ReleaseFlags;
use super::value_flags::ValueFlags;
use crate::arguments::release_name_fault;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The release's name. With no CHART after it, it is the chart, and the name is `release-name`
    name: String,
    /// A folder or .tgz file, a name in --repo, alias/name, an archive's URL or an oci:// reference
    chart: Option<String>,
    /// Print only the documents of these templates, such as templates/service.yaml
    #[arg(short, long, value_name = "PATTERN")]
    show_only: Vec<String>,
    /// Print the files of crds/ too
    #[arg(long)]
    include_crds: bool,
    /// Leave hooks out
    #[arg(long)]
    no_hooks: bool,
    /// Leave test hooks out
    #[arg(long)]
    skip_tests: bool,
    /// Render with .Release.IsUpgrade instead of .Release.IsInstall
    #[arg(long)]
    is_upgrade: bool,
    /// Do not check the values against the chart's values.schema.json
    #[arg(long)]
    skip_schema_validation: bool,
    /// A program that reads the manifest and prints a changed one
    #[arg(long, value_name = "PROGRAM")]
    post_renderer: Option<String>,
    /// An argument for that program
    #[arg(long, value_name = "ARGUMENT", requires = "post_renderer", allow_hyphen_values = true)]
    post_renderer_args: Vec<String>,
    #[command(flatten)]
    release: ReleaseFlags,
    #[command(flatten)]
    values: ValueFlags,
    #[command(flatten)]
    source: ChartFlags,
}

pub(super) async fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let rendered = render(arguments).await?;
    let hooks = rendered.hooks.iter().filter(|_| !arguments.no_hooks);
    let hooks = hooks.filter(|hook| !(arguments.skip_tests && hook.events.contains(&HookEvent::Test)));
    let listing = Listing::new(&rendered.manifest, hooks);
    if arguments.show_only.is_empty() {
        return Ok(print(listing.as_str())?);
    }
    let shown = listing.show_only(&arguments.show_only, arguments.release.helm_version.unwrap_or_default())?;
    Ok(shown.iter().try_for_each(|document| print(format_args!("---\n{}\n", document.text)))?)
}

async fn render(arguments: &Arguments) -> anyhow::Result<Rendered> {
    let (name, chart) = match &arguments.chart {
        Some(chart) => (arguments.name.as_str(), chart),
        None => ("release-name", &arguments.name),
    };
    if let Some(fault) = release_name_fault(name) {
        bail!(fault);
    }
    let inputs = arguments.values.inputs()?;
    let chart = arguments.source.load(chart).await?;
    let mut options = arguments.release.options(name);
    options.release.is_upgrade = arguments.is_upgrade;
    options.skip_schema_validation = arguments.skip_schema_validation;

    let resolved = render::resolve(inputs, Some(chart.clone()), options.clone(), Seed::Optional(None)).await?;
    let values = Arc::new(Values::new(resolved, Cloak::default()));
    for warning in values.advice(Some(chart.clone())).await {
        eprintln!("Warning: {}", warning.detail);
    }
    let mut transforms = Vec::from_iter(arguments.include_crds.then_some(Transform::IncludeCrds));
    if let Some(program) = arguments.post_renderer.clone() {
        transforms.push(Transform::PostRenderer(PostRenderer { program, args: arguments.post_renderer_args.clone() }));
    }
    let rendered = render::render(&chart, &values, options, &transforms).await?;
    if let Some(warning) = values.exponents(&rendered, name) {
        eprintln!("Warning: {}", warning.detail);
    }
    Ok(rendered)
}
