//! All that the provider offers, under its own address and under the name of hashicorp/helm.

#[cfg(test)]
mod reference;
mod shapes;

use std::path::Path;

use tfplugin::Catalog;
use tokio_util::sync::CancellationToken;

use crate::data_sources::release::LiveRelease;
use crate::data_sources::template::{Mode, Template};
use crate::data_sources::values::Values;
use crate::functions::{EnvRefs, MergeValues};
use crate::provider::{Provider, StandIn};
use crate::resources::application::Application;
use crate::resources::application_template::ApplicationTemplate;
use crate::resources::release::Release;

/// What the provider offers when Terraform has started it as `program`.
pub(crate) fn of_program(program: &Path, stop: CancellationToken) -> Catalog {
    let stand_in = StandIn::of_program(program);
    let provider = Provider::new(stop, stand_in.is_some());
    let catalog = Catalog::new(provider.clone())
        .resource("helm_release", Release(provider.clone()))
        .resource("helm_application", Application(provider.clone()))
        .resource("helm_application_template", ApplicationTemplate)
        .data_source("helm_release", LiveRelease(provider.clone()))
        .data_source("helm_template", Template(provider.clone(), Mode::Data))
        .data_source("helm_values", Values(provider.clone()))
        .ephemeral_resource("helm_template", Template(provider, Mode::Ephemeral))
        .function("env_refs", EnvRefs)
        .function("merge_values", MergeValues);
    match stand_in {
        Some(version) => shapes::reshape(catalog, version),
        None => catalog,
    }
}
