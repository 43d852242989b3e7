//! The `wait_for` block.

use engine::WaitFor;
use serde::{Deserialize, Serialize};
use tf_provider::schema::NestedBlock;
use tf_provider::value::Value;
use tfplugin::schema::{Text, block, optional, required};

use super::set::required_field;
use super::{Known, indexed, known};
use crate::problem::Problem;

/// All blocks of a resource.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct WaitForBlocks(Value<Vec<Value<Block>>>);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Block {
    kind: Value<String>,
    name: Value<String>,
    condition: Value<String>,
    path: Value<String>,
    value: Value<String>,
}

impl Default for WaitForBlocks {
    /// Absent blocks are an empty list, never null.
    fn default() -> Self {
        Self(Value::Value(Vec::new()))
    }
}

impl WaitForBlocks {
    #[rustfmt::skip]
    pub(crate) fn schema() -> (&'static str, NestedBlock) {
        let attributes = [
            required("kind", Text, "The objects' kind, such as `Certificate`."),
            optional("name", Text, "Their name, in which `*` stands for any text. Default `*`."),
            optional("condition", Text, "The type of a condition that must be true, such as `Ready`."),
            optional("path", Text, "A field that must be set, such as `status.loadBalancer.ingress[0].ip`."),
            optional("value", Text, "The value that the field at `path` must have."),
        ];
        let description = "Objects of the release that a revision waits for, with or without `wait`. It needs a `condition` or a `path`.";
        ("wait_for", NestedBlock::List(block(description, attributes, [])))
    }

    pub(crate) fn parse(&self) -> Known<Vec<WaitFor>> {
        indexed(&self.0).into_iter().map(|block| block.and_then(|(index, block)| block.parse(index))).collect()
    }
}

impl Block {
    fn parse(&self, index: usize) -> Known<WaitFor> {
        let label = format!("wait_for[{index}]");
        let invalid = |fault: &str| Problem::invalid_item("wait_for", index, format!("{label}{fault}"));
        let given = |field| known(field).map(|text: Option<&String>| text.filter(|text| !text.is_empty()).cloned());
        let (condition, path, value) = (given(&self.condition)?, given(&self.path)?, known(&self.value)?.cloned());
        if condition.is_none() && path.is_none() {
            return Err(invalid(" needs a condition or a path.").into());
        }
        if value.is_some() && path.is_none() {
            return Err(invalid(".value needs a path. A condition is awaited until it is true.").into());
        }
        if path.as_ref().is_some_and(|path| path.starts_with(['{', '$']) || path.contains("[?")) {
            return Err(invalid(".path is no JSONPath: write it as status.phase, or use condition.").into());
        }
        let path = path.map(|path| path.trim_start_matches('.').parse()).transpose();
        Ok(WaitFor {
            kind: required_field(&self.kind, "wait_for", index, "kind")?.clone(),
            name: given(&self.name)?.unwrap_or_else(|| "*".into()),
            path: path.map_err(|error| invalid(&format!(".path: {error}")))?,
            condition,
            value,
            label,
        })
    }
}
