//! Release records, stored as Helm stores them.

mod codec;
mod error;
mod lease;
mod mark;
mod record;
mod release;
mod shelf;
mod store;

pub use error::Error;
pub(crate) use lease::{Lease, TAKE_OVER_AFTER};
pub use mark::Mark;
pub(crate) use mark::Note;
pub(crate) use record::{Entry, Pulse};
pub use record::{OWNER_LABEL, Record};
pub use release::{Hook, HookRun, Info, Release, Status, StoredChart};
pub use shelf::Driver;
pub use store::Store;
