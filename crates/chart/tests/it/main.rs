//! Tests of the crate from outside, many of them against the real `helm`.

mod functions;
mod loading;
mod oracle;
mod rendering;
mod renders;
mod values;
mod yaml;
