//! The steps between a chart's templates and the manifest.

use chart::model::Chart;
use chart::render::{ReleaseInfo, Rendered};
use serde_json::{Value, json};

use super::{ExtraManifest, Patch, PostRenderer, Values, patches};
use crate::storage::Labels;
use crate::{Error, blocking};

/// A step that rewrites a rendered manifest.
#[derive(Clone, PartialEq)]
pub enum Transform {
    /// Adds objects.
    Extra(ExtraManifest),
    /// Edits objects and hooks, in order.
    Patches(Vec<Patch>),
    /// Puts the files of `crds/` first. It must not precede those two, which write the manifest anew.
    IncludeCrds,
    /// Passes it through a program.
    PostRenderer(PostRenderer),
}

impl Transform {
    /// Whether its output follows from the manifest and the arguments alone, so that a plan can show its effect.
    pub fn is_pure(&self) -> bool {
        !matches!(self, Self::PostRenderer(_))
    }

    /// What its output depends on, besides the manifest. Text that may be secret enters under the release's `key`.
    pub(crate) fn fingerprint(&self, key: &str) -> Value {
        let keyed = |content: Value| Labels::digest(&json!([key, content]).to_string()).into();
        match self {
            Self::Extra(extra) => keyed(extra.content()),
            Self::Patches(patches) => keyed(patches.iter().map(Patch::content).collect()),
            Self::IncludeCrds => "crds".into(),
            Self::PostRenderer(program) => program.fingerprint(),
        }
    }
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
        rendered = match transform {
            Transform::Extra(extra) => extra.add_to(rendered, &chart.metadata().name, release.helm_version)?,
            Transform::Patches(list) => {
                let (list, release) = (list.clone(), release.clone());
                blocking(move || patches::apply(&list, rendered, &release)).await?
            }
            Transform::IncludeCrds => Rendered { manifest: rendered.crd_manifest() + &rendered.manifest, ..rendered },
            Transform::PostRenderer(program) => {
                let widened = values.widened_by(&rendered, chart, &release.name, &release.namespace);
                let redactor = &widened.as_deref().unwrap_or(values).redactor;
                program.rewrite(rendered, release.helm_version, redactor).await?
            }
        };
    }
    Ok(rendered)
}
