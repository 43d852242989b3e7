//! The behaviour of Go's standard library that shows through the template functions. Strings are bytes here.

pub(super) mod radix;
pub(super) mod strings;
pub(super) mod unicode;
pub(super) mod url;
