//! The YAML of an application template: charts, and the typed inputs that fill their `{{ inputs.NAME }}` placeholders.

mod error;
mod inputs;
mod parse;
mod releases;
#[cfg(test)]
mod tests;

use chart::values::Placeholders;
use chart::yaml::Node;

pub(crate) use inputs::{Given, Input, InputValue};
pub(crate) use releases::Release;

/// A template that has been checked.
pub(crate) struct Template {
    pub(crate) name: String,
    pub(crate) inputs: Vec<Input>,
    charts: Vec<ChartEntry>,
    placeholders: Placeholders,
}

/// An item of `charts`, with its placeholders still in it.
struct ChartEntry {
    name: Located,
    chart: Located,
    version: Option<Located>,
    layers: Vec<Node>,
}

/// A scalar as it was written, and its line.
#[derive(Clone)]
struct Located {
    text: String,
    line: usize,
}
