//! Tests of the crate from outside, many of them against the real `helm`.

mod oracle;
mod values;
mod yaml;
