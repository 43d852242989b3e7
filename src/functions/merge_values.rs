//! `provider::helm::merge_values`.

use async_trait::async_trait;
use chart::render::{Options, ReleaseInfo};
use chart::values::{Body, Inputs, Layer};
use engine::render::{self, Seed};
use tf_provider::schema::{FunctionSchema, Type};
use tf_provider::{Diagnostics, Function};

use super::{parameter, signature};
use crate::problem::Report;

pub(crate) struct MergeValues;

#[async_trait]
impl Function for MergeValues {
    type Input<'a> = (Vec<Option<String>>,);
    type Output<'a> = String;

    fn schema(&self, _: &mut Diagnostics) -> Option<FunctionSchema> {
        Some(signature(
            parameter(
                "values",
                Type::List(Box::new(Type::String)),
                "Layers of YAML, lowest first. Null and empty ones are skipped.",
            ),
            Type::String,
            "Deep-merges layers of YAML",
            "Merges layers as the `values` of `helm_release` are merged, and gives the result as YAML. Merge directives \
             act on the earlier layers alone, since there is no chart. Nothing is cloaked: Terraform marks the result \
             as sensitive if any layer is.",
        ))
    }

    async fn call<'a>(&self, diags: &mut Diagnostics, (texts,): Self::Input<'a>) -> Option<String> {
        let layer =
            |(index, text): (usize, Option<String>)| Some(Layer::plain(format!("values[{index}]"), Body::Yaml(text?)));
        let inputs = Inputs { layers: texts.into_iter().enumerate().filter_map(layer).collect(), ..Inputs::default() };
        // Nothing is interpreted, so nothing sees the release.
        let options = Options::offline(ReleaseInfo::install("", ""));
        let resolved = render::resolve(inputs, None, options, Seed::Optional(None)).await.report(diags)?;
        Some(chart::yaml::write(&resolved.values))
    }
}
