//! Keys that the chart does not know, but that are one slip from a key that it does.

mod vocabulary;

use std::fmt;

use self::vocabulary::{Keys, is_mentioned};
use super::tree::Tree;
use super::{Path, Resolved, Source};
use crate::model::Chart;

/// More warnings than this help nobody, and checking each suspect reads the whole chart.
const MAX_SUSPECTS: usize = 50;

/// A key that is probably misspelled. Its `Display` is the warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Typo {
    /// The key as written.
    pub path: Path,
    /// The key that the chart knows.
    pub suggestion: Path,
    /// Where it was written.
    pub source: Source,
}

impl fmt::Display for Typo {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: the chart does not know {}. Did you mean {}?", self.source, self.path, self.suggestion)
    }
}

/// The probable typos in the user's values.
pub fn typos(chart: &Chart, resolved: &Resolved) -> Vec<Typo> {
    if resolved.tree.children().next().is_none() {
        return Vec::new();
    }
    let mut search = Search { chart, resolved, path: Path::default(), suspects: 0, typos: Vec::new() };
    search.visit(&resolved.tree, &Keys::of(chart));
    search.typos
}

struct Search<'a> {
    chart: &'a Chart,
    resolved: &'a Resolved,
    path: Path,
    suspects: usize,
    typos: Vec<Typo>,
}

impl Search<'_> {
    fn visit(&mut self, tree: &Tree, known: &Keys) {
        let Some(map) = tree.as_map() else { return };
        for (key, child) in map {
            if let Some(inner) = known.0.get(key) {
                self.path.push(key.as_str());
                self.visit(child, inner);
                self.path.pop();
            } else if let Some(meant) = known.0.keys().find(|meant| is_slip(key, meant)) {
                self.suspects += 1;
                if self.suspects <= MAX_SUSPECTS && !is_mentioned(self.chart, key) {
                    let (path, suggestion) = (self.path.child(key.as_str()), self.path.child(meant.as_str()));
                    self.typos.push(Typo { source: self.resolved.source_of(&path), path, suggestion });
                }
            }
        }
    }
}

/// Whether `typed` is `meant` in another case, or with one character added, lost, changed or swapped with the next.
fn is_slip(typed: &str, meant: &str) -> bool {
    /// Shorter words are often one character apart by chance: `app` and `api`.
    const SHORTEST_CHANGED: usize = 5;
    const SHORTEST: usize = 3;
    if typed.len().abs_diff(meant.len()) > 1 || meant.len() < SHORTEST {
        return false;
    }
    let (typed, meant) = (typed.to_ascii_lowercase(), meant.to_ascii_lowercase());
    let start = typed.bytes().zip(meant.bytes()).take_while(|(a, b)| a == b).count();
    let (typed_rest, meant_rest) = (&typed.as_bytes()[start..], &meant.as_bytes()[start..]);
    let end = typed_rest.iter().rev().zip(meant_rest.iter().rev()).take_while(|(a, b)| a == b).count();
    // A digit is no slip: `worker2` stands beside `worker1` or `worker`.
    match (&typed_rest[..typed_rest.len() - end], &meant_rest[..meant_rest.len() - end]) {
        ([], []) => true,
        ([one], []) | ([], [one]) => !one.is_ascii_digit() && typed.len() >= SHORTEST,
        ([a], [b]) => !(a.is_ascii_digit() && b.is_ascii_digit()) && meant.len() >= SHORTEST_CHANGED,
        ([a, b], [c, d]) => a == d && b == c,
        _ => false,
    }
}
