//! Filling a template's placeholders, which gives its releases.

use chart::values::{self, Body, Filling, Layer, Secrecy};
use serde_json::Value;

use super::error::{Cause, FormatError};
use super::inputs::{Given, InputValue, Kind};
use super::parse::check_unique;
use super::{Located, Template};

/// One chart of an application, with the inputs filled in.
pub(crate) struct Release {
    pub(crate) name: String,
    pub(crate) chart: String,
    pub(crate) version: Option<String>,
    /// Lowest first. What a sensitive input filled is marked as sensitive.
    pub(crate) layers: Vec<Layer>,
}

impl Template {
    /// The releases in order, for inputs that are all known and have passed [`Template::check`].
    pub(crate) fn releases(&self, given: &Given) -> Result<Vec<Release>, FormatError> {
        // A copy, since placeholders count how much they have filled.
        let (placeholders, answers) = (self.placeholders.clone(), self.effective(given));
        let fillings = |name: &str| self.filling(name, &answers);
        let fault = |error: values::Error, line| Cause::Filling(error.cause).on_line(error.line.unwrap_or(line));
        let fill = |field, Located { text, line }: &Located| match placeholders.fill_text(text, &fillings) {
            Ok((text, Secrecy::Plain)) => Ok(text),
            Ok(_) => Err(Cause::SensitiveInput(field).on_line(*line)),
            Err(error) => Err(fault(error, *line)),
        };
        let mut releases = Vec::new();
        for entry in &self.charts {
            let layers = entry.layers.iter().map(|node| {
                let patch = placeholders.fill(node, &fillings).map_err(|error| fault(error, node.line))?;
                Ok(Layer::plain("template", Body::Tree(patch)))
            });
            let version = entry.version.as_ref().map(|version| fill("version", version)).transpose()?;
            releases.push(Release {
                name: fill("name", &entry.name)?,
                chart: fill("reference", &entry.chart)?,
                version: version.filter(|version| !version.is_empty()),
                layers: layers.collect::<Result<_, FormatError>>()?,
            });
        }
        let names = releases.iter().zip(&self.charts).map(|(release, entry)| (release.name.clone(), entry.name.line));
        check_unique("chart", names)?;
        Ok(releases)
    }

    fn filling(&self, name: &str, answers: &Given) -> Result<Filling, values::Error> {
        let Some((input, InputValue { text: Some(text), secrecy })) = self.input(name).zip(answers.get(name)) else {
            return Err(values::Cause::Undeclared(name.to_owned()).into());
        };
        let value = if input.kind == Kind::Checkbox { Value::Bool(text == "true") } else { text.as_str().into() };
        Ok(Filling { value, written: None, secrecy: *secrecy })
    }
}
