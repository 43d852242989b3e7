//! What goes into the pipeline.

use std::str::FromStr;

use super::{Environment, Error, Patch, Path, Secrecy, layer};
use crate::model::Chart;
use crate::render::Options;

/// Everything that the user says about a release's values.
#[derive(Clone, Default)]
pub struct Inputs {
    /// Lowest first.
    pub layers: Vec<Layer>,
    /// Fills the `{{ .Values.NAME }}` placeholders of the layers.
    pub environment: Option<Environment>,
    /// Which strings are templates.
    pub interpret: Interpret,
    /// More paths to treat as sensitive.
    pub sensitive_paths: Vec<Path>,
}

/// One source of values.
#[derive(Clone)]
pub struct Layer {
    /// How messages name it, such as `values[1]` or a file's name.
    pub label: String,
    /// Who may see what it sets.
    pub secrecy: Secrecy,
    /// What it sets.
    pub body: Body,
}

/// The content of a [`Layer`].
#[derive(Clone)]
pub enum Body {
    /// YAML text, deep-merged over the layers below.
    Yaml(String),
    /// One `set` entry. It sets one path, so a comma that would end the value is refused.
    Set {
        /// A path such as `a.b[0].c`.
        name: String,
        /// The value, read according to `kind`.
        value: String,
        /// How the entry is read.
        kind: SetKind,
    },
    /// A `set` entry whose value is null, which is read as the empty text.
    SetNull {
        /// A path such as `a.b[0].c`.
        name: String,
        /// How the entry is read.
        kind: SetKind,
    },
    /// The argument of one of Helm's `--set` flags, which may set several paths: `a=1,b=2`.
    SetFlag {
        /// The argument.
        line: String,
        /// [`SetKind::Auto`], [`SetKind::String`] or [`SetKind::Json`].
        kind: SetKind,
    },
    /// One `set_list` entry.
    SetList {
        /// A path such as `a.b[0].c`.
        name: String,
        /// The items, without the null ones. Each is one item, with the types and escapes of [`SetKind::Auto`].
        items: Vec<String>,
    },
    /// A map that is already parsed, deep-merged like YAML. Make one from a `serde_json::Value` with `into`, or with
    /// [`Placeholders::fill`](super::Placeholders::fill).
    Tree(Patch),
}

/// The `type` of a `set` entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SetKind {
    /// Helm's `--set`: booleans, null and integers are typed, and `{a,b}` is a list.
    #[default]
    Auto,
    /// Helm's `--set-string`: no typing, but `{a,b}` is still a list.
    String,
    /// The value is YAML, and the name is a single top-level key.
    Literal,
    /// The value is text, left untouched.
    Verbatim,
    /// Helm's `--set-json`.
    Json,
}

/// Which strings are evaluated as templates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interpret {
    /// None.
    #[default]
    Off,
    /// Those of the layers.
    Layers,
    /// Those of the layers and of the chart's defaults.
    All,
}

/// What the values are resolved against.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// Supplies the defaults that directives act on, and named templates.
    pub chart: Option<&'a Chart>,
    /// The release, capabilities and `lookup` that expressions see.
    pub options: &'a Options,
    /// What random functions draw from. Without it they differ from run to run.
    pub seed: Option<&'a [u8]>,
    /// Refuse functions whose result the seed cannot fix, as a resource must.
    pub repeatable: bool,
    /// What `now` gives.
    pub now: jiff::Timestamp,
}

impl<'a> Context<'a> {
    /// A context at the present time, with no seed.
    pub fn new(chart: Option<&'a Chart>, options: &'a Options) -> Self {
        Self { chart, options, seed: None, repeatable: false, now: jiff::Timestamp::now() }
    }
}

impl Layer {
    /// A layer that is not secret.
    pub fn plain(label: impl Into<String>, body: Body) -> Self {
        Self { label: label.into(), secrecy: Secrecy::Plain, body }
    }

    /// Checks the syntax, with no chart and no other layer, and passes what any version of Helm reads. With
    /// `has_environment`, any placeholder is taken to be declared.
    pub fn check(&self, has_environment: bool) -> Result<(), Error> {
        layer::check(self, has_environment)
    }
}

impl FromStr for SetKind {
    type Err = String;

    /// The empty string, which hashicorp/helm stores for an omitted type, is `auto`.
    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "" | "auto" => Ok(Self::Auto),
            "string" => Ok(Self::String),
            "literal" => Ok(Self::Literal),
            "verbatim" => Ok(Self::Verbatim),
            "json" => Ok(Self::Json),
            _ => Err(r#"expected "auto", "string", "literal", "verbatim" or "json""#.into()),
        }
    }
}

impl FromStr for Interpret {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "off" => Ok(Self::Off),
            "layers" => Ok(Self::Layers),
            "all" => Ok(Self::All),
            _ => Err(format!(r#"expected "off", "layers" or "all", not {name:?}"#)),
        }
    }
}
