//! Release records, stored as Helm stores them, and the lock that they serve as.

mod codec;
mod driver;
mod error;
mod history;
mod labels;
mod lock;
mod memory;
mod metadata;
mod record;
mod release;
mod store;

pub use driver::DriverKind;
pub use error::Error;
pub(crate) use history::History;
pub(crate) use labels::Labels;
pub use labels::{LabelChanges, is_reserved};
pub(crate) use lock::{Lock, TAKE_OVER_AFTER};
pub use metadata::ProviderMetadata;
pub(crate) use metadata::owner_of_key;
pub use record::Record;
pub(crate) use record::{Entry, Heartbeat};
pub use release::{Hook, HookRun, Info, Release, Status, StoredChart};
pub use store::Store;
