//! A render that follows from its arguments alone, so that every plan sees the same.

use std::collections::BTreeMap;
use std::rc::Rc;

use jiff::Timestamp;
use serde_json::Value;

use super::calls::{FUNCTIONS, Lenient};
use super::documents::{self, NOTES};
use super::{Options, RenderError, Rendered, Stage, check_installable, check_kube_version, on_large_stack, validate};
use crate::functions::Entropy;
use crate::model::{Chart, Selection};

/// What stands in for chance and the clock. Text that differs between two draws is drawn anew by each real render.
#[derive(Clone, Copy)]
pub struct Draw {
    /// Decides the random text.
    pub seed: u8,
    /// The time.
    pub now: Timestamp,
}

/// What a preview gives. Its keys and password hashes are stand-ins, so it must never be applied.
pub struct Preview {
    /// The output of the templates that ran to their end.
    pub rendered: Rendered,
    /// The paths of those that did not.
    pub failed: Vec<String>,
    /// Whether a real render with the same options would fail.
    pub has_faults: bool,
}

/// Renders as far as it can: past `fail`, `required`, the schema and a template's error. Blocks.
pub fn preview(chart: &Chart, values: &Value, options: &Options, draw: Draw) -> Result<Preview, RenderError> {
    check_installable(chart)?;
    on_large_stack(|| {
        let version = options.release.helm_version;
        let selection = Selection::new(chart, values, version)?;
        let values = selection.coalesce(values)?;
        let is_refused = (!options.skip_schema_validation && validate::against_schemas(&selection, &values).is_err())
            || check_kube_version(chart, &options.capabilities.kube_version).is_err();
        let entropy = Rc::new(Entropy::stand_in(draw.seed).at(draw.now));
        let lenient = Rc::new(Lenient::default());
        let mut stage = Stage::with_selection(&selection, values, options, &FUNCTIONS, entropy)?;
        stage.executor = stage.executor.with_state(lenient.clone());
        let mut failed = Vec::new();
        let mut outputs = stage.run(Some(&mut failed))?;
        let name = &chart.metadata().name;
        let rendered = documents::collect(&outputs, name, options.subchart_notes, version).or_else(|_| {
            let (sound, broken): (BTreeMap<_, _>, BTreeMap<_, _>) =
                std::mem::take(&mut outputs).into_iter().partition(|(path, output)| {
                    path.ends_with(NOTES) || documents::read_documents(path, &output.text, version).is_ok()
                });
            failed.extend(broken.into_keys());
            documents::collect(&sound, name, options.subchart_notes, version)
        })?;
        let has_faults = is_refused || lenient.was_needed() || !failed.is_empty();
        Ok(Preview { rendered: Rendered { crds: selection.crds(), ..rendered }, failed, has_faults })
    })
}
