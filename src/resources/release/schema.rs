//! The arguments and attributes of `helm_release`.

use tf_provider::schema::Schema;
use tfplugin::schema::{
    Any, Bool, Named, Number, Text, block, computed, defaulted, list_of, map_of, optional, required, sensitive,
};

use crate::arguments::{
    self, ChartArguments, DriftArguments, ObjectArguments, Operation, ValuesArguments, WaitForBlocks,
    WriteOnlyArguments,
};

/// hashicorp/helm's version. It must not grow, or users could not go back: our own format's
/// version is in private state.
const VERSION: i64 = 2;

pub(super) fn schema() -> Schema {
    let attributes = [
        identity(),
        ChartArguments::schema(defaulted),
        ObjectArguments::schema(),
        short_lived_login(),
        ValuesArguments::schema(),
        WriteOnlyArguments::schema(),
        DriftArguments::schema("`warn`, or `correct` under `experiments.manifest`").into(),
        reconciling(),
        lifecycle(),
        results(),
    ];
    let description = "A Helm release: a chart, installed with layers of values merged in order.";
    let blocks = ValuesArguments::blocks().into_iter().chain([WaitForBlocks::schema()]);
    Schema { version: VERSION, block: block(description, attributes.concat(), blocks) }
}

#[rustfmt::skip]
fn short_lived_login() -> Vec<Named> {
    vec![sensitive(optional("repository_password_wo", Text, "In place of `repository_password`, for a short-lived token. It reaches no plan or state, and a new one changes nothing."))]
}

#[rustfmt::skip]
fn identity() -> Vec<Named> {
    vec![
        required("name", Text, "The release's name, of 1 to 53 characters. A change replaces the release."),
        defaulted("namespace", Text, "The release's namespace. Default `HELM_NAMESPACE`, else `default`. A change replaces the release."),
    ]
}

/// What counts as a change.
#[rustfmt::skip]
fn reconciling() -> Vec<Named> {
    vec![
        // Computed, so that a plan may keep the mark of drift that a refresh put where there were no layers.
        defaulted("values", list_of(Text), "Layers of YAML, deep-merged in order. Maps merge; lists and scalars replace."),
        optional("set_wo_revision", Number, "Change this number to send `set_wo` and `values_wo` again."),
        defaulted("reuse_values", Bool, "Keep live values that the configuration does not set; only configured paths count as drift."),
        defaulted("reset_values", Bool, "Use the configured values alone, even with `reuse_values`."),
        optional("ignore_values", list_of(Text), "Paths that something else owns. They are not drift, and an upgrade keeps their live value."),
        arguments::postrender_schema(),
        optional("helm_version", Text, "`\"3\"` or `\"4\"`: whose rendering, applying and waiting to follow. Default the provider's, else that of the last revision, else `\"3\"`. A change makes a revision only if the objects differ."),
        optional("redeploy_on", map_of(Text), "Any change to this map makes a revision, which runs the upgrade hooks and renders the chart anew."),
    ]
}

