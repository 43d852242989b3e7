//! The one limit that a real chart may outgrow. It is an environment variable because it depends on the machine
//! and not on a release, and because the commands need it too.

use std::env;
use std::num::NonZeroUsize;

use anyhow::Context;

const VARIABLE: &str = "HELM_MAX_TEMPLATE_STEPS";

/// Call it before the first render.
pub(crate) fn apply() -> anyhow::Result<()> {
    let text = env::var_os(VARIABLE).filter(|text| !text.is_empty());
    let steps = text.map(|text| text.to_string_lossy().parse::<NonZeroUsize>()).transpose();
    let steps = steps.with_context(|| format!("{VARIABLE} must be a whole number above 0, such as 100000000"))?;
    chart::render::set_step_limit(steps, VARIABLE);
    Ok(())
}
