mod classifier;
mod directives;
mod environments;
mod exponents;
mod findings;
mod interpret;
mod layers;
mod properties;
mod secrets;
mod set;
mod typos;

use chart::HelmVersion;
use chart::model::Chart;
use chart::render::{Options, ReleaseInfo};
use chart::values::{Body, Context, Error, Inputs, Layer, Path, Resolved, SetKind, resolve};
use serde_json::Value;

use crate::oracle::TestChart;

/// YAML layers labelled `values[0]` and on.
fn yaml_layers(texts: &[&str]) -> Vec<Layer> {
    let layer = |(index, text): (usize, &&str)| Layer::plain(format!("values[{index}]"), Body::Yaml(text.to_string()));
    texts.iter().enumerate().map(layer).collect()
}

fn set_layer(name: &str, value: &str, kind: SetKind) -> Layer {
    Layer::plain("set[0]", Body::Set { name: name.into(), value: value.into(), kind })
}

fn flag_layer(line: &str, kind: SetKind) -> Layer {
    Layer::plain("--set[0]", Body::SetFlag { line: line.into(), kind })
}

fn run(inputs: &Inputs, chart: Option<&Chart>) -> Result<Resolved, Error> {
    resolve(inputs, &Context::new(chart, &Options::offline(ReleaseInfo::install("release", "default"))))
}

fn run_layers(layers: Vec<Layer>, chart: Option<&Chart>) -> Result<Resolved, Error> {
    run(&Inputs { layers, ..Inputs::default() }, chart)
}

/// The values as JSON, or the error's message.
fn outcome(result: Result<Resolved, Error>) -> String {
    result.map_or_else(|error| error.to_string(), |resolved| chart::json::to_string(&resolved.values))
}

fn merged(texts: &[&str]) -> String {
    outcome(run_layers(yaml_layers(texts), None))
}

/// YAML as JSON, to compare with an [`outcome`].
fn json_of(yaml: &str) -> String {
    chart::json::to_string(&value_of(yaml))
}

fn value_of(yaml: &str) -> Value {
    chart::yaml::read(yaml).unwrap()
}

fn chart_with_defaults(defaults: &str) -> Chart {
    TestChart::new(&[("values.yaml", defaults)]).load()
}

fn path(text: &str) -> Path {
    text.parse().unwrap()
}
