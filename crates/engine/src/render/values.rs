//! Merging layers of values, and advice on the result.

use std::sync::Arc;

use chart::model::Chart;
use chart::render::{Options, Rendered};
use chart::values::{self, Cloak, Context, Findings, Inputs, Redactor, Resolved, Subject, View};

use crate::{Error, Warning, blocking};

/// What interpreted values draw their randomness from.
#[derive(Clone)]
pub enum Seed {
    /// A release's key. Functions that it cannot make repeatable are refused.
    Key(String),
    /// A data source's seed, if it has one.
    Optional(Option<String>),
}

/// Merged values, and what keeps their secrets out of any text.
pub struct Values {
    /// The values.
    pub resolved: Resolved,
    /// Knows their secrets.
    pub redactor: Redactor,
    cloak: Cloak,
}

/// Runs the values pipeline.
pub async fn resolve(
    inputs: Inputs,
    chart: Option<Arc<Chart>>,
    options: Options,
    seed: Seed,
) -> Result<Resolved, Error> {
    blocking(move || {
        let (seed, repeatable) = match &seed {
            Seed::Key(key) => (Some(key.as_bytes()), true),
            Seed::Optional(seed) => (seed.as_ref().map(String::as_bytes), false),
        };
        Ok(values::resolve(&inputs, &Context { seed, repeatable, ..Context::new(chart.as_deref(), &options) })?)
    })
    .await
}

impl Values {
    /// Pairs values with their redactor.
    pub fn new(resolved: Resolved, cloak: Cloak) -> Self {
        Self { redactor: Redactor::new(&resolved.values, &resolved.secrets, cloak), resolved, cloak }
    }

    /// The values as state holds them. `key` is the release's.
    pub fn view(&self, key: Option<&str>) -> View {
        View::of(&self.resolved.values, &self.resolved.secrets, self.cloak, key.map(str::as_bytes))
    }

    /// The same, with the findings in the chart. That takes two renders, and gives the same in every plan and apply.
    pub async fn probed(self: &Arc<Self>, chart: &Arc<Chart>, name: &str, namespace: &str) -> Arc<Self> {
        if self.resolved.secrets.findings.is_some() {
            return self.clone();
        }
        let (this, chart, name, namespace) = (self.clone(), chart.clone(), name.to_owned(), namespace.to_owned());
        blocking(move || {
            let mut resolved = this.resolved.clone();
            resolved.secrets.findings = Some(Findings::of(this.subject(&chart, &name, &namespace)));
            Arc::new(Self::new(resolved, this.cloak))
        })
        .await
    }

    /// The same, if `rendered` puts values into Secrets that were not known to get there, with those cloaked too.
    pub fn widened_by(&self, rendered: &Rendered, chart: &Chart, name: &str, namespace: &str) -> Option<Arc<Self>> {
        let mut findings = self.resolved.secrets.findings.clone().unwrap_or_default();
        if !findings.add_manifests(self.subject(chart, name, namespace), rendered.manifests()) {
            return None;
        }
        let (mut resolved, mut redactor) = (self.resolved.clone(), self.redactor.clone());
        resolved.secrets.findings = Some(findings);
        redactor.add_values(&resolved.values, &resolved.secrets, self.cloak);
        Some(Arc::new(Self { resolved, redactor, cloak: self.cloak }))
    }

    fn subject<'a>(&'a self, chart: &'a Chart, name: &'a str, namespace: &'a str) -> Subject<'a> {
        let Resolved { values, helm_version, .. } = &self.resolved;
        Subject { chart: Some(chart), values, name, namespace, helm_version: *helm_version }
    }

    /// The warning about the numbers that `rendered` holds with an exponent.
    pub fn exponents(&self, rendered: &Rendered, name: &str) -> Option<Warning> {
        let summary = format!("A number in the values of {name} loses its digits");
        listed(summary, &values::exponents(&self.resolved, rendered))
    }

    /// The pipeline's warnings, and the keys that look like slips for ones that the chart knows.
    pub async fn advice(self: &Arc<Self>, chart: Option<Arc<Chart>>) -> Vec<Warning> {
        let merged = self.clone();
        blocking(move || {
            let doubts = listed("Check the values".into(), &merged.resolved.warnings).into_iter();
            let typos = chart.map(|chart| values::typos(&chart, &merged.resolved)).unwrap_or_default();
            doubts.chain(typos.iter().map(|typo| Warning::new("A key in the values may be misspelled", typo))).collect()
        })
        .await
    }
}

/// One warning for all, since Terraform prints only the first of those that share a summary.
fn listed(summary: String, details: &[String]) -> Option<Warning> {
    (!details.is_empty()).then(|| Warning::new(summary, details.join("\n\n")))
}
