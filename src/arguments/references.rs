//! The `values_from` block.

use engine::render::{Reference, ReferenceKind};
use serde::{Deserialize, Serialize};
use tf_provider::schema::Block;
use tf_provider::value::Value;
use tfplugin::schema::{Bool, Text, block, optional, required};

use super::set::required_field;
use super::{Known, known};
use crate::problem::Problem;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ValuesFrom {
    kind: Value<String>,
    name: Value<String>,
    key: Value<String>,
    target_path: Value<String>,
    optional: Value<bool>,
}

impl ValuesFrom {
    #[rustfmt::skip]
    pub(super) fn block() -> Block {
        let attributes = [
            required("kind", Text, "`Secret` or `ConfigMap`. A Secret's content never reaches state, so data sources refuse it."),
            required("name", Text, "The object's name."),
            optional("key", Text, "The key in its data. Default `values.yaml`."),
            optional("target_path", Text, "Put the text at this path as one value, over all other layers. Unset, the text is a YAML layer under all others."),
            optional("optional", Bool, "Go on without the layer if the object or the key is missing."),
        ];
        block("A layer from a Secret or ConfigMap in the release's namespace.", attributes, [])
    }

    pub(super) fn reference(&self, index: usize) -> Known<Reference> {
        let label = format!("values_from[{index}]");
        let invalid = |fault: String| Problem::invalid_item("values_from", index, format!("{label}.{fault}"));
        let kind = match required_field(&self.kind, "values_from", index, "kind")?.as_str() {
            "Secret" => ReferenceKind::Secret,
            "ConfigMap" => ReferenceKind::ConfigMap,
            other => return Err(invalid(format!("kind must be \"Secret\" or \"ConfigMap\", not {other:?}.")).into()),
        };
        let name = required_field(&self.name, "values_from", index, "name")?.clone();
        if name.is_empty() {
            return Err(invalid("name must not be empty.".into()).into());
        }
        let target_path = known(&self.target_path)?.filter(|path| !path.is_empty()).cloned();
        if let Some(Err(error)) = target_path.as_deref().map(str::parse::<chart::values::Path>) {
            return Err(invalid(format!("target_path: {error}")).into());
        }
        let key = known(&self.key)?.map_or("values.yaml", String::as_str).to_owned();
        Ok(Reference { kind, name, key, target_path, optional: known(&self.optional)? == Some(&true), label })
    }
}
