//! Parses the inside of an action: declarations, commands and operands.

use super::lexer::Kind;
use super::parser::Parser;
use super::tree::{Command, Literal, Operand, Pipeline, Span, Term, Text, Variable};
use super::{Parsed, fault, literal};
use crate::error::quote_briefly;

impl Parser<'_> {
    /// Parses up to the token `end`, and stops on it.
    pub(super) fn pipeline(&mut self, context: &str, end: Kind) -> Parsed<Pipeline> {
        let (names, assigns) = self.declarations(context)?;
        if self.token.kind == end {
            return fault(self.token.span.start(), format!("missing value for {context}"));
        }
        let first = self.command(context)?;
        let mut rest = Vec::new();
        while self.token.kind != end {
            let command = self.command(context)?;
            if matches!(command.head.term, Term::Literal(_) | Term::Dot) && command.head.fields.is_empty() {
                let message = format!("non executable command in pipeline stage {}", rest.len() + 2);
                return fault(command.head.span.start(), message);
            }
            rest.push(command);
        }
        let targets = names.into_iter().map(|span| {
            let name = span.of(self.source);
            let slot = if assigns { self.scope.find(name).flatten() } else { Some(self.scope.declare(name)) };
            Variable { span, slot }
        });
        Ok(Pipeline { targets: targets.collect(), first, rest: rest.into() })
    }

    /// Reads `$a :=`, `$a =` or `$a, $b :=`. Gives the variables, and whether they are assigned rather than declared.
    fn declarations(&mut self, context: &str) -> Parsed<(Vec<Span>, bool)> {
        let mut names = Vec::new();
        while self.token.kind == Kind::Variable {
            let mut ahead = self.lexer;
            let operator = ahead.token()?;
            if !matches!(operator.kind, Kind::Declare | Kind::Assign | Kind::Comma) {
                break;
            }
            names.push(self.token.span);
            self.scope.mention(self.token_text());
            self.lexer = ahead;
            self.advance()?;
            if operator.kind != Kind::Comma {
                return Ok((names, operator.kind == Kind::Assign));
            }
            if context != "range" || names.len() > 1 {
                return fault(operator.span.start(), format!("too many declarations in {context}"));
            }
            if self.token.kind != Kind::Variable {
                return fault(self.token.span.start(), "range can only initialize variables");
            }
        }
        Ok((names, false))
    }

    /// Parses a command, and the `|` after it if there is one.
    fn command(&mut self, context: &str) -> Parsed<Command> {
        let head = self.operand(context)?;
        let mut arguments = Vec::new();
        loop {
            match self.token.kind {
                Kind::Close | Kind::RightParen => break,
                Kind::Pipe => break self.advance()?,
                _ if self.token.after_space => arguments.push(self.operand("operand")?),
                _ => return self.unexpected("operand"),
            }
        }
        Ok(Command { head, arguments: arguments.into() })
    }

    fn operand(&mut self, context: &str) -> Parsed<Operand> {
        let start = self.token.span;
        let mut fields = Vec::new();
        let term = self.term(context)?;
        let takes_fields = self.token.kind == Kind::Field || !matches!(term, Term::Dot | Term::Literal(_));
        loop {
            let last = self.token.span;
            if self.token.kind == Kind::Field {
                fields.push(Span::new(last.start() + 1, last.start() + self.token_text().len()));
            }
            self.advance()?;
            if self.token.kind != Kind::Field || self.token.after_space {
                return Ok(Operand { span: start.to(last), term, fields: fields.into() });
            }
            if !takes_fields {
                let message = format!("unexpected . after term {}", quote_briefly(start.of(self.source)));
                return fault(self.token.span.start(), message);
            }
        }
    }

    /// Parses a term, and stops on its last token.
    fn term(&mut self, context: &str) -> Parsed<Term> {
        let (span, text) = (self.token.span, self.token_text());
        let complain = |complaint: &str| fault(span.start(), format!("{complaint} {}", quote_briefly(text)));
        let number = |number| Term::Literal(Literal::Number(Box::new(number)));
        match self.token.kind {
            Kind::Dot | Kind::Field => Ok(Term::Dot),
            Kind::Word => self.word(context),
            Kind::Variable => match self.scope.find(text) {
                Some(slot) => Ok(Term::Variable(Variable { span, slot })),
                None => complain("undefined variable"),
            },
            Kind::Quoted | Kind::Raw => Ok(Term::Literal(Literal::Text(self.string()?))),
            Kind::Number => literal::number(text).map(number).or_else(|cause| complain(&format!("{cause}:"))),
            Kind::Character => match literal::character(text) {
                Some(code) => Ok(number(code)),
                None => complain("malformed character constant:"),
            },
            Kind::LeftParen => self.nested(|parser| {
                parser.advance()?;
                Ok(Term::Group(Box::new(parser.pipeline("parenthesized pipeline", Kind::RightParen)?)))
            }),
            Kind::Close => fault(span.start(), "unclosed left paren"),
            Kind::RightParen => fault(span.start(), "unexpected right paren"),
            Kind::Pipe | Kind::Comma | Kind::Declare | Kind::Assign => self.unexpected(context),
        }
    }

    fn word(&self, context: &str) -> Parsed<Term> {
        match self.token_text() {
            b"nil" => Ok(Term::Literal(Literal::Nil)),
            b"true" => Ok(Term::Literal(Literal::Bool(true))),
            b"false" => Ok(Term::Literal(Literal::Bool(false))),
            b"block" | b"break" | b"continue" | b"define" | b"else" | b"end" | b"if" | b"range" | b"template"
            | b"with" => self.unexpected(context),
            name => match self.functions.get(name) {
                Some(function) => Ok(Term::Function(function)),
                None => fault(self.token.span.start(), format!("function {} not defined", quote_briefly(name))),
            },
        }
    }

    pub(super) fn string(&self) -> Parsed<Text> {
        match literal::string(self.token_text()) {
            Some(text) => Ok(Text::new(&text)),
            None => fault(self.token.span.start(), "invalid syntax: the string has an escape that Go does not know"),
        }
    }
}
