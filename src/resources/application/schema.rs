//! The arguments and attributes of `helm_application`.

use tf_provider::schema::{AttributeType, Schema};
use tfplugin::schema::{Bool, Number, Text, block, computed, defaulted, list_of, map_of, optional, sensitive};

use crate::arguments::DriftArguments;
use crate::resources::application_template::revision_type;

#[rustfmt::skip]
pub(super) fn schema() -> Schema {
    let release = [
        computed("revision", Number, "Its Helm revision."),
        computed("version", Text, "Its chart's version."),
        computed("status", Text, "Its Helm status, such as `deployed` or `failed`."),
        computed("values", Text, "Its merged values as JSON, with secrets cloaked."),
        computed("values_hash", Text, "The SHA-256 of its merged values, in which secrets enter under the release's key."),
        computed("chart_digest", Text, "The SHA-256 of its chart's files."),
        computed("drift", list_of(Text), "What the last refresh found changed in its live objects."),
    ];
    let releases = AttributeType::AttributeMap(release.into_iter().map(|(name, field)| (name.to_owned(), field)).collect());
    let attributes = [
        optional("template", Text, "A template's YAML. Give this or `template_revision`."),
        optional("template_revision", revision_type(), "A revision of a `helm_application_template`: its `default`, or one of its `revisions`."),
        defaulted("namespace", Text, "The namespace of every release. Default `HELM_NAMESPACE`, else `default`. A change replaces the application."),
        defaulted("create_namespace", Bool, "Create the namespace if it is missing. Default false."),
        optional("repositories", map_of(Text), "The URL for each alias that the template's `alias/chart` references use. Others come from Helm's `repositories.yaml`."),
        optional("inputs", map_of(Text), "The template's inputs, by name. A checkbox takes `true` or `false`."),
        sensitive(optional("inputs_sensitive", map_of(Text), "Inputs that are cloaked wherever they land.")),
        optional("values", map_of(list_of(Text)), "More YAML layers over the template's, by the `name` of the chart's entry."),
        optional("extra_manifests", map_of(list_of(Text)), "More objects for a release, by the `name` of the chart's entry, as in `helm_release`."),
        optional("patches", map_of(list_of(Text)), "Edits of a release's objects, by the `name` of the chart's entry, as in `helm_release`."),
        optional("helm_version", Text, "`\"3\"` or `\"4\"`: the version of Helm that every release follows, as in `helm_release`."),
        optional("run_tests", Bool, "Run each chart's test hooks at the end of its revision. A failure fails the revision."),
        defaulted("wait", Bool, "Wait until each release is ready before going on to the next. Default true."),
        defaulted("timeout", Number, "The longest wait for one release or hook, in seconds. Default 300."),
        defaulted("atomic", Bool, "On a failure, roll the failed release back and remove the releases that this apply installed. Implies `wait`. Default false."),
        optional("skip_schema_validation", Bool, "Do not check the values against the charts' `values.schema.json`."),
        optional("max_history", Number, "The most revisions to keep of each release. Default 0, which keeps all."),
        optional("recreate_on_immutable", list_of(Text), "Kinds whose objects are deleted and created again when an immutable field changes, as in `helm_release`."),
        computed("id", Text, "A random id with which the application labels the revisions that it writes. It uninstalls only a release whose last such revision has its id."),
        computed("changes", map_of(list_of(Text)), "For each release, what its planned upgrade does, as in `helm_release`. A refresh empties the lists."),
        computed("releases", releases, "Each release, by the `name` of the chart's entry."),
    ];
    let description = "The releases that an application template describes, installed in order from a few typed inputs.";
    Schema { version: 0, block: block(description, attributes.into_iter().chain(DriftArguments::schema("`correct`")), []) }
}
