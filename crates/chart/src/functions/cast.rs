//! Sprig's forgiving conversions, where whatever does not fit becomes zero.

use std::num::IntErrorKind;

use gotemplate::{Functions, Int, List, Result, Str, Type, Value, format};

use super::lists;

pub(super) fn register(functions: &mut Functions) {
    functions
        .add("int", |value: Value| Int(to_integer(&value)))
        .add("int64", |value: Value| to_integer(&value))
        .add("float64", |value: Value| to_float(&value))
        .add("atoi", |text: Str| Int(parse_decimal(&text)))
        .add("toDecimal", |value: Value| {
            value.to_str().map(|text| i64::from_str_radix(&text.to_text(), 8).unwrap_or(0))
        })
        .add("toString", |value: Value| to_string(&value))
        .add("toStrings", |value: Value| to_strings(&value));
}

pub(super) fn to_integer(value: &Value) -> i64 {
    match value {
        Value::Int(number) | Value::Int64(number) => *number,
        Value::Uint8(number) => (*number).into(),
        Value::Uint64(number) => *number as i64,
        // Go leaves the rest to the processor. This is what x86-64 gives.
        Value::Float(number) if number.abs() < i64::MAX as f64 => *number as i64,
        Value::Float(_) => i64::MIN,
        Value::Bool(flag) => (*flag).into(),
        Value::Str(text) => format::parse_int(without_zero_fraction(&text.to_text())).unwrap_or(0),
        // Months and weekdays count as numbers, but durations do not.
        Value::Object(object) => match object.underlying() {
            Some(Value::Int(number)) => number,
            _ => 0,
        },
        _ => 0,
    }
}

/// Makes `12.00` an integer, though `12.5` and `12.` are not.
fn without_zero_fraction(text: &str) -> &str {
    let zeros = text.trim_end_matches('.').strip_suffix('0');
    zeros.and_then(|text| text.trim_end_matches('0').strip_suffix('.')).unwrap_or(text)
}

pub(super) fn to_float(value: &Value) -> f64 {
    match value {
        Value::Float(number) => *number,
        Value::Uint64(number) => *number as f64,
        Value::Str(text) => format::parse_float(&text.to_text()).unwrap_or(0.0),
        _ => to_integer(value) as f64,
    }
}

/// Go's `strconv.Atoi` with its error ignored: the nearest bound for a number out of range.
pub(super) fn parse_decimal(text: &Str) -> i64 {
    text.to_text().parse::<i64>().unwrap_or_else(|error| match error.kind() {
        IntErrorKind::PosOverflow => i64::MAX,
        IntErrorKind::NegOverflow => i64::MIN,
        _ => 0,
    })
}

/// As `%v`, except that bytes are taken as text.
pub(super) fn to_string(value: &Value) -> Result<Str> {
    if let Value::Bytes(bytes) = value { Ok(bytes.clone()) } else { value.to_str() }
}

/// A `[]string` of a list's items, or of the one value that is not a list, leaving out nils.
pub(super) fn to_strings(value: &Value) -> Result<List> {
    let list = lists::items(value).unwrap_or_else(|_| vec![value.clone()].into());
    if list.go_type().name == Type::STRINGS.name {
        return Ok(list);
    }
    let mut bytes = 0;
    let strings = list.iter().filter(|item| !item.is_nil()).map(|item| {
        let text = to_string(item)?;
        bytes += text.len();
        gotemplate::limits::check_text(bytes).map(|()| text.into())
    });
    Ok(List::typed(Type::STRINGS, strings.collect::<Result<_>>()?))
}
