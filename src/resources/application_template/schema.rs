//! The arguments and attributes of `helm_application_template`.

use tf_provider::schema::{AttributeType, Schema};
use tfplugin::schema::{
    Bool, Named, Number, Text, block, computed, defaulted, list_of, object, objects, optional, required,
};

#[rustfmt::skip]
pub(super) fn schema() -> Schema {
    let numbers = || AttributeType::Set(Box::new(Number));
    let revisions = AttributeType::AttributeMap(revision().into_iter().map(|(name, field)| (name.to_owned(), field)).collect());
    let attributes = [
        required("template", Text, "The template's YAML. Each new text makes a revision."),
        optional("description", Text, "Stored with each revision that is made. Changing it alone makes none."),
        defaulted("default_revision", Number, "The revision that `default` gives. Unset, it is the newest enabled one."),
        optional("disabled_revisions", numbers(), "Revisions that cannot be deployed or switched to. Applications already on one keep working."),
        optional("deleted_revisions", numbers(), "Revisions to remove for good. Their numbers are never used again."),
        computed("name", Text, "The `name` in the template."),
        computed("revision", Number, "The number of the newest revision, which `template` made."),
        computed("revisions", revisions, "Every revision that is not deleted, by number."),
        computed("default", object(revision()), "The default revision, for an application's `template_revision`."),
        computed("inputs", objects(input()), "The inputs of the default revision, in the template's order."),
    ];
    let description = "A versioned template of several charts with typed inputs, which `helm_application` deploys. \
                       It is kept in state and touches no cluster.";
    Schema { version: 0, block: block(description, attributes, []) }
}

/// The type of one revision, for arguments that take one.
pub(crate) fn revision_type() -> AttributeType {
    AttributeType::Object(revision().into_iter().map(|(name, field)| (name.to_owned(), field.attr_type)).collect())
}

fn revision() -> [Named; 6] {
    [
        computed("revision", Number, "Its number, from 1."),
        computed("creation_date", Text, "When it was made, in RFC 3339 form and UTC."),
        computed("description", Text, "The `description` at that time."),
        computed("default", Bool, "Whether it is the default revision."),
        computed("enabled", Bool, "False if it is in `disabled_revisions`."),
        computed("template", Text, "Its YAML, byte for byte."),
    ]
}

fn input() -> [Named; 7] {
    [
        computed("name", Text, "The key to give in an application's `inputs`."),
        computed("type", Text, "`string`, `select` or `checkbox`."),
        computed("label", Text, "The text for a form, if the template has one."),
        computed("options", list_of(Text), "The choices of a `select`. Empty if any text will do."),
        computed("default", Text, "The value when none is given; `true` or `false` for a checkbox."),
        computed("required", Bool, "Whether it has no default."),
        computed("immutable", Bool, "Whether it is fixed by the first deploy."),
    ]
}
