//! Reading a time by a Go layout.

use std::ops::RangeInclusive;

use super::instant::{Civil, Time, Zone};
use super::layout::{Element, MONTHS, Number, Padding, WEEKDAYS, abbreviated, elements};

/// What the text has said so far.
#[derive(Default)]
struct Reader<'a> {
    rest: &'a [u8],
    /// All but the month and the day, which may follow from `day_of_year`.
    civil: Civil,
    month: Option<i64>,
    day: Option<i64>,
    day_of_year: Option<i64>,
    afternoon: Option<bool>,
    is_utc: bool,
    offset: Option<i32>,
    zone_name: &'a str,
}

impl Time {
    /// Reads the whole text. It is a time in `zone` unless it names another.
    pub(crate) fn parse(layout: &[u8], text: &[u8], zone: Zone) -> Option<Self> {
        let mut reader = Reader { rest: text, ..Reader::default() };
        let elements: Vec<Element> = elements(layout).collect();
        for (index, element) in elements.iter().enumerate() {
            // A run of spaces is matched as one.
            if *element != Element::Literal(b' ') || elements.get(index + 1) != Some(element) {
                reader.read(*element, &elements[index + 1..])?;
            }
        }
        let civil = reader.civil().filter(|_| reader.rest.is_empty())?;
        Some(reader.locate(civil, zone))
    }
}

