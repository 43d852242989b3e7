//! TOML's strings, numbers, booleans and times.

use gotemplate::{Value, format};

use super::scanner::{Scan, Scanner, shown};
use super::{LOCAL_ZONES, SHORT_TIMES};
use crate::functions::time::{RFC3339, Time, Zone};

impl Scanner<'_> {
    pub(super) fn scalar(&mut self) -> Scan<Value> {
        let rest = self.rest();
        let unsigned = rest.strip_prefix(['+', '-']).unwrap_or(rest);
        let sign = rest.len() - unsigned.len();
        match unsigned.as_bytes() {
            [b'i', b'n', b'f', ..] | [b'n', b'a', b'n', ..] => {
                Ok(self.take(sign + 3).parse().unwrap_or(f64::NAN).into())
            }
            [b'0'..=b'9', ..] if sign == 0 && is_time(rest) => self.time(),
            [b'0', b'b' | b'o' | b'x', ..] => self.prefixed_integer(sign),
            [b'0'..=b'9', ..] => self.decimal(sign),
            [b'.', ..] => self.fail("floats must start with a digit, not '.'"),
            _ if sign > 0 => {
                self.next();
                self.fail(format!("expected a digit but got {}", self.shown_next()))
            }
            [quote @ (b'"' | b'\''), a, b, ..] if a == quote && b == quote => self.long_string().map(Value::from),
            [b'"' | b'\'', ..] => self.string().map(Value::from),
            [] => self.fail("unexpected EOF; expected value"),
            _ => match self.take_while(char::is_alphabetic) {
                "true" => Ok(true.into()),
                "false" => Ok(false.into()),
                "" => self.fail(format!("expected value but found {} instead", self.shown_next())),
                word => self.fail(format!("expected value but found {} instead", shown(word))),
            },
        }
    }

    /// Reads a string on one line. The next character is its quote.
    pub(super) fn string(&mut self) -> Scan<String> {
        let quote = self.take(1);
        let mut out = String::new();
        while !self.eat(quote) {
            if self.rest().starts_with(['\r', '\n']) {
                return self.fail("strings cannot contain newlines");
            }
            out.push(self.character(quote)?);
        }
        Ok(out)
    }

    fn long_string(&mut self) -> Scan<String> {
        let quotes = self.take(3);
        let mut out = String::new();
        _ = self.eat("\n") || self.eat("\r\n");
        loop {
            let run = self.take_while(|c| quotes.starts_with(c));
            match run.len() {
                0 if quotes.starts_with('"') && is_continuation(self.rest()) => {
                    self.next();
                    self.take_while(|c| c.is_ascii_whitespace());
                }
                0 => out.push(self.character(quotes)?),
                1..3 => out += run,
                3..6 => return Ok(out + &run[3..]),
                _ => return self.fail(format!("unexpected {}", in_other_quotes(&run[..6]))),
            }
        }
    }

    fn character(&mut self, closing: &str) -> Scan<char> {
        match self.next() {
            Some('\\') if closing.starts_with('"') => self.escape(),
            Some(c) => Ok(c),
            None => self.fail(format!("unexpected EOF; expected {}", in_other_quotes(closing))),
        }
    }

    fn escape(&mut self) -> Scan<char> {
        let (letter, length, count) = match self.next().unwrap_or_default() {
            'b' => return Ok('\u{8}'),
            'f' => return Ok('\u{c}'),
            'n' => return Ok('\n'),
            'r' => return Ok('\r'),
            't' => return Ok('\t'),
            c @ ('"' | '\\') => return Ok(c),
            c @ (' ' | '\t') => return self.fail(format!(r"invalid escape: '\{c}'")),
            'e' if self.is_1_1 => return Ok('\u{1b}'),
            'x' if self.is_1_1 => ('x', 2, "two"),
            'u' => ('u', 4, "four"),
            'U' => ('U', 8, "eight"),
            c => return self.fail(format!(r"invalid escape in string '\{c}'")),
        };
        let Some(digits) = self.rest().get(..length).filter(|digits| digits.bytes().all(|b| b.is_ascii_hexdigit()))
        else {
            return self.fail(format!(r"expected {count} hexadecimal digits after '\{letter}'"));
        };
        let c = u32::from_str_radix(self.take(length), 16).ok().and_then(char::from_u32);
        c.map_or_else(|| self.fail(format!(r"Escaped character '\u{digits}' is not valid UTF-8.")), Ok)
    }

    fn prefixed_integer(&mut self, sign: usize) -> Scan<Value> {
        let (text, prefix) = (self.rest(), self.take(sign + 2));
        let (radix, name) = match &prefix[sign..] {
            _ if sign > 0 => return self.fail(format!("cannot use sign with non-decimal numbers: '{prefix}'")),
            "0b" => (2, "a binary"),
            "0o" => (8, "an octal"),
            _ => (16, "a hexadecimal"),
        };
        match self.peek().unwrap_or_default() {
            first if first.is_digit(radix) => {
                let digits = self.take_while(|c| c.is_digit(radix) || c == '_');
                self.integer(&text[..prefix.len() + digits.len()])
            }
            other => self.fail(format!("not {name} number: '{prefix}{other}'")),
        }
    }

    fn decimal(&mut self, sign: usize) -> Scan<Value> {
        let text = self.rest();
        let mut length = self.take(sign).len() + self.take_while(|c| c.is_ascii_digit() || c == '_').len();
        if !self.rest().starts_with(['.', 'e', 'E']) {
            return self.integer(&text[..length]);
        }
        length += self.take_while(|c| c.is_ascii_digit() || "_.+-eE".contains(c)).len();
        let text = &text[..length];
        self.check_digits("float", text)?;
        if text.split('.').skip(1).any(|fraction| !fraction.starts_with(|c: char| c.is_ascii_digit())) {
            return self.fail(format!("Invalid float {}: '.' must be followed by one or more digits", shown(text)));
        }
        match text.replace('_', "").parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(number.into()),
            Ok(_) => self.fail(format!("{text} is out of range for float64")),
            Err(_) => self.fail(format!("Invalid float value: {}", shown(text))),
        }
    }

    fn integer(&self, text: &str) -> Scan<Value> {
        self.check_digits("integer", text)?;
        format::parse_int(text).map_or_else(|| self.fail(format!("{text} is out of range for int64")), |n| Ok(n.into()))
    }

    fn check_digits(&self, kind: &str, text: &str) -> Scan<()> {
        let is_digit = |c: char| c.is_digit(if kind == "float" { 10 } else { 16 });
        let is_stray = |(at, _)| !text[..at].ends_with(is_digit) || !text[at + 1..].starts_with(is_digit);
        let problem = match text.trim_start_matches(['+', '-']).as_bytes() {
            _ if text.match_indices('_').any(is_stray) => "underscores must be surrounded by digits",
            [b'0', b'0'..=b'9' | b'_', ..] => "cannot have leading zeroes",
            _ => return Ok(()),
        };
        self.fail(format!("Invalid {kind} {}: {problem}", shown(text)))
    }

    fn time(&mut self) -> Scan<Value> {
        let text = self.take_while(|c| c.is_ascii_digit() || "-:Tt .Zz+".contains(c));
        let text = text.trim_end().to_ascii_uppercase().replace(' ', "T");
        let local = LOCAL_ZONES.into_iter().map(|(name, layout)| (Zone::like_local(name), layout));
        let short = SHORT_TIMES.into_iter().take(if self.is_1_1 { SHORT_TIMES.len() } else { 0 });
        let short = short.map(|(name, layout)| (name.map_or(Zone::Local, Zone::like_local), layout));
        // Go would take an hour of one digit.
        let has_whole_hour = text.find(':').is_none_or(|colon| colon == 2 || colon == 13);
        let mut forms = [(Zone::Local, RFC3339)].into_iter().chain(local).chain(short).filter(|_| has_whole_hour);
        match forms.find_map(|(zone, layout)| Time::parse(layout.as_bytes(), text.as_bytes(), zone)) {
            Some(time) => Ok(time.into()),
            None => self.fail(format!("invalid datetime: {}", shown(text))),
        }
    }
}

fn is_time(text: &str) -> bool {
    let after = text.trim_start_matches(|c: char| c.is_ascii_digit());
    after.starts_with(['-', ':']) && &text[..text.len() - after.len()] != "0"
}

/// Whether a backslash ends the line, which joins it to the next.
fn is_continuation(text: &str) -> bool {
    text.strip_prefix('\\').is_some_and(|rest| rest.trim_start_matches([' ', '\t']).starts_with(['\r', '\n']))
}

fn in_other_quotes(quotes: &str) -> String {
    if quotes.starts_with('"') { format!("'{quotes}'") } else { format!("\"{quotes}\"") }
}
