//! Which values are secret, and the ways of keeping them from view.

mod credentials;
mod redactor;
mod view;

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use redactor::Redactor;
pub use view::View;

use super::Path;

/// What stands in place of a secret.
pub const CLOAKED: &str = "(sensitive value)";

/// How closely a value is kept, from the least to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Secrecy {
    /// Shown, unless [`Cloak`] hides it.
    #[default]
    Plain,
    /// Kept out of plans and messages, but stored in state.
    Sensitive,
    /// Read from a Kubernetes Secret: kept out of state too, but followed by the hash.
    FromSecret,
    /// Kept out of state and out of the hash.
    WriteOnly,
}

/// What is cloaked besides the declared secrets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cloak {
    /// Nothing.
    Declared,
    /// What looks like a password, token or key, by its name or form.
    #[default]
    Credentials,
    /// Every scalar.
    All,
}

/// The paths of secrets. It is stored as a JSON list of `[path, secrecy]`, and holds no values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<(Path, Secrecy)>", into = "Vec<(Path, Secrecy)>")]
pub struct Secrets(BTreeMap<Path, Secrecy>);

impl Secrets {
    /// Marks `path` and all inside it. Of two marks on one path the higher holds.
    pub fn insert(&mut self, path: Path, secrecy: Secrecy) {
        if secrecy != Secrecy::Plain {
            let mark = self.0.entry(path).or_default();
            *mark = secrecy.max(*mark);
        }
    }

    /// The marks, each before those inside it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Path, Secrecy)> {
        self.0.iter().map(|(path, secrecy)| (path, *secrecy))
    }

    /// Whether nothing is marked.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// These marks, and what `cloak` adds for `values` as sensitive.
    pub(crate) fn widened(&self, values: &Value, cloak: Cloak) -> Self {
        let found = match cloak {
            Cloak::Declared => Vec::new(),
            Cloak::Credentials => credentials::find(values),
            Cloak::All => Path::leaves(values),
        };
        let is_scalar = |path: &Path| path.get(values).is_some_and(|value| !value.is_object() && !value.is_array());
        let mut widened = self.clone();
        widened.extend(found.into_iter().filter(is_scalar).map(|path| (path, Secrecy::Sensitive)));
        widened
    }
}

impl Extend<(Path, Secrecy)> for Secrets {
    fn extend<I: IntoIterator<Item = (Path, Secrecy)>>(&mut self, marks: I) {
        marks.into_iter().for_each(|(path, secrecy)| self.insert(path, secrecy));
    }
}

impl From<Vec<(Path, Secrecy)>> for Secrets {
    fn from(marks: Vec<(Path, Secrecy)>) -> Self {
        let mut secrets = Self::default();
        secrets.extend(marks);
        secrets
    }
}

impl From<Secrets> for Vec<(Path, Secrecy)> {
    fn from(secrets: Secrets) -> Self {
        secrets.0.into_iter().collect()
    }
}

impl FromStr for Cloak {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "declared" => Ok(Self::Declared),
            "credentials" => Ok(Self::Credentials),
            "all" => Ok(Self::All),
            _ => Err(format!(r#"expected "declared", "credentials" or "all", not {name:?}"#)),
        }
    }
}
