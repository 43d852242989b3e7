//! The pipeline's steps, in order.

use std::collections::BTreeMap;

use serde_json::Value;

use super::layer::{self, Changes, Declarations, Key};
use super::merge::defaults::{self, Subcharts};
use super::merge::{Merger, templates};
use super::tree::{CHART, Origin, Shape, Tree};
use super::{Cause, Cloak, Context, Error, Inputs, Interpret, Patch, Redactor, Resolved, Secrecy, interpret};
use crate::HelmVersion;
use crate::model::Chart;

/// Merges the layers into the values that a release record holds. It reads nothing but its arguments, and the cluster
/// if an expression calls `lookup`.
pub fn resolve(inputs: &Inputs, context: &Context) -> Result<Resolved, Error> {
    let pipeline = Pipeline::parse(inputs, context)?;
    let (merged, saw_directive) = pipeline.merge(None)?;
    if !saw_directive && inputs.interpret == Interpret::Off {
        return Ok(pipeline.finish(merged));
    }
    let Some(chart) = context.chart else { return pipeline.over_defaults(&Value::Object(Default::default())) };
    // The values decide which subcharts are enabled, and so what the defaults are. The plain merge nearly always
    // decides as the final values do; where it does not, a second round has the right defaults.
    let version = context.options.release.helm_version;
    let guess = defaults_of(chart, &merged.to_value(), version).unwrap_or_else(|_| chart.all_defaults(version));
    let resolved = pipeline.over_defaults(&guess)?;
    let defaults = defaults_of(chart, &resolved.values, version)?;
    if defaults == guess { Ok(resolved) } else { pipeline.over_defaults(&defaults) }
}

pub(super) fn defaults_of(chart: &Chart, values: &Value, version: HelmVersion) -> Result<Value, Error> {
    chart.defaults(values, version).map_err(|mismatch| Cause::Chart(mismatch.to_string()).into())
}

struct Pipeline<'a> {
    inputs: &'a Inputs,
    context: &'a Context<'a>,
    labels: Vec<String>,
    /// One for each layer.
    changes: Vec<Changes>,
}

impl<'a> Pipeline<'a> {
    fn parse(inputs: &'a Inputs, context: &'a Context) -> Result<Self, Error> {
        let table = inputs.environment.as_ref().map(|environment| environment.table()).transpose()?;
        let declarations = table.as_ref().map(|table| table as &dyn Declarations);
        let version = context.options.release.helm_version;
        let changes =
            inputs.layers.iter().map(|layer| layer::parse(layer, declarations, version)).collect::<Result<_, _>>()?;
        Ok(Self { inputs, context, changes, labels: inputs.layers.iter().map(|layer| layer.label.clone()).collect() })
    }

    /// Merges the layers, and tells whether they hold directives.
    fn merge(&self, defaults: Option<&Tree>) -> Result<(Tree, bool), Error> {
        let (mut merger, mut root) = (Merger::new(&self.labels), BTreeMap::new());
        for (index, (layer, changes)) in self.inputs.layers.iter().zip(&self.changes).enumerate() {
            merger.apply(&mut root, (index, layer.secrecy), changes, defaults)?;
        }
        Ok((Tree::new(Shape::Map(root), Origin::CHART), merger.saw_directive))
    }

    fn over_defaults(&self, plain_defaults: &Value) -> Result<Resolved, Error> {
        let mut tree = self.effective(plain_defaults)?;
        let (mut used_seed, mut used_lookup) = (false, false);
        if self.inputs.interpret != Interpret::Off {
            let outcome = interpret::run(&tree, &self.labels, self.context);
            interpret::Outcome { tree, used_seed, used_lookup } =
                outcome.map_err(|error| self.redacted(error, tree))?;
        }
        defaults::lower(&mut tree, Some(plain_defaults));
        let mut resolved = self.finish(tree);
        (resolved.used_seed, resolved.used_lookup) = (used_seed, used_lookup);
        Ok(resolved)
    }

    /// What the chart is to see, before interpretation.
    fn effective(&self, plain_defaults: &Value) -> Result<Tree, Error> {
        let defaults = self.read_defaults(plain_defaults)?;
        let (mut tree, _) = self.merge(Some(&defaults))?;
        defaults::reach_subcharts(&mut tree, &defaults, &self.context.chart.map(Subcharts::of).unwrap_or_default());
        defaults::overlay(&mut tree, defaults);
        // Marking before and after makes copies of a sensitive path sensitive, and also what is inherited into one.
        self.mark_sensitive(&mut tree);
        templates::expand(&mut tree, &self.labels)?;
        self.mark_sensitive(&mut tree);
        defaults::settle(&mut tree, false);
        Ok(tree)
    }

    /// The chart's defaults hold expressions and directives only if the user says so.
    fn read_defaults(&self, defaults: &Value) -> Result<Tree, Error> {
        let interpreted = self.inputs.interpret == Interpret::All;
        let patch = Patch::from_value(defaults, if interpreted { Key::parse } else { Key::plain });
        let mut tree = Merger::new(&self.labels).build(&patch).map_err(|error| error.in_layer(CHART))?;
        tree.for_each(&mut |part| part.raw = !interpreted);
        Ok(tree)
    }

    fn mark_sensitive(&self, tree: &mut Tree) {
        for path in &self.inputs.sensitive_paths {
            if let Some(sensitive) = tree.get_mut(path.steps()) {
                sensitive.for_each(&mut |part| part.secrecy = part.secrecy.max(Secrecy::Sensitive));
            }
        }
    }

    fn finish(&self, tree: Tree) -> Resolved {
        let mut resolved = Resolved::new(tree, self.labels.clone(), self.context.options.release.helm_version);
        resolved.secrets.extend(self.inputs.sensitive_paths.iter().map(|path| (path.clone(), Secrecy::Sensitive)));
        resolved.warnings = self.inputs.layers.iter().filter_map(layer::warning).collect();
        resolved
    }

    /// An expression or a function's complaint may quote any value.
    fn redacted(&self, mut error: Error, tree: Tree) -> Error {
        if let Cause::Interpretation(message) = &mut *error.cause {
            let Resolved { values, secrets, .. } = self.finish(tree);
            *message = Redactor::new(&values, &secrets, Cloak::Credentials).redact(message);
        }
        error
    }
}
