//! The inputs that a template declares, and checking the ones that an application gives.

use std::collections::BTreeMap;

use chart::values::Secrecy;

use super::Template;
use super::error::{InputError, Misfit};

/// A declared input.
#[derive(Clone)]
pub(crate) struct Input {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    pub(crate) label: Option<String>,
    /// The choices of a select. With none, any text will do.
    pub(crate) options: Vec<String>,
    /// Without one the input is required. A checkbox's is `true` or `false`.
    pub(crate) default: Option<String>,
    pub(crate) immutable: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    String,
    Select,
    Checkbox,
}

impl Kind {
    pub(super) fn named(name: &str) -> Option<Self> {
        [Self::String, Self::Select, Self::Checkbox].into_iter().find(|kind| kind.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Select => "select",
            Self::Checkbox => "checkbox",
        }
    }
}

/// What an application gives for one input.
#[derive(Clone)]
pub(crate) struct InputValue {
    /// `None` until Terraform knows it.
    pub(crate) text: Option<String>,
    pub(crate) secrecy: Secrecy,
}

/// An application's inputs, by name.
pub(crate) type Given = BTreeMap<String, InputValue>;

impl Input {
    pub(super) fn misfit(&self, text: &str) -> Option<Misfit> {
        match self.kind {
            Kind::Checkbox if !matches!(text, "true" | "false") => Some(Misfit::NotABoolean),
            _ if self.options.is_empty() || self.options.iter().any(|option| option == text) => None,
            _ => Some(Misfit::NotAnOption(self.options.clone())),
        }
    }

    fn fault(&self, answer: Option<&InputValue>) -> Option<InputError> {
        let name = self.name.clone();
        let Some(InputValue { text, secrecy }) = answer else {
            return self.default.is_none().then_some(InputError::Missing { name });
        };
        let misfit = self.misfit(text.as_deref()?)?;
        Some(InputError::Wrong { name, misfit, given: text.clone().filter(|_| *secrecy == Secrecy::Plain) })
    }
}

impl Template {
    pub(super) fn input(&self, name: &str) -> Option<&Input> {
        self.inputs.iter().find(|input| input.name == name)
    }

    /// Every input that is wrong, missing or unknown to the template.
    pub(crate) fn check(&self, given: &Given) -> Vec<InputError> {
        let unknown = given.keys().filter(|name| self.input(name).is_none()).map(|name| InputError::Unknown {
            name: name.clone(),
            declared: self.inputs.iter().map(|input| input.name.clone()).collect(),
        });
        unknown.chain(self.inputs.iter().filter_map(|input| input.fault(given.get(&input.name)))).collect()
    }

    /// The declared inputs that have a value: the given one, or else the default.
    pub(crate) fn effective(&self, given: &Given) -> Given {
        let value = |input: &Input| {
            let default = || Some(InputValue { text: Some(input.default.clone()?), secrecy: Secrecy::Plain });
            Some((input.name.clone(), given.get(&input.name).cloned().or_else(default)?))
        };
        self.inputs.iter().filter_map(value).collect()
    }
}
