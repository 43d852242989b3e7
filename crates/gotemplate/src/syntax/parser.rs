//! Parses the structure of a file: text, blocks and definitions.

use std::mem;

use bstr::ByteSlice;

use super::lexer::{Boundary, Kind, Lexer, Token};
use super::scope::Scope;
use super::tree::{Block, Body, Choice, Invocation, Loop, Node, Span};
use super::{Parsed, fault};
use crate::Functions;
use crate::error::quote_briefly;
use crate::limits::MAX_SYNTAX_DEPTH;

/// Parses a file into its own body and its definitions.
pub(crate) fn parse(source: &[u8], functions: &'static Functions) -> Parsed<(Body, Vec<Body>)> {
    let mut parser = Parser {
        source,
        functions,
        lexer: Lexer::new(source),
        token: Token { kind: Kind::Close, span: Span::new(0, 0), after_space: false },
        scope: Scope::new(),
        depth: 0,
        in_loop: false,
        breaks: 0,
        definitions: Vec::new(),
        defined: foldhash::HashMap::default(),
    };
    let (nodes, stop) = parser.block()?;
    match stop {
        Stop::Eof => Ok((parser.body(None, nodes), parser.definitions)),
        Stop::End => fault(parser.lexer.action_start(), "unexpected {{end}}"),
        Stop::Else => fault(parser.lexer.action_start(), "unexpected {{else}}"),
    }
}

/// What ended a block. After `Else` the rest of that action is still to be read.
#[derive(PartialEq, Eq)]
enum Stop {
    Else,
    End,
    Eof,
}

pub(super) struct Parser<'a> {
    pub(super) source: &'a [u8],
    pub(super) functions: &'static Functions,
    pub(super) lexer: Lexer<'a>,
    /// The token under consideration. An action ends with its `}}` here.
    pub(super) token: Token,
    pub(super) scope: Scope<'a>,
    depth: usize,
    in_loop: bool,
    /// How many `break` actions have been read.
    breaks: usize,
    definitions: Vec<Body>,
    defined: foldhash::HashMap<Box<[u8]>, usize>,
}

impl<'a> Parser<'a> {
    pub(super) fn advance(&mut self) -> Parsed<()> {
        self.token = self.lexer.token()?;
        Ok(())
    }

