//! Evaluating strings, keys and list items as Go templates.

use super::tree::Tree;
use super::{Context, Error};

/// The interpreted values, and what went into them.
pub(super) struct Outcome {
    pub(super) tree: Tree,
    pub(super) used_seed: bool,
    pub(super) used_lookup: bool,
}

/// Evaluates all that is not `raw` in `tree`, which holds the user's values over the chart's defaults. Untouched
/// values keep their marks. A result keeps the `origin` and `overrode` of its expression, and every scalar in it carries
/// the highest secrecy of what it was derived from.
pub(super) fn run(_tree: &Tree, _labels: &[String], _context: &Context) -> Result<Outcome, Error> {
    todo!()
}
