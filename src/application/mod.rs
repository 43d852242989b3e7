//! Applications: several charts from one versioned template with typed inputs.

pub(crate) mod template;
