//! The built-in objects of a template, with the Go types and methods that Helm gives them.

mod capabilities;
mod chart;
mod files;
mod structure;
mod values;

use gotemplate::{Element, Executor, Function, Int, Map, Result, Type, Value};

pub(super) use capabilities::capabilities;
pub(super) use chart::chart;
pub(super) use files::files;
pub(crate) use values::VALUES;

use super::{ReleaseInfo, Trace};

/// A plain map, except that reading `Revision` is noted.
static RELEASE: Type = Type {
    name: Type::MAP.name,
    element: Element::Any,
    methods: Some(|name| (name == "Revision").then(|| Function::new(revision))),
};

/// `.Release`
pub(super) fn release(release: &ReleaseInfo) -> Value {
    let entries = [
        ("IsInstall", Value::from(!release.is_upgrade)),
        ("IsUpgrade", release.is_upgrade.into()),
        ("Name", release.name.as_str().into()),
        ("Namespace", release.namespace.as_str().into()),
        ("Revision", Int(release.revision.into()).into()),
        ("Service", "Helm".into()),
    ];
    Map::from_iter(entries).with_type(&RELEASE).into()
}

fn revision(executor: &Executor, release: Map) -> Result<Value> {
    executor.state::<Trace>()?.note(|read| read.revision = true);
    Ok(release.get("Revision").unwrap_or_default())
}

/// `.Template`
pub(super) fn template(path: &str, base_path: &str) -> Value {
    Map::from_iter([("BasePath", base_path.into()), ("Name", path.into())]).with_type(&VALUES).into()
}
