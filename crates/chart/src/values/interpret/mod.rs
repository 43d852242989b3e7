//! Evaluating strings, keys and list items as Go templates.
//!
//! The values become a tree of `node`s. The `evaluator` runs each expression once, when it is first needed.
//! Expressions read the tree through lazy `view`s, which is also how their results inherit a `taint`.

mod evaluator;
mod expression;
mod failure;
mod functions;
mod node;
mod output;
mod taint;
mod view;

use super::tree::Tree;
use super::{Context, Error};
use crate::render::on_large_stack;
use evaluator::Evaluator;
use node::Node;

/// The interpreted values, and what went into them.
pub(super) struct Outcome {
    pub(super) tree: Tree,
    pub(super) used_seed: bool,
    pub(super) used_lookup: bool,
}

/// Evaluates all that is not `raw` in `tree`, which holds the user's values over the chart's defaults. Untouched
/// values keep their marks. A result keeps the `origin` and `overrode` of its expression, and every scalar in it carries
/// the highest secrecy of what it was derived from.
pub(super) fn run(tree: &Tree, labels: &[String], context: &Context) -> Result<Outcome, Error> {
    on_large_stack(|| Evaluator::new(Node::root(tree), &tree.to_value(), labels, context)?.run())
}
