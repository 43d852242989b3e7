//! `revert-state`: the way back to hashicorp/helm.

use std::io::{self, Write};

use anyhow::Context;

pub(super) fn run() -> anyhow::Result<()> {
    let text = io::read_to_string(io::stdin()).context("cannot read standard input")?;
    let mut state =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).context("standard input is not a state file")?;
    for warning in crate::resources::release::revert::revert(&mut state)? {
        eprintln!("Warning: {warning}");
    }
    Ok(writeln!(io::stdout(), "{state:#}")?)
}
