//! `.Files`: the files of a chart that are neither templates nor its own description.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bstr::ByteSlice;
use gotemplate::{Element, Error, Function, LazyMap, List, Map, Result, Str, Type, Value};

use crate::model::{File, Glob};
use crate::yaml;

static FILES: Type = Type { name: "engine.files", element: Element::Bytes, methods: Some(method) };

/// Most files are never read, and some are large, so each is copied only on demand.
struct Unread(BTreeMap<Str, Arc<[u8]>>);

pub(in crate::render) fn files(files: &[File]) -> Value {
    let entries = files.iter().map(|file| (file.name.as_str().into(), file.data.clone()));
    Map::lazy(Unread(entries.collect())).with_type(&FILES).into()
}

impl LazyMap for Unread {
    fn keys(&self) -> Vec<Str> {
        self.0.keys().cloned().collect()
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn contains_key(&self, key: &[u8]) -> bool {
        self.0.contains_key(key)
    }

    fn get(&self, key: &[u8]) -> Option<Value> {
        self.0.get(key).map(|data| Value::Bytes(Str::from(&data[..])))
    }
}

fn method(name: &str) -> Option<Function> {
    Some(match name {
        "Get" => Function::new(|files: Map, name: Str| content(&files, &name).unwrap_or_default()),
        "GetBytes" => Function::new(|files: Map, name: Str| Value::Bytes(content(&files, &name).unwrap_or_default())),
        "Glob" => Function::new(glob),
        "Lines" => Function::new(lines),
        "AsConfig" => Function::new(|files: Map| by_base_name(&files, |data| data.to_text().into_owned())),
        "AsSecrets" => Function::new(|files: Map| by_base_name(&files, |data| BASE64_STANDARD.encode(data))),
        _ => return None,
    })
}

fn content(files: &Map, name: &Str) -> Option<Str> {
    if let Value::Bytes(data) = files.get(name)? { Some(data) } else { None }
}

fn glob(files: Map, pattern: Str) -> Map {
    let glob = Glob::files(&pattern.to_text());
    let names = files.keys().into_iter().filter(|name| glob.matches(&name.to_text()));
    names.filter_map(|name| files.get(&name).map(|data| (name, data))).collect::<Map>().with_type(&FILES)
}

fn lines(files: Map, name: Str) -> Result<List> {
    let Some(data) = content(&files, &name) else { return Ok(List::typed(Type::STRINGS, Vec::new())) };
    if data.is_empty() {
        return Err(Error::new(format!("{name} is empty, and Helm cannot list the lines of an empty file")));
    }
    Ok(List::strings(data.strip_suffix(b"\n").unwrap_or(&data).split_str("\n")))
}

/// The files as the `data` of a ConfigMap or Secret.
fn by_base_name(files: &Map, encode: fn(&Str) -> String) -> String {
    let entry = |name: Str| {
        let base_name = name.to_text().rsplit('/').next()?.to_owned();
        Some((base_name, encode(&content(files, &name)?)))
    };
    let mut text = yaml::write(&files.keys().into_iter().filter_map(entry).collect());
    text.pop();
    text
}
