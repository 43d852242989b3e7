//! Formats strings and numbers under a directive's flags, width and precision.

use std::iter::repeat_n;

use super::quote::{can_backquote, write_literal};
use super::{float, hex_pair, is_printable, letters};

/// Everything in a directive except its verb. The methods that take a verb say whether it suits their type.
#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    pub(super) plus: bool,
    pub(super) minus: bool,
    pub(super) sharp: bool,
    pub(super) space: bool,
    pub(super) zero: bool,
    pub(super) width: Option<usize>,
    pub(super) precision: Option<usize>,
}

impl Style {
    pub(super) fn pad(self, out: &mut Vec<u8>, text: &[u8]) {
        let Some(width) = self.width else { return out.extend_from_slice(text) };
        let missing = width.saturating_sub(letters(text).count());
        if !self.minus {
            out.extend(repeat_n(if self.zero { b'0' } else { b' ' }, missing));
        }
        out.extend_from_slice(text);
        if self.minus {
            out.extend(repeat_n(b' ', missing));
        }
    }

    fn pad_with_spaces(self, out: &mut Vec<u8>, text: &[u8]) {
        Self { zero: false, ..self }.pad(out, text);
    }

    /// The width that a number must fill with zeros after its sign.
    fn zero_filled_width(self) -> usize {
        self.width.filter(|_| self.zero && !self.minus).unwrap_or(0)
    }

