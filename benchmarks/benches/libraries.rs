//! Merging, rendering and index reading, without Terraform or a cluster.

mod support {
    pub(crate) mod platform;
    pub(crate) mod repository;
}

use chart::model::Chart;
use chart::render::{Options, ReleaseInfo, render};
use chart::values::{Body, Context, Inputs, Interpret, Layer, resolve};
use criterion::Criterion;
use serde_json::json;
use sources::{Request, Settings, Sources};
use support::platform::{CHART, layer, platform};
use support::repository::large_repository;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const COMPONENTS: usize = 50;

fn main() {
    let mut criterion = Criterion::default().sample_size(30).configure_from_args();
    let archive = platform(COMPONENTS);
    let options = Options::offline(ReleaseInfo::install("bench", "default"));
    yaml_reading(&mut criterion);
    merging(&mut criterion, &archive, &options);
    rendering(&mut criterion, &archive, &options);
    index_reading(&mut criterion);
    criterion.final_summary();
}

/// The quick reader leaves a text with a directive to libyaml.
fn yaml_reading(criterion: &mut Criterion) {
    for (name, start) in [("read YAML with the quick reader", ""), ("read YAML with libyaml", "%YAML 1.1\n---\n")] {
        let text = format!("{start}{}", layer(COMPONENTS, "company"));
        criterion.bench_function(name, |bench| bench.iter(|| chart::yaml::read(&text).unwrap()));
    }
}

fn merging(criterion: &mut Criterion, archive: &[u8], options: &Options) {
    let chart = Chart::from_archive(archive).unwrap();
    let layers = ["company", "team", "project"].map(|name| Layer::plain(name, Body::Yaml(layer(COMPONENTS, name))));
    for (name, interpret) in [("merge three layers", Interpret::Off), ("merge and interpret them", Interpret::Layers)] {
        let inputs = Inputs { layers: layers.to_vec(), interpret, ..Inputs::default() };
        let context = Context::new(Some(&chart), options);
        criterion.bench_function(name, |bench| bench.iter(|| resolve(&inputs, &context).unwrap()));
    }
}

fn rendering(criterion: &mut Criterion, archive: &[u8], options: &Options) {
    let (load, values) = (|| Chart::from_archive(archive).unwrap(), json!({}));
    criterion.bench_function("load and render", |bench| bench.iter(|| render(&load(), &values, options).unwrap()));
    let chart = load();
    criterion.bench_function("render again", |bench| bench.iter(|| render(&chart, &values, options).unwrap()));
}

/// As a new process finds a chart when the cached index is still current.
fn index_reading(criterion: &mut Criterion) {
    let (repository, home) = (large_repository(platform(1)), tempfile::tempdir().unwrap());
    let path = |name| Some(home.path().join(name));
    let settings =
        Settings { repository_cache: path("cache"), repository_config_path: path("none"), ..Settings::default() };
    let request = Request { repository: repository.url(), chart: CHART.into(), ..Request::default() };
    let load = || testbed::runtime().block_on(async { Sources::new(settings.clone()).load(&request).await.unwrap() });
    criterion.bench_function("find a chart among 15,000 versions", |bench| bench.iter(load));
}
