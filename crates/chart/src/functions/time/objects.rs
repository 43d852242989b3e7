//! Times, durations, zones, months and weekdays as template values, with their Go methods.

use std::cmp::Ordering;
use std::rc::Rc;

use gotemplate::{Argument, Function, Int, Object, Parameter, Result, Str, Value};

use super::duration::{Duration, HOUR, MINUTE, SECOND};
use super::instant::{Civil, Time, Zone};
use super::layout::{MONTHS, RFC3339, WEEKDAYS};

impl From<Time> for Value {
    fn from(time: Time) -> Self {
        Self::object(time)
    }
}

impl Time {
    fn go_syntax(&self) -> String {
        let Civil { year, month, day, hour, minute, second, nanosecond } = self.civil();
        let month = MONTHS[month as usize - 1];
        let zone = match &self.zone {
            Zone::Utc | Zone::Local => self.zone.name().to_owned(),
            other => format!("Location({:?})", other.name()),
        };
        format!("time.Date({year}, time.{month}, {day}, {hour}, {minute}, {second}, {nanosecond}, time.{zone})")
    }

    fn reading_method(name: &str) -> Option<Function> {
        let read = |field: fn(Civil) -> i64| Function::new(move |time: Rc<Self>| Int(field(time.civil())));
        let since_epoch = |unit: i128| Function::new(move |time: Rc<Self>| time.nanoseconds().div_euclid(unit) as i64);
        Some(match name {
            "Year" => read(|civil| civil.year),
            "YearDay" => read(|civil| civil.day_of_year()),
            "Day" => read(|civil| civil.day),
            "Hour" => read(|civil| civil.hour),
            "Minute" => read(|civil| civil.minute),
            "Second" => read(|civil| civil.second),
            "Nanosecond" => read(|civil| civil.nanosecond),
            "Month" => Function::new(|time: Rc<Self>| Value::object(Named::Month(time.civil().month))),
            "Weekday" => Function::new(|time: Rc<Self>| Value::object(Named::Weekday(time.civil().weekday()))),
            "Unix" => since_epoch(1_000_000_000),
            "UnixMilli" => since_epoch(1_000_000),
            "UnixMicro" => since_epoch(1_000),
            "UnixNano" => since_epoch(1),
            "IsZero" => Function::new(|time: Rc<Self>| time.nanoseconds() == Self::zero().nanoseconds()),
            "IsDST" => Function::new(|time: Rc<Self>| time.offset().is_summer),
            "Location" => Function::new(|time: Rc<Self>| Value::object(time.zone.clone())),
            "Format" => Function::new(|time: Rc<Self>, layout: Str| time.format(&layout)),
            "GoString" => Function::new(|time: Rc<Self>| time.go_syntax()),
            "MarshalText" => Function::new(|time: Rc<Self>| Value::Bytes(time.text(RFC3339).into())),
            "MarshalJSON" => Function::new(|time: Rc<Self>| Value::Bytes(format!("\"{}\"", time.text(RFC3339)).into())),
            _ => return None,
        })
    }
}

