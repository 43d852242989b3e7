//! Writes the reference pages of `docs/` from the schemas, and fails when they are stale.
//!
//! `UPDATE_REFERENCE=1 cargo test reference` rewrites them. A page's example is the file of the same
//! name under `docs/snippets/`.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use tf_provider::schema::{Attribute, AttributeConstraint, AttributeType, Block, FunctionSchema, NestedBlock, Schema};
use tfplugin::schema::{body, fields, is_write_only};

fn docs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("docs")
}

/// Each page's path under `docs/`, and its text.
fn pages() -> BTreeMap<String, String> {
    let catalog = super::of_program(Path::new("terraform-provider-helm"), Default::default());
    let mut pages = BTreeMap::new();
    let mut add = |path: String, title: String, description: &str, reference: String| {
        let snippet = docs().join("snippets").join(&path).with_extension("tf");
        let example = fs::read_to_string(&snippet).unwrap_or_else(|error| panic!("{}: {error}", snippet.display()));
        let page = format!(
            "---\n# Generated from the schema by src/catalog/reference.rs.\npage_title: \"{title}\"\n---\n\n\
             # {title}\n\n{description}\n\n```hcl\n{example}```\n{reference}"
        );
        pages.insert(path + ".md", page);
    };
    let provider = catalog.provider_schema().block;
    add("index".into(), "Helm provider".into(), &provider.description.content, sections(&provider, false));
    for (name, schema) in catalog.resource_schemas() {
        let path = format!("resources/{}", name.trim_start_matches("helm_"));
        add(path, format!("{name} (resource)"), &schema.block.description.content, sections(&schema.block, true));
    }
    for (name, schema) in catalog.data_source_schemas() {
        let path = format!("data-sources/{}", name.trim_start_matches("helm_"));
        add(path, format!("{name} (data source)"), &schema.block.description.content, sections(&schema.block, false));
    }
    for (folder, kind, schemas) in [
        ("ephemeral-resources", "ephemeral resource", Vec::from_iter(catalog.ephemeral_schemas())),
        ("list-resources", "list resource", Vec::from_iter(catalog.list_schemas())),
    ] {
        for (name, Schema { block, .. }) in schemas {
            let path = format!("{folder}/{}", name.trim_start_matches("helm_"));
            add(path, format!("{name} ({kind})"), &block.description.content, sections(&block, false));
        }
    }
    for (name, schema) in catalog.function_schemas() {
        add(
            format!("functions/{name}"),
            format!("{name} (function)"),
            &schema.description.content,
            parameters(&schema),
        );
    }
    pages
}

fn sections(block: &Block, is_resource: bool) -> String {
    let (results, arguments): (HashMap<_, _>, HashMap<_, _>) = block
        .attributes
        .clone()
        .into_iter()
        .partition(|(_, attribute)| attribute.constraint == AttributeConstraint::Computed);
    let mut text = format!("\n## Arguments\n{}", tables("", &arguments, is_resource));
    for (name, child) in BTreeMap::from_iter(&block.blocks) {
        let count = if matches!(child, NestedBlock::Optional(_)) { "At most one." } else { "Any number." };
        let child = body(child);
        let table = tables(name, &child.attributes, false);
        write!(text, "\n### The `{name}` block\n\n{} {count}\n{table}", child.description.content).unwrap();
    }
    if !results.is_empty() {
        write!(text, "\n## Results\n{}", tables("", &results, false)).unwrap();
    }
    text
}

/// A table of `attributes`, then one for each that has fields.
fn tables(parent: &str, attributes: &HashMap<String, Attribute>, is_resource: bool) -> String {
    let (mut table, mut nested) = (String::from("\n| Name | Type | Description |\n|---|---|---|\n"), String::new());
    let mut rows = Vec::from_iter(attributes);
    rows.sort_by_key(|(name, attribute)| (attribute.constraint != AttributeConstraint::Required, *name));
    for (name, attribute) in rows {
        let path = format!("{parent}.{name}").trim_start_matches('.').to_owned();
        let description = &attribute.description.content;
        assert!(description.ends_with('.'), "{path} needs a description in whole sentences");
        let marks = [
            (attribute.constraint == AttributeConstraint::Required, ", required"),
            (attribute.sensitive, ", sensitive"),
            (is_resource && is_write_only(name), ", write-only"),
        ];
        let marks: String = marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark)).collect();
        let kind = type_name(&attribute.attr_type);
        writeln!(table, "| `{name}` | {kind}{marks} | {} |", description.replace('|', "\\|")).unwrap();
        if let Some(fields) = fields(&attribute.attr_type) {
            write!(nested, "\n### `{path}`\n{}", tables(&path, fields, false)).unwrap();
        }
    }
    table + &nested
}

fn type_name(kind: &AttributeType) -> String {
    match kind {
        AttributeType::String => "string".into(),
        AttributeType::Number => "number".into(),
        AttributeType::Bool => "bool".into(),
        AttributeType::List(element) => format!("list({})", type_name(element)),
        AttributeType::Set(element) => format!("set({})", type_name(element)),
        AttributeType::Map(element) => format!("map({})", type_name(element)),
        AttributeType::Tuple(_) => "tuple".into(),
        AttributeType::Any | AttributeType::Object(_) | AttributeType::AttributeSingle(_) => "object".into(),
        AttributeType::AttributeList(_) => "list(object)".into(),
        AttributeType::AttributeSet(_) => "set(object)".into(),
        AttributeType::AttributeMap(_) => "map(object)".into(),
    }
}

fn parameters(function: &FunctionSchema) -> String {
    let rows = function
        .parameters
        .iter()
        .map(|parameter| format!("| `{}` | {} |\n", parameter.name, parameter.description.content));
    format!("\n## Arguments\n\n| Name | Description |\n|---|---|\n{}", rows.collect::<String>())
}

#[test]
fn the_reference_pages_are_current() {
    for (path, page) in pages() {
        let file = docs().join(&path);
        if std::env::var_os("UPDATE_REFERENCE").is_some() {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(&file, &page).unwrap();
        }
        assert!(
            fs::read_to_string(&file).is_ok_and(|text| text == page),
            "docs/{path} is stale: run UPDATE_REFERENCE=1 cargo test reference"
        );
    }
}
