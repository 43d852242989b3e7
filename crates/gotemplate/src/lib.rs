//! Go's `text/template` language, with no I/O and no knowledge of Helm.
//!
//! A [`Template`] is parsed once against a table of [`Functions`] and can be shared between threads. A
//! [`TemplateSet`] gives templates their names, and an [`Executor`] runs them over [`Value`]s on one thread.
//!
//! ```
//! use std::sync::{Arc, LazyLock};
//! use gotemplate::{Executor, Functions, Str, Template, TemplateSet, Value};
//!
//! static FUNCTIONS: LazyLock<Functions> = LazyLock::new(|| {
//!     let mut functions = Functions::new();
//!     functions.add("shout", |text: Str| text.to_ascii_uppercase());
//!     functions
//! });
//!
//! let mut set = TemplateSet::new();
//! set.add("greeting", Arc::new(Template::parse("greeting", *b"Hello, {{ shout . }}!", &FUNCTIONS)?));
//! let executor = Executor::new(Arc::new(set), &FUNCTIONS);
//! assert_eq!(executor.execute("greeting", Value::from("world"))?, b"Hello, WORLD!");
//! # Ok::<(), gotemplate::Error>(())
//! ```

mod builtins;
mod error;
mod exec;
pub mod format;
mod function;
pub mod limits;
mod syntax;
mod template;
mod value;

pub use error::{Error, ErrorKind, Location, Result};
pub use exec::Executor;
pub use function::{Argument, Function, Functions, Handler, Int, Outcome, Parameter, Rest};
pub use template::{Template, TemplateSet};
pub use value::{Element, Kind, LazyList, LazyMap, List, Map, Object, Str, Type, Value, Walk};
