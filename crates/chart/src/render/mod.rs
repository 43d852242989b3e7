//! Rendering a chart with values into manifests, hooks and notes, as the release's version of Helm does.

mod calls;
mod capabilities;
mod documents;
mod edit;
mod error;
mod lint;
mod listing;
mod objects;
mod options;
mod order;
mod output;
mod preview;
mod probe;
mod stage;
mod stream;
mod validate;

use std::rc::Rc;
use std::{panic, thread};

use serde_json::Value;

pub(crate) use calls::{Trace, drop_no_value, helm_functions};
pub use capabilities::{Capabilities, InvalidKubeVersion, KubeVersion};
pub(crate) use documents::split_documents;
pub use error::RenderError;
pub(crate) use error::needs_helm_4;
pub use gotemplate::limits::set_step_limit;
pub use lint::lint;
pub use listing::{Listed, Listing, UnknownTemplate};
pub(crate) use objects::VALUES;
pub use options::{Lookup, LookupError, Options, ReleaseInfo};
pub use order::{install_order, uninstall_order};
pub use output::{Document, Hook, HookEvent, Influences, Rendered};
pub use preview::{Draw, Preview, preview};
pub(crate) use probe::probe;
pub(crate) use stage::Stage;

use crate::HelmVersion;
use crate::functions::Entropy;
use crate::model::Violation;
use crate::model::{Chart, Selection};
use error::Fault;

/// Renders `chart` with the user's merged `values` (a JSON object). Blocks, on a thread with a large stack.
pub fn render(chart: &Chart, values: &Value, options: &Options) -> Result<Rendered, RenderError> {
    check_installable(chart)?;
    on_large_stack(|| {
        run(chart, values, options).map_err(|error| {
            if options.release.helm_version == HelmVersion::LATEST {
                return error;
            }
            let release = options.release.clone().following(HelmVersion::LATEST);
            error.compared_with(|| run(chart, values, &Options { release, preview: true, ..options.clone() }).err())
        })
    })
}

fn run(chart: &Chart, values: &Value, options: &Options) -> Result<Rendered, RenderError> {
    let version = options.release.helm_version;
    let selection = Selection::new(chart, values, version)?;
    let values = selection.coalesce(values)?;
    if !options.skip_schema_validation {
        validate::against_schemas(&selection, &values)?;
    }
    check_kube_version(chart, &options.capabilities.kube_version)?;

    let entropy = Rc::new(if options.preview { Entropy::preview() } else { Entropy::system() });
    let outputs = Stage::with_selection(&selection, values, options, &calls::FUNCTIONS, entropy)?.run(None)?;
    let rendered = documents::collect(&outputs, &chart.metadata().name, options.subchart_notes, version)?;
    Ok(Rendered { crds: selection.crds(), ..rendered })
}

/// Runs `work` on a thread whose stack outlasts every limit of the template language.
pub(crate) fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let builder = thread::Builder::new().name("render".into()).stack_size(gotemplate::limits::STACK_BYTES);
        let worker = builder.spawn_scoped(scope, work).expect("the system can start a thread");
        worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

fn check_installable(chart: &Chart) -> Result<(), Fault> {
    if chart.metadata().chart_type == "library" {
        return Err(Fault::Library(chart.metadata().name.clone()));
    }
    let missing: Vec<&str> = chart.missing_dependencies().iter().map(|dependency| dependency.name.as_str()).collect();
    if missing.is_empty() { Ok(()) } else { Err(Fault::MissingDependencies(missing.join(", "))) }
}

fn check_kube_version(chart: &Chart, found: &KubeVersion) -> Result<(), RenderError> {
    if found.suits(chart) {
        return Ok(());
    }
    let fault = Fault::KubeVersion { wanted: chart.metadata().kube_version.clone(), found: found.version.clone() };
    Err(RenderError::new(fault, Influences { capabilities: true, ..Influences::default() }))
}
