//! Works out the path of a missing value, after it has caused an error.

use std::collections::VecDeque;

use super::frame::{Binding, Frame};
use crate::syntax::tree::{Operand, Term};
use crate::{Map, Value};

/// How many maps and lists are searched before settling for the template's own spelling.
const MAX_SEARCHED: usize = 100_000;
const MAX_PATH_BYTES: usize = 300;

impl Frame<'_> {
    /// The first part of `operand` that is nil. Under `with`, `range` or a variable the template spells only the end
    /// of that path, so the map that lacks the key is looked for in the outermost template's data.
    pub(super) fn missing_path(&self, operand: &Operand, dot: &Binding) -> Option<String> {
        let mut current = match &operand.term {
            Term::Dot => dot.read(),
            Term::Variable(variable) => self.variable(*variable).ok()?.read(),
            Term::Group(inner) if inner.rest.is_empty() && operand.fields.is_empty() => {
                return self.missing_path(&inner.first.head, dot);
            }
            _ => return (!operand.fields.is_empty()).then(|| self.excerpt(operand.span)),
        };
        for &field in &operand.fields {
            let Some(Value::Map(map)) = current else { break };
            current = map.get(self.text(field)).filter(|value| !value.is_nil());
            if current.is_none() {
                let full = path_to(&map, &self.executor.root.borrow());
                let full = full.map(|path| format!("{path}.{}", self.excerpt(field)));
                return full.or_else(|| Some(self.excerpt(operand.span.to(field))));
            }
        }
        (self.text(operand.span) != b".").then(|| self.excerpt(operand.span))
    }
}

/// The shortest path from `root` to the very map `wanted`.
fn path_to(wanted: &Map, root: &Value) -> Option<String> {
    let mut queue = VecDeque::from([(String::new(), root.clone())]);
    let mut seen = foldhash::HashSet::default();
    while let Some((path, value)) = queue.pop_front() {
        let room = if path.len() < MAX_PATH_BYTES { MAX_SEARCHED.saturating_sub(seen.len() + queue.len()) } else { 0 };
        match value {
            Value::Map(map) if map.is_same(wanted) => return Some(path),
            Value::Map(map) if seen.insert(map.address()) => {
                let inner = map.loaded_entries().into_iter().filter(|(_, item)| item.is_container()).take(room);
                queue.extend(inner.map(|(key, item)| (format!("{path}.{key}"), item)));
            }
            Value::List(list) if seen.insert(list.address()) => {
                let inner = list.loaded_items().iter().enumerate().filter(|(_, item)| item.is_container()).take(room);
                queue.extend(inner.map(|(index, item)| (format!("{path}[{index}]"), item.clone())));
            }
            _ => {}
        }
    }
    None
}
