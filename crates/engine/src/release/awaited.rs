//! Checks that each `wait_for` block has an object to wait for.

use chart::render::{Influences, Rendered};

use super::live::{objects_of, parse};
use crate::storage::Record;
use crate::{Error, WaitFor};

/// The error for a block that matches no object of a render.
pub(super) async fn unmatched(
    blocks: &[WaitFor],
    rendered: &Rendered,
    namespace: &str,
) -> Result<Option<Error>, Error> {
    if blocks.is_empty() {
        return Ok(None);
    }
    let objects = parse(rendered.manifest.clone(), namespace).await?;
    let influences = Influences { capabilities: rendered.influences.capabilities, ..Influences::default() };
    Ok(WaitFor::unmatched(blocks, &objects, namespace).map(|message| Error::Unmatched { message, influences }))
}

/// Fails for a block that matches no object of a revision that stays.
pub(super) async fn check(blocks: &[WaitFor], record: &Record) -> Result<(), Error> {
    if blocks.is_empty() {
        return Ok(());
    }
    let unmatched = WaitFor::unmatched(blocks, &objects_of(record).await?, &record.release.namespace);
    unmatched.map_or(Ok(()), |message| Err(Error::Unmatched { message, influences: Influences::default() }))
}
