//! Evaluates pipelines, commands and chains of fields.

use super::call::{Arguments, Piped};
use super::frame::{Binding, Evaluated, Frame};
use crate::syntax::tree::{Command, Literal, Number, Operand, Pipeline, Span, Term, Variable};
use crate::{Function, Result, Value};

impl Frame<'_> {
    /// Never gives a nil interface: each stage turns one into no value.
    pub(super) fn pipeline(&mut self, pipeline: &Pipeline, dot: &Binding) -> Result<Evaluated> {
        let mut source = &pipeline.first;
        self.spend(source.head.span)?;
        let targets = if pipeline.rest.is_empty() { &*pipeline.targets } else { &[] };
        let mut value = self.command(source, None, targets, dot)?.filter(|value| !value.is_nil());
        for command in &pipeline.rest {
            value = self.command(command, Some(Piped { value, source }), &[], dot)?.filter(|value| !value.is_nil());
            source = command;
        }
        for &target in &pipeline.targets {
            self.bind(target, Binding::Ready(value.clone()))?;
        }
        Ok(value)
    }

    #[inline(always)]
    fn command(
        &mut self,
        command: &Command,
        piped: Option<Piped<'_>>,
        targets: &[Variable],
        dot: &Binding,
    ) -> Result<Evaluated> {
        let head = &command.head;
        if command.arguments.is_empty() && piped.is_none() {
            return self.operand(head, dot);
        }
        let arguments = Arguments { written: &command.arguments, piped, targets };
        match (&head.term, head.fields.split_last()) {
            (Term::Function(function), None) => self.call(function, head.span, None, arguments, dot).map(Some),
            (_, Some((&last, leading))) => self.call_method(head, leading, last, arguments, dot),
            (_, None) => Err(self.not_callable(head.span)),
        }
    }

    #[cold]
    fn not_callable(&self, span: Span) -> crate::Error {
        self.error(span, format!("can't give argument to non-function {}", self.excerpt(span)))
    }

    /// Evaluates an operand that is given no arguments.
    #[inline]
    pub(super) fn operand(&mut self, operand: &Operand, dot: &Binding) -> Result<Evaluated> {
        if operand.fields.is_empty() { self.term(operand, dot) } else { self.chain(operand, &operand.fields, dot) }
    }

    fn term(&mut self, operand: &Operand, dot: &Binding) -> Result<Evaluated> {
        match &operand.term {
            Term::Dot => Ok(dot.read()),
            Term::Variable(variable) => Ok(self.variable(*variable)?.read()),
            Term::Function(function) => self.call(function, operand.span, None, Arguments::NONE, dot).map(Some),
            Term::Group(pipeline) => self.pipeline(pipeline, dot),
            Term::Literal(Literal::Bool(flag)) => Ok(Some(Value::Bool(*flag))),
            Term::Literal(Literal::Text(text)) => Ok(Some(Value::Str(text.to_str()))),
            Term::Literal(Literal::Number(number)) => self.untyped_number(number, operand.span).map(Some),
            Term::Literal(Literal::Nil) => Err(self.error(operand.span, "nil is not a command".into())),
        }
    }

    #[inline]
    pub(super) fn untyped_number(&self, number: &Number, span: Span) -> Result<Value> {
        match *number {
            Number { complex: Some((real, imaginary)), .. } => Ok(Value::Complex(real, imaginary)),
            Number { float: Some(float), written_as_float: true, .. } => Ok(Value::Float(float)),
            Number { int: Some(int), .. } => Ok(Value::Int(int)),
            _ => Err(self.error(span, format!("{} overflows int", self.excerpt(span)))),
        }
    }

    /// Evaluates the operand's term and then the given fields of it.
    fn chain(&mut self, operand: &Operand, fields: &[Span], dot: &Binding) -> Result<Evaluated> {
        let mut current = self.term(operand, dot)?;
        for &field in fields {
            let Some(receiver) = current else { break };
            current = Some(match (method(&receiver, self.text(field)), &receiver) {
                (Some(method), _) => self.call(&method, field, Some(receiver), Arguments::NONE, dot)?,
                (None, Value::Map(map)) => map.get(self.text(field)).unwrap_or_else(|| map.go_type().element.zero()),
                (None, _) => self.struct_field(&receiver, operand, field, dot)?,
            });
        }
        Ok(current)
    }

    fn struct_field(&self, receiver: &Value, operand: &Operand, field: Span, dot: &Binding) -> Result<Value> {
        let found = match (receiver, std::str::from_utf8(self.text(field))) {
            (Value::Object(object), Ok("String")) => object.printed().map(Value::Str),
            (Value::Object(object), Ok(name)) => object.field(name),
            _ => None,
        };
        found.ok_or_else(|| self.no_such_field(receiver, operand, field, dot))
    }

    #[cold]
    fn no_such_field(&self, receiver: &Value, operand: &Operand, field: Span, dot: &Binding) -> crate::Error {
        let name = self.excerpt(field);
        if !receiver.is_nil() {
            return self.error(operand.span, format!("can't evaluate field {name} in type {}", receiver.type_name()));
        }
        self.error(operand.span, format!("nil pointer evaluating interface {{}}.{name}"))
            .with_missing_path(self.missing_path(operand, dot))
    }

    fn call_method(
        &mut self,
        operand: &Operand,
        leading: &[Span],
        name: Span,
        arguments: Arguments<'_>,
        dot: &Binding,
    ) -> Result<Evaluated> {
        let Some(receiver) = self.chain(operand, leading, dot)? else { return Ok(None) };
        if let Some(method) = method(&receiver, self.text(name)) {
            return self.call(&method, name, Some(receiver), arguments, dot).map(Some);
        }
        if receiver.as_map().is_none() {
            self.struct_field(&receiver, operand, name, dot)?;
        }
        Err(self.error(operand.span, format!("{} is not a method but has arguments", self.excerpt(name))))
    }
}

#[inline]
fn method(receiver: &Value, name: &[u8]) -> Option<Function> {
    // Only exported names can be methods, which spares most fields the search.
    if !name.first().is_some_and(u8::is_ascii_uppercase) {
        return None;
    }
    let name = || std::str::from_utf8(name).ok();
    match receiver {
        Value::Map(map) => map.go_type().methods?(name()?),
        Value::List(list) => list.go_type().methods?(name()?),
        Value::Object(object) => object.method(name()?),
        _ => None,
    }
}