fn count_digits(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

impl<'a> Reader<'a> {
    fn read(&mut self, element: Element, following: &[Element]) -> Option<()> {
        match element {
            Element::Literal(b' ') if self.rest.is_empty() || self.eat(b" ") => while self.eat(b" ") {},
            Element::Literal(byte) => self.eat(&[byte]).then_some(())?,
            Element::Year => self.civil.year = self.digits(4..=4)?,
            Element::ShortYear => {
                let year: i64 = self.take(2)?.parse().ok()?;
                self.civil.year = year + if year >= 69 { 1900 } else { 2000 };
            }
            Element::Number(number, padding) => {
                self.number(number, padding)?;
                // Seconds may have a fraction that the layout does not show.
                let next = following.iter().find(|element| !matches!(element, Element::Literal(_)));
                if number == Number::Second && !matches!(next, Some(Element::Fraction { .. })) {
                    self.optional_fraction()?;
                }
            }
            Element::MonthName { short } => self.month = Some(self.name(&MONTHS, short)? as i64 + 1),
            Element::WeekdayName { short } => _ = self.name(&WEEKDAYS, short)?,
            Element::Meridiem(words) => {
                self.afternoon = Some(words.iter().position(|word| self.eat(word.as_bytes()))? == 1)
            }
            Element::ZoneName if self.eat(b"UTC") => self.is_utc = true,
            Element::ZoneName => self.zone_name = self.take(zone_name_length(self.rest)?)?,
            Element::Offset { zulu: true, .. } if self.eat(b"Z") => self.is_utc = true,
            Element::Offset { colons, fields, .. } => self.offset = Some(self.numeric_offset(colons, fields)?),
            Element::Fraction { trimmed: true, .. } => self.optional_fraction()?,
            Element::Fraction { digits, .. } => self.fraction(digits)?,
        }
        Some(())
    }

    fn eat(&mut self, prefix: &[u8]) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, length: usize) -> Option<&'a str> {
        str::from_utf8(self.rest.split_off(..length)?).ok()
    }

    fn digits(&mut self, count: RangeInclusive<usize>) -> Option<i64> {
        let length = Some(count_digits(self.rest).min(*count.end())).filter(|length| count.contains(length))?;
        self.take(length)?.parse().ok()
    }

    fn name(&mut self, names: &[&str], short: bool) -> Option<usize> {
        let (index, name) = names.iter().map(|name| abbreviated(name, short)).enumerate().find(|(_, name)| {
            self.rest.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes()))
        })?;
        self.take(name.len()).map(|_| index)
    }

    fn number(&mut self, number: Number, padding: Padding) -> Option<()> {
        let width = number.width();
        if padding == Padding::Spaces {
            (1..width).for_each(|_| _ = self.eat(b" "));
        }
        let least = if padding == Padding::Zeros && number != Number::Hour { width } else { 1 };
        match (number, self.digits(least..=width)?) {
            (Number::Month, month @ 1..=12) => self.month = Some(month),
            (Number::Day, day) => self.day = Some(day),
            (Number::DayOfYear, day) => self.day_of_year = Some(day),
            (Number::Hour, hour @ ..24) | (Number::Hour12, hour @ ..=12) => self.civil.hour = hour,
            (Number::Minute, minute @ ..60) => self.civil.minute = minute,
            (Number::Second, second @ ..60) => self.civil.second = second,
            _ => return None,
        }
        Some(())
    }

    fn optional_fraction(&mut self) -> Option<()> {
        match self.rest {
            [b'.' | b',', b'0'..=b'9', ..] => self.fraction(count_digits(&self.rest[1..])),
            _ => Some(()),
        }
    }

    fn fraction(&mut self, digits: usize) -> Option<()> {
        (self.eat(b".") || self.eat(b",")).then_some(())?;
        let kept = digits.min(9);
        self.civil.nanosecond = self.digits(kept..=kept)? * 10i64.pow(9 - kept as u32);
        self.take(digits - kept).map(drop)
    }

    fn numeric_offset(&mut self, colons: bool, fields: usize) -> Option<i32> {
        let sign = if self.eat(b"-") { -1 } else { self.eat(b"+").then_some(1)? };
        let mut seconds = 0;
        for (index, (unit, most)) in [(3600, 24), (60, 60), (1, 60)].into_iter().take(fields).enumerate() {
            (index == 0 || !colons || self.eat(b":")).then_some(())?;
            seconds += unit * self.digits(2..=2).filter(|value| *value <= most)? as i32;
        }
        Some(sign * seconds)
    }

    /// The date and time, if such a day exists and its descriptions agree.
    fn civil(&self) -> Option<Civil> {
        let hour = match (self.afternoon, self.civil.hour) {
            (Some(true), hour @ ..12) => hour + 12,
            (Some(false), 12) => 0,
            (_, hour) => hour,
        };
        let (month, day) = match self.day_of_year {
            Some(day) => (1, day),
            None => (self.month.unwrap_or(1), self.day.unwrap_or(1)),
        };
        let civil = Civil { month, day, hour, ..self.civil }.at(Zone::Utc).civil();
        let agrees = |given: Option<i64>, found| given.is_none_or(|given| given == found);
        (civil.year == self.civil.year && agrees(self.month, civil.month) && agrees(self.day, civil.day))
            .then_some(civil)
    }

    fn locate(&self, civil: Civil, zone: Zone) -> Time {
        let name = self.zone_name;
        let fixed = |offset| Zone::Fixed { name: name.into(), offset };
        let as_utc = civil.at(Zone::Utc);
        if self.is_utc {
            as_utc
        } else if let Some(offset) = self.offset {
            let time = civil.at(fixed(offset));
            let there = zone.offset_at(time.unix);
            let is_same = there.seconds == offset && (name.is_empty() || name == there.abbreviation);
            if is_same { time.with_zone(zone) } else { time }
        } else if name.is_empty() {
            civil.at(zone)
        } else {
            // The name may be the one that the zone has at the other time of year.
            let half_year = 183 * 86_400;
            let mut seasons = [0, half_year].into_iter().map(|later| zone.offset_at(as_utc.unix + later));
            match seasons.find(|season| season.abbreviation == name) {
                Some(season) => civil.at(fixed(season.seconds)).with_zone(zone),
                None => {
                    as_utc.with_zone(fixed(3600 * name.strip_prefix("GMT").and_then(|h| h.parse().ok()).unwrap_or(0)))
                }
            }
        }
    }
}

/// The length of what Go takes for a zone's abbreviation at the start of the text.
fn zone_name_length(text: &[u8]) -> Option<usize> {
    let signed_hours = |text: &[u8]| {
        let digits = text.strip_prefix(b"+").or(text.strip_prefix(b"-"))?;
        let digits = &digits[..count_digits(digits)];
        (str::from_utf8(digits).ok()?.parse::<u8>().ok()? <= 23).then_some(1 + digits.len())
    };
    let capitals = text.iter().take_while(|byte| byte.is_ascii_uppercase()).count();
    match text {
        _ if text.len() < 3 => None,
        _ if text.starts_with(b"ChST") || text.starts_with(b"MeST") => Some(4),
        [b'G', b'M', b'T', rest @ ..] => Some(3 + signed_hours(rest).unwrap_or(0)),
        [b'+' | b'-', ..] => signed_hours(text),
        _ => match &text[..capitals] {
            [_, _, _] | [_, _, _, b'T'] | [_, _, _, _, b'T'] | b"WITA" => Some(capitals),
            _ => None,
        },
    }
}
