//! Terraform's numbers.

use serde::{Deserialize, Serialize};

use super::Problem;

/// A number in any of its three encodings, so that a fraction where a count belongs gets a message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Number {
    Whole(i64),
    Fraction(f64),
    /// Decimal text, for what a 64-bit float cannot hold exactly, such as `0.1`.
    Decimal(String),
}

impl Number {
    pub fn as_f64(&self) -> f64 {
        match self {
            Self::Whole(whole) => *whole as f64,
            Self::Fraction(fraction) => *fraction,
            Self::Decimal(text) => text.parse().unwrap_or(f64::NAN),
        }
    }

    /// The number as a count of something, or an error that names `argument`.
    pub fn count(&self, argument: &'static str) -> Result<u32, Problem> {
        let count = match self {
            Self::Whole(whole) => u32::try_from(*whole).ok(),
            _ => None,
        };
        count.ok_or_else(|| {
            let given = self.as_f64();
            Problem::invalid(
                argument,
                format!("{argument} must be a whole number from 0 to {}, not {given}.", u32::MAX),
            )
        })
    }
}

impl From<u32> for Number {
    fn from(count: u32) -> Self {
        Self::Whole(count.into())
    }
}
