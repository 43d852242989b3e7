//! What can be done to a release: deploy, restore, validate and uninstall.
//!
//! An action surveys the release's records, lets a pure function choose what to do, takes the lock by writing a
//! record, and then runs the steps in `steps/`.

mod choose;
mod deploy;
mod error;
mod footprint;
mod lock;
mod options;
mod restore;
mod rollback;
mod rollout;
mod run;
mod source;
mod steps;
mod survey;
mod uninstall;
mod validate;

use tokio_util::sync::CancellationToken;

use crate::records::Store;
pub use choose::Health;
pub(crate) use choose::Intent;
pub(crate) use deploy::deploy;
pub use error::{Aftermath, Error};
pub use options::Options;
pub(crate) use restore::restore;
pub(crate) use source::{Content, Next, Source, SourceError};
pub(crate) use uninstall::uninstall;
pub use validate::validate;

/// A release, and how to act on it.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    /// Where its records are.
    pub store: &'a Store,
    /// Its namespace.
    pub namespace: &'a str,
    /// Its name.
    pub name: &'a str,
    /// The switches.
    pub options: &'a Options,
    /// Stops the action within two seconds. Await the action to its end, so that it leaves a true record.
    pub cancel: &'a CancellationToken,
}
