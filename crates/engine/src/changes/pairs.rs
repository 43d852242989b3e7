//! Which items of two sequences differ.

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Aligning takes time with the square of the differing items. Past this many, they are paired by position.
const MOST_ALIGNED: usize = 8000;

/// The positions of an item that changed, went or came.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pair {
    pub(super) old: Option<usize>,
    pub(super) new: Option<usize>,
}

impl Pair {
    /// Where it is or, if it went, where it was.
    pub(super) fn position(self) -> usize {
        self.new.or(self.old).unwrap_or_default()
    }
}

pub(super) fn differing<T: Eq + std::hash::Hash + Ord>(old: &[T], new: &[T]) -> Vec<Pair> {
    let start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[start..old.len() - end], &new[start..new.len() - end]);
    let runs = if old.len() + new.len() > MOST_ALIGNED {
        vec![(0..old.len(), 0..new.len())]
    } else {
        let operations = capture_diff_slices(Algorithm::Myers, old, new).into_iter().map(|it| it.as_tag_tuple());
        operations.filter(|(tag, ..)| *tag != DiffTag::Equal).map(|(_, old, new)| (old, new)).collect()
    };
    let mut pairs = Vec::new();
    for (mut olds, mut news) in runs {
        for _ in 0..olds.len().max(news.len()) {
            let (old_at, new_at) = (olds.next(), news.next());
            if old_at.map(|at| &old[at]) != new_at.map(|at| &new[at]) {
                pairs.push(Pair { old: old_at.map(|at| at + start), new: new_at.map(|at| at + start) });
            }
        }
    }
    pairs
}
