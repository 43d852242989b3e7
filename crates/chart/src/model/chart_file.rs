//! Reads and checks `Chart.yaml`, `requirements.yaml` and their lock files.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::fields::{Fields, WrongType};
use super::{Dependency, File, LoadError, Lock, Maintainer, Metadata};
use crate::semver::Version;
use crate::yaml::{self, Content, Node};

const COLLECTIONS: [&str; 5] = ["sources", "keywords", "maintainers", "annotations", "dependencies"];

/// The checked metadata of a chart, and which of its lists and maps are present.
pub(super) fn read(
    chart_file: &File,
    requirements: Option<&File>,
) -> Result<(Metadata, BTreeSet<&'static str>), LoadError> {
    let mut document = parse(chart_file)?;
    let mut metadata = decode(chart_file, &document, metadata_of)?;
    if let Some(requirements) = requirements {
        let overlay = parse(requirements)?;
        decode(requirements, &overlay, metadata_of)?;
        if let (Value::Object(document), Value::Object(overlay)) = (&mut document, overlay) {
            document.extend(overlay);
        }
        metadata = decode(requirements, &document, metadata_of)?;
    }
    if metadata.api_version.is_empty() {
        metadata.api_version = "v1".into();
    }
    check(&metadata).map_err(|cause| LoadError::in_file(&chart_file.name, cause))?;
    let present = |fields: &Fields| Ok(COLLECTIONS.into_iter().filter(|key| fields.get(key).is_some()).collect());
    Ok((metadata, decode(chart_file, &document, present)?))
}

/// What `Chart.yaml` alone says, unchecked, and the document that it was read from.
pub(crate) fn read_metadata(chart_file: &File) -> Result<(Metadata, Value), LoadError> {
    let document = parse(chart_file)?;
    Ok((decode(chart_file, &document, metadata_of)?, document))
}

pub(super) fn read_lock(file: &File) -> Result<Option<Lock>, LoadError> {
    let document = parse(file)?;
    let mut lock = decode(file, &document, lock_of)?;
    if lock.generated.is_empty() {
        lock.generated = "0001-01-01T00:00:00Z".into();
    } else if lock.generated.parse::<jiff::Timestamp>().is_err() {
        return Err(LoadError::in_file(&file.name, "generated must be a time such as 2024-01-31T12:00:00Z"));
    }
    Ok((!document.is_null()).then_some(lock))
}

fn parse(file: &File) -> Result<Value, LoadError> {
    let documents = yaml::read_nodes(&file.data).map_err(|cause| LoadError::in_file(&file.name, cause))?;
    Ok(documents.first().map(with_exact_integers).unwrap_or_default())
}

/// As text, `1000000` stays what it is while `1e6` becomes `1e+06`, so the two must stay apart.
fn with_exact_integers(node: &Node) -> Value {
    match &node.content {
        Content::Scalar { value, written } => {
            let integer = written.as_deref().and_then(gotemplate::format::parse_int);
            integer.map_or_else(|| value.clone(), Value::from)
        }
        Content::List(items) => items.iter().map(with_exact_integers).collect(),
        Content::Map(entries) => {
            entries.iter().map(|entry| (entry.key.clone(), with_exact_integers(&entry.value))).collect()
        }
    }
}

fn decode<T>(file: &File, document: &Value, read: fn(&Fields) -> Result<T, WrongType>) -> Result<T, LoadError> {
    Fields::of(document).and_then(|fields| read(&fields)).map_err(|cause| LoadError::in_file(&file.name, cause))
}

fn metadata_of(fields: &Fields) -> Result<Metadata, WrongType> {
    Ok(Metadata {
        name: line(fields, "name")?,
        home: line(fields, "home")?,
        sources: lines(fields, "sources")?,
        version: fields.text("version")?,
        description: line(fields, "description")?,
        keywords: lines(fields, "keywords")?,
        maintainers: fields.each("maintainers", maintainer_of)?,
        icon: line(fields, "icon")?,
        api_version: fields.text("apiVersion")?,
        condition: line(fields, "condition")?,
        tags: line(fields, "tags")?,
        app_version: line(fields, "appVersion")?,
        deprecated: fields.flag("deprecated")?,
        annotations: fields.text_map("annotations")?,
        kube_version: line(fields, "kubeVersion")?,
        dependencies: fields.each("dependencies", dependency_of)?,
        chart_type: fields.text("type")?,
    })
}

fn maintainer_of(fields: &Fields) -> Result<Maintainer, WrongType> {
    Ok(Maintainer { name: line(fields, "name")?, email: line(fields, "email")?, url: line(fields, "url")? })
}

fn dependency_of(fields: &Fields) -> Result<Dependency, WrongType> {
    Ok(Dependency {
        name: line(fields, "name")?,
        version: line(fields, "version")?,
        repository: line(fields, "repository")?,
        condition: line(fields, "condition")?,
        tags: lines(fields, "tags")?,
        enabled: fields.flag("enabled")?,
        import_values: fields.list("import-values")?.to_vec(),
        alias: fields.text("alias")?,
    })
}

fn lock_of(fields: &Fields) -> Result<Lock, WrongType> {
    Ok(Lock {
        generated: fields.text("generated")?,
        digest: fields.text("digest")?,
        dependencies: fields.each("dependencies", dependency_of)?,
    })
}

fn line(fields: &Fields, key: &str) -> Result<String, WrongType> {
    fields.text(key).map(printable)
}

fn lines(fields: &Fields, key: &str) -> Result<Vec<String>, WrongType> {
    Ok(fields.texts(key)?.into_iter().map(printable).collect())
}

/// Each blank becomes a space, and what cannot be printed is dropped.
fn printable(text: String) -> String {
    static UNPRINTABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\p{C}").expect("the pattern is valid"));
    let text = text.replace(char::is_whitespace, " ").replace(char::is_control, "");
    if text.is_ascii() { text } else { UNPRINTABLE.replace_all(&text, "").into_owned() }
}

fn check(metadata: &Metadata) -> Result<(), String> {
    let Metadata { name, version, chart_type, .. } = metadata;
    if name.is_empty() {
        return Err("name is required".into());
    }
    if name.contains('/') {
        return Err(format!("name {name:?} must not hold a slash"));
    }
    if version.is_empty() {
        return Err("version is required".into());
    }
    Version::parse(version).map_err(|cause| cause.to_string())?;
    if !matches!(chart_type.as_str(), "" | "application" | "library") {
        return Err(format!("type must be application or library, not {chart_type:?}"));
    }
    let mut keys = HashSet::new();
    for dependency in &metadata.dependencies {
        if !dependency.alias.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)) {
            return Err(format!("the alias of {:?} may hold only letters, digits, `_` and `-`", dependency.name));
        }
        if !keys.insert(dependency.key()) {
            return Err(format!("more than one dependency has the name or alias {:?}", dependency.key()));
        }
    }
    Ok(())
}
