//! Which values are secret, and the ways of keeping them from view.
//!
//! A value is secret if it was declared so ([`Secrets`]), if the `classifier` doubts it, or if the chart writes it into
//! a Secret ([`Findings`]). A [`View`] cloaks those in the values, and a [`Redactor`] in any other text.

mod classifier;
mod encodings;
mod findings;
mod hidden;
mod redactor;
mod secret_data;
mod view;

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub use findings::{Findings, Subject};
pub use redactor::Redactor;
pub(super) use secret_data::SecretData;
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
    /// Every text that is not plainly no secret.
    #[default]
    Credentials,
    /// Every scalar.
    All,
}

/// The paths of the declared secrets, and what the chart says about the other values. It holds no values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Secrets {
    marks: BTreeMap<Path, Secrecy>,
    /// `None` until a chart or a record has been looked at.
    pub findings: Option<Findings>,
}

/// [`Secrets`] in private state and beside a release record.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    Declared(Vec<(Path, Secrecy)>),
    WithFindings { declared: Vec<(Path, Secrecy)>, findings: Findings },
}

impl Secrets {
    /// Marks `path` and all inside it. Of two marks on one path the higher holds.
    pub fn insert(&mut self, path: Path, secrecy: Secrecy) {
        if secrecy != Secrecy::Plain {
            let mark = self.marks.entry(path).or_default();
            *mark = secrecy.max(*mark);
        }
    }

    /// The marks, each before those inside it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Path, Secrecy)> {
        self.marks.iter().map(|(path, secrecy)| (path, *secrecy))
    }

    /// Whether nothing is marked.
    pub fn is_empty(&self) -> bool {
        self.marks.is_empty()
    }
}

impl Extend<(Path, Secrecy)> for Secrets {
    fn extend<I: IntoIterator<Item = (Path, Secrecy)>>(&mut self, marks: I) {
        marks.into_iter().for_each(|(path, secrecy)| self.insert(path, secrecy));
    }
}

impl From<Stored> for Secrets {
    fn from(stored: Stored) -> Self {
        let (declared, findings) = match stored {
            Stored::Declared(declared) => (declared, None),
            Stored::WithFindings { declared, findings } => (declared, Some(findings)),
        };
        let mut secrets = Self { findings, ..Self::default() };
        secrets.extend(declared);
        secrets
    }
}

impl From<Secrets> for Stored {
    fn from(secrets: Secrets) -> Self {
        let declared = secrets.marks.into_iter().collect();
        match secrets.findings {
            Some(findings) => Self::WithFindings { declared, findings },
            None => Self::Declared(declared),
        }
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
