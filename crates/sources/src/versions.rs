//! Which of a chart's versions a `version` argument selects.

use std::fmt::Write;

use chart::semver::{Constraint, Version};

use crate::Error;

/// How many versions an error offers in place of a wrong one.
const SUGGESTED: usize = 6;

/// A `version` argument.
pub(crate) struct Wanted {
    text: String,
    /// `None` if the text is not a version or a range.
    range: Option<Constraint>,
}

impl Wanted {
    pub(crate) fn new(version: &str, devel: bool) -> Self {
        let text = version.trim();
        let range = match text {
            "" if devel => ">0.0.0-0",
            "" => "*",
            range => range,
        };
        Self { text: text.to_owned(), range: Constraint::parse(range).ok() }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// `1.2.3`, `v1.2.3` or `=1.2.3`, but not `1.2`, which stands for every `1.2.x`.
    pub(crate) fn is_exact(&self) -> bool {
        Version::parse_strict(self.text.trim_start_matches(['=', ' ', 'v'])).is_ok()
    }

    /// Neither a version nor a range, so at best an OCI tag such as `stable`.
    pub(crate) fn is_name(&self) -> bool {
        self.range.is_none()
    }

    pub(crate) fn accepts(&self, version: &str) -> bool {
        version == self.text || Version::parse(version).is_ok_and(|version| self.matches(&version))
    }

    /// As [`Self::accepts`], for a source that holds one version only: there, no wish allows a pre-release too.
    pub(crate) fn allows_given(&self, version: &str) -> bool {
        self.text.is_empty() || self.accepts(version)
    }

    fn matches(&self, version: &Version) -> bool {
        // A range ignores build metadata, but who asks for one build must not get another.
        let build = self.text.split_once('+').map(|(_, build)| build).filter(|_| self.is_exact());
        self.range.as_ref().is_some_and(|range| range.matches(version))
            && build.is_none_or(|build| build == version.metadata())
    }

    /// The position in `offered` of the version with the very same text, else of the newest that matches.
    pub(crate) fn select(&self, chart: &str, offered: &[&str]) -> Result<usize, Error> {
        let mut versions: Vec<(usize, Version)> =
            offered.iter().enumerate().filter_map(|(at, text)| Some((at, Version::parse(text).ok()?))).collect();
        versions.sort_by(|(_, left), (_, right)| right.cmp(left));
        let same_text = versions.iter().find(|(_, version)| version.original() == self.text);
        match same_text.or_else(|| versions.iter().find(|(_, version)| self.matches(version))) {
            Some((at, _)) => Ok(*at),
            None => Err(self.no_match(chart, &versions.into_iter().map(|(_, version)| version).collect::<Vec<_>>())),
        }
    }

    fn no_match(&self, chart: &str, newest_first: &[Version]) -> Error {
        let Some(newest) = newest_first.first() else {
            return Error::not_found("chart", format!("{chart} has no versions"));
        };
        let text = &self.text;
        let mut message = match &self.range {
            None => format!("{text:?} is not a version of {chart}, nor a range such as \"^1.2.0\"."),
            Some(_) if text.is_empty() => format!("{chart} has pre-releases only. Name one, or set devel = true."),
            Some(_) => format!("{chart} has no version that matches {text:?}."),
        };
        let near: Vec<_> = self.near(newest_first).iter().map(Version::original).collect();
        let _ = write!(message, " Nearest versions: {}.", near.join(", "));
        if !near.contains(&newest.original()) {
            let _ = write!(message, " The newest is {}.", newest.original());
        }
        Error::not_found("version", message)
    }

    /// The versions on both sides of the first number in the text.
    fn near<'a>(&self, newest_first: &'a [Version]) -> &'a [Version] {
        let mut numbers = self.text.split(|c: char| !c.is_ascii_digit() && c != '.').filter(|part| !part.is_empty());
        let aim = numbers.next().and_then(|number| Version::parse(number.trim_end_matches('.')).ok());
        let place = aim.map_or(0, |aim| newest_first.partition_point(|version| *version > aim));
        let end = (place.saturating_sub(SUGGESTED / 2) + SUGGESTED).min(newest_first.len());
        &newest_first[end.saturating_sub(SUGGESTED)..end]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selects_as_helm_does() {
        let offered = ["1.9.0", "1.10.0", "2.0.0-rc.1", "junk", "v1.2.0", "1.2.0", "1.3.0+a", "1.3.0+b"];
        for (version, devel, expected) in [
            ("", false, "1.10.0"),
            ("", true, "2.0.0-rc.1"),
            ("^1.0.0", true, "1.10.0"),
            ("~1.9", false, "1.9.0"),
            ("1.2.0", false, "1.2.0"),
            ("v1.9.0", false, "1.9.0"),
            ("1.3.0+b", false, "1.3.0+b"),
        ] {
            assert_eq!(offered[Wanted::new(version, devel).select("app", &offered).unwrap()], expected, "{version}");
        }
    }

    #[test]
    fn a_wrong_version_lists_its_neighbours() {
        let offered: Vec<_> = (0..40).map(|minor| format!("1.{minor}.0")).collect();
        let offered: Vec<_> = offered.iter().map(String::as_str).collect();
        let message = |version, offered| Wanted::new(version, false).select("app", offered).unwrap_err().to_string();
        assert_eq!(
            message("1.10.5", &offered),
            "app has no version that matches \"1.10.5\". \
             Nearest versions: 1.13.0, 1.12.0, 1.11.0, 1.10.0, 1.9.0, 1.8.0. The newest is 1.39.0."
        );
        assert!(message("latest", &offered).contains("nor a range such as \"^1.2.0\". Nearest versions: 1.39.0"));
        assert!(message("", &["1.0.0-rc.1"]).contains("devel = true"));
    }
}
