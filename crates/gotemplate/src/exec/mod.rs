//! Runs templates.

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use crate::{Functions, Result, Str, TemplateSet, Value};

/// One render. Functions receive it to reach the host's state and to run other templates.
pub struct Executor;

impl Executor {
    /// Starts a render with Go's `missingkey=zero`. `functions` serves [`Executor::execute_text`].
    pub fn new(_templates: Arc<TemplateSet>, _functions: &'static Functions) -> Self {
        todo!()
    }

    /// Attaches host state, one value of each type, for functions to find.
    pub fn with_state<T: Any>(self, _state: Rc<T>) -> Self {
        todo!()
    }

    /// Limits how many calls of one template through [`Executor::execute`] may be in progress at once.
    pub fn with_recursion_limit(self, _calls: usize) -> Self {
        todo!()
    }

    /// The attached state of type `T`; an error if there is none.
    pub fn state<T: Any>(&self) -> Result<&T> {
        todo!()
    }

    /// Runs the template of this name.
    pub fn execute(&self, _name: impl AsRef<[u8]>, _dot: Value) -> Result<Vec<u8>> {
        todo!()
    }

    /// Parses and runs `text`. Its `define`s hide the set's until it ends. Each text is parsed once.
    pub fn execute_text(&self, _text: &Str, _dot: Value) -> Result<Vec<u8>> {
        todo!()
    }
}
