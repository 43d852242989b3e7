//! Short forms for writing schemas. Descriptions are Markdown, and the reference docs come from them.
//!
//! Two conventions stand in for what `tf_provider`'s schema cannot say:
//! - A resource's attribute whose name ends in `_wo` is write-only.
//! - Where lists of objects are a schema's only nested attributes, users may write them as blocks too.

use std::collections::HashMap;

pub use tf_provider::schema::AttributeType::{Any, Bool, Number, String as Text};
use tf_provider::schema::{Attribute, AttributeConstraint, AttributeType, Block, Description, NestedBlock};

/// An attribute with its name.
pub type Named = (&'static str, Attribute);

pub fn required(name: &'static str, kind: AttributeType, description: &str) -> Named {
    attribute(name, kind, AttributeConstraint::Required, description)
}

pub fn optional(name: &'static str, kind: AttributeType, description: &str) -> Named {
    attribute(name, kind, AttributeConstraint::Optional, description)
}

/// Optional, and filled in by the provider when omitted.
pub fn defaulted(name: &'static str, kind: AttributeType, description: &str) -> Named {
    attribute(name, kind, AttributeConstraint::OptionalComputed, description)
}

pub fn computed(name: &'static str, kind: AttributeType, description: &str) -> Named {
    attribute(name, kind, AttributeConstraint::Computed, description)
}

pub fn sensitive((name, attribute): Named) -> Named {
    (name, Attribute { sensitive: true, ..attribute })
}

pub fn list_of(element: AttributeType) -> AttributeType {
    AttributeType::List(Box::new(element))
}

pub fn map_of(element: AttributeType) -> AttributeType {
    AttributeType::Map(Box::new(element))
}

pub fn object(fields: impl IntoIterator<Item = Named>) -> AttributeType {
    AttributeType::AttributeSingle(by_name(fields))
}

pub fn objects(fields: impl IntoIterator<Item = Named>) -> AttributeType {
    AttributeType::AttributeList(by_name(fields))
}

pub fn block(
    description: &str,
    attributes: impl IntoIterator<Item = Named>,
    children: impl IntoIterator<Item = (&'static str, NestedBlock)>,
) -> Block {
    Block {
        attributes: by_name(attributes),
        blocks: by_name(children),
        description: Description::markdown(description),
        ..Block::default()
    }
}

pub fn is_write_only(name: &str) -> bool {
    name.ends_with("_wo")
}

/// The fields of a nested attribute.
pub fn fields(kind: &AttributeType) -> Option<&HashMap<String, Attribute>> {
    use AttributeType::{AttributeList, AttributeMap, AttributeSet, AttributeSingle};
    match kind {
        AttributeSingle(fields) | AttributeList(fields) | AttributeSet(fields) | AttributeMap(fields) => Some(fields),
        _ => None,
    }
}

/// The body of a nested block.
pub fn body(child: &NestedBlock) -> &Block {
    use NestedBlock::{Group, List, Map, Optional, Set, Single};
    let (Single(block) | List(block) | Set(block) | Map(block) | Group(block) | Optional(block)) = child;
    block
}

fn attribute(name: &'static str, attr_type: AttributeType, constraint: AttributeConstraint, text: &str) -> Named {
    (name, Attribute { attr_type, constraint, description: Description::markdown(text), ..Attribute::default() })
}

fn by_name<T>(entries: impl IntoIterator<Item = (&'static str, T)>) -> HashMap<String, T> {
    entries.into_iter().map(|(name, entry)| (name.to_owned(), entry)).collect()
}