impl Object for Time {
    fn type_name(&self) -> &'static str {
        "time.Time"
    }

    fn method(&self, name: &str) -> Option<Function> {
        let order = |a: &Self, b: &Self| a.nanoseconds().cmp(&b.nanoseconds());
        let is = |wanted: Ordering| Function::new(move |a: Rc<Self>, b: Rc<Self>| order(&a, &b) == wanted);
        Some(match name {
            "Before" => is(Ordering::Less),
            "Equal" => is(Ordering::Equal),
            "After" => is(Ordering::Greater),
            "Compare" => Function::new(move |a: Rc<Self>, b: Rc<Self>| Int(order(&a, &b) as i64)),
            "Sub" => Function::new(|a: Rc<Self>, b: Rc<Self>| Value::object(a.since(&b))),
            "Add" => Function::new(|time: Rc<Self>, duration: Duration| time.add(duration)),
            "AddDate" => Function::new(|time: Rc<Self>, Int(years): Int, Int(months): Int, Int(days): Int| {
                time.add_date(years, months, days)
            }),
            "Round" => Function::new(|time: Rc<Self>, unit: Duration| time.align(unit, true)),
            "Truncate" => Function::new(|time: Rc<Self>, unit: Duration| time.align(unit, false)),
            "UTC" => Function::new(|time: Rc<Self>| time.with_zone(Zone::Utc)),
            "Local" => Function::new(|time: Rc<Self>| time.with_zone(Zone::Local)),
            "In" => Function::new(|time: Rc<Self>, zone: Rc<Zone>| time.with_zone(Zone::clone(&zone))),
            _ => return Self::reading_method(name),
        })
    }

    fn string(&self) -> Option<Str> {
        let mut text = self.text("2006-01-02 15:04:05.999999999 -0700 MST");
        if let Some(Duration(age)) = self.monotonic {
            let sign = if age < 0 { '-' } else { '+' };
            text += &format!(" m={sign}{}.{:09}", (age / SECOND).abs(), (age % SECOND).abs());
        }
        Some(text.into())
    }

    fn go_string(&self) -> Option<Str> {
        Some(self.go_syntax().into())
    }

    fn marshal(&self) -> Value {
        self.text(RFC3339).into()
    }
}

/// A duration parameter takes a duration, or a number of nanoseconds written in the template.
impl Argument for Duration {
    const PARAMETER: Parameter = Parameter::Any;

    fn from_value(value: Value) -> Result<Self> {
        match value {
            Value::Int(nanoseconds) => Ok(Self(nanoseconds)),
            Value::Float(nanoseconds) if nanoseconds.fract() == 0.0 => Ok(Self(nanoseconds as i64)),
            other => Rc::<Self>::from_value(other).map(|duration| *duration),
        }
    }
}

impl Object for Duration {
    fn type_name(&self) -> &'static str {
        "time.Duration"
    }

    fn method(&self, name: &str) -> Option<Function> {
        let fractional = |unit: i64| Function::new(move |duration: Self| duration.in_units(unit));
        let whole = |unit: i64| Function::new(move |duration: Self| duration.0 / unit);
        Some(match name {
            "Hours" => fractional(HOUR),
            "Minutes" => fractional(MINUTE),
            "Seconds" => fractional(SECOND),
            "Milliseconds" => whole(1_000_000),
            "Microseconds" => whole(1_000),
            "Nanoseconds" => whole(1),
            "Abs" => Function::new(|duration: Self| Value::object(Self(duration.0.saturating_abs()))),
            "Round" => Function::new(|duration: Self, unit: Self| Value::object(duration.round(unit))),
            "Truncate" => Function::new(|duration: Self, unit: Self| Value::object(duration.truncate(unit))),
            _ => return None,
        })
    }

    fn string(&self) -> Option<Str> {
        Some(self.to_string().into())
    }

    fn underlying(&self) -> Option<Value> {
        Some(Value::Int64(self.0))
    }
}

impl Object for Zone {
    fn type_name(&self) -> &'static str {
        "*time.Location"
    }

    fn string(&self) -> Option<Str> {
        Some(self.name().into())
    }
}

/// A number that prints as a name.
enum Named {
    Month(i64),
    Weekday(i64),
}

impl Object for Named {
    fn type_name(&self) -> &'static str {
        match self {
            Self::Month(_) => "time.Month",
            Self::Weekday(_) => "time.Weekday",
        }
    }

    fn string(&self) -> Option<Str> {
        Some(match *self {
            Self::Month(month) => MONTHS[month as usize - 1].into(),
            Self::Weekday(day) => WEEKDAYS[day as usize].into(),
        })
    }

    fn underlying(&self) -> Option<Value> {
        let (Self::Month(number) | Self::Weekday(number)) = *self;
        Some(Value::Int(number))
    }
}
