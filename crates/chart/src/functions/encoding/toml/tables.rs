//! The tables of a TOML document while it is read, and which keys may be defined again.

use std::collections::BTreeMap;

use gotemplate::{Element, List, Map, Type, Value};

const TABLES: &Type = &Type::plain("[]map[string]interface {}", Element::Other);

#[derive(Default)]
pub(super) struct Table {
    entries: BTreeMap<String, Node>,
    /// Whether it exists only because a longer key led through it, so that a header may still define it.
    is_implied: bool,
}

pub(super) enum Node {
    Value(Value),
    Table(Table),
    /// The tables of a `[[header]]`.
    Tables(Vec<Table>),
}

/// The key at this position of a path already means something else.
pub(super) struct Clash(pub(super) usize);

impl Table {
    /// The table at `path`, made if need be. A list of tables stands for its last.
    pub(super) fn descend(&mut self, path: &[String]) -> Result<&mut Self, Clash> {
        path.iter().enumerate().try_fold(self, |table, (position, key)| {
            let implied = || Node::Table(Self { is_implied: true, ..Self::default() });
            match table.entries.entry(key.clone()).or_insert_with(implied) {
                Node::Table(table) => Ok(table),
                Node::Tables(tables) => tables.last_mut().ok_or(Clash(position)),
                Node::Value(_) => Err(Clash(position)),
            }
        })
    }

    /// Gives `key` a value or a table, and says whether that was allowed.
    pub(super) fn define(&mut self, key: &str, node: Node, arrays_are_final: bool) -> bool {
        match self.entries.get_mut(key) {
            Some(Node::Value(Value::List(_))) if arrays_are_final => false,
            // Helm 3's library lets an array be replaced, and ignores what would replace an implied table.
            None | Some(Node::Value(Value::List(_))) => {
                self.entries.insert(key.to_owned(), node);
                true
            }
            Some(Node::Table(table)) => std::mem::take(&mut table.is_implied),
            Some(_) => false,
        }
    }

    /// Starts another table in the list at `key`, and says whether that was allowed.
    pub(super) fn append(&mut self, key: &str) -> bool {
        let node = self.entries.entry(key.to_owned()).or_insert_with(|| Node::Tables(Vec::new()));
        let Node::Tables(tables) = node else { return false };
        tables.push(Self::default());
        true
    }

    pub(super) fn into_map(self) -> Map {
        self.entries.into_iter().map(|(key, node)| (key, node.into_value())).collect()
    }
}

impl Node {
    pub(super) fn into_value(self) -> Value {
        match self {
            Self::Value(value) => value,
            Self::Table(table) => table.into_map().into(),
            Self::Tables(tables) => {
                List::typed(TABLES, tables.into_iter().map(|table| table.into_map().into()).collect()).into()
            }
        }
    }
}
