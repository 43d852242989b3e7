//! The parsed form of a template.

use crate::value::ShortText;
use crate::{Function, Str};

/// A range of the source. Sources are limited in size, so offsets fit 32 bits.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub(crate) fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub(crate) fn start(self) -> usize {
        self.start as usize
    }

    /// From the start of this span to the end of `last`.
    pub(crate) fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    #[inline]
    pub(crate) fn of(self, source: &[u8]) -> &[u8] {
        &source[self.start as usize..self.end as usize]
    }
}

/// The body of a file or of a `define`.
#[derive(Default)]
pub(crate) struct Body {
    /// `None` for the file's own body.
    pub(crate) name: Option<Box<[u8]>>,
    pub(crate) nodes: Block,
    /// How many variables it has, `$` included.
    pub(crate) slots: usize,
    /// Whether it holds only white space and comments. Such a body never replaces another.
    pub(crate) blank: bool,
}

pub(crate) type Block = Box<[Node]>;

pub(crate) enum Node {
    Text(Span),
    Action(Box<Pipeline>),
    If(Box<Choice>),
    With(Box<Choice>),
    Range(Box<Loop>),
    Template(Box<Invocation>),
    Break,
    Continue,
}

/// An `if` or `with`, its `else if` or `else with` branches, and its `else`.
pub(crate) struct Choice {
    pub(crate) branches: Vec<(Pipeline, Block)>,
    pub(crate) otherwise: Block,
}

pub(crate) struct Loop {
    pub(crate) over: Pipeline,
    pub(crate) body: Block,
    /// Whether a `break` may end it early.
    pub(crate) breaks: bool,
    pub(crate) otherwise: Block,
}

/// A `template` or `block` action.
pub(crate) struct Invocation {
    pub(crate) span: Span,
    pub(crate) name: Box<[u8]>,
    pub(crate) argument: Option<Pipeline>,
}

pub(crate) struct Pipeline {
    /// The variables that it declares or assigns.
    pub(crate) targets: Box<[Variable]>,
    pub(crate) first: Command,
    pub(crate) rest: Box<[Command]>,
}

#[derive(Clone, Copy)]
pub(crate) struct Variable {
    pub(crate) span: Span,
    /// `None` where Go's parser accepts the name but its executor does not find it.
    pub(crate) slot: Option<u32>,
}

pub(crate) struct Command {
    pub(crate) head: Operand,
    pub(crate) arguments: Box<[Operand]>,
}

pub(crate) struct Operand {
    pub(crate) span: Span,
    pub(crate) term: Term,
    /// The names in `.a.b`, without their dots.
    pub(crate) fields: Box<[Span]>,
}

pub(crate) enum Term {
    Dot,
    Variable(Variable),
    Function(&'static Function),
    Group(Box<Pipeline>),
    Literal(Literal),
}

pub(crate) enum Literal {
    Nil,
    Bool(bool),
    Number(Box<Number>),
    Text(Text),
}

/// A string literal, in a form that threads can share.
pub(crate) enum Text {
    Short(ShortText),
    Long(Box<[u8]>),
}

impl Text {
    pub(crate) fn new(bytes: &[u8]) -> Self {
        ShortText::new(bytes).map_or_else(|| Self::Long(bytes.into()), Self::Short)
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Short(short) => short.as_bytes(),
            Self::Long(bytes) => bytes,
        }
    }

    #[inline]
    pub(crate) fn to_str(&self) -> Str {
        match self {
            Self::Short(short) => Str::from(*short),
            Self::Long(bytes) => Str::from(&**bytes),
        }
    }
}

/// An untyped constant: each type that it can take, for the parameter to choose from.
#[derive(Default)]
pub(crate) struct Number {
    pub(crate) int: Option<i64>,
    pub(crate) unsigned: Option<u64>,
    pub(crate) float: Option<f64>,
    pub(crate) complex: Option<(f64, f64)>,
    /// Whether its spelling makes it a float where nothing asks for a type.
    pub(crate) written_as_float: bool,
}
