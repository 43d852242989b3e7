//! Errors and warnings on their way to the user.

use std::fmt::Display;

use tf_provider::{AttributePath, AttributePathStep, Diagnostic, Diagnostics};

use super::proto;
use super::proto::diagnostic::Severity;
use super::proto::path::step::Selector;

/// An error that `?` can carry to the edge of a call, where [`Report`] makes it a diagnostic.
#[derive(Debug)]
pub struct Problem(Diagnostic);

impl Problem {
    pub fn new(summary: impl Display, detail: impl Display) -> Self {
        // Not `Diagnostic::new`, which appends a backtrace wherever RUST_BACKTRACE is set.
        let (summary, detail) = (summary.to_string().into(), detail.to_string().into());
        Self(Diagnostic { summary, detail, attribute: AttributePath::root() })
    }

    /// A fault in one top-level argument.
    pub fn invalid(argument: &'static str, detail: impl Display) -> Self {
        Self::new(format!("Invalid {argument}"), detail).at(AttributePath::new(argument))
    }

    /// Points Terraform at the line of the configuration.
    pub fn at(mut self, attribute: AttributePath) -> Self {
        self.0.attribute = attribute;
        self
    }

    pub fn fail(self, diagnostics: &mut Diagnostics) {
        diagnostics.add_error(self.0);
    }

    pub fn warn(self, diagnostics: &mut Diagnostics) {
        diagnostics.add_warning(self.0);
    }
}

/// Turns a result into the `Option` that `tf_provider`'s traits return.
pub(crate) trait Report<T> {
    fn report(self, diagnostics: &mut Diagnostics) -> Option<T>;
}

impl<T, E: Into<Problem>> Report<T> for Result<T, E> {
    fn report(self, diagnostics: &mut Diagnostics) -> Option<T> {
        self.map_err(|error| error.into().fail(diagnostics)).ok()
    }
}

pub(crate) fn to_wire(diagnostics: Diagnostics) -> Vec<proto::Diagnostic> {
    let errors = diagnostics.errors.into_iter().map(|error| (Severity::Error, error));
    let warnings = diagnostics.warnings.into_iter().map(|warning| (Severity::Warning, warning));
    errors
        .chain(warnings)
        .map(|(severity, diagnostic)| proto::Diagnostic {
            severity: severity.into(),
            summary: diagnostic.summary.into_owned(),
            detail: diagnostic.detail.into_owned(),
            attribute: (!diagnostic.attribute.steps.is_empty()).then(|| path_to_wire(diagnostic.attribute)),
        })
        .collect()
}

pub(crate) fn path_to_wire(path: AttributePath) -> proto::Path {
    let selector = |step| match step {
        AttributePathStep::Attribute(name) => Selector::Attribute(name.into_owned()),
        AttributePathStep::Key(key) => Selector::Key(key.into_owned()),
        AttributePathStep::Index(index) => Selector::Index(index),
    };
    let steps = path.steps.into_iter().map(|step| proto::path::Step { selector: Some(selector(step)) });
    proto::Path { steps: steps.collect() }
}
