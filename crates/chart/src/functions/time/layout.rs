//! Go's layouts, which show a format by example (`Mon Jan 2 15:04:05 MST 2006`), and formatting with them.

use std::io::Write;

use super::instant::{Offset, Time};

pub(crate) const RFC3339: &str = "2006-01-02T15:04:05.999999999Z07:00";
pub(super) const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub(super) const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Padding {
    None,
    Zeros,
    Spaces,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Number {
    Month,
    Day,
    DayOfYear,
    Hour,
    Hour12,
    Minute,
    Second,
}

impl Number {
    pub(super) fn width(self) -> usize {
        if self == Self::DayOfYear { 3 } else { 2 }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Element {
    Literal(u8),
    Year,
    ShortYear,
    Number(Number, Padding),
    MonthName {
        short: bool,
    },
    WeekdayName {
        short: bool,
    },
    /// The words for before and after noon.
    Meridiem([&'static str; 2]),
    ZoneName,
    /// `fields` counts hours, minutes and seconds; with `zulu`, no offset is written `Z`.
    Offset {
        zulu: bool,
        colons: bool,
        fields: usize,
    },
    Fraction {
        separator: u8,
        digits: usize,
        trimmed: bool,
    },
}

/// The elements of a layout, in order.
pub(super) fn elements(mut layout: &[u8]) -> impl Iterator<Item = Element> {
    std::iter::from_fn(move || {
        let (element, length) = first_element(layout)?;
        layout = &layout[length..];
        Some(element)
    })
}

fn first_element(layout: &[u8]) -> Option<(Element, usize)> {
    let number = |number, padding, length| (Element::Number(number, padding), length);
    let ends_word = |rest: &[u8]| !rest.first().is_some_and(u8::is_ascii_lowercase);
    let by_digit = |digit: u8| {
        [Number::Month, Number::Day, Number::Hour12, Number::Minute, Number::Second][usize::from(digit - b'1')]
    };
    Some(match layout {
        [] => return None,
        _ if layout.starts_with(b"January") => (Element::MonthName { short: false }, 7),
        _ if layout.starts_with(b"Monday") => (Element::WeekdayName { short: false }, 6),
        [b'J', b'a', b'n', rest @ ..] if ends_word(rest) => (Element::MonthName { short: true }, 3),
        [b'M', b'o', b'n', rest @ ..] if ends_word(rest) => (Element::WeekdayName { short: true }, 3),
        [b'M', b'S', b'T', ..] => (Element::ZoneName, 3),
        [b'P', b'M', ..] => (Element::Meridiem(["AM", "PM"]), 2),
        [b'p', b'm', ..] => (Element::Meridiem(["am", "pm"]), 2),
        [b'2', b'0', b'0', b'6', ..] => (Element::Year, 4),
        [b'0', b'6', ..] => (Element::ShortYear, 2),
        [b'0', b'0', b'2', ..] => number(Number::DayOfYear, Padding::Zeros, 3),
        [b'0', digit @ b'1'..=b'5', ..] => number(by_digit(*digit), Padding::Zeros, 2),
        [b'1', b'5', ..] => number(Number::Hour, Padding::Zeros, 2),
        [digit @ b'1'..=b'5', ..] => number(by_digit(*digit), Padding::None, 1),
        [b'_', b'2', rest @ ..] if !rest.starts_with(b"006") => number(Number::Day, Padding::Spaces, 2),
        [b'_', b'_', b'2', ..] => number(Number::DayOfYear, Padding::Spaces, 3),
        [sign @ (b'-' | b'Z'), b'0', b'7', rest @ ..] => {
            let tails = [("0000", false, 3), (":00:00", true, 3), ("00", false, 2), (":00", true, 2), ("", false, 1)];
            let (tail, colons, fields) = tails.into_iter().find(|(tail, ..)| rest.starts_with(tail.as_bytes()))?;
            (Element::Offset { zulu: *sign == b'Z', colons, fields }, 3 + tail.len())
        }
        [separator @ (b'.' | b','), digit @ (b'0' | b'9'), ..] => {
            let digits = layout[1..].iter().take_while(|byte| *byte == digit).count();
            match layout.get(1 + digits) {
                Some(b'0'..=b'9') => (Element::Literal(*separator), 1),
                _ => (Element::Fraction { separator: *separator, digits, trimmed: *digit == b'9' }, 1 + digits),
            }
        }
        [byte, ..] => (Element::Literal(*byte), 1),
    })
}

pub(super) fn abbreviated(name: &str, short: bool) -> &str {
    if short { &name[..3] } else { name }
}

impl Time {
    pub(super) fn format(&self, layout: &[u8]) -> Vec<u8> {
        let (civil, offset) = (self.civil(), self.offset());
        let mut out = Vec::with_capacity(layout.len() + 8);
        for element in elements(layout) {
            match element {
                Element::Literal(byte) => out.push(byte),
                Element::Year => _ = write!(out, "{}{:04}", if civil.year < 0 { "-" } else { "" }, civil.year.abs()),
                Element::ShortYear => _ = write!(out, "{:02}", civil.year.max(0) % 100),
                Element::Number(number, padding) => {
                    let value = match number {
                        Number::Month => civil.month,
                        Number::Day => civil.day,
                        Number::DayOfYear => civil.day_of_year(),
                        Number::Hour => civil.hour,
                        Number::Hour12 => (civil.hour + 11) % 12 + 1,
                        Number::Minute => civil.minute,
                        Number::Second => civil.second,
                    };
                    write_number(&mut out, value, number.width(), padding);
                }
                Element::MonthName { short } => {
                    out.extend(abbreviated(MONTHS[civil.month as usize - 1], short).bytes())
                }
                Element::WeekdayName { short } => {
                    out.extend(abbreviated(WEEKDAYS[civil.weekday() as usize], short).bytes())
                }
                Element::Meridiem(words) => out.extend(words[usize::from(civil.hour >= 12)].bytes()),
                Element::ZoneName if offset.abbreviation.is_empty() => write_offset(&mut out, &offset, false, 2),
                Element::ZoneName => out.extend(offset.abbreviation.bytes()),
                Element::Offset { zulu: true, .. } if offset.seconds == 0 => out.push(b'Z'),
                Element::Offset { colons, fields, .. } => write_offset(&mut out, &offset, colons, fields),
                Element::Fraction { separator, digits, trimmed } => {
                    let all = format!("{:09}", civil.nanosecond);
                    let shown = all[..digits.min(9)].trim_end_matches(|digit| trimmed && digit == '0');
                    if !shown.is_empty() {
                        out.push(separator);
                        out.extend(shown.bytes());
                    }
                }
            }
        }
        out
    }

    /// Formats with one of our own layouts.
    pub(crate) fn text(&self, layout: &str) -> String {
        String::from_utf8_lossy(&self.format(layout.as_bytes())).into_owned()
    }
}

fn write_number(out: &mut Vec<u8>, value: i64, width: usize, padding: Padding) {
    _ = match padding {
        Padding::None => write!(out, "{value}"),
        Padding::Zeros => write!(out, "{value:0width$}"),
        Padding::Spaces => write!(out, "{value:width$}"),
    };
}

fn write_offset(out: &mut Vec<u8>, offset: &Offset, colons: bool, fields: usize) {
    let seconds = offset.seconds.abs();
    let parts = [seconds / 3600, seconds / 60 % 60, seconds % 60].map(|part| format!("{part:02}"));
    out.push(if offset.seconds <= -60 { b'-' } else { b'+' });
    out.extend(parts[..fields].join(if colons { ":" } else { "" }).bytes());
}
