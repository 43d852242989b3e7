//! The arguments and attributes of `helm_template`.

use tf_provider::schema::Schema;
use tfplugin::schema::{
    Bool, Named, Number, Text, block, computed, defaulted, list_of, map_of, optional, required, sensitive,
};

use super::Mode;
use crate::arguments::{self, ChartArguments, ObjectArguments, Operation, Setting, ValuesArguments};

pub(super) fn schema(mode: Mode) -> Schema {
    let attributes = [
        release(),
        ChartArguments::schema(optional),
        ObjectArguments::schema(),
        ValuesArguments::schema(),
        cluster(),
        listing(),
        install_only(),
        outputs(),
        if mode == Mode::Ephemeral { ephemeral() } else { Vec::new() },
    ];
    let description = match mode {
        Mode::Data => {
            "Renders a chart as `helm template` does, and installs nothing. It needs no cluster unless `validate` or \
             `values_from` is set. All that it reads and renders is kept in state, in plain text."
        }
        Mode::Ephemeral => {
            "Renders a chart as the data source does, but keeps nothing in a plan or in state. So it takes ephemeral \
             values, and `values_from` may name a Secret. It needs Terraform 1.10 or OpenTofu 1.11."
        }
    };
    Schema { version: 0, block: block(description, attributes.concat(), ValuesArguments::blocks()) }
}

#[rustfmt::skip]
fn release() -> Vec<Named> {
    vec![
        required("name", Text, "The release's name, of 1 to 53 characters."),
        defaulted("namespace", Text, "The release's namespace. Default `HELM_NAMESPACE`, else `default`."),
        optional("helm_version", Text, "`\"3\"` or `\"4\"`: whose rendering to follow. Default the provider's, else `\"3\"`."),
        optional("is_upgrade", Bool, "Render with `.Release.IsUpgrade` instead of `.Release.IsInstall`."),
        sensitive(optional("set_wo", Setting::list_type(), "Single values over `set_sensitive`. A data source has no write-only arguments, so these are kept in state.")),
        optional("skip_schema_validation", Bool, "Do not check the values against the chart's `values.schema.json`."),
        sensitive(optional("seed", Text, "Makes the random results of interpreted values the same on every read.")),
        arguments::timeouts_schema(&[Operation::Read]),
    ]
}

#[rustfmt::skip]
fn cluster() -> Vec<Named> {
    vec![
        optional("kube_version", Text, "`.Capabilities.KubeVersion`. Default 1.20.0, as in hashicorp/helm, or 1.34.0 for a chart whose `kubeVersion` rules that out. Under Helm 4, 1.36.0."),
        optional("api_versions", list_of(Text), "More entries for `.Capabilities.APIVersions`, such as `monitoring.coreos.com/v1`."),
        optional("validate", Bool, "Take `.Capabilities` from the cluster instead of `kube_version` and `api_versions`, and check that it would accept the manifest. It also lets interpreted values `lookup`."),
        optional("disable_openapi_validation", Bool, "With `validate`, do not report unknown fields."),
        optional("timeout", Number, "With `validate`, the seconds that the cluster has to check the manifest. Default 300."),
    ]
}

/// Which documents are given.
#[rustfmt::skip]
fn listing() -> Vec<Named> {
    vec![
        optional("include_crds", Bool, "Put the files of `crds/` into the manifest too."),
        optional("disable_webhooks", Bool, "Leave the chart's hooks out."),
        optional("skip_tests", Bool, "Leave test hooks out."),
        optional("show_only", list_of(Text), "Give only the documents of these templates, such as `templates/service.yaml` or `charts/db/templates/*`."),
        optional("render_subchart_notes", Bool, "Add the notes of subcharts to `notes`."),
        arguments::postrender_schema(),
    ]
}

fn install_only() -> Vec<Named> {
    let description = "Has no effect, as in hashicorp/helm, since nothing is installed. Setting it gives a warning.";
    let switches = ["atomic", "create_namespace", "replace", "reset_values", "reuse_values", "skip_crds", "wait"];
    let switches = switches.into_iter().map(|name| optional(name, Bool, description));
    switches.chain([optional("description", Text, description)]).collect()
}

/// hashicorp/helm lets a configuration set the first four, and overwrites them.
#[rustfmt::skip]
fn outputs() -> Vec<Named> {
    vec![
        defaulted("manifest", Text, "Output: every document, hooks included, in hashicorp/helm's order."),
        defaulted("manifests", map_of(Text), "Output: the documents of each template, by its path in the chart."),
        defaulted("crds", list_of(Text), "Output: the files of `crds/`, in the chart and its enabled subcharts."),
        defaulted("notes", Text, "Output: the rendered `NOTES.txt`."),
        computed("id", Text, "The release's name."),
        sensitive(computed("merged_values", Text, "The merged values as JSON with their real secrets, except those of `set_wo`.")),
        computed("values_hash", Text, "Hex SHA-256 of the merged values, with secrets cloaked."),
    ]
}

/// What replaces the attributes of these names in the ephemeral resource.
#[rustfmt::skip]
fn ephemeral() -> Vec<Named> {
    vec![
        sensitive(optional("set_wo", Setting::list_type(), "Single values over `set_sensitive` that stay out of `merged_values` and `values_hash`.")),
        computed("manifest", Text, "Every document, hooks included, in the data source's order."),
        computed("manifests", map_of(Text), "The documents of each template, by its path in the chart."),
        computed("crds", list_of(Text), "The files of `crds/`, in the chart and its enabled subcharts."),
        computed("notes", Text, "The rendered `NOTES.txt`."),
        sensitive(computed("merged_values", Text, "The merged values as JSON with their real secrets, except those of `set_wo` and those from a Secret.")),
    ]
}
