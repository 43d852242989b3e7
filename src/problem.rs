//! Errors on their way to the user. The type is local, so that `?` can make one of the engine's errors.

use std::fmt::Display;

use tf_provider::{AttributePath, Diagnostics};

#[derive(Debug)]
pub(crate) struct Problem(tfplugin::Problem);

impl Problem {
    pub(crate) fn new(summary: impl Display, detail: impl Display) -> Self {
        Self(tfplugin::Problem::new(summary, detail))
    }

    /// A fault in one top-level argument.
    pub(crate) fn invalid(argument: &'static str, detail: impl Display) -> Self {
        Self(tfplugin::Problem::invalid(argument, detail))
    }

    /// A fault in one item of a list argument. It points at no line, since Terraform would print that line, and the
    /// item may be a secret.
    pub(crate) fn invalid_item(argument: &'static str, index: usize, detail: impl Display) -> Self {
        Self::new(format!("Invalid {argument}[{index}]"), detail)
    }

    /// Points Terraform at the line of the configuration.
    pub(crate) fn at(self, attribute: AttributePath) -> Self {
        Self(self.0.at(attribute))
    }

    pub(crate) fn fail(self, diagnostics: &mut Diagnostics) {
        self.0.fail(diagnostics);
    }

    pub(crate) fn warn(self, diagnostics: &mut Diagnostics) {
        self.0.warn(diagnostics);
    }
}

impl From<tfplugin::Problem> for Problem {
    fn from(problem: tfplugin::Problem) -> Self {
        Self(problem)
    }
}

impl From<Problem> for tfplugin::Problem {
    fn from(problem: Problem) -> Self {
        problem.0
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
