//! `addf` and its kin, which calculate in exact decimals, so that 0.1 + 0.2 is 0.3.

use gotemplate::{Error, Functions, Result, Value, format};
use num_bigint_dig::BigInt;

use super::cast::to_float;

/// The places that a quotient keeps.
const DIVISION_PLACES: i32 = 16;

pub(super) fn register(functions: &mut Functions) {
    functions
        .add("add1f", |value: Value| fold(&value, &[Value::Int(1)], Decimal::plus))
        .add("addf", |values: &[Value]| fold(&Value::Int(0), values, Decimal::plus))
        .add("subf", |first: Value, rest: &[Value]| {
            fold(&first, rest, |a, b| a.plus(Decimal { digits: -b.digits, ..b }))
        })
        .add("mulf", |first: Value, rest: &[Value]| fold(&first, rest, Decimal::times))
        .add("divf", |first: Value, rest: &[Value]| fold(&first, rest, Decimal::over));
}

fn fold(first: &Value, rest: &[Value], operation: fn(Decimal, Decimal) -> Result<Decimal>) -> Result<f64> {
    let total = rest.iter().try_fold(Decimal::of(first)?, |total, value| operation(total, Decimal::of(value)?))?;
    format!("{}e{}", total.digits, total.exponent).parse().map_err(Error::new)
}

/// `digits` × 10^`exponent`.
struct Decimal {
    digits: BigInt,
    exponent: i32,
}

impl Decimal {
    /// The shortest decimal that reads back as the value's float.
    fn of(value: &Value) -> Result<Self> {
        let text = format::float(to_float(value), b'e', None);
        let (mantissa, exponent) = text.split_once('e').ok_or_else(|| format!("cannot calculate with {text}"))?;
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        Ok(Self {
            digits: format!("{whole}{fraction}").parse::<i64>().map_err(Error::new)?.into(),
            exponent: exponent.parse::<i32>().map_err(Error::new)? - fraction.len() as i32,
        })
    }

    /// The digits of the same number under a smaller exponent.
    fn digits_at(self, exponent: i32) -> BigInt {
        (exponent..self.exponent).fold(self.digits, |digits, _| digits * 10u32)
    }

    fn plus(self, other: Self) -> Result<Self> {
        let exponent = self.exponent.min(other.exponent);
        Ok(Self { digits: self.digits_at(exponent) + other.digits_at(exponent), exponent })
    }

    fn times(self, other: Self) -> Result<Self> {
        Ok(Self { digits: self.digits * other.digits, exponent: self.exponent + other.exponent })
    }

    /// Halves round away from zero.
    fn over(self, other: Self) -> Result<Self> {
        if other.digits == BigInt::default() {
            return Err(Error::new("decimal division by 0"));
        }
        let dividend = Self { exponent: self.exponent + DIVISION_PLACES, ..self };
        let exponent = dividend.exponent.min(other.exponent);
        let halves = dividend.digits_at(exponent) * 2u32 / other.digits_at(exponent);
        Ok(Self { digits: &halves - &halves / 2u32, exponent: -DIVISION_PLACES })
    }
}
