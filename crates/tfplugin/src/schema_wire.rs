//! Schemas as the protocol sends them.

use std::collections::HashMap;

use serde_json::json;
use tf_provider::schema::{
    Attribute, AttributeConstraint, AttributeType, Block, FunctionSchema, NestedBlock, Parameter, Schema,
};

use super::proto::{self, Nesting, TextFormat};
use super::resource::IdentityField;
use super::schema::{body, fields, is_write_only};

const MARKDOWN: i32 = TextFormat::Markdown as i32;

pub(crate) fn schema(schema: &Schema) -> proto::Schema {
    proto::Schema { version: schema.version, block: Some(block(&schema.block)) }
}

/// Like [`schema`], with write-only attributes, which only resources may have.
pub(crate) fn resource_schema(resource: &Schema) -> proto::Schema {
    let mut wire = schema(resource);
    for attribute in wire.block.iter_mut().flat_map(|block| &mut block.attributes) {
        attribute.write_only = is_write_only(&attribute.name);
        for field in attribute.nested.iter_mut().flat_map(|nested| &mut nested.attributes) {
            field.write_only = attribute.write_only;
        }
    }
    wire
}

pub(crate) fn identity_schema(fields: &[IdentityField]) -> proto::IdentitySchema {
    let fields = fields.iter().map(|field| proto::identity_schema::Field {
        name: field.name.into(),
        type_json: AttributeType::String.to_string().into_bytes(),
        required_for_import: field.import_default.is_none(),
        optional_for_import: field.import_default.is_some(),
        description: field.description.into(),
    });
    proto::IdentitySchema { version: 0, fields: fields.collect() }
}

pub(crate) fn function(schema: &FunctionSchema) -> proto::Function {
    let parameter = |parameter: &Parameter| proto::function::Parameter {
        name: parameter.name.clone(),
        type_json: parameter.param_type.to_string().into_bytes(),
        allow_null: parameter.allow_null,
        allow_unknown: parameter.allow_unknown,
        description: parameter.description.content.clone(),
        description_format: MARKDOWN,
    };
    proto::Function {
        parameters: schema.parameters.iter().map(parameter).collect(),
        output: Some(proto::function::Output { type_json: schema.return_type.to_string().into_bytes() }),
        summary: schema.summary.clone(),
        description: schema.description.content.clone(),
        description_format: MARKDOWN,
    }
}

fn block(block: &Block) -> proto::Block {
    // Terraform accepts blocks for a plain list of objects, but only in a schema with no nested type.
    let lists_take_blocks = block.attributes.values().all(|attribute| {
        matches!(attribute.attr_type, AttributeType::AttributeList(_)) || fields(&attribute.attr_type).is_none()
    });
    proto::Block {
        attributes: attributes(&block.attributes, lists_take_blocks),
        children: block.blocks.iter().map(|(name, child)| child_block(name, child)).collect(),
        description: block.description.content.clone(),
        description_format: MARKDOWN,
    }
}

fn child_block(name: &str, child: &NestedBlock) -> proto::ChildBlock {
    let (nesting, max_items) = match child {
        NestedBlock::Single(_) => (Nesting::Single, 0),
        NestedBlock::Optional(_) => (Nesting::List, 1),
        NestedBlock::List(_) => (Nesting::List, 0),
        NestedBlock::Set(_) => (Nesting::Set, 0),
        NestedBlock::Map(_) => (Nesting::Map, 0),
        NestedBlock::Group(_) => (Nesting::Group, 0),
    };
    proto::ChildBlock { name: name.into(), block: Some(block(body(child))), nesting: nesting.into(), max_items }
}

fn attributes(attributes: &HashMap<String, Attribute>, lists_take_blocks: bool) -> Vec<proto::Attribute> {
    use AttributeConstraint::{Computed, Optional, OptionalComputed, Required};
    let to_wire = |(name, attribute): (&String, &Attribute)| {
        let (type_json, nested) = match (&attribute.attr_type, fields(&attribute.attr_type)) {
            (_, Some(fields)) if lists_take_blocks => (list_with_optional_fields(fields), None),
            (kind, Some(fields)) => (String::new(), Some(nested(kind, fields))),
            (kind, None) => (kind.to_string(), None),
        };
        proto::Attribute {
            name: name.clone(),
            type_json: type_json.into_bytes(),
            nested,
            description: attribute.description.content.clone(),
            description_format: MARKDOWN,
            required: attribute.constraint == Required,
            optional: matches!(attribute.constraint, Optional | OptionalComputed),
            computed: matches!(attribute.constraint, Computed | OptionalComputed),
            sensitive: attribute.sensitive,
            write_only: false,
        }
    };
    attributes.iter().map(to_wire).collect()
}

fn nested(kind: &AttributeType, fields: &HashMap<String, Attribute>) -> proto::attribute::Nested {
    let nesting = match kind {
        AttributeType::AttributeList(_) => Nesting::List,
        AttributeType::AttributeSet(_) => Nesting::Set,
        AttributeType::AttributeMap(_) => Nesting::Map,
        _ => Nesting::Single,
    };
    proto::attribute::Nested { attributes: attributes(fields, false), nesting: nesting.into() }
}

fn list_with_optional_fields(fields: &HashMap<String, Attribute>) -> String {
    let types: HashMap<_, _> = fields.iter().map(|(name, field)| (name, &field.attr_type)).collect();
    let optional = fields.iter().filter(|(_, field)| field.constraint != AttributeConstraint::Required);
    json!(["list", ["object", types, optional.map(|(name, _)| name).collect::<Vec<_>>()]]).to_string()
}
