//! The structure of a TOML document: headers, keys, arrays and inline tables.

use gotemplate::limits::{self, MAX_VALUE_DEPTH};
use gotemplate::{Error, Map, Result, Value};

use super::is_bare;
use super::scanner::{Fault, Scan, Scanner, shown};
use super::tables::{Clash, Node, Table};
use super::write::spell_key;
use crate::functions::go::unicode::lossy;

/// The document, or the complaint about its syntax. Only passing a limit is an error.
pub(super) fn read(text: &[u8], is_1_1: bool) -> Result<Result<Map, String>> {
    let mut reader = Reader { scanner: Scanner::new(text, is_1_1), path: Vec::new(), open_arrays: 0 };
    match reader.document() {
        Ok(root) => Ok(Ok(root.into_map())),
        Err(Fault::Limit(error)) => Err(error),
        Err(Fault::Syntax { line, message }) => Ok(Err(match reader.path.as_slice() {
            [] => format!("toml: line {line}: {message}"),
            path => format!("toml: line {line} (last key {}): {message}", shown(spell(path))),
        })),
    }
}

fn spell(path: &[String]) -> String {
    lossy(&path.iter().map(|key| spell_key(key.as_bytes())).collect::<Vec<_>>().join(&b'.')).into_owned()
}

struct Reader<'a> {
    scanner: Scanner<'a>,
    /// The keys that lead to what is being read.
    path: Vec<String>,
    open_arrays: usize,
}

