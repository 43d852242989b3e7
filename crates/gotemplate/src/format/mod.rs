//! Go's `fmt` and the parts of `strconv` that it rests on.

mod directive;
mod float;
mod parse;
mod printer;
mod quote;
mod scalar;

pub use directive::sprintf;
pub use float::float;
pub(crate) use parse::parse_unsigned;
pub use parse::{parse_float, parse_int};
pub use quote::write_quoted;
pub(crate) use quote::{hex_pair, is_printable, letters};

use std::io::Write;

use crate::{Error, Kind, Result, Value};
use printer::Printer;
use scalar::Style;

/// What an action prints for nil.
pub const NO_VALUE: &str = "<no value>";

/// Appends the value as `%v` prints it.
#[inline]
pub fn write_value(out: &mut Vec<u8>, value: &Value) -> Result<()> {
    match value {
        Value::Str(text) => out.extend_from_slice(text),
        Value::Int(number) | Value::Int64(number) => write!(out, "{number}").map_err(Error::new)?,
        _ => Printer::new(out, Style::default(), 'v').argument(value)?,
    }
    Ok(())
}

/// Appends the value as `{{ . }}` prints it.
#[inline]
pub(crate) fn write_action(out: &mut Vec<u8>, value: &Value) -> Result<()> {
    match value {
        Value::Nil => write_value(out, &NO_VALUE.into()),
        Value::Object(object) => match object.printed() {
            Some(text) => write_value(out, &text.into()),
            // An action follows a pointer before it prints, so no `&` shows.
            None if value.kind() == Kind::Pointer => Printer::new(out, Style::default(), 'v').structure(&**object),
            None => write_value(out, value),
        },
        _ => write_value(out, value),
    }
}

/// `fmt.Sprint`: a space goes between two arguments when neither is a string.
pub(crate) fn sprint(arguments: &[Value]) -> Result<Vec<u8>> {
    join(arguments, |before, after| before.kind() != Kind::String && after.kind() != Kind::String)
}

pub(crate) fn sprintln(arguments: &[Value]) -> Result<Vec<u8>> {
    let mut out = join(arguments, |_, _| true)?;
    out.push(b'\n');
    Ok(out)
}

fn join(arguments: &[Value], spaced: fn(&Value, &Value) -> bool) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    for (index, argument) in arguments.iter().enumerate() {
        if index > 0 && spaced(&arguments[index - 1], argument) {
            out.push(b' ');
        }
        write_value(&mut out, argument)?;
        crate::limits::check_text(out.len())?;
    }
    Ok(out)
}
