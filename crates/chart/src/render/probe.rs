//! Renders that show what a chart may write, whatever the cluster holds.
//!
//! They follow from the chart, the values and the release's name alone, so every plan and apply sees the same.

use std::rc::Rc;
use std::sync::Arc;

use serde_json::{Value, json};

use super::calls::{FUNCTIONS, Lenient};
use super::{Capabilities, Lookup, LookupError, Options, ReleaseInfo, RenderError, Stage, on_large_stack};
use crate::HelmVersion;
use crate::functions::Entropy;
use crate::model::{Chart, Selection};

/// The output of each template in two renders that take opposite branches: an install into a cluster that has
/// nothing, and an upgrade in one that has every API and every object. A template that fails is left out.
pub(crate) fn probe(chart: &Chart, values: &Value, name: &str, namespace: &str, version: HelmVersion) -> Vec<String> {
    let install = Options::offline(ReleaseInfo::install(name, namespace).following(version));
    let upgrade = Options {
        release: ReleaseInfo { revision: 2, is_upgrade: true, ..install.release.clone() },
        capabilities: Arc::new(Capabilities { has_every_api: true, ..Capabilities::assumed(version) }),
        lookup: Some(Arc::new(EveryObject)),
        ..install.clone()
    };
    // Values that no render can start with reach no object. The real render reports them.
    on_large_stack(|| [install, upgrade].iter().flat_map(|options| run(chart, values, options)).flatten().collect())
}

fn run(chart: &Chart, values: &Value, options: &Options) -> Result<Vec<String>, RenderError> {
    let selection = Selection::new(chart, values, options.release.helm_version)?;
    let entropy = Rc::new(Entropy::probe());
    let mut stage = Stage::with_selection(&selection, selection.coalesce(values)?, options, &FUNCTIONS, entropy)?;
    stage.executor = stage.executor.with_state(Rc::new(Lenient::default()));
    Ok(stage.run_past_failures())
}

/// Finds whatever is looked up.
struct EveryObject;

impl Lookup for EveryObject {
    fn lookup(&self, api_version: &str, kind: &str, namespace: &str, name: &str) -> Result<Option<Value>, LookupError> {
        let object = json!({
            "apiVersion": api_version,
            "kind": kind,
            "metadata": {"name": name, "namespace": namespace, "labels": {}, "annotations": {}},
            "data": {"key": ""},
            "spec": {},
            "status": {},
        });
        Ok(Some(if name.is_empty() { json!({"items": [object]}) } else { object }))
    }
}
