//! What a value passes on to whatever is derived from it.

use crate::values::Secrecy;
use crate::values::tree::Tree;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Taint {
    pub(super) secrecy: Secrecy,
    /// It follows from `now` or `.Release.Revision`.
    pub(super) volatile: bool,
}

impl Taint {
    pub(super) fn of(tree: &Tree) -> Self {
        Self { secrecy: tree.secrecy, volatile: tree.volatile }
    }

    pub(super) fn is_secret(self) -> bool {
        self.secrecy != Secrecy::Plain
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self { secrecy: self.secrecy.max(other.secrecy), volatile: self.volatile || other.volatile }
    }

    /// Marks `tree` and all inside it. Maps and lists are marked too, because their keys may be derived as well.
    pub(super) fn mark(self, tree: &mut Tree) {
        if self != Self::default() {
            tree.for_each(&mut |part| {
                Self { secrecy: part.secrecy, volatile: part.volatile } = self.and(Self::of(part))
            });
        }
    }
}
