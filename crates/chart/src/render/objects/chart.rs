//! `.Chart`

use gotemplate::{Element, List, Map, Object, Type, Value};

use super::structure::{Layout, Struct};
use crate::model::{Dependency, Maintainer, Selection};

#[rustfmt::skip]
static METADATA: Layout = Layout {
    type_name: "chart.Metadata",
    fields: &[
        "Name", "Home", "Sources", "Version", "Description", "Keywords", "Maintainers", "Icon", "APIVersion",
        "Condition", "Tags", "AppVersion", "Deprecated", "Annotations", "KubeVersion", "Dependencies", "Type",
    ],
    json_keys: &[
        "name", "home", "sources", "version", "description", "keywords", "maintainers", "icon", "apiVersion",
        "condition", "tags", "appVersion", "deprecated", "annotations", "kubeVersion", "dependencies", "type",
    ],
    kept_when_empty: &[],
};

static MAINTAINER: Layout = Layout {
    type_name: "*chart.Maintainer",
    fields: &["Name", "Email", "URL"],
    json_keys: &["name", "email", "url"],
    kept_when_empty: &[],
};

static DEPENDENCY: Layout = Layout {
    type_name: "*chart.Dependency",
    fields: &["Name", "Version", "Repository", "Condition", "Tags", "Enabled", "ImportValues", "Alias"],
    json_keys: &["name", "version", "repository", "condition", "tags", "enabled", "import-values", "alias"],
    kept_when_empty: &["name", "repository"],
};

static MAINTAINERS: Type = Type::plain("[]*chart.Maintainer", Element::Other);
static DEPENDENCIES: Type = Type::plain("[]*chart.Dependency", Element::Other);

/// The metadata, embedded in a struct that adds `IsRoot`.
struct ChartObject {
    metadata: Value,
    is_root: bool,
}

pub(in crate::render) fn chart(selection: &Selection, id: usize) -> Value {
    let chart = selection.chart(id);
    let metadata = chart.metadata();
    let is_declared = |key: &str| chart.declared.contains(key);
    let annotations = if is_declared("annotations") {
        let entries = metadata.annotations.iter().map(|(key, value)| (key.as_str(), text(value)));
        entries.collect::<Map>().with_type(Type::STRING_MAP)
    } else {
        Map::nil(Type::STRING_MAP)
    };
    let metadata = METADATA.with(vec![
        text(selection.name(id)),
        text(&metadata.home),
        list(Type::STRINGS, metadata.sources.iter().map(text), is_declared("sources")),
        text(&metadata.version),
        text(&metadata.description),
        list(Type::STRINGS, metadata.keywords.iter().map(text), is_declared("keywords")),
        list(&MAINTAINERS, metadata.maintainers.iter().map(maintainer), is_declared("maintainers")),
        text(&metadata.icon),
        text(&metadata.api_version),
        text(&metadata.condition),
        text(&metadata.tags),
        text(&metadata.app_version),
        metadata.deprecated.into(),
        annotations.into(),
        text(&metadata.kube_version),
        list(&DEPENDENCIES, selection.dependencies(id).iter().map(dependency), false),
        text(&metadata.chart_type),
    ]);
    let is_root = id == Selection::ROOT;
    if selection.version.behavior().has_common_objects {
        let chart = structs_to_maps(metadata);
        chart.as_map().inspect(|chart| chart.insert("IsRoot", is_root));
        return chart;
    }
    Value::object(ChartObject { metadata, is_root })
}

/// Each struct as a map of its fields, and each list as a plain one that is never nil.
fn structs_to_maps(value: Value) -> Value {
    match value {
        Value::Object(object) => {
            object.fields().into_iter().map(|(name, field)| (name, structs_to_maps(field))).collect::<Map>().into()
        }
        Value::List(items) => items.iter().cloned().map(structs_to_maps).collect::<Vec<_>>().into(),
        other => other,
    }
}

fn maintainer(maintainer: &Maintainer) -> Value {
    MAINTAINER.with(vec![text(&maintainer.name), text(&maintainer.email), text(&maintainer.url)])
}

fn dependency(dependency: &Dependency) -> Value {
    let import = |entry| match Value::from(entry) {
        Value::Map(paths) => paths.with_type(Type::STRING_MAP).into(),
        other => other,
    };
    DEPENDENCY.with(vec![
        text(&dependency.name),
        text(&dependency.version),
        text(&dependency.repository),
        text(&dependency.condition),
        list(Type::STRINGS, dependency.tags.iter().map(text), false),
        dependency.enabled.into(),
        list(Type::LIST, dependency.import_values.iter().map(import), false),
        text(&dependency.alias),
    ])
}

fn text(text: impl AsRef<str>) -> Value {
    text.as_ref().into()
}

/// An empty list is nil unless it was `declared`.
fn list(go_type: &'static Type, items: impl Iterator<Item = Value>, declared: bool) -> Value {
    let items: Vec<Value> = items.collect();
    if items.is_empty() && !declared { List::nil(go_type) } else { List::typed(go_type, items) }.into()
}

impl Object for ChartObject {
    fn type_name(&self) -> &'static str {
        "struct { chart.Metadata; IsRoot bool }"
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        vec![("Metadata", self.metadata.clone()), ("IsRoot", self.is_root.into())]
    }

    fn field(&self, name: &str) -> Option<Value> {
        match name {
            "Metadata" => Some(self.metadata.clone()),
            "IsRoot" => Some(self.is_root.into()),
            _ => self.metadata.as_object::<Struct>()?.field(name),
        }
    }

    fn marshal(&self) -> Value {
        let json = self.metadata.as_object::<Struct>().map(Struct::marshal).unwrap_or_default();
        json.as_map().inspect(|json| json.insert("IsRoot", self.is_root));
        json
    }
}
