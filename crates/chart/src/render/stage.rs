//! Sets up the templates of a chart and its subcharts, each with the objects that it sees, and runs them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ptr;
use std::rc::Rc;
use std::sync::Arc;

use gotemplate::{ErrorKind, Executor, Functions, Map, Template, TemplateSet, Value};

use super::calls::{self, Trace};
use super::documents::NOTES;
use super::error::Fault;
use super::{Influences, Options, RenderError, objects};
use crate::HelmVersion;
use crate::functions::{Entropy, Usage};
use crate::helm_version::PerVersion;
use crate::model::{Chart, Selection, TemplateFile, find};

/// How many calls of one named template may be in progress at once. It is Helm's limit.
const MAX_INCLUDE_DEPTH: usize = 1001;

/// Everything that is needed to run templates as a chart's own.
pub(crate) struct Stage {
    pub(crate) executor: Executor,
    /// What the top chart's templates see as `.`.
    pub(crate) scope: Map,
    pub(crate) trace: Rc<Trace>,
    entropy: Rc<Entropy>,
    version: HelmVersion,
    release: Map,
    /// The scopes of all the charts.
    scopes: Vec<Map>,
    /// The templates that give output, in the order in which they run.
    jobs: Vec<Job>,
}

struct Job {
    path: String,
    /// The `templates` folder of its chart.
    base_path: Rc<str>,
    scope: Map,
}

/// What one template gave.
pub(super) struct Output {
    pub(super) text: Vec<u8>,
    pub(super) influences: Influences,
}

impl Stage {
    /// A stage for text that is not one of the chart's files. It has the named templates of `chart` and of the
    /// subcharts that `values` leave enabled, parsed against `functions`.
    pub(crate) fn new(
        chart: Option<&Chart>,
        values: &serde_json::Value,
        options: &Options,
        functions: &'static PerVersion<Functions>,
        entropy: Rc<Entropy>,
    ) -> Result<Self, RenderError> {
        let no_chart = Chart::default();
        let selection = Selection::new(chart.unwrap_or(&no_chart), values, options.release.helm_version)?;
        let stage = Self::with_selection(&selection, selection.coalesce(values)?, options, functions, entropy)?;
        let base_path = format!("{}/templates", selection.name(Selection::ROOT));
        stage
            .scope
            .insert("Template", objects::template(&format!("{base_path}/values.yaml"), &base_path, stage.version));
        Ok(stage)
    }

    /// `values` are coalesced already.
    pub(super) fn with_selection(
        selection: &Selection,
        values: Map,
        options: &Options,
        functions: &'static PerVersion<Functions>,
        entropy: Rc<Entropy>,
    ) -> Result<Self, RenderError> {
        let version = selection.version;
        let functions = &functions[version];
        let trace = Rc::new(Trace::default());
        let mut builder = Builder {
            selection,
            release: objects::watch_revision(objects::release(&options.release), &trace),
            scopes: Vec::new(),
            capabilities: objects::capabilities(&options.capabilities, version, &trace),
            templates: BTreeMap::new(),
        };
        let scope = builder.add_chart(Selection::ROOT, values).with_type(objects::values_type(version));

        // Deeper charts come first, so that a parent's `define` replaces a subchart's.
        let mut templates: Vec<_> = builder.templates.into_values().rev().collect();
        templates.sort_by_cached_key(|(job, _)| Reverse(job.path.matches('/').count()));
        let mut set = TemplateSet::new();
        for (job, file) in &templates {
            set.add(&job.path, parse(&job.path, file, functions, version).map_err(Fault::Template)?);
        }
        let executor = Executor::new(Arc::new(set), functions)
            .with_recursion_limit(MAX_INCLUDE_DEPTH)
            .with_state(entropy.clone())
            .with_state(trace.clone())
            .with_state(Rc::new(options.clone()));
        let jobs = templates.into_iter().map(|(job, _)| job).filter(|job| !is_partial(&job.path)).collect();
        Ok(Self { executor, scope, trace, entropy, version, release: builder.release, scopes: builder.scopes, jobs })
    }

