//! The provider's `kubernetes` settings, and what a user with few rights can do.

mod redirects;
mod relays;
mod rights;
mod servers;
mod settings;

use testbed::Workspace;

use crate::verbatim::{config_map, release};

/// Configures one provider and one release for each name, with these provider arguments.
fn configure_each(t: &Workspace, providers: &[(&str, String)]) {
    let blocks = providers.iter().map(|(name, arguments)| {
        let resource = release(t, name, &[config_map(name, "")], &format!("provider = helm.{name}"));
        format!("provider \"helm\" {{\nalias = {name:?}\n{arguments}\n}}\n{resource}")
    });
    t.configure(&blocks.collect::<String>());
}
