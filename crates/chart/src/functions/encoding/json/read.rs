//! Reading JSON into template values. Unlike `serde_json`, this mends broken Unicode and complains in Go's words.

use bstr::{ByteVec, decode_utf8};
use gotemplate::{Error, Map, Result, Str, Value, Walk, format, limits};

use crate::functions::go::unicode::lossy;
use crate::json::plain_length;

/// Well-formed JSON. Go reads on past a number too large for a float, and reports it at the end.
pub(super) struct Document {
    pub(super) value: Value,
    pub(super) fault: Option<Error>,
}

pub(super) fn read(text: &[u8]) -> Result<Document> {
    let mut reader = Reader { text, at: 0, fault: None, buffer: Vec::new() };
    let value = reader.value(&mut Walk::new())?;
    match reader.next_token() {
        None => Ok(Document { value, fault: reader.fault }),
        Some(_) => Err(reader.unexpected("after top-level value")),
    }
}

struct Reader<'a> {
    text: &'a [u8],
    at: usize,
    fault: Option<Error>,
    /// The string being unescaped.
    buffer: Vec<u8>,
}

impl Reader<'_> {
    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    #[inline]
    fn eat(&mut self, any_of: &[u8]) -> bool {
        let found = self.peek().is_some_and(|byte| any_of.contains(&byte));
        self.at += usize::from(found);
        found
    }

    /// Skips white space, and shows the byte after it.
    fn next_token(&mut self) -> Option<u8> {
        while let Some(b' ' | b'\t' | b'\r' | b'\n') = self.peek() {
            self.at += 1;
        }
        self.peek()
    }

    #[inline]
    fn eat_token(&mut self, token: u8) -> bool {
        self.next_token() == Some(token) && self.eat(&[token])
    }

    /// A fault between tokens.
    #[cold]
    fn unexpected(&self, context: &str) -> Error {
        if self.peek().is_none() { Error::new("unexpected end of JSON input") } else { self.invalid(context) }
    }

    /// A fault inside a token, where Go takes the end of the text for a space.
    fn invalid(&self, context: &str) -> Error {
        let mut quoted = Vec::new();
        format::write_quoted(&mut quoted, char::from(self.peek().unwrap_or(b' ')).to_string().as_bytes());
        let shown = match &quoted[1..quoted.len() - 1] {
            b"'" => br"\'",
            br#"\""# => &b"\""[..],
            other => other,
        };
        Error::new(format!("invalid character '{}' {context}", lossy(shown)))
    }

    #[inline(always)]
    fn value(&mut self, walk: &mut Walk) -> Result<Value> {
        match self.next_token() {
            Some(b'{') => walk.nested(|walk| self.object(walk)),
            Some(b'[') => walk.nested(|walk| self.array(walk)),
            Some(b'"') => self.string().map(Value::Str),
            Some(b'-' | b'0'..=b'9') => self.number(),
            Some(b't') => self.literal("true", true.into()),
            Some(b'f') => self.literal("false", false.into()),
            Some(b'n') => self.literal("null", Value::Nil),
            _ => Err(self.unexpected("looking for beginning of value")),
        }
    }

    fn object(&mut self, walk: &mut Walk) -> Result<Value> {
        self.at += 1;
        let mut entries = Vec::new();
        while !self.eat_token(b'}') {
            if !entries.is_empty() && !self.eat(b",") {
                return Err(self.unexpected("after object key:value pair"));
            }
            if self.next_token() != Some(b'"') {
                return Err(self.unexpected("looking for beginning of object key string"));
            }
            let key = self.string()?;
            if !self.eat_token(b':') {
                return Err(self.unexpected("after object key"));
            }
            entries.push((key, self.value(walk)?));
            limits::check_items(entries.len())?;
        }
        Ok(Map::from_iter(entries).into())
    }

    fn array(&mut self, walk: &mut Walk) -> Result<Value> {
        self.at += 1;
        let mut items = Vec::new();
        while !self.eat_token(b']') {
            if !items.is_empty() && !self.eat(b",") {
                return Err(self.unexpected("after array element"));
            }
            items.push(self.value(walk)?);
            limits::check_items(items.len())?;
        }
        Ok(items.into())
    }

    fn literal(&mut self, word: &str, value: Value) -> Result<Value> {
        match word.bytes().find(|letter| !self.eat(&[*letter])) {
            None => Ok(value),
            Some(letter) => Err(self.invalid(&format!("in literal {word} (expecting '{}')", char::from(letter)))),
        }
    }

    fn number(&mut self) -> Result<Value> {
        let start = self.at;
        self.eat(b"-");
        if !self.eat(b"0") {
            self.digits("in numeric literal")?;
        }
        if self.eat(b".") {
            self.digits("after decimal point in numeric literal")?;
        }
        if self.eat(b"eE") {
            self.eat(b"+-");
            self.digits("in exponent of numeric literal")?;
        }
        let text = lossy(&self.text[start..self.at]);
        Ok(text.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Float).unwrap_or_else(|| {
            self.fault
                .get_or_insert(format!("json: cannot unmarshal number {text} into Go value of type float64").into());
            Value::Nil
        }))
    }

    fn digits(&mut self, context: &str) -> Result<()> {
        let count = self.text[self.at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        if count == 0 { Err(self.invalid(context)) } else { Ok(()) }
    }

    #[inline]
    fn string(&mut self) -> Result<Str> {
        let rest = &self.text[self.at + 1..];
        let plain = plain_length(rest);
        if rest.get(plain) != Some(&b'"') {
            return self.mixed_string();
        }
        self.at += plain + 2;
        Ok(rest[..plain].into())
    }

    /// A string that holds more than plain ASCII.
    fn mixed_string(&mut self) -> Result<Str> {
        self.at += 1;
        self.buffer.clear();
        loop {
            let rest = &self.text[self.at..];
            let (plain, rest) = rest.split_at(plain_length(rest));
            self.buffer.extend_from_slice(plain);
            self.at += plain.len();
            let c = match self.peek() {
                None | Some(..b' ') => return Err(self.unexpected("in string literal")),
                Some(b'"') => break,
                Some(b'\\') => self.escape()?,
                Some(_) => {
                    let c = decode_utf8(rest).0;
                    self.at += c.map_or(1, char::len_utf8);
                    c.unwrap_or(char::REPLACEMENT_CHARACTER)
                }
            };
            self.buffer.push_char(c);
        }
        self.at += 1;
        Ok(self.buffer.as_slice().into())
    }

    fn escape(&mut self) -> Result<char> {
        self.at += 1;
        let c = match self.peek() {
            Some(b'u') => return self.unicode_escape(),
            Some(byte @ (b'"' | b'\\' | b'/')) => byte.into(),
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{c}',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            _ => return Err(self.invalid("in string escape code")),
        };
        self.at += 1;
        Ok(c)
    }

    /// Reads `uXXXX`, and a second escape if the two are a surrogate pair.
    fn unicode_escape(&mut self) -> Result<char> {
        let first = self.code_unit()?;
        let after_first = self.at;
        if let Some(c) = char::from_u32(first.into()) {
            return Ok(c);
        }
        if self.eat(b"\\")
            && self.peek() == Some(b'u')
            && let Some(Ok(c)) = char::decode_utf16([first, self.code_unit()?]).next()
        {
            return Ok(c);
        }
        self.at = after_first;
        Ok(char::REPLACEMENT_CHARACTER)
    }

    fn code_unit(&mut self) -> Result<u16> {
        self.at += 1;
        (0..4).try_fold(0, |unit, _| {
            let digit = self.peek().and_then(|byte| char::from(byte).to_digit(16));
            let digit = digit.ok_or_else(|| self.invalid(r"in \u hexadecimal character escape"))?;
            self.at += 1;
            Ok(unit << 4 | digit as u16)
        })
    }
}
