//! The path of a field in an object, written as in `set`: `spec.containers[0].image`.

use std::fmt::{self, Write};

/// The paths that one line names before it only counts the rest.
const PATHS_SHOWN: usize = 8;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Step {
    Key(String),
    Index(usize),
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Field(pub(crate) Vec<Step>);

impl Field {
    /// The map keys on the path, innermost first.
    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().rev().filter_map(|step| match step {
            Step::Key(key) => Some(key.as_str()),
            Step::Index(_) => None,
        })
    }

    /// The innermost map key.
    pub(crate) fn key(&self) -> &str {
        self.keys().next().unwrap_or_default()
    }

    /// The map key around that one.
    pub(crate) fn parent(&self) -> &str {
        self.keys().nth(1).unwrap_or_default()
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Key(key) => {
                    if position > 0 {
                        f.write_char('.')?;
                    }
                    f.write_str(&key.replace('\\', r"\\").replace('.', r"\.").replace('[', r"\["))?;
                }
            }
        }
        Ok(())
    }
}

/// `a, b, c and 4 more`.
pub(crate) fn enumerate<'a>(fields: impl ExactSizeIterator<Item = &'a Field>) -> String {
    let hidden = fields.len().saturating_sub(PATHS_SHOWN);
    let shown = fields.take(PATHS_SHOWN).map(Field::to_string).collect::<Vec<_>>().join(", ");
    if hidden > 0 { format!("{shown} and {hidden} more") } else { shown }
}
