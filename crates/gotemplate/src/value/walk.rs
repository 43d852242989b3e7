//! Bounds on recursion through values, which may hold themselves or share parts without end.

use std::cell::{Cell, RefCell};

use crate::limits::{self, MAX_ITEMS, MAX_VALUE_DEPTH, exceeded};
use crate::{Result, Value};

/// The guard of one recursive pass over a value. Enter every map and list through [`Walk::nested`].
#[derive(Debug, Default)]
pub struct Walk {
    depth: usize,
    visited: usize,
    text_bytes: usize,
}

impl Walk {
    /// Starts a pass.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs `visit` one level deeper, or fails if the value is too deep or too large.
    pub fn nested<T>(&mut self, visit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.enter()?;
        let result = visit(self);
        self.leave();
        result
    }

    pub(crate) fn enter(&mut self) -> Result<()> {
        if self.depth >= MAX_VALUE_DEPTH {
            let message = format!("a value holds itself, or is nested deeper than the limit of {MAX_VALUE_DEPTH}");
            return Err(exceeded(message));
        }
        self.count_item()?.depth += 1;
        limits::add_work(1);
        limits::check_live_bytes()
    }

    pub(crate) fn count_item(&mut self) -> Result<&mut Self> {
        self.visited += 1;
        if self.visited > MAX_ITEMS {
            return Err(exceeded(format!("a value has more than the limit of {MAX_ITEMS} parts")));
        }
        Ok(self)
    }

    pub(crate) fn count_text(&mut self, bytes: usize) -> Result<()> {
        self.text_bytes += bytes;
        limits::check_text(self.text_bytes)
    }

    pub(crate) fn leave(&mut self) {
        self.depth -= 1;
    }
}

const MAX_DROP_DEPTH: usize = 64;

thread_local! {
    static DROP_DEPTH: Cell<usize> = const { Cell::new(0) };
    static ANY_POSTPONED: Cell<bool> = const { Cell::new(false) };
    static POSTPONED: RefCell<Vec<Value>> = const { RefCell::new(Vec::new()) };
}

/// Drops the contents of a map or list on a bounded stack: a loop can nest lists a million deep.
pub(super) fn drop_contents<C>(contents: C, into_values: impl FnOnce(C) -> Vec<Value>) {
    let depth = DROP_DEPTH.get();
    if depth >= MAX_DROP_DEPTH {
        let values = into_values(contents);
        ANY_POSTPONED.set(POSTPONED.try_with(|postponed| postponed.borrow_mut().extend(values)).is_ok());
        return;
    }
    DROP_DEPTH.set(depth + 1);
    drop(contents);
    if depth == 0 && ANY_POSTPONED.get() {
        while let Some(value) = POSTPONED.with_borrow_mut(Vec::pop) {
            drop(value);
        }
        ANY_POSTPONED.set(false);
    }
    DROP_DEPTH.set(depth);
}
