//! What ten times the releases, values, objects or history cost, and how soon Ctrl-C is obeyed.

mod support {
    pub(crate) mod fleet;
    pub(crate) mod meter;
    pub(crate) mod platform;
}

use std::time::Instant;

use support::fleet::releases;
use support::meter::measure;
use support::platform::platform;
use testbed::{Proxy, Workspace};

const APPLY: (&str, &[&str]) = ("Apply", &["apply", "-auto-approve"]);
const PLAN: (&str, &[&str]) = ("Empty plan", &["plan", "-detailed-exitcode"]);
const DESTROY: (&str, &[&str]) = ("Destroy", &["destroy", "-auto-approve"]);

fn main() {
    println!("| Size | {} | {} | {} |\n|---|---|---|---|", APPLY.0, PLAN.0, DESTROY.0);
    [512, 5120].into_iter().for_each(values);
    [200, 2000].into_iter().for_each(objects);
    [50, 500].into_iter().for_each(revisions);
    [20, 200].into_iter().for_each(fleet);
    interrupt();
}

/// Prints the seconds and the requests of each step.
fn row(size: &str, t: &Workspace) {
    let proxy = Proxy::start(t);
    let cells = [APPLY, PLAN, DESTROY].map(|(_, args)| {
        proxy.heal();
        format!("{:.2} s, {}", measure(t, args).seconds, proxy.calls().len())
    });
    println!("| {size} | {} |", cells.join(" | "));
}

/// One release of this template, whose values are in `values.yaml`.
fn release(template: &str, values: &str) -> Workspace {
    let t = Workspace::new();
    t.chart("chart", "", &[("all.yaml", template)]);
    t.write("values.yaml", values);
    t.configure(
        "resource \"helm_release\" \"web\" {\nname = \"web\"\nchart = \"./chart\"\nvalues = [file(\"values.yaml\")]\n}",
    );
    t
}

fn config_maps(count: usize) -> String {
    (0..count).map(|number| format!("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: c{number}}}\n")).collect()
}

fn values(kib: usize) {
    let lines = (0..kib * 1024 / 64).map(|number| format!("key{number:07}: {}\n", "a".repeat(51)));
    row(&format!("{kib} KiB of values"), &release(&config_maps(1), &lines.collect::<String>()));
}

fn objects(count: usize) {
    row(&format!("{count} objects"), &release(&config_maps(count), ""));
}

fn revisions(count: u64) {
    let t = release(&config_maps(1), "");
    t.apply();
    t.lengthen_history("web", count);
    t.write("values.yaml", "changed: true");
    row(&format!("{count} revisions"), &t);
}

fn fleet(count: usize) {
    let t = Workspace::new();
    t.write("chart.tgz", platform(1));
    t.configure(&releases(count, "chart = \"./chart.tgz\"", "first"));
    row(&format!("{count} releases"), &t);
}

fn interrupt() {
    let t =
        release("apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {containers: [{name: a, image: manual}]}", "");
    let mut apply = t.spawn_apply();
    apply.until("the pod", || t.get("Pod", "web"));
    let start = Instant::now();
    apply.interrupt();
    apply.wait().fails();
    println!("\nTerraform ends {:.2} s after one Ctrl-C in a wait.", start.elapsed().as_secs_f64());
    assert_eq!(t.history("web"), ["failed"]);
}
