use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;

use super::version::{Sections, is_identifiers};
use super::{Error, Version};

/// A condition on versions, such as `>=1.20-0, <2 || ^3.1`.
///
/// A prerelease satisfies only an alternative that names a prerelease itself. `Display` gives the text as written.
#[derive(Debug, Clone)]
pub struct Constraint {
    text: String,
    /// One of the alternatives must hold, with all of its terms.
    alternatives: Vec<Vec<Term>>,
}

#[derive(Debug, Clone)]
struct Term {
    operator: Operator,
    /// The version named, with zeros for its wildcards.
    bound: Version,
    wildcard: Wildcard,
}

#[derive(Debug, Clone, Copy)]
enum Operator {
    Equal,
    NotEqual,
    Above,
    Below,
    AtLeast,
    AtMost,
    Tilde,
    Caret,
}

/// The first number that a term leaves open, by `x`, `X`, `*` or by omitting it.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Wildcard {
    Major,
    Minor,
    Patch,
    None,
}

/// Longer spellings come first, so that the first match is the right one.
const OPERATORS: [(&str, Operator); 11] = [
    ("!=", Operator::NotEqual),
    (">=", Operator::AtLeast),
    ("=>", Operator::AtLeast),
    ("<=", Operator::AtMost),
    ("=<", Operator::AtMost),
    ("~>", Operator::Tilde),
    ("=", Operator::Equal),
    (">", Operator::Above),
    ("<", Operator::Below),
    ("~", Operator::Tilde),
    ("^", Operator::Caret),
];

impl Constraint {
    /// Reads a constraint. The empty text is not one.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let alternatives: Option<_> = expand_ranges(text).split("||").map(parse_terms).collect();
        Ok(Self {
            text: text.to_owned(),
            alternatives: alternatives.ok_or_else(|| Error::Constraint(text.to_owned()))?,
        })
    }

    /// Whether the version satisfies the constraint.
    pub fn matches(&self, version: &Version) -> bool {
        self.alternatives.iter().any(|terms| {
            let eligible =
                version.prerelease().is_empty() || terms.iter().any(|term| !term.bound.prerelease().is_empty());
            eligible && terms.iter().all(|term| term.matches(version))
        })
    }
}

/// Rewrites `A - B` as two terms.
fn expand_ranges(text: &str) -> Cow<'_, str> {
    static RANGE: LazyLock<Regex> = LazyLock::new(|| {
        let (number, words) = ("[0-9xX*|]+", r"[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*");
        let version = format!(r"v?{number}(?:\.{number}){{0,2}}(?:-{words})?(?:\+{words})?");
        Regex::new(&format!(r"(?-u)\s*({version})\s+-\s+({version})\s*")).expect("the pattern is valid")
    });
    // Most constraints hold no range, and need not pay for compiling the pattern.
    if text.split_ascii_whitespace().any(|word| word == "-") {
        RANGE.replace_all(text, ">= $1, <= $2 ")
    } else {
        Cow::Borrowed(text)
    }
}

fn parse_terms(text: &str) -> Option<Vec<Term>> {
    let mut terms = Vec::new();
    for group in text.split(',') {
        let mut rest = group.trim_ascii();
        loop {
            let (operator, operand) = OPERATORS
                .iter()
                .find_map(|(spelling, operator)| Some((*operator, rest.strip_prefix(spelling)?.trim_ascii_start())))
                .unwrap_or((Operator::Equal, rest));
            let (word, tail) = operand.split_once(|c: char| c.is_ascii_whitespace()).unwrap_or((operand, ""));
            terms.push(Term::parse(operator, word)?);
            rest = tail.trim_ascii_start();
            if rest.is_empty() {
                break;
            }
        }
    }
    Some(terms)
}

