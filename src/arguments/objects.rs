//! `extra_manifests` and `patches`.

use engine::render::{ExtraManifest, Patch, Transform};
use serde::{Deserialize, Serialize};
use tf_provider::value::Value;
use tfplugin::schema::{Named, Text, list_of, optional};

use super::{ChartArguments, Known, Unresolved, indexed, known};
use crate::problem::Problem;

type Texts = Value<Vec<Value<String>>>;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ObjectArguments {
    pub(crate) extra_manifests: Texts,
    pub(crate) patches: Texts,
}

impl ObjectArguments {
    /// With `chart`, which these make optional.
    #[rustfmt::skip]
    pub(crate) fn schema() -> Vec<Named> {
        vec![
            optional("chart", Text, "A folder or `.tgz` file, a name in `repository`, `alias/name`, an archive's URL or an `oci://` reference. With a Git `repository`, a folder in it. Required unless `extra_manifests` is set."),
            optional("extra_manifests", list_of(Text), "YAML objects that become part of the release. They are text, never templates."),
            optional("patches", list_of(Text), "YAML texts that edit the rendered objects and hooks, in order: a strategic merge patch that names its object, or `{target, patch}` as in Kustomize."),
        ]
    }

    /// The extra objects come first, so that patches reach them too. `of` follows the arguments' names in messages.
    pub(crate) fn transforms(&self, of: &str) -> Known<Vec<Transform>> {
        let mut extra = parse_texts("extra_manifests", of, &self.extra_manifests, ExtraManifest::parse)?;
        extra.retain(|manifest| !manifest.is_empty());
        let patches = parse_texts("patches", of, &self.patches, Patch::parse)?.concat();
        let patches = (!patches.is_empty()).then_some(Transform::Patches(patches));
        Ok(extra.into_iter().map(Transform::Extra).chain(patches).collect())
    }

    /// Refuses a release with nothing to install, and one that says where to find a chart that it lacks.
    pub(crate) fn check_chart(&self, chart: &ChartArguments) -> Known<()> {
        let detail = match known(&chart.chart)? {
            Some(name) if name.trim().is_empty() => "chart must not be empty.",
            None if self.extra_manifests.is_null() => "chart is required, unless extra_manifests is set.",
            None if chart.repository.is_value() || chart.version.is_value() => {
                "repository and version belong to a chart. Set chart, or remove them."
            }
            _ => return Ok(()),
        };
        Err(Problem::invalid("chart", detail).into())
    }
}

/// Reports a fault in a known text even while another is unknown.
fn parse_texts<T>(
    name: &'static str,
    of: &str,
    texts: &Texts,
    parse: fn(&str, usize, &str) -> Result<T, String>,
) -> Known<Vec<T>> {
    let (mut parsed, mut is_known) = (Vec::new(), true);
    for item in indexed(texts) {
        let Ok((index, text)) = item else {
            is_known = false;
            continue;
        };
        let invalid = |fault| Problem::new(format!("Invalid {name}{of}[{index}]"), fault);
        parsed.push(parse(&format!("{name}{of}"), index, text).map_err(invalid)?);
    }
    if is_known { Ok(parsed) } else { Err(Unresolved::Unknown) }
}
