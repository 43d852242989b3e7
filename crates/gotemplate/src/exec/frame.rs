//! The state of one running template.

use std::rc::Rc;

use crate::syntax::tree::{Span, Variable};
use crate::template::Runnable;
use crate::{Error, ErrorKind, Executor, List, Location, Map, Result, Str, Value};

/// What an expression gives. Go has two nils here: `None` is its "no value", whose fields are again no value, and
/// `Some(Value::Nil)` is a nil interface, straight from a map or list, whose fields are an error.
pub(super) type Evaluated = Option<Value>;

/// What dot or a variable holds.
#[derive(Clone)]
pub(super) enum Binding {
    Ready(Evaluated),
    /// An entry of a lazy map, which a loop must not work out unless its body reads it.
    Entry(Rc<(Map, Str)>),
    /// The same for an item of a lazy list.
    Item(Rc<(List, usize)>),
}

impl Binding {
    #[inline]
    pub(super) fn read(&self) -> Evaluated {
        match self {
            Self::Ready(value) => value.clone(),
            Self::Entry(entry) => Some(entry.0.get(&entry.1).unwrap_or_default()),
            Self::Item(item) => Some(item.0.item(item.1).unwrap_or_default()),
        }
    }
}

/// The buffers of a frame, reused so that a template call allocates nothing.
#[derive(Default)]
pub(super) struct Scratch {
    pub(super) variables: Vec<Binding>,
    /// The arguments of the calls being prepared, innermost last.
    pub(super) arguments: Vec<Value>,
}

pub(super) struct Frame<'a> {
    pub(super) executor: &'a Executor,
    pub(super) template: Runnable<'a>,
    pub(super) output: &'a mut Vec<u8>,
    pub(super) scratch: Scratch,
}

impl<'a> Frame<'a> {
    /// Runs a template, and gives the emptied buffers back.
    pub(super) fn run(
        executor: &'a Executor,
        template: Runnable<'a>,
        dot: Evaluated,
        output: &'a mut Vec<u8>,
        mut scratch: Scratch,
    ) -> (Result<()>, Scratch) {
        let dot = Binding::Ready(dot);
        scratch.variables.push(dot.clone());
        scratch.variables.resize_with(template.body.slots, || Binding::Ready(None));
        let mut frame = Self { executor, template, output, scratch };
        let outcome = frame.block(&template.body.nodes, &dot).map(drop);
        frame.scratch.variables.clear();
        frame.scratch.arguments.clear();
        (outcome, frame.scratch)
    }

    #[inline]
    pub(super) fn text(&self, span: Span) -> &'a [u8] {
        span.of(self.template.source)
    }

    #[inline]
    pub(super) fn variable(&self, variable: Variable) -> Result<&Binding> {
        Ok(&self.scratch.variables[self.slot(variable)?])
    }

    #[inline]
    pub(super) fn bind(&mut self, variable: Variable, value: Binding) -> Result<()> {
        let slot = self.slot(variable)?;
        self.scratch.variables[slot] = value;
        Ok(())
    }

    #[inline]
    fn slot(&self, variable: Variable) -> Result<usize> {
        variable.slot.map(|slot| slot as usize).ok_or_else(|| self.undefined(variable.span))
    }

    #[cold]
    fn undefined(&self, variable: Span) -> Error {
        self.error(variable, format!("undefined variable: {}", self.excerpt(variable)))
    }

    /// Lets go of a list whose variable is about to be assigned, so that `$list = append $list 1` need not copy it.
    #[inline]
    pub(super) fn release_list(&mut self, variable: Variable) {
        if let Some(held @ Binding::Ready(Some(Value::List(_)))) =
            variable.slot.map(|slot| &mut self.scratch.variables[slot as usize])
        {
            *held = Binding::Ready(None);
        }
    }

    /// A piece of the source for a message, cut short if it is long.
    pub(super) fn excerpt(&self, span: Span) -> String {
        const MAX_BYTES: usize = 120;
        let text = self.text(span);
        String::from_utf8_lossy(&text[..text.len().min(MAX_BYTES)]).into_owned()
    }

    #[cold]
    pub(super) fn error(&self, span: Span, message: String) -> Error {
        self.locate(span, Error::of_kind(ErrorKind::Evaluation, message))
    }

    /// Gives an error its place or, if it has one, adds this place to its chain of calls.
    #[cold]
    pub(super) fn locate(&self, span: Span, error: Error) -> Error {
        let Runnable { file, source, body } = self.template;
        error.at(Location::new(file, body.name.as_deref(), source, span.start()))
    }
}
