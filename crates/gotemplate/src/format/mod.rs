//! Go's `fmt` and the parts of `strconv` that it rests on.

use crate::{Result, Value};

/// `fmt.Sprintf`.
pub fn sprintf(_format: &[u8], _arguments: &[Value]) -> Result<Vec<u8>> {
    todo!()
}

/// Appends the value as `%v` prints it.
pub fn write_value(_out: &mut Vec<u8>, _value: &Value) -> Result<()> {
    todo!()
}

/// Appends `strconv.Quote(text)`, which is also `%q`.
pub fn write_quoted(_out: &mut Vec<u8>, _text: &[u8]) {
    todo!()
}

/// `strconv.FormatFloat` for the formats `b`, `e`, `E`, `f`, `g`, `G`, `x` and `X`. No precision means the shortest.
pub fn float(_number: f64, _format: u8, _precision: Option<usize>) -> String {
    todo!()
}

/// `strconv.ParseFloat`: `None` for bad syntax or a number out of range.
pub fn parse_float(_text: &str) -> Option<f64> {
    todo!()
}

/// `strconv.ParseInt(text, 0, 64)`: a prefix picks the base, and underscores may separate digits.
pub fn parse_int(_text: &str) -> Option<i64> {
    todo!()
}
