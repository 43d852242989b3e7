//! Runs the nodes of a body: text, actions, branches and loops.

use std::rc::Rc;

use super::frame::{Binding, Frame};
use crate::syntax::tree::{Choice, Invocation, Loop, Node, Pipeline, Span};
use crate::{Result, Value, format};

/// How a block ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Finished,
    Break,
    Continue,
}

impl Frame<'_> {
    pub(super) fn block(&mut self, nodes: &[Node], dot: &Binding) -> Result<Flow> {
        for node in nodes {
            let flow = match node {
                Node::Text(span) => self.write_text(*span).map(|()| Flow::Finished)?,
                Node::Action(pipeline) => self.action(pipeline, dot).map(|()| Flow::Finished)?,
                Node::If(choice) => self.choose(choice, dot, false)?,
                Node::With(choice) => self.choose(choice, dot, true)?,
                Node::Range(range) => self.range(range, dot)?,
                Node::Template(invocation) => self.invoke(invocation, dot).map(|()| Flow::Finished)?,
                Node::Break => Flow::Break,
                Node::Continue => Flow::Continue,
            };
            if flow != Flow::Finished {
                return Ok(flow);
            }
        }
        Ok(Flow::Finished)
    }

    fn write_text(&mut self, span: Span) -> Result<()> {
        let text = self.text(span);
        self.output.extend_from_slice(text);
        self.executor.budget.add_output(text.len()).map_err(|error| self.locate(span, error))
    }

    fn action(&mut self, pipeline: &Pipeline, dot: &Binding) -> Result<()> {
        let value = self.pipeline(pipeline, dot)?;
        if !pipeline.targets.is_empty() {
            return Ok(());
        }
        let before = self.output.len();
        format::write_action(self.output, value.as_ref().unwrap_or(&Value::Nil))
            .and_then(|()| self.executor.budget.add_output(self.output.len() - before))
            .map_err(|error| self.locate(pipeline.first.head.span, error))
    }

    fn choose(&mut self, choice: &Choice, dot: &Binding, moves_dot: bool) -> Result<Flow> {
        for (condition, nodes) in &choice.branches {
            let value = self.pipeline(condition, dot)?;
            if value.as_ref().is_some_and(Value::is_true) {
                return if moves_dot { self.block(nodes, &Binding::Ready(value)) } else { self.block(nodes, dot) };
            }
        }
        self.block(&choice.otherwise, dot)
    }

    fn invoke(&mut self, invocation: &Invocation, dot: &Binding) -> Result<()> {
        let argument = match &invocation.argument {
            Some(pipeline) => self.pipeline(pipeline, dot)?,
            None => None,
        };
        let executor = self.executor;
        executor
            .with_template(&invocation.name, |template| executor.run(template, argument, self.output))
            .map_err(|error| self.locate(invocation.span, error))
    }

    fn range(&mut self, range: &Loop, dot: &Binding) -> Result<Flow> {
        let ready = |value| Binding::Ready(Some(value));
        let numbered = |(index, item): (usize, Value)| (Value::from(index), ready(item));
        let looped = match self.pipeline(&range.over, dot)? {
            None => false,
            Some(Value::List(list)) if list.is_lazy() => {
                let item = |index: usize| (index.into(), Binding::Item(Rc::new((list.clone(), index))));
                self.repeat(range, &mut (0..list.count()).map(item))?
            }
            Some(Value::List(list)) => self.repeat(range, &mut list.iter().cloned().enumerate().map(numbered))?,
            Some(Value::Bytes(bytes)) => {
                self.repeat(range, &mut bytes.iter().copied().map(Value::Uint8).enumerate().map(numbered))?
            }
            Some(Value::Map(map)) if map.is_lazy() => {
                let entry = |key: crate::Str| (key.clone().into(), Binding::Entry(Rc::new((map.clone(), key))));
                self.repeat(range, &mut map.keys().into_iter().map(entry))?
            }
            Some(Value::Map(map)) => {
                self.repeat(range, &mut map.entries().into_iter().map(|(key, item)| (key.into(), ready(item))))?
            }
            Some(other) => self.count(range, &other)?,
        };
        // Go lets a `break` in the `else` of a loop end that loop, not the one around it.
        match if looped { Flow::Finished } else { self.block(&range.otherwise, dot)? } {
            Flow::Continue => Ok(Flow::Continue),
            Flow::Finished | Flow::Break => Ok(Flow::Finished),
        }
    }

    /// Loops over an integer. The items have its type.
    fn count(&mut self, range: &Loop, limit: &Value) -> Result<bool> {
        let span = range.over.first.head.span;
        let (count, item): (u64, fn(u64) -> Value) = match limit.underlying() {
            Value::Int(count) => (count.max(0) as u64, |item| Value::Int(item as i64)),
            Value::Int64(count) => (count.max(0) as u64, |item| Value::Int64(item as i64)),
            Value::Uint8(count) => (count.into(), |item| Value::Uint8(item as u8)),
            Value::Uint64(count) => (count, Value::Uint64),
            _ => return Err(self.error(span, format!("range can't iterate over a {}", limit.type_name()))),
        };
        if range.over.targets.len() > 1 {
            return Err(self.error(span, format!("can't use {count} to iterate over more than one variable")));
        }
        if !range.breaks {
            self.executor.budget.afford(count).map_err(|error| self.locate(span, error))?;
        }
        self.repeat(range, &mut (0..count).map(|index| (Value::Nil, Binding::Ready(Some(item(index))))))
    }

    /// Runs the body for each key and item, and says whether there were any.
    fn repeat(&mut self, range: &Loop, turns: &mut dyn Iterator<Item = (Value, Binding)>) -> Result<bool> {
        let mut looped = false;
        for (key, item) in turns {
            looped = true;
            self.spend(range.over.first.head.span)?;
            match *range.over.targets {
                [key_variable, item_variable] => {
                    self.bind(key_variable, Binding::Ready(Some(key)))?;
                    self.bind(item_variable, item.clone())?;
                }
                [item_variable] => self.bind(item_variable, item.clone())?,
                _ => {}
            }
            if self.block(&range.body, &item)? == Flow::Break {
                break;
            }
        }
        Ok(looped)
    }

    #[inline]
    pub(super) fn spend(&self, span: Span) -> Result<()> {
        self.executor.budget.spend(1).map_err(|error| self.locate(span, error))
    }
}
