//! Dates and durations.

mod duration;
mod instant;
mod layout;
mod objects;
mod parse;

use std::rc::Rc;
use std::sync::LazyLock;
use std::time::Instant;

use gotemplate::{Error, Executor, Functions, Result, Str, Value};

use super::{AddAll, cast, entropy};
use duration::{Duration, HOUR, MINUTE, SECOND};
pub(super) use instant::{Time, Zone};
pub(super) use layout::RFC3339;

const HTML_DATE: &[u8] = b"2006-01-02";

pub(super) fn register(functions: &mut Functions) {
    functions
        .add("now", now)
        .add("date", |executor: &Executor, layout: Str, time: Value| show(executor, &layout, &time, "Local"))
        .add_all(&["dateInZone", "date_in_zone"], |executor: &Executor, layout: Str, time: Value, zone: Str| {
            show(executor, &layout, &time, &zone.to_text())
        })
        .add("htmlDate", |executor: &Executor, time: Value| show(executor, HTML_DATE, &time, "Local"))
        .add("htmlDateInZone", |executor: &Executor, time: Value, zone: Str| {
            show(executor, HTML_DATE, &time, &zone.to_text())
        })
        .add_all(&["dateModify", "date_modify"], |change: Str, time: Rc<Time>| {
            time.add(Duration::parse(&change).unwrap_or_default())
        })
        .add_all(&["mustDateModify", "must_date_modify"], |change: Str, time: Rc<Time>| -> Result<Time> {
            Ok(time.add(Duration::parse(&change).ok_or_else(|| format!("invalid duration {change:?}"))?))
        })
        .add("toDate", |layout: Str, text: Str| Time::parse(&layout, &text, Zone::Local).unwrap_or_else(Time::zero))
        .add("mustToDate", |layout: Str, text: Str| {
            Time::parse(&layout, &text, Zone::Local)
                .ok_or_else(|| Error::new(format!("cannot parse {text:?} as a time like {layout:?}")))
        })
        .add("unixEpoch", |time: Rc<Time>| time.unix.to_string())
        .add("ago", ago)
        .add("duration", duration)
        .add("durationRound", duration_round);
}

fn now(executor: &Executor) -> Result<Time> {
    static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);
    let age = entropy::is_running(executor)?.then(|| Duration(STARTED.elapsed().as_nanos() as i64));
    Ok(Time { monotonic: age, ..Time::from_timestamp(entropy::now(executor)?) })
}

/// A time, or an integer as Unix seconds. Sprig takes anything else, floats from values too, for the present.
fn time_or_now(executor: &Executor, value: &Value) -> Result<Time> {
    match value {
        Value::Int(unix) | Value::Int64(unix) => Ok(Time::from_unix(*unix)),
        _ => value.as_object::<Time>().cloned().map_or_else(|| now(executor), Ok),
    }
}

fn show(executor: &Executor, layout: &[u8], time: &Value, zone: &str) -> Result<Vec<u8>> {
    Ok(time_or_now(executor, time)?.with_zone(Zone::find(zone).unwrap_or(Zone::Utc)).format(layout))
}

fn ago(executor: &Executor, time: Value) -> Result<String> {
    let then = time_or_now(executor, &time)?;
    Ok(now(executor)?.since(&then).round(Duration(SECOND)).to_string())
}

fn duration(seconds: Value) -> String {
    let seconds = match &seconds {
        Value::Str(text) => cast::parse_decimal(text),
        Value::Int64(seconds) => *seconds,
        _ => 0,
    };
    Duration(seconds.wrapping_mul(SECOND)).to_string()
}

fn duration_round(executor: &Executor, value: Value) -> Result<String> {
    const DAY: i64 = 24 * HOUR;
    let duration = match (&value, value.as_object::<Time>()) {
        (Value::Str(text), _) => Duration::parse(text).unwrap_or_default(),
        (Value::Int64(nanoseconds), _) => Duration(*nanoseconds),
        (_, Some(time)) => now(executor)?.since(time),
        _ => Duration(0),
    };
    let length = duration.0.saturating_abs();
    let units = [(365 * DAY, "y"), (30 * DAY, "mo"), (DAY, "d"), (HOUR, "h"), (MINUTE, "m"), (SECOND, "s")];
    let largest = units.into_iter().find(|(unit, _)| length > *unit);
    Ok(largest.map_or_else(|| "0s".to_owned(), |(unit, name)| format!("{}{name}", length / unit)))
}
