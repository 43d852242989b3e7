//! Merging: layers onto one another, then onto the chart's defaults and inherited maps.

mod assign;
pub(super) mod defaults;
mod layers;
pub(super) mod templates;

pub(super) use layers::Merger;
