//! Keeps one render within its limits.

use std::cell::Cell;

use crate::limits::{self, MAX_CALL_DEPTH, MAX_TEXT_BYTES, STACK_BYTES, exceeded, too_much_work};
use crate::{Result, Value};

/// The stack left for what runs between two template calls: nested blocks, and functions that recurse over a value.
const STACK_RESERVE: usize = 8 << 20;

// What things cost in steps, roughly in proportion to their time.
const TEMPLATE_CALL_STEPS: usize = 8;
const BYTES_PER_STEP: usize = 128;
const VARIABLES_PER_STEP: usize = 8;

pub(super) struct Budget {
    steps_left: Cell<usize>,
    call_depth: Cell<usize>,
    /// The output of finished outermost templates, and of every template in progress.
    output_bytes: Cell<usize>,
    stack_start: usize,
}

impl Budget {
    pub(super) fn new() -> Self {
        // Work that was done before this render is not its to pay for.
        limits::take_work();
        Self {
            steps_left: Cell::new(limits::max_steps()),
            call_depth: Cell::new(0),
            output_bytes: Cell::new(0),
            stack_start: stack_position(),
        }
    }

    #[inline]
    pub(super) fn spend(&self, steps: usize) -> Result<()> {
        match self.steps_left.get().checked_sub(steps) {
            Some(left) => {
                self.steps_left.set(left);
                Ok(())
            }
            None => Err(too_much_work()),
        }
    }

    /// Refuses work that is sure to pass the limit, before it starts.
    pub(super) fn afford(&self, steps: u64) -> Result<()> {
        if steps > self.steps_left.get() as u64 { Err(too_much_work()) } else { Ok(()) }
    }

    /// Pays for a function call by the size of its result, and refuses a result that is too large.
    #[inline]
    pub(super) fn spend_on(&self, result: &Value) -> Result<()> {
        match result {
            Value::Str(text) | Value::Bytes(text) => {
                limits::check_text(text.len())?;
                self.spend(text.len() / BYTES_PER_STEP)?;
            }
            Value::List(list) => limits::check_items(list.loaded_items().len())?,
            _ => {}
        }
        self.spend(1 + limits::take_work())?;
        limits::check_live_bytes()
    }

    #[inline]
    pub(super) fn add_output(&self, bytes: usize) -> Result<()> {
        self.output_bytes.set(self.output_bytes.get() + bytes);
        if self.output_bytes.get() > MAX_TEXT_BYTES {
            return Err(exceeded(format!("the output is longer than the limit of {} MiB", MAX_TEXT_BYTES >> 20)));
        }
        Ok(())
    }

    pub(super) fn release_output(&self, bytes: usize) {
        self.output_bytes.set(self.output_bytes.get().saturating_sub(bytes));
    }

    /// Whether no template is running.
    pub(super) fn is_idle(&self) -> bool {
        self.call_depth.get() == 0
    }

    pub(super) fn enter_call(&self, variables: usize) -> Result<()> {
        let stack_used = self.stack_start.abs_diff(stack_position());
        if self.call_depth.get() >= MAX_CALL_DEPTH || stack_used > STACK_BYTES - STACK_RESERVE {
            return Err(exceeded(format!(
                "templates call each other too deeply: the limit is {MAX_CALL_DEPTH} calls or {} MiB of stack",
                STACK_BYTES >> 20
            )));
        }
        self.spend(TEMPLATE_CALL_STEPS + variables / VARIABLES_PER_STEP)?;
        self.call_depth.set(self.call_depth.get() + 1);
        Ok(())
    }

    pub(super) fn leave_call(&self) {
        self.call_depth.set(self.call_depth.get() - 1);
    }
}

fn stack_position() -> usize {
    let marker = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}
