use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use super::Error;

/// A version such as `1.2.3-rc.1+build`.
///
/// Equality and order follow precedence, so they ignore build metadata and spelling: `v1.2` equals `1.2.0+x`.
/// `Display` gives the normal form and [`Version::original`] the text as written.
#[derive(Debug, Clone)]
pub struct Version {
    numbers: [u64; 3],
    prerelease: String,
    metadata: String,
    original: String,
}

/// The three sections of a version's text, not yet checked.
pub(super) struct Sections<'a> {
    pub(super) numbers: &'a str,
    pub(super) prerelease: Option<&'a str>,
    pub(super) metadata: Option<&'a str>,
}

impl<'a> Sections<'a> {
    pub(super) fn of(text: &'a str) -> Self {
        let cut = |text: &'a str, mark| text.split_once(mark).map_or((text, None), |(head, tail)| (head, Some(tail)));
        let (rest, metadata) = cut(text.strip_prefix('v').unwrap_or(text), '+');
        let (numbers, prerelease) = cut(rest, '-');
        Self { numbers, prerelease, metadata }
    }
}

impl Version {
    /// Reads a version as Helm does: a leading `v`, leading zeros and a missing minor or patch number are accepted.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let refuse = |cause| Error::Version { text: text.to_owned(), cause };
        let sections = Sections::of(text);
        let mut numbers = [0; 3];
        for (index, digits) in sections.numbers.split('.').enumerate() {
            if index > 2 || !is_numeric(digits) {
                return Err(refuse("expected one to three numbers, as in 1.2.3"));
            }
            numbers[index] = digits.parse().map_err(|_| refuse("a number is too large"))?;
        }
        sections.prerelease.map(check_prerelease).transpose().map_err(refuse)?;
        sections.metadata.map(check_metadata).transpose().map_err(refuse)?;
        Ok(Self {
            numbers,
            prerelease: sections.prerelease.unwrap_or_default().to_owned(),
            metadata: sections.metadata.unwrap_or_default().to_owned(),
            original: text.to_owned(),
        })
    }

    /// Reads a version that follows Semantic Versioning 2 to the letter, as Helm asks of an OCI tag.
    pub fn parse_strict(text: &str) -> Result<Self, Error> {
        let version = Self::parse(text)?;
        if version.to_string() != text {
            let cause = "expected three numbers with no prefix and no leading zeros";
            return Err(Error::Version { text: text.to_owned(), cause });
        }
        Ok(version)
    }

    /// The first number.
    pub fn major(&self) -> u64 {
        self.numbers[0]
    }

    /// The second number, 0 if it was left out.
    pub fn minor(&self) -> u64 {
        self.numbers[1]
    }

    /// The third number, 0 if it was left out.
    pub fn patch(&self) -> u64 {
        self.numbers[2]
    }

    /// What follows `-`, or nothing.
    pub fn prerelease(&self) -> &str {
        &self.prerelease
    }

    /// What follows `+`, or nothing.
    pub fn metadata(&self) -> &str {
        &self.metadata
    }

    /// The text as it was written.
    pub fn original(&self) -> &str {
        &self.original
    }

    /// Another version with this one's `v` prefix, if it has one.
    pub(crate) fn with(
        &self,
        [major, minor, patch]: [u64; 3],
        prerelease: &str,
        metadata: &str,
    ) -> Result<Self, Error> {
        let mut next = Self {
            numbers: [major, minor, patch],
            prerelease: prerelease.to_owned(),
            metadata: metadata.to_owned(),
            original: String::new(),
        };
        next.original = format!("{}{next}", if self.original.starts_with('v') { "v" } else { "" });
        let refuse = |cause| Error::Version { text: next.original.clone(), cause };
        if !prerelease.is_empty() {
            check_prerelease(prerelease).map_err(refuse)?;
        }
        if !metadata.is_empty() {
            check_metadata(metadata).map_err(refuse)?;
        }
        Ok(next)
    }
}

fn is_numeric(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether the text is dot-separated identifiers, as a prerelease and build metadata must be.
pub(super) fn is_identifiers(text: &str) -> bool {
    text.split('.')
        .all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'))
}

fn check_prerelease(text: &str) -> Result<(), &'static str> {
    if !is_identifiers(text) {
        return Err("the prerelease must be letters, digits and hyphens between dots");
    }
    if text.split('.').any(|part| part.len() > 1 && part.starts_with('0') && is_numeric(part)) {
        return Err("a number in the prerelease starts with 0");
    }
    Ok(())
}

fn check_metadata(text: &str) -> Result<(), &'static str> {
    if is_identifiers(text) {
        Ok(())
    } else {
        Err("the build metadata must be letters, digits and hyphens between dots")
    }
}

/// One part of a prerelease. Numbers come before words.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identifier<'a> {
    Number(u64),
    Word(&'a str),
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        fn identifiers(version: &Version) -> impl Iterator<Item = Identifier<'_>> {
            version.prerelease.split('.').map(|part| part.parse().map_or(Identifier::Word(part), Identifier::Number))
        }
        self.numbers
            .cmp(&other.numbers)
            .then(self.prerelease.is_empty().cmp(&other.prerelease.is_empty()))
            .then_with(|| identifiers(self).cmp(identifiers(other)))
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Version {}

impl FromStr for Version {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.numbers;
        write!(f, "{major}.{minor}.{patch}")?;
        if !self.prerelease.is_empty() {
            write!(f, "-{}", self.prerelease)?;
        }
        if !self.metadata.is_empty() {
            write!(f, "+{}", self.metadata)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loose_spellings_are_normalised_but_not_strict() {
        for (text, normal) in [("v1", "1.0.0"), ("2024.01", "2024.1.0"), ("v1.2.3-a-b.1+x-y", "1.2.3-a-b.1+x-y")] {
            assert_eq!(Version::parse(text).unwrap().to_string(), normal);
            assert!(Version::parse_strict(text).is_err(), "{text}");
            assert!(Version::parse_strict(normal).is_ok(), "{normal}");
        }
    }

    #[test]
    fn malformed_versions_are_refused() {
        for text in
            ["", "v", "1.", "1.2.3.4", "1.2.3-", "1.2.3-01", "1.2.3+", "1.2.3+a+b", " 1", "99999999999999999999"]
        {
            assert!(Version::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn order_is_by_precedence() {
        let ascending = ["1.0.0-2", "1.0.0-10", "1.0.0-a", "1.0.0-a.1", "1.0.0-a.b", "1.0.0", "1.2", "1.10"];
        assert!(ascending.map(|text| Version::parse(text).unwrap()).is_sorted_by(|a, b| a < b));
        assert_eq!(Version::parse("v1.2"), Version::parse("1.2.0+build"));
    }
}
