//! What a render may use.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::sync::OnceLock;

use crate::{Error, ErrorKind, Result};

/// The stack that a thread needs to reach the other limits first. Only the part in use takes memory, but all of it
/// counts against a limit on the process's data.
pub const STACK_BYTES: usize = 48 << 20;

/// How deeply blocks and parentheses may nest in one template.
pub const MAX_SYNTAX_DEPTH: usize = 1_000;

/// How many template calls may be in progress at once.
pub const MAX_CALL_DEPTH: usize = 10_000;

/// How deeply maps and lists may nest in a value that is printed, copied, compared or encoded.
pub const MAX_VALUE_DEPTH: usize = 2_000;

/// The longest string, and the most output of one render.
pub const MAX_TEXT_BYTES: usize = 64 << 20;

/// The longest list, and the most parts in a value that is printed, copied, compared or encoded.
pub const MAX_ITEMS: usize = 4_000_000;

/// The most bytes that the strings, lists and maps of one thread may hold at once.
pub const MAX_LIVE_BYTES: usize = 512 << 20;

/// The most work in one render, unless [`set_step_limit`] says otherwise: about a second's. A step is about one action,
/// function call or turn of a loop.
const DEFAULT_STEPS: usize = 30_000_000;

static STEP_LIMIT: OnceLock<(usize, &str)> = OnceLock::new();

/// Sets the most steps in one render for this process; `None` keeps the default. The error at the limit tells users to
/// raise `setting`. Only the first call counts.
pub fn set_step_limit(steps: Option<NonZeroUsize>, setting: &'static str) {
    STEP_LIMIT.get_or_init(|| (steps.map_or(DEFAULT_STEPS, NonZeroUsize::get), setting));
}

pub(crate) fn max_steps() -> usize {
    STEP_LIMIT.get().map_or(DEFAULT_STEPS, |&(steps, _)| steps)
}

#[cold]
pub(crate) fn too_much_work() -> Error {
    let remedy = STEP_LIMIT.get().map(|(_, setting)| format!("; if it is meant to, raise {setting}"));
    let millions = max_steps() as f64 / 1e6;
    exceeded(format!("rendering takes more than the limit of {millions} million steps{}", remedy.unwrap_or_default()))
}

/// Refuses a string of this length. Call it before building one whose size comes from an argument.
#[inline]
pub fn check_text(bytes: usize) -> Result<()> {
    if bytes > MAX_TEXT_BYTES {
        return Err(exceeded(format!("text is longer than the limit of {} MiB", MAX_TEXT_BYTES >> 20)));
    }
    Ok(())
}

/// Refuses a list of this length. Call it before building one whose size comes from an argument.
#[inline]
pub fn check_items(count: usize) -> Result<()> {
    if count > MAX_ITEMS {
        return Err(exceeded(format!("a list is longer than the limit of {MAX_ITEMS} items")));
    }
    Ok(())
}

#[cold]
pub(crate) fn exceeded(message: String) -> Error {
    Error::of_kind(ErrorKind::Limit, message)
}

thread_local! {
    static LIVE_BYTES: Cell<usize> = const { Cell::new(0) };
    static UNPAID_STEPS: Cell<usize> = const { Cell::new(0) };
}

/// Notes work that a function did on values, for the executor to charge when the function returns.
#[inline]
pub fn add_work(steps: usize) {
    UNPAID_STEPS.set(UNPAID_STEPS.get().saturating_add(steps));
}

#[inline]
pub(crate) fn take_work() -> usize {
    UNPAID_STEPS.replace(0)
}

/// Counts memory that a value has taken. Values never leave their thread, so the count is per thread.
#[inline]
pub(crate) fn hold(bytes: usize) {
    LIVE_BYTES.set(LIVE_BYTES.get() + bytes);
}

#[inline]
pub(crate) fn release(bytes: usize) {
    LIVE_BYTES.set(LIVE_BYTES.get().saturating_sub(bytes));
}

#[inline]
pub(crate) fn check_live_bytes() -> Result<()> {
    if LIVE_BYTES.get() > MAX_LIVE_BYTES {
        return Err(exceeded(format!("values take more memory than the limit of {} MiB", MAX_LIVE_BYTES >> 20)));
    }
    Ok(())
}
