//! Integer arithmetic, which wraps around; rounding; and ranges of numbers.

use gotemplate::{Error, Functions, Int, List, Rest, Result, Type, Value, limits};

use super::AddAll;
use super::cast::{to_float, to_integer};
use super::output::Output;

pub(super) fn register(functions: &mut Functions) {
    functions
        .add("add1", |value: Value| to_integer(&value).wrapping_add(1))
        .add("add", |values: &[Value]| values.iter().map(to_integer).fold(0, i64::wrapping_add))
        .add("sub", |a: Value, b: Value| to_integer(&a).wrapping_sub(to_integer(&b)))
        .add("mul", |first: Value, rest: &[Value]| fold(&first, rest, i64::wrapping_mul))
        .add("div", |a: Value, b: Value| divisor(&b).map(|b| to_integer(&a).wrapping_div(b)))
        .add("mod", |a: Value, b: Value| divisor(&b).map(|b| to_integer(&a).wrapping_rem(b)))
        .add_all(&["max", "biggest"], |first: Value, rest: &[Value]| fold(&first, rest, i64::max))
        .add("min", |first: Value, rest: &[Value]| fold(&first, rest, i64::min))
        .add("maxf", |first: Value, rest: &[Value]| rest.iter().map(to_float).fold(to_float(&first), greater))
        .add("minf", |first: Value, rest: &[Value]| {
            rest.iter().map(to_float).fold(to_float(&first), |a, b| -greater(-a, -b))
        })
        .add("floor", |value: Value| to_float(&value).floor())
        .add("ceil", |value: Value| to_float(&value).ceil())
        .add("round", round)
        .add("until", |Int(end): Int| until_step(Int(0), Int(end), Int(end.signum())))
        .add("untilStep", until_step)
        .add("seq", seq);
}

fn fold(first: &Value, rest: &[Value], operation: fn(i64, i64) -> i64) -> i64 {
    rest.iter().map(to_integer).fold(to_integer(first), operation)
}

fn divisor(value: &Value) -> Result<i64> {
    Some(to_integer(value)).filter(|number| *number != 0).ok_or_else(|| Error::new("integer divide by zero"))
}

/// Go's `math.Max`: infinity beats NaN, which beats any number, and 0 beats -0.
fn greater(a: f64, b: f64) -> f64 {
    if (a.is_nan() || b.is_nan()) && a.max(b) != f64::INFINITY {
        f64::NAN
    } else if a == b && a.is_sign_positive() {
        a
    } else if a == b {
        b
    } else {
        a.max(b)
    }
}

/// Rounds up from the threshold on. A negative number's fraction is below it, so Sprig always rounds those down.
fn round(value: Value, Int(places): Int, threshold: Rest<f64>) -> f64 {
    let scale = 10f64.powi(places.clamp(-400, 400) as i32);
    let scaled = scale * to_float(&value);
    (if scaled.fract() >= threshold.first().copied().unwrap_or(0.5) { scaled.ceil() } else { scaled.floor() }) / scale
}

/// From `start` up to but without `end`; nothing if the step leads elsewhere.
fn steps(start: i64, end: i64, step: i64) -> Result<impl Iterator<Item = i64>> {
    let leads_there = (step > 0 && end > start) || (step < 0 && end < start);
    let count = if leads_there { end.abs_diff(start).div_ceil(step.unsigned_abs()) } else { 0 };
    limits::check_items(count.try_into().unwrap_or(usize::MAX))?;
    Ok((0..count as i64).map(move |index| start.wrapping_add(index.wrapping_mul(step))))
}

fn until_step(Int(start): Int, Int(end): Int, Int(step): Int) -> Result<List> {
    Ok(List::typed(Type::INTS, steps(start, end, step)?.map(Value::Int).collect()))
}

fn seq(bounds: Rest<Int>) -> Result<Output> {
    let (start, step, end) = match *bounds {
        [Int(end)] => (1, None, end),
        [Int(start), Int(end)] => (start, None, end),
        [Int(start), Int(step), Int(end)] => (start, Some(step), end),
        _ => return Ok(Output::default()),
    };
    let direction = if end < start { -1 } else { 1 };
    let numbers = steps(start, end.saturating_add(direction), step.unwrap_or(direction))?;
    Output::join(numbers.map(|number| Ok(number.to_string())), b" ")
}