/// How an install, upgrade or uninstall is carried out. None of these makes a revision by itself.
#[rustfmt::skip]
fn lifecycle() -> Vec<Named> {
    vec![
        defaulted("wait", Bool, "Wait until the objects are ready, or gone. Default true."),
        defaulted("wait_for_jobs", Bool, "With `wait`, also wait until Jobs have completed."),
        optional("run_tests", Bool, "Run the chart's test hooks at the end of each revision. A failure fails the revision."),
        optional("labels", map_of(Text), "Labels of the release's records, as `helm --labels`."),
        defaulted("timeout", Number, "Seconds for each wait: for another operation's lock, for a hook, for readiness. Default 300."),
        arguments::timeouts_schema(&Operation::ALL),
        defaulted("atomic", Bool, "Undo an install or upgrade that fails. Implies `wait`."),
        defaulted("cleanup_on_fail", Bool, "Delete the objects that a failed upgrade added."),
        defaulted("create_namespace", Bool, "Create the namespace if it is missing."),
        defaulted("description", Text, "The line that `helm history` shows for the next revision."),
        defaulted("disable_webhooks", Bool, "Run none of the chart's hooks."),
        defaulted("disable_crd_hooks", Bool, "Has no effect, as in hashicorp/helm: Helm 3 never runs `crd-install` hooks. Setting it gives a warning."),
        defaulted("disable_openapi_validation", Bool, "Give no warning for fields that the API server does not know."),
        optional("skip_schema_validation", Bool, "Do not check the values against the chart's `values.schema.json`."),
        defaulted("force_update", Bool, "Replace objects whole instead of patching them."),
        optional("recreate_on_immutable", list_of(Text), "Kinds, such as `StatefulSet`, whose objects are deleted and created again when an immutable field changes. A StatefulSet's pods and claims stay. Claims, volumes, namespaces and CRDs are refused."),
        defaulted("recreate_pods", Bool, "Delete the pods of the release's workloads after an upgrade."),
        defaulted("lint", Bool, "Stop the plan on the errors that `helm lint` finds."),
        defaulted("max_history", Number, "The most revisions to keep. Default 0, which keeps all."),
        defaulted("render_subchart_notes", Bool, "Add the notes of subcharts to `metadata.notes`. Default true."),
        defaulted("replace", Bool, "Let a create reuse the name of a release that failed, or was uninstalled with its history kept."),
        defaulted("upgrade_install", Bool, "Let a create upgrade a release that already exists, and become its owner."),
        defaulted("take_ownership", Bool, "Take over objects that exist and do not belong to this release."),
        defaulted("skip_crds", Bool, "Leave the chart's `crds/` alone."),
        optional("upgrade_crds", Bool, "Apply a changed `crds/` in an update. Default false, with a warning when they differ."),
        optional("server_side_apply", Bool, "Apply objects server-side. Unset, it follows the last revision, and an install is server-side under Helm 4 alone."),
        optional("stale_after", Number, "Seconds after which a pending revision with no heartbeat, such as the Helm CLI's, is taken over. Default 3600."),
    ]
}

#[rustfmt::skip]
fn results() -> Vec<Named> {
    vec![
        computed("id", Text, "The release's name."),
        computed("owner_id", Text, "A random id with which this resource labels the revisions that it writes. It uninstalls only a release whose last such revision has its id."),
        computed("status", Text, "Helm's status of the last revision, or `skipped` outside `environment.only`."),
        computed("metadata", Any, "An object with `name`, `namespace`, `revision`, `chart`, `version`, `app_version`, `first_deployed` and `last_deployed` (Unix seconds), `notes`, and `values`: the merged values as JSON, with secrets cloaked."),
        sensitive(computed("merged_values", Text, "The merged values as JSON with their real secrets, except write-only ones and those from a Secret.")),
        computed("values_hash", Text, "Hex SHA-256 of the merged values. A secret enters as an HMAC under the release's key; write-only values do not enter."),
        computed("value_sources", map_of(Text), "For each leaf of the merged values, the layer that set it, such as `values[1]` or `set[0]`; `live` for one that is kept from the release."),
        computed("chart_digest", Text, "Hex SHA-256 of the chart's files, whatever packed them."),
        computed("chart_commit", Text, "For a chart from Git, the commit that it was taken from. It stays while later commits leave the chart as it is."),
        computed("changes", list_of(Text), "What the planned upgrade does: a line for each object that it adds (`+`) or removes (`-`), each field that it changes (`~`) and each hook (`>`), the gravest first. A refresh empties it."),
        computed("drift", list_of(Text), "What the last refresh found changed in live objects, a line each."),
        computed("manifest", Text, "With `experiments.manifest`: the rendered objects as JSON, without secrets."),
        computed("resources", map_of(Text), "With `experiments.manifest`: each live object as JSON, without secrets."),
    ]
}
