//! Large values, many objects and a long history.

use std::time::Instant;

use serde_json::json;
use testbed::{Proxy, Workspace};

use super::is_record;
use crate::workload::{RELEASE, configure, workspace};

/// A release with this many revisions. All are copies of the first, under other numbers.
fn with_history(revisions: u64) -> Workspace {
    let t = workspace("", "wait = false");
    t.apply();
    let mut record = t.records("web").remove(0);
    t.delete("Secret", "sh.helm.release.v1.web.v1");
    for revision in 1..=revisions {
        record["version"] = revision.into();
        record["info"]["status"] = json!(if revision == revisions { "deployed" } else { "superseded" });
        t.store_record(&record);
    }
    t
}

#[test]
fn a_refresh_reads_only_the_last_of_many_records() {
    let t = with_history(60);
    let proxy = Proxy::start(&t);
    t.terraform(&["apply", "-refresh-only", "-auto-approve"]).succeeds();
    assert_eq!(t.state(RELEASE)["metadata"]["revision"], 60);
    let calls = proxy.calls();
    assert!(calls.iter().filter(|call| is_record(call)).count() <= 4, "{calls:#?}");
}

#[test]
#[ignore = "a measurement, for docs/guides/reliability.md"]
fn measure_the_cost_at_ten_times_the_size() {
    for factor in [1, 10] {
        let t = workspace("", "wait = false");
        let entries = (0..factor * 512 * 1024 / 64).map(|index| format!("key{index:07}: {}\n", "a".repeat(51)));
        t.write("large.yaml", entries.collect::<String>());
        t.edit("main.tf", "values = [", "values = [file(\"large.yaml\"), ");
        measure(&format!("{} KiB of values", factor * 512), &t);

        let t = workspace("", "wait = false");
        let object = "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c{{ . }}\ndata: {a: b}";
        t.write(
            "chart/templates/many.yaml",
            format!("{{{{ range until {} }}}}\n{object}\n{{{{ end }}}}", factor * 200),
        );
        measure(&format!("{} objects", factor * 200), &t);

        let t = with_history(factor * 50);
        configure(&t, "extra: more", "wait = false");
        measure(&format!("{} revisions", factor * 50), &t);
    }
}

fn measure(what: &str, t: &Workspace) {
    let proxy = Proxy::start(t);
    let step = |name: &str, run: &dyn Fn() -> testbed::Run| {
        proxy.heal();
        let start = Instant::now();
        run();
        println!("{what}: {name} took {:.1?} and {} requests", start.elapsed(), proxy.calls().len());
    };
    step("an apply", &|| t.apply());
    step("an empty plan", &|| t.plan_is_empty());
    step("a destroy", &|| t.destroy());
}
