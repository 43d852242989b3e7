//! Writing: block layout as go-yaml does it. A tree walks itself and calls a `Writer`.

mod order;
mod output;
mod style;

use serde_json::Value;

use output::{Layout, Output};

use super::scalar;

/// A longer key is written in the explicit form, after `? `.
const MAX_SIMPLE_KEY: usize = 128;

/// Writes a value as Helm's `toYaml` does, but with the final newline.
pub fn write(value: &Value) -> String {
    let mut writer = Writer::new(Dialect::Standard);
    let Ok(()) = write_json(&mut writer, value);
    writer.finish()
}

fn write_json(writer: &mut Writer, value: &Value) -> Result<(), std::convert::Infallible> {
    match value {
        Value::Null => writer.word("null"),
        Value::Bool(value) => writer.word(value),
        Value::Number(number) => match number.as_f64() {
            Some(float) if number.is_f64() => writer.float(float),
            _ => writer.word(number),
        },
        Value::String(text) => writer.string(text),
        Value::Array(items) => writer.list(items, write_json)?,
        Value::Object(map) => writer.map(map.iter().map(|(key, value)| (key.as_str(), value)).collect(), write_json)?,
    }
    Ok(())
}

/// Helm uses two libraries, which differ in details.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    /// `toYaml`: JSON read back and written by yaml.v2.
    Standard,
    /// `toYamlPretty`: yaml.v3, which indents lists and does not fold.
    Pretty,
}

/// What the next value follows.
#[derive(Clone, Copy, PartialEq)]
enum After {
    Nothing,
    /// `key:`, so a list or map begins on the next line.
    Key,
    /// `-`, `?` or a lone `:`, so a list or map begins on the same line.
    Indicator,
}

pub(super) struct Writer {
    output: Output,
    dialect: Dialect,
    after: After,
    /// The indentation of the list or map that holds the next value.
    indent: usize,
}

impl Writer {
    pub(super) fn new(dialect: Dialect) -> Self {
        Self { output: Output::default(), dialect, after: After::Nothing, indent: 0 }
    }

    pub(super) fn finish(mut self) -> String {
        self.output.start_line(0);
        self.output.text
    }

    /// The bytes written so far.
    pub(super) fn len(&self) -> usize {
        self.output.text.len()
    }

    /// About the most that writing a long string can add. Far in, its indentation outweighs it.
    pub(super) fn room_for(&self, text: &str) -> usize {
        const SHORT: usize = 4096;
        if text.len() < SHORT {
            return text.len();
        }
        let folds = memchr::memchr_iter(b' ', text.as_bytes()).count();
        let folds = folds.min(text.len() / output::WIDTH.saturating_sub(self.indent).max(1));
        text.len() + (folds + memchr::memchr_iter(b'\n', text.as_bytes()).count()) * self.indent
    }

    /// Writes a scalar that needs no quotes, or a tag for the next one.
    pub(super) fn word(&mut self, word: impl std::fmt::Display) {
        self.separate();
        self.output.display(word);
        self.after = After::Indicator;
    }

    pub(super) fn float(&mut self, value: f64) {
        // On its way through JSON a whole float loses its point, and is read back as an integer if it fits one.
        if self.dialect == Dialect::Standard && value.fract() == 0.0 {
            if value.abs() < 1e15 {
                return self.word(value as i64);
            }
            let digits = gotemplate::format::float(value, b'f', None);
            if digits.parse::<i64>().is_ok() || digits.parse::<u64>().is_ok() {
                return self.word(digits);
            }
        }
        self.word(scalar::spell_float(value));
    }

    pub(super) fn string(&mut self, text: &str) {
        self.separate();
        self.styled(text, self.dialect == Dialect::Standard);
    }

    pub(super) fn list<T, E>(
        &mut self,
        items: &[T],
        mut write_item: impl FnMut(&mut Self, &T) -> Result<(), E>,
    ) -> Result<(), E> {
        if items.is_empty() {
            self.word("[]");
            return Ok(());
        }
        let flush_with_key = self.after == After::Key && self.dialect == Dialect::Standard;
        let indent = self.open(if flush_with_key { 0 } else { 2 });
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                self.output.start_line(indent);
            }
            self.indicator("-", indent);
            write_item(self, item)?;
        }
        Ok(())
    }

    pub(super) fn map<T, E>(
        &mut self,
        mut entries: Vec<(&str, &T)>,
        write_value: impl FnMut(&mut Self, &T) -> Result<(), E>,
    ) -> Result<(), E> {
        order::sort(&mut entries, self.dialect);
        self.entries(entries, write_value)
    }

    /// Writes a map in the order given.
    pub(super) fn entries<T, E>(
        &mut self,
        entries: Vec<(&str, &T)>,
        mut write_value: impl FnMut(&mut Self, &T) -> Result<(), E>,
    ) -> Result<(), E> {
        if entries.is_empty() {
            self.word("{}");
            return Ok(());
        }
        let indent = self.open(2);
        for (index, (key, value)) in entries.into_iter().enumerate() {
            if index > 0 {
                self.output.start_line(indent);
            }
            self.key(key, indent);
            write_value(self, value)?;
        }
        Ok(())
    }

    /// Moves to where the first entry of a list or map goes, and gives the indentation of its entries.
    fn open(&mut self, step: usize) -> usize {
        match self.after {
            After::Nothing => return 0,
            After::Key => self.output.start_line(self.indent + step),
            After::Indicator => self.output.push(" "),
        }
        self.indent + step
    }

    fn key(&mut self, key: &str, indent: usize) {
        if key.len() > MAX_SIMPLE_KEY || key.contains(style::is_break) {
            self.indicator("?", indent);
            self.string(key);
            self.output.start_line(indent);
            return self.indicator(":", indent);
        }
        self.styled(key, false);
        self.output.push(":");
        (self.after, self.indent) = (After::Key, indent);
    }

    fn indicator(&mut self, indicator: &str, indent: usize) {
        self.output.push(indicator);
        (self.after, self.indent) = (After::Indicator, indent);
    }

    fn styled(&mut self, text: &str, fold: bool) {
        let layout = Layout { indent: self.indent + 2, fold };
        self.output.string(text, style::choose(text, self.dialect), layout);
    }

    fn separate(&mut self) {
        if self.after != After::Nothing {
            self.output.push(" ");
        }
    }
}