impl Term {
    fn parse(operator: Operator, word: &str) -> Option<Self> {
        let Sections { numbers, prerelease, metadata } = Sections::of(word);
        let numbers: Vec<&str> = numbers.split('.').collect();
        let well_formed = |number: &&str| !number.is_empty() && number.bytes().all(|b| b"0123456789xX*|".contains(&b));
        if numbers.len() > 3 || !numbers.iter().all(well_formed) || !metadata.is_none_or(is_identifiers) {
            return None;
        }
        let fixed = numbers.iter().take_while(|number| !matches!(**number, "x" | "X" | "*")).count();
        let mut bound = if fixed == 0 { "0".to_owned() } else { numbers[..fixed].join(".") };
        if let Some(prerelease) = prerelease {
            bound.extend(["-", prerelease]);
        }
        let wildcard = [Wildcard::Major, Wildcard::Minor, Wildcard::Patch, Wildcard::None][fixed];
        Some(Self { operator, bound: Version::parse(&bound).ok()?, wildcard })
    }

    fn matches(&self, version: &Version) -> bool {
        let bound = &self.bound;
        let line = |version: &Version| (version.major(), version.minor());
        let same_major = version.major() == bound.major();
        let same_line = line(version) == line(bound);
        match (self.operator, self.wildcard) {
            (Operator::Equal, Wildcard::None) => version == bound,
            (Operator::Equal | Operator::Tilde, Wildcard::Minor) => version >= bound && same_major,
            (Operator::Equal | Operator::Tilde, Wildcard::Patch) => version >= bound && same_line,
            // `~0.0.0` means any version, as `*` does.
            (Operator::Equal | Operator::Tilde, _) => {
                version >= bound && (same_line || (line(bound), bound.patch()) == ((0, 0), 0))
            }
            (Operator::NotEqual, Wildcard::Minor) => !same_major,
            (Operator::NotEqual, Wildcard::Patch) => !same_line || version.prerelease() != bound.prerelease(),
            (Operator::NotEqual, _) => version != bound,
            (Operator::Above, Wildcard::Minor) => version.major() > bound.major(),
            (Operator::Above, Wildcard::Patch) => line(version) > line(bound),
            (Operator::Above, _) => version > bound,
            (Operator::AtMost, Wildcard::None) => version <= bound,
            (Operator::AtMost, Wildcard::Minor) => version.major() <= bound.major(),
            (Operator::AtMost, _) => line(version) <= line(bound),
            (Operator::Below, _) => version < bound,
            (Operator::AtLeast, _) => version >= bound,
            (Operator::Caret, _) if version < bound => false,
            (Operator::Caret, wildcard) if bound.major() > 0 || wildcard == Wildcard::Minor => same_major,
            (Operator::Caret, wildcard) if bound.minor() > 0 || wildcard == Wildcard::Patch => same_line,
            (Operator::Caret, _) => same_line && version.patch() == bound.patch(),
        }
    }
}

impl FromStr for Constraint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text)
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_operator_accepts_and_refuses() {
        for (constraint, accepted, refused) in [
            ("1.2.3", "1.2.3+b", "1.2.4"),
            ("1.2", "1.2.9", "1.3.0"),
            ("*", "9.0.0", "9.0.0-rc"),
            (">=1.20", "v1.30.2", "v1.30.2-gke.1"),
            (">=1.20-0, < 2", "v1.30.2-gke.1", "2.0.0"),
            (">1.2", "1.3.0", "1.2.9"),
            ("<=1", "1.9.0", "2.0.0"),
            ("!=1.x", "2.0.0", "1.4.0"),
            ("~>1.2.3", "1.2.9", "1.3.0"),
            ("^0.2.3", "0.2.9", "0.3.0"),
            ("1.2 - 1.4 || ^3", "1.4.7", "2.0.0"),
        ] {
            let parsed = Constraint::parse(constraint).unwrap();
            assert!(parsed.matches(&accepted.parse().unwrap()), "{constraint} {accepted}");
            assert!(!parsed.matches(&refused.parse().unwrap()), "{constraint} {refused}");
        }
    }

    #[test]
    fn malformed_constraints_are_refused() {
        for text in ["", "latest", ">=", "1,", "1 ||", ">=1<2", "==1", "1.2.3.4", "1x"] {
            assert!(Constraint::parse(text).is_err(), "{text}");
        }
    }
}
