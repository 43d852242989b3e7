//! `.Release`: a plain map, except that reading its `Revision` is noted.

use std::rc::Rc;

use gotemplate::{Int, LazyMap, Map, Str, Value};

use crate::render::{ReleaseInfo, Trace};

struct Watched {
    release: Map,
    trace: Rc<Trace>,
}

pub(in crate::render) fn release(release: &ReleaseInfo) -> Map {
    Map::from_iter([
        ("IsInstall", Value::from(!release.is_upgrade)),
        ("IsUpgrade", release.is_upgrade.into()),
        ("Name", release.name.as_str().into()),
        ("Namespace", release.namespace.as_str().into()),
        ("Revision", Int(release.revision.into()).into()),
        ("Service", "Helm".into()),
    ])
}

/// The same entries in a map that notes the first read of `Revision`.
pub(in crate::render) fn watch_revision(release: Map, trace: &Rc<Trace>) -> Map {
    Map::lazy(Watched { release, trace: trace.clone() })
}

impl LazyMap for Watched {
    fn keys(&self) -> Vec<Str> {
        self.release.keys()
    }

    fn is_empty(&self) -> bool {
        self.release.is_empty()
    }

    fn contains_key(&self, key: &[u8]) -> bool {
        self.release.contains_key(key)
    }

    fn get(&self, key: &[u8]) -> Option<Value> {
        self.trace.note(|read| read.revision |= key == b"Revision");
        self.release.get(key)
    }
}
