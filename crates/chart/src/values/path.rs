//! Paths into values, written as the names of `set` are: `a.b[0].c`, with `\.` for a dot in a key.

use std::fmt::{self, Write};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{SetError, layer};

/// A place in values. It is stored as a JSON list of keys and indexes.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Path(Vec<Step>);

/// One step of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Step {
    /// Into a map.
    Key(String),
    /// Into a list.
    Index(usize),
}

impl Path {
    /// The steps, from the root.
    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    /// Goes one step further.
    pub fn push(&mut self, step: impl Into<Step>) {
        self.0.push(step.into());
    }

    /// Goes one step back.
    pub fn pop(&mut self) -> Option<Step> {
        self.0.pop()
    }

    /// This path and one more step.
    pub fn child(&self, step: impl Into<Step>) -> Self {
        self.0.iter().cloned().chain([step.into()]).collect()
    }

    /// Whether this is `ancestor` or lies inside it.
    pub fn starts_with(&self, ancestor: &Self) -> bool {
        self.0.starts_with(&ancestor.0)
    }

    /// The value at this path.
    pub fn get<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(root, |value, step| match step {
            Step::Key(key) => value.get(key),
            Step::Index(index) => value.get(index),
        })
    }

    /// The value at this path, to change.
    pub fn get_mut<'a>(&self, root: &'a mut Value) -> Option<&'a mut Value> {
        descend(root, &self.0)
    }

    /// Puts `value` at this path. Whatever on the way is not the map or list that the path needs becomes one, and a
    /// short list is padded with null.
    pub fn set(&self, root: &mut Value, value: Value) {
        let slot = self.0.iter().fold(root, |parent, step| match step {
            Step::Key(key) => {
                if !parent.is_object() {
                    *parent = Value::Object(Map::new());
                }
                &mut parent[key]
            }
            Step::Index(index) => {
                let mut items = if let Value::Array(items) = parent.take() { items } else { Vec::new() };
                items.resize(items.len().max(index + 1), Value::Null);
                *parent = Value::Array(items);
                &mut parent[index]
            }
        });
        *slot = value;
    }

    /// Takes the value at this path out of its map or list. Later items of a list move up.
    pub fn remove(&self, root: &mut Value) -> Option<Value> {
        let (last, parent) = self.0.split_last()?;
        match (descend(root, parent)?, last) {
            (Value::Object(map), Step::Key(key)) => map.remove(key),
            (Value::Array(items), Step::Index(index)) if *index < items.len() => Some(items.remove(*index)),
            _ => None,
        }
    }

    /// The paths of the scalars, empty maps and empty lists inside `root`, in order.
    pub fn leaves(root: &Value) -> Vec<Self> {
        fn collect(value: &Value, path: &mut Path, leaves: &mut Vec<Path>) {
            let mut children = children(value).peekable();
            if children.peek().is_none() && !path.0.is_empty() {
                leaves.push(path.clone());
            }
            for (step, child) in children {
                path.push(step);
                collect(child, path, leaves);
                path.pop();
            }
        }
        let mut leaves = Vec::new();
        collect(root, &mut Self::default(), &mut leaves);
        leaves
    }
}

/// What lies directly inside a map or list.
pub(super) fn children(value: &Value) -> impl Iterator<Item = (Step, &Value)> {
    let entries = value.as_object().into_iter().flatten().map(|(key, child)| (key.as_str().into(), child));
    entries.chain(value.as_array().into_iter().flatten().enumerate().map(|(index, child)| (index.into(), child)))
}

fn descend<'a>(root: &'a mut Value, steps: &[Step]) -> Option<&'a mut Value> {
    steps.iter().try_fold(root, |value, step| match step {
        Step::Key(key) => value.get_mut(key),
        Step::Index(index) => value.get_mut(index),
    })
}

impl FromStr for Path {
    type Err = SetError;

    fn from_str(text: &str) -> Result<Self, SetError> {
        layer::parse_path(text)
    }
}

impl FromIterator<Step> for Path {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}

impl From<&str> for Step {
    fn from(key: &str) -> Self {
        Self::Key(key.to_owned())
    }
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl fmt::Display for Path {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.0.is_empty() {
            return formatter.write_str("the top level");
        }
        for (position, step) in self.0.iter().enumerate() {
            let key = match step {
                Step::Key(key) => key,
                Step::Index(index) => {
                    write!(formatter, "[{index}]")?;
                    continue;
                }
            };
            if position > 0 {
                formatter.write_char('.')?;
            }
            for c in key.chars() {
                if matches!(c, '.' | '[' | '\\' | ',' | '=') {
                    formatter.write_char('\\')?;
                }
                formatter.write_char(c)?;
            }
        }
        Ok(())
    }
}
