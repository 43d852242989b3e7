//! Which texts are plainly no secret. All others are cloaked.
//!
//! `names` reads what a key says about its value, and `values` follows that through maps and lists. `text` cuts a
//! text into parts: `assignments` and `commands` find those that the text itself names as credentials, and `forms`
//! judges the rest by their look, with the help of `spelling`, `shapes` and `identifiers`.

mod assignments;
mod commands;
mod forms;
mod identifiers;
mod names;
mod shapes;
mod spelling;
mod text;
mod tokens;
mod values;

use std::ops::Range;

pub(super) use forms::is_generated;
pub(super) use text::doubtful_parts;
pub(super) use values::{Doubt, doubts, judge_at};

/// A part of a text that may be a secret.
#[derive(Clone)]
pub(super) struct Part {
    pub(super) range: Range<usize>,
    /// What a chart's files must hold for the part to be public: the part, with the name that made it doubtful.
    pub(super) evidence: Range<usize>,
}

impl Part {
    fn new(range: Range<usize>) -> Self {
        Self { evidence: range.clone(), range }
    }

    fn moved_by(self, offset: usize) -> Self {
        let moved = |range: Range<usize>| range.start + offset..range.end + offset;
        Self { range: moved(self.range), evidence: moved(self.evidence) }
    }
}
