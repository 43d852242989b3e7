//! The functions that Helm offers to templates.
