//! Why a render failed, in words that a person can act on.

use std::fmt;

use gotemplate::ErrorKind;

use super::{Influences, Violation};
use crate::functions::MUST_ENCODERS;
use crate::helm_version::TRY_HELM_4;
use crate::model::ValuesError;
use crate::model::schema::MISSING;

/// How many rendered lines are shown on each side of a fault.
const CONTEXT_LINES: usize = 3;
const MAX_LINE_CHARS: usize = 160;
const MAX_CAUSE_CHARS: usize = 400;
/// Room for the longest advice that a chart gives with `fail`.
const MAX_TEMPLATE_MESSAGE_CHARS: usize = 10_000;
const MAX_VIOLATIONS_SHOWN: usize = 30;

/// Why a render failed. Its `Display` gives the place and the cause first, then the source and the calls.
#[derive(Debug)]
pub struct RenderError {
    fault: Box<Fault>,
    influences: Influences,
    /// Whether Helm 4 would not give it.
    is_helm_3_only: bool,
}

#[derive(Debug)]
pub(super) enum Fault {
    Library(String),
    MissingDependencies(String),
    Values(ValuesError),
    BadSchema { chart: String, cause: String },
    Schema(Vec<Violation>),
    KubeVersion { wanted: String, found: String },
    Template(gotemplate::Error),
    Output(BadOutput),
}

/// A template gave text that is not a manifest.
#[derive(Debug)]
pub(super) struct BadOutput {
    pub(super) path: String,
    /// All of the template's output.
    pub(super) text: String,
    /// The line of the fault in `text`, from 1.
    pub(super) line: usize,
    pub(super) cause: String,
}

impl RenderError {
    pub(super) fn new(fault: Fault, influences: Influences) -> Self {
        let is_helm_3_only = matches!(&fault, Fault::Template(cause) if needs_helm_4(cause));
        Self { fault: Box::new(fault), influences, is_helm_3_only }
    }

    /// Notes whether Helm 4 gets past this fault. `helm_4` renders by its rules, and gives its error if it has one.
    pub(super) fn compared_with(mut self, helm_4: impl FnOnce() -> Option<Self>) -> Self {
        // Another try could only take as long again, or succeed by chance.
        let is_futile = self.template_error().is_some_and(|cause| cause.kind() == ErrorKind::Limit);
        if self.is_helm_3_only || is_futile || self.influences.volatile {
            return self;
        }
        self.is_helm_3_only = match (helm_4(), self.template_error()) {
            (None, _) => true,
            // A chart that demands Helm 4 may go on to demand a value.
            (Some(other), Some(cause)) if cause.kind() == ErrorKind::Raised => {
                other.template_error().is_some_and(|other| other.locations() != cause.locations())
            }
            _ => false,
        };
        self
    }

    fn template_error(&self) -> Option<&gotemplate::Error> {
        if let Fault::Template(cause) = &*self.fault { Some(cause) } else { None }
    }

    /// What the failing template had consulted. If that includes the cluster, it may succeed once the
    /// cluster has changed. A `kubeVersion` that does not fit counts as reading `.Capabilities`.
    pub fn influences(&self) -> Influences {
        self.influences
    }

    /// The message with `origin(path)`, the layer that set the value, beside each schema violation, and with all
    /// text that may come from values passed through `redact` before it is cut or numbered.
    pub fn explain(&self, origin: &dyn Fn(&str) -> Option<String>, redact: &dyn Fn(&str) -> String) -> String {
        let message = match &*self.fault {
            Fault::Library(name) => format!("{name} is a library chart, which only other charts can use"),
            Fault::MissingDependencies(names) => format!(
                "Chart.yaml names dependencies that are missing from charts/: {names}; \
                 run `helm dependency build` or set dependency_update"
            ),
            Fault::Values(cause) => cause.to_string(),
            Fault::BadSchema { chart, cause } => {
                format!("{chart}/values.schema.json cannot be used: {}", shorten(cause, MAX_CAUSE_CHARS))
            }
            Fault::Schema(violations) => redact(&list_violations(violations, origin)),
            Fault::KubeVersion { wanted, found } => {
                format!("the chart requires kubeVersion {wanted}, which Kubernetes {found} does not satisfy")
            }
            Fault::Template(cause) => shorten(&explain_template(cause, redact), MAX_TEMPLATE_MESSAGE_CHARS),
            Fault::Output(output) => output.explain(redact),
        };
        if self.is_helm_3_only { format!("{message}\n\n{TRY_HELM_4}") } else { message }
    }
}

