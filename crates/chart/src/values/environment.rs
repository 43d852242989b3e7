//! Values that differ by environment, and the files that declare them.

use std::collections::BTreeMap;

use super::layer::{self, Declarations};
use super::{Cause, Error, Filling};
use crate::yaml::{self, Content, Node};

/// One environment, and the values of all of them.
#[derive(Clone)]
pub struct Environment {
    /// Picks each value's entry.
    pub name: String,
    /// Later files win, by a value's name and environment.
    pub files: Vec<EnvironmentFile>,
    /// What an entry's `source` may name.
    pub variables: BTreeMap<String, String>,
}

/// A YAML file with a list of `values`, each with a `name` and its `environments`.
#[derive(Clone)]
pub struct EnvironmentFile {
    /// How messages name it.
    pub label: String,
    /// The YAML.
    pub text: String,
}

/// The declared values, each with its entries by environment.
pub(super) struct Table<'a> {
    environment: &'a Environment,
    values: BTreeMap<String, BTreeMap<String, Entry>>,
}

enum Entry {
    Value(Filling),
    Variable(String),
}

impl Environment {
    /// The environment when none is named, and the entry that serves those without their own.
    pub const DEFAULT: &str = "default";

    pub(super) fn table(&self) -> Result<Table<'_>, Error> {
        let mut values = BTreeMap::new();
        for file in &self.files {
            file.read_into(&mut values)?;
        }
        Ok(Table { environment: self, values })
    }
}

impl EnvironmentFile {
    /// Checks the file's syntax and form.
    pub fn check(&self) -> Result<(), Error> {
        self.read_into(&mut BTreeMap::new())
    }

    fn read_into(&self, values: &mut BTreeMap<String, BTreeMap<String, Entry>>) -> Result<(), Error> {
        read_file(&self.text, values).map_err(|error| error.in_layer(&self.label))
    }
}

impl Declarations for Table<'_> {
    fn declares(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    fn filling(&self, name: &str) -> Result<Filling, Error> {
        let entries = self.values.get(name).ok_or_else(|| Cause::Undeclared(name.into()))?;
        let (name, environment) = (name.to_owned(), self.environment.name.clone());
        match entries.get(&environment).or_else(|| entries.get(Environment::DEFAULT)) {
            Some(Entry::Value(filling)) => Ok(filling.clone()),
            Some(Entry::Variable(variable)) => match self.environment.variables.get(variable) {
                Some(text) => Ok(Filling { value: text.as_str().into(), ..Filling::default() }),
                None => Err(Cause::MissingVariable { name, environment, variable: variable.clone() }.into()),
            },
            None => Err(Cause::NoEnvironmentEntry { name, environment }.into()),
        }
    }
}

fn read_file(text: &str, values: &mut BTreeMap<String, BTreeMap<String, Entry>>) -> Result<(), Error> {
    let mut documents = layer::not_empty(yaml::read_nodes(text)?);
    let Some(root) = documents.next() else { return Ok(()) };
    if let Some(second) = documents.next() {
        let fault = "a second YAML document holds values; give each document as a file of its own";
        return Err(Cause::EnvironmentFile(fault.into()).on_line(second.line as u32));
    }
    expect_keys(&root, &["values"])?;
    for value in list(&root, "values")? {
        expect_keys(value, &["name", "environments"])?;
        let entries = values.entry(text_of(value, "name")?).or_default();
        for entry in list(value, "environments")? {
            expect_keys(entry, &["environmentName", "value", "source"])?;
            entries.insert(text_of(entry, "environmentName")?, read_entry(entry)?);
        }
    }
    Ok(())
}

fn read_entry(entry: &Node) -> Result<Entry, Error> {
    match (entry.get("value"), entry.get("source")) {
        (Some(value), None) => Ok(Entry::Value(Filling {
            value: value.to_value(),
            written: value.text().map(Into::into),
            ..Filling::default()
        })),
        (None, Some(_)) => text_of(entry, "source").map(Entry::Variable),
        _ => Err(fault(entry.line, "an entry needs either `value` or `source`".into())),
    }
}

fn expect_keys(node: &Node, known: &[&str]) -> Result<(), Error> {
    let expected = || known.iter().map(|key| format!("`{key}`")).collect::<Vec<_>>().join(", ");
    let Content::Map(entries) = &node.content else {
        return Err(fault(node.line, format!("expected a map with the keys {}", expected())));
    };
    match entries.iter().find(|entry| !known.contains(&entry.key.as_str())) {
        Some(entry) => Err(fault(entry.line, format!("unknown key `{:.100}`; expected {}", entry.key, expected()))),
        None => Ok(()),
    }
}

/// The items under `key`. Absent or null, there are none.
fn list<'a>(map: &'a Node, key: &str) -> Result<&'a [Node], Error> {
    let Some(node) = map.get(key) else { return Ok(&[]) };
    match &node.content {
        Content::List(items) => Ok(items),
        Content::Scalar { value, .. } if value.is_null() => Ok(&[]),
        _ => Err(fault(node.line, format!("`{key}` must be a list"))),
    }
}

fn text_of(map: &Node, key: &str) -> Result<String, Error> {
    let text = map.get(key).and_then(Node::text);
    text.map(Into::into).ok_or_else(|| fault(map.line, format!("`{key}` is required, and must be text")))
}

fn fault(line: usize, message: String) -> Error {
    Cause::EnvironmentFile(message).on_line(line as u32)
}
