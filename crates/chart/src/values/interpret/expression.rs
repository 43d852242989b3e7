//! One template in the values, and its result.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use serde_json::Value;

use super::functions::{SET_IF_DEFINED, SET_ONLY_IF};
use super::taint::Taint;
use crate::values::Path;
use crate::values::tree::{Origin, Tree};

pub(super) struct Expression {
    pub(super) text: String,
    /// Where it stands, with keys and indexes as they were written. That neither quotes a secret nor moves when
    /// another item is dropped.
    pub(super) path: Path,
    pub(super) role: Role,
    pub(super) origin: Origin,
    /// That of the text itself.
    pub(super) taint: Taint,
    /// The key under `units` that holds it.
    pub(super) unit: Option<Name>,
    pub(super) running: Cell<bool>,
    pub(super) result: OnceCell<Computed>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Key,
    Value,
}

/// A key of a map.
#[derive(Clone)]
pub(super) enum Name {
    Written(Rc<str>),
    Computed(Rc<Expression>),
}

pub(super) struct Computed {
    /// `None` drops the key or item. The value of a key is a string.
    pub(super) value: Option<Value>,
    pub(super) taint: Taint,
    /// Set where the value is an unchanged copy of other values: the same, with marks for each part.
    pub(super) copy: Option<Box<Tree>>,
}

impl Expression {
    pub(super) fn is_in(text: &str) -> bool {
        text.contains("{{")
    }

    /// Whether it takes evaluating to learn if its key or item exists.
    pub(super) fn is_optional(&self) -> bool {
        self.text.contains(SET_ONLY_IF) || self.text.contains(SET_IF_DEFINED)
    }
}
