//! Merging layers of values, and advice on the result.

use std::sync::Arc;

use chart::model::Chart;
use chart::render::Options;
use chart::values::{self, Cloak, Context, Inputs, Redactor, Resolved};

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
        Self { redactor: Redactor::new(&resolved.values, &resolved.secrets, cloak), resolved }
    }

    /// The pipeline's warnings, and the keys that look like slips for ones that the chart knows.
    pub async fn advice(self: &Arc<Self>, chart: Option<Arc<Chart>>) -> Vec<Warning> {
        let merged = self.clone();
        blocking(move || {
            let doubts = merged.resolved.warnings.iter().map(|doubt| Warning::new("Check the values", doubt));
            let typos = chart.map(|chart| values::typos(&chart, &merged.resolved)).unwrap_or_default();
            doubts.chain(typos.iter().map(|typo| Warning::new("A key in the values may be misspelled", typo))).collect()
        })
        .await
    }
}
