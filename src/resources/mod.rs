//! The managed resources.

pub(crate) mod application;
pub(crate) mod application_template;
pub(crate) mod release;
