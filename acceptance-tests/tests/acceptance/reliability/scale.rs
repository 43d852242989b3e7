//! A long history. `scripts/bench scale` measures the other sizes.

use testbed::Proxy;

use super::is_record;
use crate::workload::{RELEASE, workspace};

#[test]
fn a_refresh_reads_only_the_last_of_many_records() {
    let t = workspace("", "wait = false");
    t.apply();
    t.lengthen_history("web", 60);
    let proxy = Proxy::start(&t);
    t.terraform(&["apply", "-refresh-only", "-auto-approve"]).succeeds();
    assert_eq!(t.state(RELEASE)["metadata"]["revision"], 60);
    let calls = proxy.calls();
    assert!(calls.iter().filter(|call| is_record(call)).count() <= 4, "{calls:#?}");
}