    fn sign(self, negative: bool) -> &'static str {
        match (negative, self.plus, self.space) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (.., true) => " ",
            _ => "",
        }
    }

    fn truncate(self, text: &[u8]) -> &[u8] {
        match self.precision {
            Some(count) => &text[..letters(text).take(count).map(|(_, bytes)| bytes.len()).sum()],
            None => text,
        }
    }

    /// `%s`
    pub(super) fn text(self, out: &mut Vec<u8>, text: &[u8]) {
        self.pad(out, self.truncate(text));
    }

    pub(super) fn string(self, out: &mut Vec<u8>, text: &[u8], verb: char) -> bool {
        match verb {
            'v' | 's' => self.text(out, text),
            'q' if self.sharp && can_backquote(self.truncate(text)) => {
                self.pad(out, &[b"`", self.truncate(text), b"`"].concat());
            }
            'q' => self.literal(out, self.truncate(text), '"'),
            'x' | 'X' => self.hex_string(out, text, verb == 'X'),
            _ => return false,
        }
        true
    }

    fn literal(self, out: &mut Vec<u8>, text: &[u8], quote: char) {
        let mut quoted = Vec::with_capacity(text.len() + 2);
        write_literal(&mut quoted, text, quote, self.plus);
        self.pad(out, &quoted);
    }

    fn hex_string(self, out: &mut Vec<u8>, text: &[u8], upper: bool) {
        let mut encoded = Vec::new();
        for (index, &byte) in text.iter().take(self.precision.unwrap_or(usize::MAX)).enumerate() {
            if self.space && index > 0 {
                encoded.push(b' ');
            }
            if self.sharp && (self.space || index == 0) {
                encoded.extend(if upper { b"0X" } else { b"0x" });
            }
            encoded.extend(hex_pair(byte, upper));
        }
        self.pad(out, &encoded);
    }

    pub(super) fn integer(self, out: &mut Vec<u8>, number: i128, verb: char) -> bool {
        let magnitude = number.unsigned_abs() as u64;
        let letter = || u32::try_from(number).ok().and_then(char::from_u32);
        let text = || letter().unwrap_or(char::REPLACEMENT_CHARACTER).to_string();
        match verb {
            'v' | 'd' => self.digits(out, number, &magnitude.to_string(), verb),
            'b' => self.digits(out, number, &format!("{magnitude:b}"), verb),
            'o' | 'O' => self.digits(out, number, &format!("{magnitude:o}"), verb),
            'x' => self.digits(out, number, &format!("{magnitude:x}"), verb),
            'X' => self.digits(out, number, &format!("{magnitude:X}"), verb),
            'c' => self.pad(out, text().as_bytes()),
            'q' => self.literal(out, text().as_bytes(), '\''),
            'U' => self.code_point(out, number as u64, letter()),
            _ => return false,
        }
        true
    }

    fn digits(self, out: &mut Vec<u8>, number: i128, digits: &str, verb: char) {
        if self.precision == Some(0) && number == 0 {
            return self.pad_with_spaces(out, b"");
        }
        let sign = self.sign(number < 0);
        let wanted = self.precision.unwrap_or(self.zero_filled_width().saturating_sub(sign.len()));
        let zeros = "0".repeat(wanted.saturating_sub(digits.len()));
        let alternate = match verb {
            _ if !self.sharp => "",
            'b' => "0b",
            'x' => "0x",
            'X' => "0X",
            'o' | 'O' if zeros.is_empty() && number != 0 => "0",
            _ => "",
        };
        let octal = if verb == 'O' { "0o" } else { "" };
        self.pad_with_spaces(out, [sign, octal, alternate, &zeros, digits].concat().as_bytes());
    }

    fn code_point(self, out: &mut Vec<u8>, code: u64, letter: Option<char>) {
        let digits = format!("{code:04X}");
        let zeros = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len()));
        let shown = letter.filter(|&letter| self.sharp && is_printable(letter));
        let shown = shown.map(|letter| format!(" '{letter}'")).unwrap_or_default();
        self.pad_with_spaces(out, format!("U+{zeros}{digits}{shown}").as_bytes());
    }

    pub(super) fn float(self, out: &mut Vec<u8>, number: f64, verb: char) -> bool {
        let Some((format, default_precision)) = float_format(verb) else { return false };
        let precision = self.precision.or(default_precision);
        let text = float(number, format, precision);
        let mut magnitude = text.trim_start_matches(['+', '-']).to_owned();
        let sign = match self.sign(text.starts_with('-')) {
            "" if number.is_infinite() => "+",
            sign => sign,
        };
        if number.is_finite() {
            if self.sharp && format != b'b' {
                magnitude = with_point_and_zeros(&magnitude, format, precision);
            }
            let zeros = self.zero_filled_width().saturating_sub(sign.len() + magnitude.len());
            magnitude.insert_str(0, &"0".repeat(zeros));
        }
        magnitude.insert_str(0, sign);
        self.pad_with_spaces(out, magnitude.as_bytes());
        true
    }

    pub(super) fn complex(self, out: &mut Vec<u8>, real: f64, imaginary: f64, verb: char) -> bool {
        if float_format(verb).is_none() {
            return false;
        }
        out.push(b'(');
        self.float(out, real, verb);
        Self { plus: true, ..self }.float(out, imaginary, verb);
        out.extend(b"i)");
        true
    }
}

/// The `strconv` format and default precision of a verb.
fn float_format(verb: char) -> Option<(u8, Option<usize>)> {
    match verb {
        'v' => Some((b'g', None)),
        'b' | 'g' | 'G' | 'x' | 'X' => Some((verb as u8, None)),
        'e' | 'E' | 'f' => Some((verb as u8, Some(6))),
        'F' => Some((b'f', Some(6))),
        _ => None,
    }
}

/// The `#` form of a float: always a point, and for `%g` and `%x` the trailing zeros too.
fn with_point_and_zeros(magnitude: &str, format: u8, precision: Option<usize>) -> String {
    let exponent_letters = if matches!(format, b'x' | b'X') { ['p', 'P'] } else { ['e', 'E'] };
    let (mantissa, exponent) = magnitude.split_at(magnitude.find(exponent_letters).unwrap_or(magnitude.len()));
    let wanted = if matches!(format, b'g' | b'G' | b'x') { precision.unwrap_or(6) } else { 0 };
    let significant = mantissa.bytes().filter(|&byte| byte != b'.').skip_while(|&byte| byte == b'0').count();
    let zeros = wanted.saturating_sub(significant + usize::from(mantissa == "0"));
    [mantissa, if mantissa.contains('.') { "" } else { "." }, &"0".repeat(zeros), exponent].concat()
}
