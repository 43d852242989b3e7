//! From source text to a tree in which functions and variables are already resolved.

mod lexer;
mod literal;
mod parser;
mod pipeline;
mod scope;
pub(crate) mod tree;

pub(crate) use parser::parse;

/// A syntax error, before it is given a file name and a line.
pub(crate) struct Fault {
    pub(crate) offset: usize,
    pub(crate) message: String,
}

#[cold]
fn fault<T>(offset: usize, message: impl Into<String>) -> Result<T, Box<Fault>> {
    Err(Box::new(Fault { offset, message: message.into() }))
}

type Parsed<T> = Result<T, Box<Fault>>;
