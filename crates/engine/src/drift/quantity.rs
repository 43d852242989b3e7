//! Kubernetes quantities, which the server rewrites in a canonical form: `0.5` as `500m`, `1024Mi` as `1Gi`.

use serde_json::Value;

use crate::manifest::field::Field;

/// Whether `field` holds a quantity, and both values are the same amount.
pub(super) fn same(field: &Field, one: &Value, other: &Value) -> bool {
    // Closer than any two amounts that someone would tell apart, and far above the error of the arithmetic.
    const TOLERANCE: f64 = 1e-12;
    let close = |(one, other): (f64, f64)| (one - other).abs() <= one.abs() * TOLERANCE;
    holds_quantity(field) && amount(one).zip(amount(other)).is_some_and(close)
}

fn holds_quantity(field: &Field) -> bool {
    let mut keys = field.keys();
    matches!(
        (keys.next(), keys.next()),
        (Some("sizeLimit" | "divisor" | "averageValue"), _)
            | (Some("value"), Some("target"))
            | (_, Some("limits" | "requests" | "hard" | "capacity" | "overhead" | "podFixed"))
            | (_, Some("min" | "max" | "default" | "defaultRequest" | "maxLimitRequestRatio"))
    )
}

fn amount(value: &Value) -> Option<f64> {
    let Value::String(text) = value else { return value.as_f64() };
    let number = text.trim().trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let power = |letters: &str, suffix: &str| letters.find(suffix).filter(|_| suffix.len() == 1).map(|at| at as i32);
    let scale = match &text.trim()[number.len()..] {
        "" => 1.0,
        suffix => match suffix.strip_suffix('i') {
            Some(binary) => 1024f64.powi(power(" KMGTPE", binary)?),
            None => 1000f64.powi(power("num kMGTPE", suffix)? - 3),
        },
    };
    Some(number.parse::<f64>().ok()? * scale)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::manifest::field::Step;

    #[test]
    fn amounts_are_compared_and_not_their_spelling() {
        let field = |parent: &str| Field(vec![Step::Key(parent.into()), Step::Key("cpu".into())]);
        let pairs = json!([
            [0.5, "500m"],
            ["1000m", "1"],
            ["1024Mi", "1Gi"],
            ["1.5Gi", "1536Mi"],
            ["1e3", "1k"],
            ["0.1", "100m"]
        ]);
        for pair in pairs.as_array().unwrap() {
            assert!(same(&field("limits"), &pair[0], &pair[1]), "{pair}");
            assert!(!same(&field("data"), &pair[0], &pair[1]), "{pair}");
        }
        for pair in json!([["1G", "1Gi"], ["1m", "1M"], ["1x", "1"], ["", "0"]]).as_array().unwrap() {
            assert!(!same(&field("limits"), &pair[0], &pair[1]), "{pair}");
        }
    }
}