impl Reader<'_> {
    fn document(&mut self) -> Scan<Table> {
        let mut root = Table::default();
        let mut table = &mut root;
        loop {
            self.scanner.skip_blank_lines();
            match self.scanner.peek() {
                None => return self.scanner.finish().map(|()| root),
                Some('[') => table = self.header(&mut root)?,
                Some(_) => _ = self.pair(table)?,
            }
            self.scanner.skip_comment();
            if !matches!(self.scanner.peek(), None | Some('\r' | '\n')) {
                return self.scanner.expected("a top-level item to end with a newline, comment, or EOF");
            }
        }
    }

    fn header<'t>(&mut self, root: &'t mut Table) -> Scan<&'t mut Table> {
        let is_list = self.scanner.eat("[[") || !self.scanner.eat("[");
        let path = self.dotted_key(|next| match next {
            Some(']') | None => Some("unexpected end of table name (table names cannot be empty)"),
            Some('.') => Some("unexpected table separator (table names cannot be empty)"),
            _ => None,
        })?;
        if !self.scanner.eat("]") {
            return self.scanner.expected("'.' or ']' to end table name");
        }
        if is_list && !self.scanner.eat("]") {
            return self.scanner.expected("end of table array name delimiter ']'");
        }
        let (parents, key) = (&path[..path.len() - 1], &path[path.len() - 1]);
        let parent = root.descend(parents).or_else(|Clash(position)| self.not_a_table(&path[..=position]))?;
        self.path = parents.to_vec();
        if is_list && !parent.append(key) {
            return self
                .scanner
                .fail(format!("Key '{}' was already created and cannot be used as an array.", spell(&path)));
        }
        if !is_list && !parent.define(key, Node::Table(Table::default()), self.scanner.is_1_1) {
            return self.defined_twice(&path);
        }
        self.path.push(key.clone());
        parent.descend(std::slice::from_ref(key)).or_else(|_| self.defined_twice(&path))
    }

    /// Reads `key = value`, and gives the last name of the key.
    fn pair(&mut self, table: &mut Table) -> Scan<String> {
        match self.scanner.peek() {
            Some('=') | None => return self.scanner.fail("unexpected '=': key name appears blank"),
            Some('.') => return self.scanner.fail("unexpected '.': keys cannot start with a '.'"),
            _ => {}
        }
        let keys = self.dotted_key(|next| match next {
            Some('=') | None => Some("unexpected '='"),
            Some('.') => Some("unexpected '.'"),
            _ => None,
        })?;
        if self.scanner.peek().is_none() {
            return self.scanner.fail("unexpected EOF; expected key separator '='");
        }
        if !self.scanner.eat("=") {
            return self.scanner.expected("'.' or '='");
        }
        let depth = self.path.len();
        self.path.extend_from_slice(&keys);
        let (parents, key) = (&keys[..keys.len() - 1], &keys[keys.len() - 1]);
        let parent =
            table.descend(parents).or_else(|Clash(position)| self.defined_twice(&self.path[..=depth + position]))?;
        if !parent.define(key, self.value()?, self.scanner.is_1_1) {
            return self.defined_twice(&self.path);
        }
        self.path.truncate(depth);
        Ok(key.clone())
    }

    /// Reads one or more names. `complaint` says what is wrong with a character that stands where a name should.
    fn dotted_key(&mut self, complaint: fn(Option<char>) -> Option<&'static str>) -> Scan<Vec<String>> {
        let mut keys = Vec::new();
        while keys.is_empty() || self.scanner.eat(".") {
            self.scanner.skip_spaces();
            keys.push(match (self.scanner.peek(), complaint(self.scanner.peek())) {
                (_, Some(message)) => return self.scanner.fail(message),
                (Some('"' | '\''), _) => self.scanner.string()?,
                _ => self.scanner.take_while(|c| u8::try_from(c).is_ok_and(is_bare)).to_owned(),
            });
            self.check_depth(keys.len())?;
            self.scanner.skip_spaces();
        }
        Ok(keys)
    }

    fn value(&mut self) -> Scan<Node> {
        self.scanner.skip_spaces();
        if self.scanner.eat("[") {
            self.array().map(|items| Node::Value(items.into()))
        } else if self.scanner.eat("{") {
            self.inline_table().map(Node::Table)
        } else {
            self.scanner.scalar().map(Node::Value)
        }
    }

    fn array(&mut self) -> Scan<Vec<Value>> {
        self.open_arrays += 1;
        self.check_depth(0)?;
        let mut items = Vec::new();
        self.scanner.skip_blank_lines();
        while !self.scanner.eat("]") {
            if self.scanner.peek() == Some(',') {
                return self.scanner.fail("unexpected comma");
            }
            items.push(self.value()?.into_value());
            limits::check_items(items.len()).map_err(Fault::Limit)?;
            self.scanner.skip_blank_lines();
            if !self.scanner.eat(",") && self.scanner.peek() != Some(']') {
                return self.unterminated("a comma (',') or array terminator (']')", "");
            }
            self.scanner.skip_blank_lines();
        }
        self.open_arrays -= 1;
        Ok(items)
    }

    fn inline_table(&mut self) -> Scan<Table> {
        let (mut table, depth) = (Table::default(), self.path.len());
        // What came last: nothing, a pair, or a comma.
        let (mut after_pair, mut after_comma) = (false, false);
        loop {
            let is_1_1 = self.scanner.is_1_1;
            if is_1_1 {
                self.scanner.skip_blank_lines()
            } else {
                self.scanner.skip_comment()
            }
            match self.scanner.peek() {
                Some('\r' | '\n') => return self.scanner.fail("newlines not allowed within inline tables"),
                Some('}') if after_comma && !is_1_1 => {
                    return self.scanner.fail("trailing comma not allowed in inline tables");
                }
                _ if self.scanner.eat("}") => {
                    self.path.truncate(depth);
                    return Ok(table);
                }
                Some(',') if !after_pair => return self.scanner.fail("unexpected comma"),
                _ if self.scanner.eat(",") => (after_pair, after_comma) = (false, true),
                _ if after_pair => return self.unterminated("a comma or an inline table terminator '}'", " instead"),
                _ => {
                    self.path.truncate(depth);
                    // A complaint about what follows still names this key.
                    let key = self.pair(&mut table)?;
                    self.path.push(key);
                    (after_pair, after_comma) = (true, false);
                }
            }
        }
    }

    fn check_depth(&self, more: usize) -> Scan<()> {
        if self.path.len() + self.open_arrays + more > MAX_VALUE_DEPTH {
            return Err(Fault::Limit(Error::new(format!("TOML is nested deeper than the limit of {MAX_VALUE_DEPTH}"))));
        }
        Ok(())
    }

    fn unterminated<T>(&self, wanted: &str, suffix: &str) -> Scan<T> {
        let found = self.scanner.peek().map_or("end of file".to_owned(), |c| format!("'{c}'"));
        self.scanner.fail(format!("expected {wanted}, but got {found}{suffix}"))
    }

    fn defined_twice<T>(&self, path: &[String]) -> Scan<T> {
        self.scanner.fail(format!("Key '{}' has already been defined.", spell(path)))
    }

    fn not_a_table<T>(&self, path: &[String]) -> Scan<T> {
        self.scanner.fail(format!("Key '{}' was already created as a hash.", spell(path)))
    }
}
