//! Calls functions and methods, checking their arguments as Go does.

use super::frame::{Binding, Evaluated, Frame, Scratch};
use crate::function::wrong_type;
use crate::syntax::tree::{Command, Literal, Operand, Span, Term, Variable};
use crate::{Error, ErrorKind, Function, Parameter, Result, Value};

/// The value that a pipeline hands to its next command, and the command that gave it.
pub(super) struct Piped<'t> {
    pub(super) value: Evaluated,
    pub(super) source: &'t Command,
}

pub(super) struct Arguments<'t> {
    pub(super) written: &'t [Operand],
    pub(super) piped: Option<Piped<'t>>,
    /// The variables that the result goes to.
    pub(super) targets: &'t [Variable],
}

impl Arguments<'_> {
    pub(super) const NONE: Self = Self { written: &[], piped: None, targets: &[] };
}

impl Frame<'_> {
    pub(super) fn call(
        &mut self,
        function: &Function,
        name: Span,
        receiver: Option<Value>,
        arguments: Arguments<'_>,
        dot: &Binding,
    ) -> Result<Value> {
        let parameters = function.parameters.get(usize::from(receiver.is_some())..).unwrap_or_default();
        let count = arguments.written.len() + usize::from(arguments.piped.is_some());
        if if function.variadic { count + 1 < parameters.len() } else { count != parameters.len() } {
            return Err(self.wrong_count(name, function.variadic, parameters.len(), count));
        }
        if let Some(stop) = function.stops_at {
            return self.short_circuit(stop, arguments, dot);
        }

        let base = self.scratch.arguments.len();
        if let Some(receiver) = receiver {
            self.scratch.arguments.push(receiver);
        }
        let parameter = |index: usize| parameters[index.min(parameters.len() - 1)];
        let mut nil_operand = None;
        for (index, operand) in arguments.written.iter().enumerate() {
            let parameter = parameter(index);
            if self.push_plain(operand, parameter, dot) {
                continue;
            }
            let value = self.argument(operand, parameter, dot)?;
            if value.is_nil() {
                nil_operand = nil_operand.or(Some(operand));
            }
            self.scratch.arguments.push(value);
        }
        if let Some(Piped { value, source }) = arguments.piped {
            if value.is_none() {
                nil_operand = nil_operand.or(Some(&source.head));
            }
            let value = self.assign(value, parameter(count - 1), &source.head, dot)?;
            self.scratch.arguments.push(value);
        }
        arguments.targets.iter().for_each(|target| self.release_list(*target));

        let result = function.call(self.executor, &mut self.scratch.arguments[base..]);
        self.scratch.arguments.truncate(base);
        match result {
            Ok(value) => match self.executor.budget.spend_on(&value) {
                Ok(()) => Ok(value),
                Err(error) => Err(self.locate(name, error)),
            },
            Err(error) => Err(self.failed_call(error, name, nil_operand, dot)),
        }
    }

    /// Most arguments are a string literal, a variable or dot, and fit as they are. Says whether this one did.
    #[inline(always)]
    fn push_plain(&mut self, operand: &Operand, parameter: Parameter, dot: &Binding) -> bool {
        let Scratch { variables, arguments } = &mut self.scratch;
        let held = match &operand.term {
            _ if !operand.fields.is_empty() => return false,
            Term::Literal(Literal::Text(text)) if matches!(parameter, Parameter::Any | Parameter::Str) => {
                arguments.push(Value::Str(text.to_str()));
                return true;
            }
            Term::Variable(Variable { slot: Some(slot), .. }) => &variables[*slot as usize],
            Term::Dot => dot,
            _ => return false,
        };
        match (held, parameter) {
            (Binding::Ready(Some(Value::Nil)), _) => return false,
            (Binding::Ready(Some(value)), Parameter::Any)
            | (Binding::Ready(Some(value @ Value::Str(_))), Parameter::Str) => {
                arguments.push(value.clone());
            }
            _ => return false,
        }
        true
    }

    /// `and` and `or`: the first argument whose truth is `stop`, or else the last.
    fn short_circuit(&mut self, stop: bool, arguments: Arguments<'_>, dot: &Binding) -> Result<Value> {
        let mut last = Value::Nil;
        for operand in arguments.written {
            last = self.argument(operand, Parameter::Any, dot)?;
            if last.is_true() == stop {
                return Ok(last);
            }
        }
        Ok(arguments.piped.map_or(last, |piped| piped.value.unwrap_or_default()))
    }

    #[inline]
    fn argument(&mut self, operand: &Operand, parameter: Parameter, dot: &Binding) -> Result<Value> {
        if let Term::Literal(literal) = &operand.term {
            return self.literal(literal, parameter, operand.span);
        }
        let value = self.operand(operand, dot)?;
        self.assign(value, parameter, operand, dot)
    }

    /// A literal has no type of its own, and takes the parameter's if it can.
    #[inline(always)]
    fn literal(&self, literal: &Literal, parameter: Parameter, span: Span) -> Result<Value> {
        let value = match (literal, parameter) {
            (Literal::Text(text), Parameter::Any | Parameter::Str) => Some(Value::Str(text.to_str())),
            (Literal::Bool(flag), Parameter::Any | Parameter::Bool) => Some(Value::Bool(*flag)),
            (Literal::Number(number), Parameter::Any) => return self.untyped_number(number, span),
            (Literal::Number(number), Parameter::Int) => number.int.map(Value::Int),
            (Literal::Number(number), Parameter::Int64) => number.int.map(Value::Int64),
            (Literal::Number(number), Parameter::Uint32) => number.unsigned.map(Value::Uint64),
            (Literal::Number(number), Parameter::Float) => number.float.map(Value::Float),
            (Literal::Nil, _) => parameter.nil(),
            _ => None,
        };
        value.ok_or_else(|| self.wrong_literal(parameter, span))
    }

    #[cold]
    fn wrong_literal(&self, parameter: Parameter, span: Span) -> Error {
        self.error(span, format!("expected {}; found {}", parameter.type_name(), self.excerpt(span)))
    }

    #[inline(always)]
    fn assign(&self, value: Evaluated, parameter: Parameter, operand: &Operand, dot: &Binding) -> Result<Value> {
        match value {
            Some(value) if parameter == Parameter::Any => Ok(value),
            Some(value) => parameter.assign(value).map_err(|value| self.refused(Some(value), parameter, operand, dot)),
            None => parameter.nil().ok_or_else(|| self.refused(None, parameter, operand, dot)),
        }
    }

    #[cold]
    fn refused(&self, value: Evaluated, parameter: Parameter, operand: &Operand, dot: &Binding) -> Error {
        let expected = parameter.type_name();
        let error = match value {
            None => Error::of_kind(ErrorKind::Evaluation, format!("invalid value; expected {expected}")),
            Some(Value::Nil) => wrong_type(expected, "interface {}"),
            Some(value) => return self.locate(operand.span, wrong_type(expected, value.type_name())),
        };
        self.locate(operand.span, error.with_missing_path(self.missing_path(operand, dot)))
    }

    #[cold]
    fn wrong_count(&self, name: Span, variadic: bool, parameters: usize, count: usize) -> Error {
        let wanted = if variadic { format!("at least {}", parameters - 1) } else { parameters.to_string() };
        self.error(name, format!("wrong number of args for {}: want {wanted} got {count}", self.excerpt(name)))
    }

    #[cold]
    fn failed_call(&self, error: Error, name: Span, nil_operand: Option<&Operand>, dot: &Binding) -> Error {
        if error.is_located() {
            return self.locate(name, error);
        }
        let suspect = nil_operand.filter(|_| matches!(error.kind(), ErrorKind::Function | ErrorKind::Raised));
        let missing = suspect.and_then(|operand| self.missing_path(operand, dot));
        self.locate(name, error.in_function(self.excerpt(name)).with_missing_path(missing))
    }
}
