//! Parsing one layer, by itself, into the changes that it makes.

mod patch;
mod placeholders;
mod set;

use serde_json::Value;

pub use patch::Patch;
pub(super) use patch::{Action, Content, Key};
pub use placeholders::{Filling, Placeholders};
pub(super) use set::{Assignment, parse_path};
pub use set::{SetError, split_assignments};

use super::{Body, Cause, Error, Layer, Path, SetKind, Step};
use crate::HelmVersion;
use crate::yaml::{self, Node};

/// What stands before the name in an environment's placeholder.
const PREFIX: &str = ".Values.";

/// What a layer does.
pub(super) enum Changes {
    /// Deep-merges these entries.
    Merge(Vec<(Key, Patch)>),
    /// Overwrites these paths, the first of which is the entry's `name`.
    Assign(Vec<Assignment>),
}

/// The values that placeholders may name.
pub(super) trait Declarations {
    fn declares(&self, name: &str) -> bool;
    fn filling(&self, name: &str) -> Result<Filling, Error>;
}

pub(super) fn parse(
    layer: &Layer,
    declarations: Option<&dyn Declarations>,
    version: HelmVersion,
) -> Result<Changes, Error> {
    let changes = match &layer.body {
        Body::Yaml(text) => read_yaml(text, declarations, version),
        Body::Tree(patch) => entries_of(patch.clone()).map(Changes::Merge),
        Body::Set { name, value, kind } => {
            read_set(name, [value], *kind, declarations, |marked| entry(name, &marked[0], *kind))
        }
        Body::SetNull { name, kind } => read_set(name, [], *kind, declarations, |_| entry(name, "", *kind)),
        Body::SetList { name, items } => {
            read_set(name, items, SetKind::Auto, declarations, |marked| set::parse_list(name, marked))
        }
        Body::SetFlag { line, kind } => {
            let name = line.split('=').next().unwrap_or_default();
            read_set(name, [line], *kind, declarations, |marked| set::parse_line(&marked[0], *kind))
        }
    };
    changes.map_err(|error| error.in_layer(&layer.label))
}

pub(super) fn check(layer: &Layer, has_environment: bool) -> Result<(), Error> {
    struct Anything;
    impl Declarations for Anything {
        fn declares(&self, _: &str) -> bool {
            true
        }
        fn filling(&self, _: &str) -> Result<Filling, Error> {
            Ok(Filling::default())
        }
    }
    parse(layer, has_environment.then_some(&Anything), HelmVersion::LATEST).map(drop)
}

/// The warning for a `set` entry that gives another value than it seems to. It never quotes the value.
pub(super) fn warning(layer: &Layer) -> Option<String> {
    let label = &layer.label;
    let backslash = |name: &str, advice: &str| {
        format!("{label}: a backslash in the value of {name} is read as an escape, and dropped. To keep it, {advice}")
    };
    match &layer.body {
        Body::SetNull { name, kind: SetKind::Auto | SetKind::String | SetKind::Verbatim } => Some(format!(
            "{label}: the value is null, which sets {name} to \"\". To skip such entries, write `[for entry in … : \
             entry if entry.value != null]`. To delete the key, write `value = \"null\"` with no type. If \"\" is \
             meant, write `value = \"\"`"
        )),
        Body::Set { name, value, kind: SetKind::Auto | SetKind::String } if set::loses_backslash(value) => {
            Some(backslash(name, "use type = \"verbatim\""))
        }
        Body::SetList { name, items } if items.iter().any(|item| set::loses_backslash(item)) => {
            Some(backslash(name, "double it"))
        }
        _ => None,
    }
}

/// The documents that are not empty maps.
pub(super) fn not_empty(nodes: Vec<Node>) -> impl Iterator<Item = Node> {
    nodes.into_iter().filter(|node| !matches!(&node.content, yaml::Content::Map(entries) if entries.is_empty()))
}

/// The fault of a `set` entry, with its name cut to a length that suits a message.
pub(super) fn set_error(name: &str, cause: SetError) -> Error {
    const SHOWN: usize = 200;
    let ellipsis = if name.len() > SHOWN { "…" } else { "" };
    Cause::Set { name: format!("{}{ellipsis}", &name[..name.floor_char_boundary(SHOWN)]), cause }.into()
}

fn read_yaml(text: &str, declarations: Option<&dyn Declarations>, version: HelmVersion) -> Result<Changes, Error> {
    let merges_documents = version.behavior().merges_documents;
    let text = if merges_documents && !text.ends_with('\n') { &format!("{text}\n") } else { text };
    let (nodes, placeholders) = match declarations {
        Some(declarations) => Placeholders::read(text, PREFIX, &|name| declarations.declares(name))?,
        None => (yaml::read_nodes(text)?, Placeholders::default()),
    };
    let mut merged = Vec::new();
    for (index, node) in not_empty(nodes).enumerate() {
        let line = node.line;
        if index > 0 && !merges_documents {
            return Err(Cause::SeveralDocuments.on_line(line as u32));
        }
        let mut patch = placeholders::patch_of(node, line);
        if let Some(declarations) = declarations {
            placeholders.fill_patch(&mut patch, &|name| declarations.filling(name))?;
        }
        patch::merge_entries(&mut merged, entries_of(patch)?);
    }
    Ok(Changes::Merge(merged))
}

fn entries_of(patch: Patch) -> Result<Vec<(Key, Patch)>, Error> {
    match patch.content {
        Content::Map(entries) => Ok(entries),
        Content::Scalar(Value::Null) => Ok(Vec::new()),
        _ => Err(Cause::NotAMap(patch.kind()).on_line(patch.line)),
    }
}

/// Calls `parse` on the texts with their placeholders set aside, and fills those in afterwards.
fn read_set<'a>(
    name: &str,
    texts: impl IntoIterator<Item = &'a String>,
    kind: SetKind,
    declarations: Option<&dyn Declarations>,
    parse: impl FnOnce(&[String]) -> Result<Vec<Assignment>, SetError>,
) -> Result<Changes, Error> {
    let declarations = declarations.filter(|_| kind != SetKind::Verbatim);
    let mut placeholders = Placeholders::default();
    let mark = |text: &String| match declarations {
        Some(known) => placeholders.mark(text, PREFIX, &|name| known.declares(name)),
        None => text.clone(),
    };
    let marked: Vec<_> = texts.into_iter().map(mark).collect();
    let mut assignments = parse(&marked).map_err(|cause| set_error(name, cause))?;
    if let Some(declarations) = declarations {
        for value in assignments.iter_mut().filter_map(|assignment| assignment.value.as_mut()) {
            placeholders.fill_patch(value, &|name| declarations.filling(name))?;
        }
    }
    Ok(Changes::Assign(assignments))
}

fn entry(name: &str, value: &str, kind: SetKind) -> Result<Vec<Assignment>, SetError> {
    let only = |path: Path, value: Patch| Ok(vec![Assignment { path, value: Some(value), cut_short: false }]);
    match kind {
        SetKind::Auto | SetKind::String | SetKind::Json => set::parse_entry(name, value, kind),
        SetKind::Verbatim => only(name.parse()?, Patch { raw: true, ..Patch::scalar(value) }),
        SetKind::Literal => {
            let value = match yaml::read(format!("{name}: {value}")).map_err(|error| SetError::Yaml(error.cause))? {
                Value::Object(mut map) => map.remove(name).unwrap_or_default(),
                other => other,
            };
            only(Path::from_iter([Step::from(name)]), value.into())
        }
    }
}
