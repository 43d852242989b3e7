//! From a chart and layers of values to a manifest.
//!
//! Plans, applies, both data sources and the commands all take this one path: [`Spec::gather`] the layers, [`resolve`]
//! them, then [`render`] the chart and pass it through the transforms.

mod postrender;
mod references;
mod values;

use std::sync::Arc;

use chart::model::Chart;
use chart::render::{Options, ReleaseInfo, Rendered};
use chart::values::Inputs;

use crate::{Error, blocking};
pub use postrender::PostRenderer;
pub use references::{Reference, ReferenceKind};
pub use values::{Seed, Values, resolve};

/// What the user says about one release, besides its chart.
#[derive(Clone)]
pub struct Spec {
    /// The release's name.
    pub name: String,
    /// The release's namespace.
    pub namespace: String,
    /// The layers that the user wrote.
    pub inputs: Inputs,
    /// The layers that are in the cluster.
    pub references: Vec<Reference>,
    /// What rewrites the manifest, in order.
    pub transforms: Vec<Transform>,
    /// Whether the notes of subcharts follow those of the chart.
    pub subchart_notes: bool,
    /// Whether the values may break the chart's `values.schema.json`.
    pub skip_schema_validation: bool,
}

impl Spec {
    /// `options`, with what it says about rendering.
    pub fn options(&self, options: Options) -> Options {
        Options { subchart_notes: self.subchart_notes, skip_schema_validation: self.skip_schema_validation, ..options }
    }
}

/// A step that rewrites a rendered manifest.
#[derive(Clone, PartialEq, Eq)]
pub enum Transform {
    /// Puts the files of `crds/` first.
    IncludeCrds,
    /// Passes it through a program.
    PostRenderer(PostRenderer),
}

impl Transform {
    /// Whether its output follows from the manifest and the arguments alone, so that a plan can show its effect.
    pub fn is_pure(&self) -> bool {
        !matches!(self, Self::PostRenderer(_))
    }

    /// What its output depends on, besides the manifest.
    pub(crate) fn fingerprint(&self) -> serde_json::Value {
        match self {
            Self::IncludeCrds => "crds".into(),
            Self::PostRenderer(program) => program.fingerprint(),
        }
    }
}

/// Renders the chart, and rewrites the manifest by each transform. An error names the layer behind each schema
/// violation, and quotes no secret.
pub async fn render(
    chart: &Arc<Chart>,
    values: &Arc<Values>,
    options: Options,
    transforms: &[Transform],
) -> Result<Rendered, Error> {
    let release = options.release.clone();
    let (shared_chart, shared_values) = (chart.clone(), values.clone());
    let rendered =
        match blocking(move || chart::render::render(&shared_chart, &shared_values.resolved.values, &options)).await {
            Ok(rendered) => rendered,
            Err(error) => {
                let values = values.probed(chart, &release.name, &release.namespace).await;
                let origin = |path: &str| Some(values.resolved.source_of(&path.parse().ok()?).to_string());
                let message = error.explain(&origin, &|text| values.redactor.redact(text));
                return Err(Error::Render { message, influences: error.influences() });
            }
        };
    transform(rendered, chart, values, &release, transforms).await
}

/// Rewrites what `chart` gave by each transform.
pub(crate) async fn transform(
    mut rendered: Rendered,
    chart: &Chart,
    values: &Values,
    release: &ReleaseInfo,
    transforms: &[Transform],
) -> Result<Rendered, Error> {
    let mut transforms = Vec::from_iter(transforms);
    if release.helm_version.behavior().post_renders_hooks && !transforms.iter().all(|transform| transform.is_pure()) {
        // Such a post-renderer is not given `crds/`.
        transforms.sort_by_key(|transform| **transform == Transform::IncludeCrds);
    }
    for transform in transforms {
        match transform {
            Transform::IncludeCrds => rendered.manifest = rendered.crd_manifest() + &rendered.manifest,
            Transform::PostRenderer(program) => {
                let widened = values.widened_by(&rendered, chart, &release.name, &release.namespace);
                let redactor = &widened.as_deref().unwrap_or(values).redactor;
                rendered = program.rewrite(rendered, release.helm_version, redactor).await?;
            }
        }
    }
    Ok(rendered)
}
