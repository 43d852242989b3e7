//! Go's `time.Duration`: nanoseconds in 64 bits, written like `1h30m0.5s`.

use std::fmt;

pub(super) const SECOND: i64 = 1_000_000_000;
pub(super) const MINUTE: i64 = 60 * SECOND;
pub(super) const HOUR: i64 = 60 * MINUTE;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Duration(pub(super) i64);

impl Duration {
    pub(super) fn saturating(nanoseconds: i128) -> Self {
        Self(nanoseconds.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
    }

    /// Reads a sign, then numbers with units from `ns` to `h`.
    pub(super) fn parse(text: &[u8]) -> Option<Self> {
        let text = str::from_utf8(text).ok()?;
        let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
        let mut total: i128 = 0;
        if rest == "0" {
            return Some(Self(0));
        }
        loop {
            let in_number = |c: char| c == '.' || c.is_ascii_digit();
            let (number, tail) = rest.split_at(rest.find(|c| !in_number(c))?);
            let (unit, tail) = tail.split_at(tail.find(in_number).unwrap_or(tail.len()));
            total += nanoseconds(number, unit)?;
            rest = tail;
            if rest.is_empty() {
                return i64::try_from(if text.starts_with('-') { -total } else { total }).ok().map(Self);
            }
        }
    }

    /// The nearest multiple of `unit`; halves go away from zero.
    pub(super) fn round(self, unit: Self) -> Self {
        let (length, unit) = (i128::from(self.0), i128::from(unit.0));
        if unit <= 0 { self } else { Self::saturating((length.abs() * 2 + unit) / (unit * 2) * unit * length.signum()) }
    }

    pub(super) fn truncate(self, unit: Self) -> Self {
        if unit.0 <= 0 { self } else { Self(self.0 - self.0 % unit.0) }
    }

    /// The length as a number of `unit`s, summed as Go does so that the last digit agrees.
    pub(super) fn in_units(self, unit: i64) -> f64 {
        (self.0 / unit) as f64 + (self.0 % unit) as f64 / unit as f64
    }
}

fn nanoseconds(number: &str, unit: &str) -> Option<i128> {
    let unit = match unit {
        "ns" => 1,
        "us" | "µs" | "μs" => 1_000,
        "ms" => 1_000_000,
        "s" => SECOND,
        "m" => MINUTE,
        "h" => HOUR,
        _ => return None,
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if (whole.is_empty() && fraction.is_empty()) || fraction.contains('.') {
        return None;
    }
    let value = |digits: &str| if digits.is_empty() { Some(0) } else { digits.parse::<u64>().ok() };
    let fraction = &fraction[..fraction.len().min(18)];
    let part = value(fraction)? as f64 * (unit as f64 / 10u64.pow(fraction.len() as u32) as f64);
    Some(i128::from(value(whole)?) * i128::from(unit) + part as i128)
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let length = self.0.unsigned_abs();
        let (hours, minutes) = (length / HOUR as u64, length / MINUTE as u64);
        f.write_str(if self.0 < 0 { "-" } else { "" })?;
        if hours > 0 {
            write!(f, "{hours}h")?;
        }
        if minutes > 0 {
            write!(f, "{}m", minutes % 60)?;
        }
        let (digits, unit) = match length {
            1..1_000 => (0, "ns"),
            1_000..1_000_000 => (3, "µs"),
            1_000_000..1_000_000_000 => (6, "ms"),
            _ => (9, "s"),
        };
        let (rest, scale) = (length % MINUTE as u64, 10u64.pow(digits as u32));
        let fraction = format!(".{:0digits$}", rest % scale);
        write!(f, "{}{}{unit}", rest / scale, fraction.trim_end_matches('0').trim_end_matches('.'))
    }
}