/// Whether a template failed for naming a function that only Helm 4 has.
pub(crate) fn needs_helm_4(error: &gotemplate::Error) -> bool {
    MUST_ENCODERS.iter().any(|name| error.message().ends_with(&format!("function {name:?} not defined")))
}

fn list_violations(violations: &[Violation], origin: &dyn Fn(&str) -> Option<String>) -> String {
    let mut lines = Vec::new();
    let mut last_chart = None;
    for Violation { chart, path, cause } in violations.iter().take(MAX_VIOLATIONS_SHOWN) {
        if last_chart.replace(chart) != Some(chart) {
            lines.push(format!("the values do not meet the schema of {chart}:"));
        }
        let place = if path.is_empty() { "(top level)" } else { path };
        let layer =
            origin(path).filter(|_| cause != MISSING).map(|layer| format!(" (set by {layer})")).unwrap_or_default();
        lines.push(format!("  {place}{layer}: {}", shorten(cause, MAX_CAUSE_CHARS)));
    }
    if violations.len() > MAX_VIOLATIONS_SHOWN {
        lines.push(format!("  and {} more", violations.len() - MAX_VIOLATIONS_SHOWN));
    }
    lines.join("\n")
}

/// The source line of a `tpl` call is part of a value, and is cut short already, so that `redact` could miss what
/// is left of a secret. It is shown only if it comes from a file or holds nothing to redact.
fn explain_template(error: &gotemplate::Error, redact: &dyn Fn(&str) -> String) -> String {
    let place = error.locations().first().filter(|place| place.file.is_none());
    let risky =
        place.is_some_and(|place| place.column > MAX_LINE_CHARS / 2 || place.excerpt.len() > MAX_LINE_CHARS / 2);
    redact(&if risky { format!("{error:#}") } else { error.to_string() })
}

impl BadOutput {
    fn explain(&self, redact: &dyn Fn(&str) -> String) -> String {
        let Self { path, line, cause, .. } = self;
        let mut message = format!("{path} renders invalid YAML: line {line} of its output: {}", redact(cause));
        let lines: Vec<&str> = self.text.lines().collect();
        let line = lines.len().min(*line);
        let is_secret = lines.iter().any(|line| line.trim_end().replace(['"', '\''], "") == "kind: Secret");
        for number in line.saturating_sub(CONTEXT_LINES).max(1)..=lines.len().min(line + CONTEXT_LINES) {
            let text = redact(lines[number - 1]);
            let text = if is_secret { key_only(&text) } else { text };
            let marker = if number == line { '>' } else { ' ' };
            message += &format!("\n{marker} {number:>4} | {}", shorten(text.trim_end(), MAX_LINE_CHARS));
        }
        message
    }
}

/// A line of a Secret without its data, which may be generated or derived in ways that no redaction can follow.
fn key_only(line: &str) -> String {
    let body = line.trim_start();
    let indent = &line[..line.len() - body.len()];
    let is_key = |key: &str| key.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_./".contains(letter));
    match body.split_once(':').filter(|(key, rest)| is_key(key) && (rest.is_empty() || rest.starts_with(' '))) {
        _ if body.is_empty() => String::new(),
        Some((key, rest)) if matches!(rest.trim(), "" | "|" | "|-") || matches!(key, "kind" | "apiVersion") => {
            line.into()
        }
        Some((key, _)) => format!("{indent}{key}: (hidden)"),
        None => format!("{indent}(hidden)"),
    }
}

fn shorten(text: &str, limit: usize) -> String {
    text.char_indices().nth(limit).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

impl fmt::Display for RenderError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.explain(&|_| None, &str::to_owned))
    }
}

impl std::error::Error for RenderError {}

impl From<Fault> for RenderError {
    fn from(fault: Fault) -> Self {
        Self::new(fault, Influences::default())
    }
}

impl From<ValuesError> for RenderError {
    fn from(cause: ValuesError) -> Self {
        Fault::Values(cause).into()
    }
}

impl From<ValuesError> for Fault {
    fn from(cause: ValuesError) -> Self {
        Self::Values(cause)
    }
}
