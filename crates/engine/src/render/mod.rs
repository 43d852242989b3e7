//! From a chart and layers of values to a manifest.
//!
//! Plans, applies, both data sources and the commands all take this one path: [`Spec::gather`] the layers, [`resolve`]
//! them, then [`render`] the chart and pass it through the transforms.

mod extra;
mod patches;
mod postrender;
mod references;
mod transform;
mod values;
mod written;

use std::sync::Arc;

use chart::HelmVersion;
use chart::model::Chart;
use chart::render::{Options, Rendered};
use chart::values::Inputs;

use crate::{Error, blocking};
pub use extra::ExtraManifest;
pub(crate) use extra::extra_objects;
pub use patches::Patch;
pub use postrender::PostRenderer;
pub use references::{Reference, ReferenceKind};
pub use transform::Transform;
pub(crate) use transform::transform;
pub use values::{Seed, Values, resolve};

/// What the user says about one release, besides its chart.
#[derive(Clone)]
pub struct Spec {
    /// The release's name.
    pub name: String,
    /// The release's namespace.
    pub namespace: String,
    /// The version of Helm that the resource or the provider names.
    pub helm_version: Option<HelmVersion>,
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

    /// Its transforms without the post-renderer.
    pub(crate) fn pure_transforms(&self) -> Vec<Transform> {
        self.transforms.iter().filter(|transform| transform.is_pure()).cloned().collect()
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