    /// Runs each template, and gives the outputs by path. Given `failed`, it notes there each template that fails
    /// within the limits, and goes on.
    pub(super) fn run(mut self, mut failed: Option<&mut Vec<String>>) -> Result<BTreeMap<String, Output>, RenderError> {
        let mut outputs = BTreeMap::new();
        for job in std::mem::take(&mut self.jobs) {
            let text = self.execute(&job);
            let volatile = self.entropy.take_usage() != Usage::default();
            let influences = Influences { volatile, ..self.trace.take() };
            let text = match (text, &mut failed) {
                (Ok(text), _) => text,
                (Err(cause), Some(failed)) if cause.kind() != ErrorKind::Limit => {
                    failed.push(job.path.clone());
                    Vec::new()
                }
                (Err(cause), _) => return Err(RenderError::new(Fault::Template(cause), influences)),
            };
            outputs.insert(job.path, Output { text, influences });
            if influences.revision {
                self.watch_revision_again();
            }
        }
        Ok(outputs)
    }

    /// The outputs of the templates that do not fail, without the notes. Only a limit ends the run.
    pub(super) fn run_past_failures(self) -> Vec<String> {
        let outputs = self.jobs.iter().filter(|job| !job.path.ends_with(NOTES)).map(|job| self.execute(job));
        let outputs =
            outputs.take_while(|output| !output.as_ref().is_err_and(|error| error.kind() == ErrorKind::Limit));
        outputs.flatten().map(|text| String::from_utf8_lossy(&text).into_owned()).collect()
    }

    fn execute(&self, Job { path, base_path, scope }: &Job) -> gotemplate::Result<Vec<u8>> {
        scope.insert("Template", objects::template(path, base_path, self.version));
        let scope = scope.clone().with_type(objects::values_type(self.version));
        self.executor.execute(path, scope.into()).map(calls::drop_no_value)
    }

    fn watch_revision_again(&mut self) {
        let read = self.release.clone();
        self.release = objects::watch_revision(read.shallow_copy(), &self.trace);
        let holds_it = |scope: &&Map| matches!(scope.get("Release"), Some(Value::Map(held)) if held.is_same(&read));
        self.scopes.iter().filter(holds_it).for_each(|scope| scope.insert("Release", self.release.clone()));
    }
}

struct Builder<'a> {
    selection: &'a Selection<'a>,
    release: Map,
    scopes: Vec<Map>,
    capabilities: Value,
    templates: BTreeMap<String, (Job, &'a TemplateFile)>,
}

impl Builder<'_> {
    /// Adds the templates of a chart and its subcharts, and gives the chart's scope.
    fn add_chart(&mut self, id: usize, values: Map) -> Map {
        let selection = self.selection;
        let subcharts = selection.subcharts(id).map(|subchart| {
            let name = selection.name(subchart);
            let own_values = find(&values, name).and_then(|found| found.as_map().cloned());
            (name, self.add_chart(subchart, own_values.unwrap_or_default()).into())
        });
        let subcharts: Map = subcharts.collect();
        let chart = selection.chart(id);
        let scope = Map::from_iter([
            ("Capabilities", self.capabilities.clone()),
            ("Chart", objects::chart(selection, id)),
            ("Files", objects::files(&chart.files)),
            ("Release", self.release.clone().into()),
            ("Subcharts", subcharts.into()),
            ("Values", values.with_type(objects::values_type(selection.version)).into()),
        ]);
        self.scopes.push(scope.clone());

        let chart_path = selection.path(id);
        let base_path: Rc<str> = format!("{chart_path}/templates").into();
        let is_library = chart.metadata().chart_type == "library";
        for template in chart.templates.iter().filter(|template| !is_library || is_partial(&template.file.name)) {
            let path = format!("{chart_path}/{}", template.file.name);
            let job = Job { path: path.clone(), base_path: base_path.clone(), scope: scope.clone() };
            self.templates.insert(path, (job, template));
        }
        scope
    }
}

/// Whether the file only defines named templates.
fn is_partial(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.starts_with('_'))
}

/// A parsed template points into its table of functions, so only those of the usual table are kept.
fn parse(
    path: &str,
    template: &TemplateFile,
    functions: &'static Functions,
    version: HelmVersion,
) -> gotemplate::Result<Arc<Template>> {
    let parse = || Template::parse(path, template.file.data.clone(), functions).map(Arc::new);
    let kept =
        ptr::eq(functions, &calls::FUNCTIONS[version]).then(|| template.parsed[version].get_or_init(|| parse().ok()));
    kept.cloned().flatten().map_or_else(parse, Ok)
}
