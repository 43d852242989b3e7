//! The values pipeline: layers in, plain values out, with where each came from and which are secret.
//!
//! [`resolve`] parses each layer (`layer`), merges them in order (`merge`), and, only if directives or interpretation
//! call for it, lays the result over the chart's defaults, expands `(templates)`, evaluates expressions (`interpret`)
//! and lowers the outcome to the plain values and nulls that give Helm the same result. `secrets` then decides what
//! of it may be shown.

mod environment;
mod error;
mod exponents;
mod inputs;
mod interpret;
mod layer;
mod merge;
mod path;
mod resolve;
mod resolved;
mod secrets;
mod tree;
mod typos;

pub use environment::{Environment, EnvironmentFile};
pub use error::{Cause, Error};
pub use exponents::exponents;
pub use inputs::{Body, Context, Inputs, Interpret, Layer, SetKind};
pub use layer::{Filling, Patch, Placeholders, SetError, split_assignments};
pub use path::{Path, Step};
pub use resolve::resolve;
pub use resolved::{Overridden, Resolved, Source};
pub use secrets::{CLOAKED, Cloak, Findings, Redactor, Secrecy, Secrets, Subject, View};
pub use typos::{Typo, typos};

/// The deepest nesting of values. A release record that holds them must stay within the 128 levels of JSON readers.
pub const MAX_DEPTH: usize = 120;

/// The largest index in a `set` name, which is also Helm's.
pub const MAX_INDEX: usize = 65_536;

/// The most dots in a `set` name, which is also Helm's.
pub const MAX_DOTS: usize = 30;

/// The most values that `(templates)`, placeholders or the padding of `set` indexes may each add.
pub const MAX_GROWTH: usize = 1_000_000;