    pub(super) fn token_text(&self) -> &'a [u8] {
        self.token.span.of(self.source)
    }

    pub(super) fn unexpected<T>(&self, context: &str) -> Parsed<T> {
        fault(self.token.span.start(), format!("unexpected {} in {context}", quote_briefly(self.token_text())))
    }

    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_SYNTAX_DEPTH {
            let message = format!("blocks and parentheses nest deeper than the limit of {MAX_SYNTAX_DEPTH}");
            return fault(self.token.span.start(), message);
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn expect_close(&self, context: &str) -> Parsed<()> {
        if self.token.kind == Kind::Close { Ok(()) } else { self.unexpected(context) }
    }

    fn block(&mut self) -> Parsed<(Block, Stop)> {
        let mut nodes = Vec::new();
        loop {
            let (text, boundary) = self.lexer.text()?;
            if !text.of(self.source).is_empty() {
                nodes.push(Node::Text(text));
            }
            match boundary {
                Boundary::End => return Ok((nodes.into(), Stop::Eof)),
                Boundary::Comment => continue,
                Boundary::Action => self.advance()?,
            }
            match self.token_text() {
                b"end" => {
                    self.advance()?;
                    self.expect_close("end")?;
                    return Ok((nodes.into(), Stop::End));
                }
                b"else" => return self.advance().map(|()| (nodes.into(), Stop::Else)),
                b"define" if self.depth == 0 => self.define()?,
                _ => nodes.push(self.action()?),
            }
        }
    }

    /// A block inside the action that began at `opening`, which must end before the file does.
    fn inner_block(&mut self, opening: usize) -> Parsed<(Block, Stop)> {
        match self.nested(Self::block)? {
            (_, Stop::Eof) => fault(opening, "unexpected EOF: this action has no {{end}}"),
            block => Ok(block),
        }
    }

    fn last_block(&mut self, opening: usize) -> Parsed<Block> {
        match self.inner_block(opening)? {
            (nodes, Stop::End) => Ok(nodes),
            _ => fault(self.lexer.action_start(), "expected end; found {{else}}"),
        }
    }

    fn action(&mut self) -> Parsed<Node> {
        Ok(match self.token_text() {
            b"if" => Node::If(self.choice("if")?),
            b"with" => Node::With(self.choice("with")?),
            b"range" => Node::Range(self.range()?),
            b"template" => Node::Template(self.template()?),
            b"block" => Node::Template(self.inline_definition()?),
            b"break" => self.jump("{{break}}", Node::Break)?,
            b"continue" => self.jump("{{continue}}", Node::Continue)?,
            _ => Node::Action(Box::new(self.pipeline("command", Kind::Close)?)),
        })
    }

    fn choice(&mut self, keyword: &'static str) -> Parsed<Box<Choice>> {
        let (opening, outer) = (self.lexer.action_start(), self.scope.mark());
        let mut branches = Vec::with_capacity(1);
        let otherwise = loop {
            self.advance()?;
            let condition = self.pipeline(keyword, Kind::Close)?;
            let inner = self.scope.mark();
            let (nodes, stop) = self.inner_block(opening)?;
            branches.push((condition, nodes));
            if stop == Stop::End {
                break Block::default();
            }
            self.scope.close_branch(inner);
            if self.token_text() != keyword.as_bytes() {
                self.expect_close("else")?;
                break self.last_block(opening)?;
            }
        };
        self.scope.close(outer);
        Ok(Box::new(Choice { branches, otherwise }))
    }

    fn range(&mut self) -> Parsed<Box<Loop>> {
        let (opening, outer) = (self.lexer.action_start(), self.scope.mark());
        self.advance()?;
        let over = self.pipeline("range", Kind::Close)?;
        let inner = self.scope.mark();
        let breaks_before = self.breaks;
        let was_in_loop = mem::replace(&mut self.in_loop, true);
        let (body, stop) = self.inner_block(opening)?;
        self.in_loop = was_in_loop;
        let mut otherwise = Block::default();
        if stop == Stop::Else {
            self.scope.close_branch(inner);
            self.expect_close("else")?;
            otherwise = self.last_block(opening)?;
        }
        self.scope.close(outer);
        Ok(Box::new(Loop { over, body, otherwise, breaks: self.breaks > breaks_before }))
    }

    fn jump(&mut self, action: &str, node: Node) -> Parsed<Node> {
        self.advance()?;
        self.expect_close(action)?;
        if !self.in_loop {
            return fault(self.lexer.action_start(), format!("{action} outside {{{{range}}}}"));
        }
        self.breaks += usize::from(matches!(node, Node::Break));
        Ok(node)
    }

    /// Reads a keyword and the quoted name after it.
    fn template_name(&mut self, context: &str) -> Parsed<(Span, Box<[u8]>)> {
        self.advance()?;
        if !matches!(self.token.kind, Kind::Quoted | Kind::Raw) {
            return self.unexpected(context);
        }
        let name = (self.token.span, self.string()?.as_bytes().into());
        self.advance()?;
        Ok(name)
    }

    fn template(&mut self) -> Parsed<Box<Invocation>> {
        let (span, name) = self.template_name("template clause")?;
        let argument = match self.token.kind {
            Kind::Close => None,
            _ => Some(self.pipeline("template clause", Kind::Close)?),
        };
        Ok(Box::new(Invocation { span, name, argument }))
    }

    fn inline_definition(&mut self) -> Parsed<Box<Invocation>> {
        let (span, name) = self.template_name("block clause")?;
        let argument = Some(self.pipeline("block clause", Kind::Close)?);
        self.definition(name.clone())?;
        Ok(Box::new(Invocation { span, name, argument }))
    }

    fn define(&mut self) -> Parsed<()> {
        let (_, name) = self.template_name("define clause")?;
        self.expect_close("define clause")?;
        self.definition(name)
    }

    /// Parses a named body, which sees no outer variable or loop.
    fn definition(&mut self, name: Box<[u8]>) -> Parsed<()> {
        let opening = self.lexer.action_start();
        let outer = (mem::replace(&mut self.scope, Scope::new()), mem::replace(&mut self.in_loop, false));
        let nodes = self.last_block(opening)?;
        let body = self.body(Some(name.clone()), nodes);
        (self.scope, self.in_loop) = outer;
        match self.defined.get(&name) {
            None => {
                self.defined.insert(name, self.definitions.len());
                self.definitions.push(body);
            }
            Some(&earlier) if self.definitions[earlier].blank => self.definitions[earlier] = body,
            Some(_) if body.blank => {}
            Some(_) => return fault(opening, format!("multiple definition of template {}", quote_briefly(&name))),
        }
        Ok(())
    }

    fn body(&self, name: Option<Box<[u8]>>, nodes: Block) -> Body {
        let blank = nodes.iter().all(|node| matches!(node, Node::Text(text) if text.of(self.source).trim().is_empty()));
        Body { name, nodes, slots: self.scope.slots(), blank }
    }
}
