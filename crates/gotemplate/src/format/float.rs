//! Floats as Go writes them.

/// No float has more digits than this, so further ones are zeros.
const MAX_EXACT_DIGITS: usize = 1_100;
const FRACTION_BITS: u32 = 52;

/// `strconv.FormatFloat` for the formats `b`, `e`, `E`, `f`, `g`, `G`, `x` and `X`. No precision means the shortest.
pub fn float(number: f64, format: u8, precision: Option<usize>) -> String {
    if !number.is_finite() {
        let name = if number > 0.0 { "+Inf" } else { "-Inf" };
        return if number.is_nan() { "NaN" } else { name }.to_owned();
    }
    let magnitude = number.abs();
    let mut text = match format.to_ascii_lowercase() {
        b'b' => {
            let (mantissa, exponent) = binary_parts(magnitude);
            format!("{mantissa}p{:+}", exponent - FRACTION_BITS as i32)
        }
        b'e' => {
            let (digits, exponent) = decimal_parts(magnitude, precision);
            scientific(&digits, exponent)
        }
        b'f' => fixed(magnitude, precision),
        b'x' => hexadecimal(magnitude, precision),
        _ => general(magnitude, precision),
    };
    if format.is_ascii_uppercase() {
        text.make_ascii_uppercase();
    }
    if number.is_sign_negative() {
        text.insert(0, '-');
    }
    text
}

fn fixed(number: f64, precision: Option<usize>) -> String {
    let Some(precision) = precision else {
        let (digits, exponent) = decimal_parts(number, None);
        return positional(&digits, exponent);
    };
    let exact = precision.min(MAX_EXACT_DIGITS);
    format!("{number:.exact$}{}", "0".repeat(precision - exact))
}

/// The digits, one more than `precision`, and the power of ten of the first.
fn decimal_parts(number: f64, precision: Option<usize>) -> (String, i32) {
    let text = match precision {
        Some(precision) => format!("{number:.*e}", precision.min(MAX_EXACT_DIGITS)),
        None => shortest(number),
    };
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let zeros = "0".repeat(precision.unwrap_or(0).saturating_sub(MAX_EXACT_DIGITS));
    (mantissa.replace('.', "") + &zeros, exponent.parse().unwrap_or(0))
}

/// The fewest digits that identify the number. Between two that are equally close, Rust picks the higher and Go the even.
fn shortest(number: f64) -> String {
    const FEWEST_DIGITS_OF_A_TIE: usize = 16;
    let text = format!("{number:e}");
    let digits = text.bytes().take_while(|&byte| byte != b'e').filter(u8::is_ascii_digit).count();
    let nearest = (digits >= FEWEST_DIGITS_OF_A_TIE).then(|| format!("{number:.*e}", digits - 1));
    nearest.filter(|nearest| nearest.parse() == Ok(number)).unwrap_or(text)
}

fn scientific(digits: &str, exponent: i32) -> String {
    let (first, rest) = digits.split_at(1);
    format!("{first}{}{rest}e{exponent:+03}", if rest.is_empty() { "" } else { "." })
}

fn general(number: f64, precision: Option<usize>) -> String {
    if number == 0.0 || precision.is_none() && number < 1e6 && number.fract() == 0.0 {
        return (number as u32).to_string();
    }
    let significant = precision.map(|precision| precision.clamp(1, MAX_EXACT_DIGITS));
    let (digits, exponent) = decimal_parts(number, significant.map(|significant| significant - 1));
    let digits = digits.trim_end_matches('0');
    if exponent < -4 || exponent >= significant.unwrap_or(6) as i32 {
        return scientific(digits, exponent);
    }
    positional(digits, exponent)
}

fn positional(digits: &str, exponent: i32) -> String {
    match usize::try_from(exponent) {
        Err(_) => format!("0.{}{digits}", "0".repeat(exponent.unsigned_abs() as usize - 1)),
        Ok(last) if last + 1 >= digits.len() => format!("{digits}{}", "0".repeat(last + 1 - digits.len())),
        Ok(last) => format!("{}.{}", &digits[..=last], &digits[last + 1..]),
    }
}

/// The mantissa, and the power of two of its bit 52.
fn binary_parts(number: f64) -> (u64, i32) {
    let fraction = number.to_bits() & ((1 << FRACTION_BITS) - 1);
    match (number.to_bits() >> FRACTION_BITS) as i32 {
        0 => (fraction, -1022),
        biased => (fraction | 1 << FRACTION_BITS, biased - 1023),
    }
}

fn hexadecimal(number: f64, precision: Option<usize>) -> String {
    const FRACTION_DIGITS: usize = 13;
    let (mut mantissa, mut exponent) = binary_parts(number);
    if mantissa == 0 {
        exponent = 0;
    } else {
        let shift = mantissa.leading_zeros() - (u64::BITS - FRACTION_BITS - 1);
        (mantissa, exponent) = (mantissa << shift, exponent - shift as i32);
    }
    if let Some(precision) = precision.filter(|&precision| precision < FRACTION_DIGITS) {
        let unit = 1_u64 << (4 * (FRACTION_DIGITS - precision));
        let odd = u64::from(mantissa & unit != 0);
        mantissa = (mantissa + unit / 2 - 1 + odd) & !(unit - 1);
        if mantissa >> FRACTION_BITS > 1 {
            (mantissa, exponent) = (mantissa >> 1, exponent + 1);
        }
    }
    let digits = format!("{mantissa:014x}");
    let (first, fraction) = (&digits[..1], digits[1..].trim_end_matches('0'));
    let fraction = [fraction, &"0".repeat(precision.unwrap_or(0).saturating_sub(fraction.len()))].concat();
    format!("0x{first}{}{fraction}p{exponent:+03}", if fraction.is_empty() { "" } else { "." })
}

#[cfg(test)]
mod tests {
    use super::float;

    #[test]
    fn a_tie_between_shortest_forms_goes_to_the_even_digit() {
        let tie = 220_079_598_150_617.0 + 0.625;
        assert_eq!(float(tie, b'g', None), "2.2007959815061762e+14");
        assert_eq!(float(tie, b'f', None), "220079598150617.62");
    }

    #[test]
    fn the_shortest_plain_form_has_no_exponent() {
        let written = [0.0, -0.00125, 1500.0, 12.5].map(|number| float(number, b'f', None));
        assert_eq!(written, ["0", "-0.00125", "1500", "12.5"]);
    }
}
