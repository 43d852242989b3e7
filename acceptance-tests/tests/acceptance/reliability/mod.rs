//! No fault loses a release or reports a false success, and one more apply converges.

mod faults;
mod interruptions;
mod scale;
mod sweeps;

use testbed::Call;

/// Whether the call is about a release record.
fn is_record(call: &Call) -> bool {
    call.path.contains("/secrets")
        && [&call.path, &call.query, &call.body]
            .iter()
            .any(|text| text.contains("sh.helm.release") || text.contains("owner"))
}
