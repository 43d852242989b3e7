//! Functions that templates call, written as plain typed Rust.

mod argument;
mod handler;

pub(crate) use argument::wrong_type;
pub use argument::{Argument, Int, Parameter, Rest};
pub use handler::{Handler, Outcome};

use crate::{Executor, Result, Value};

type Body = dyn Fn(&Executor, &mut [Value]) -> Result<Value> + Send + Sync;

/// A function or method, with the Go types of its parameters.
pub struct Function {
    pub(crate) parameters: &'static [Parameter],
    /// Whether the last parameter takes any number of arguments.
    pub(crate) variadic: bool,
    /// Set for `and` and `or`: the truth value at which the remaining arguments are skipped.
    pub(crate) stops_at: Option<bool>,
    body: Box<Body>,
}

impl Function {
    /// Wraps a function or closure. See [`Handler`] for the signatures. One that captures nothing allocates nothing.
    pub fn new<Signature, H: Handler<Signature>>(handler: H) -> Self {
        let body = Box::new(move |executor: &Executor, arguments: &mut [Value]| handler.call(executor, arguments));
        Self { parameters: H::PARAMETERS, variadic: H::VARIADIC, stops_at: None, body }
    }

    /// Calls the function with arguments that already fit its parameters.
    #[inline]
    pub(crate) fn call(&self, executor: &Executor, arguments: &mut [Value]) -> Result<Value> {
        (self.body)(executor, arguments)
    }
}

/// The functions that templates may name. Templates point straight into the table, so keep it in a `static`.
pub struct Functions {
    by_name: foldhash::HashMap<&'static [u8], Function>,
}

impl Functions {
    /// Go's predefined functions: `and`, `eq`, `index`, `printf` and the rest.
    pub fn new() -> Self {
        let mut functions = Self { by_name: foldhash::HashMap::default() };
        crate::builtins::register(&mut functions);
        functions
    }

    /// Adds a function, replacing any other of that name. See [`Handler`] for the signatures.
    pub fn add<Signature>(&mut self, name: &'static str, handler: impl Handler<Signature>) -> &mut Self {
        self.insert(name, Function::new(handler))
    }

    pub(crate) fn insert(&mut self, name: &'static str, function: Function) -> &mut Self {
        self.by_name.insert(name.as_bytes(), function);
        self
    }

    /// Whether a function has this name.
    pub fn contains(&self, name: &str) -> bool {
        self.by_name.contains_key(name.as_bytes())
    }

    pub(crate) fn get(&self, name: &[u8]) -> Option<&Function> {
        self.by_name.get(name)
    }
}

impl Default for Functions {
    fn default() -> Self {
        Self::new()
    }
}
