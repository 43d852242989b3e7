//! YAML as Helm reads and writes it: YAML 1.1 scalars, a round trip through JSON, and go-yaml's layout.

mod error;
mod read;
mod scalar;
mod template;
mod write;

pub use error::{Cause, Error};
pub(crate) use read::read_manifest_keys;
pub use read::{Content, Entry, Node, read, read_manifest, read_nodes};
pub(crate) use scalar::float_as_text;
pub(crate) use template::{from_yaml, to_yaml, to_yaml_pretty};
pub use write::write;

/// The largest text that is read, and the most that its aliases may expand it to.
pub const MAX_BYTES: usize = 64 << 20;

/// The most scalars, lists and maps in one document, those that aliases repeat included.
pub const MAX_NODES: usize = 2_000_000;

/// The deepest nesting of lists and maps that is read or written.
pub const MAX_DEPTH: usize = 500;
