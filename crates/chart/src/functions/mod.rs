//! The template functions that need no chart or cluster: Sprig's, and Helm's encodings.
//!
//! Each family registers its own. Where Sprig has a function and a `must` twin that differ only in how Go reports
//! the failure, they are one function here.

mod cast;
mod crypto;
mod decimal;
mod defaults;
mod dicts;
mod encoding;
mod entropy;
mod go;
mod lists;
mod maths;
mod merge;
mod output;
mod paths;
mod random;
mod reflection;
mod regexp;
mod strings;
mod time;
mod urls;
mod versions;

use gotemplate::{Functions, Handler};

use crate::HelmVersion;
pub(crate) use encoding::MUST_ENCODERS;
pub(crate) use entropy::{Entropy, Usage};
pub(crate) use go::url::Url;
pub(crate) use regexp::Pattern;

/// Adds every function but `include`, `tpl`, `required`, `fail` and `lookup`.
/// The executor that runs them needs an [`Entropy`] as state.
pub(crate) fn register(functions: &mut Functions, version: HelmVersion) {
    cast::register(functions);
    crypto::register(functions);
    decimal::register(functions);
    defaults::register(functions);
    dicts::register(functions);
    encoding::register(functions, version);
    lists::register(functions);
    maths::register(functions);
    merge::register(functions);
    paths::register(functions);
    random::register(functions);
    reflection::register(functions);
    regexp::register(functions);
    strings::register(functions);
    time::register(functions);
    urls::register(functions, version);
    versions::register(functions, version);
}

trait AddAll {
    /// Adds one function under several names.
    fn add_all<S>(&mut self, names: &[&'static str], handler: impl Handler<S> + Copy) -> &mut Self;
}

impl AddAll for Functions {
    fn add_all<S>(&mut self, names: &[&'static str], handler: impl Handler<S> + Copy) -> &mut Self {
        names.iter().fold(self, |functions, name| functions.add(name, handler))
    }
}
