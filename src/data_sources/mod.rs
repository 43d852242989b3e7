//! The data sources. `template` also serves as an ephemeral resource.

pub(crate) mod release;
pub(crate) mod template;
pub(crate) mod values;
