//! `.helmignore`, which resembles `.gitignore` only at first sight.

use super::{Glob, LoadError};

/// Hidden files directly under `templates/` are always left out.
const BUILT_IN: &str = "templates/.?*";

pub(super) struct Rules(Vec<Rule>);

struct Rule {
    glob: Glob,
    /// The rule ignores all that it does *not* match. It never brings back what another rule ignores.
    negated: bool,
    folders_only: bool,
    /// Matches the whole path rather than its last part.
    anchored: bool,
}

impl Rules {
    pub(super) fn parse(text: &str) -> Result<Self, LoadError> {
        let lines = text.lines().chain([BUILT_IN]).map(str::trim).zip(1..);
        let rules = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')).map(|(line, number)| {
            Rule::parse(line).map_err(|cause| LoadError::in_file(".helmignore", format!("line {number}: {cause}")))
        });
        rules.collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn ignores(&self, path: &str, is_folder: bool) -> bool {
        let last_part = path.rsplit('/').next().unwrap_or(path);
        self.0.iter().any(|rule| {
            let subject = if rule.anchored { path } else { last_part };
            rule.negated != ((is_folder || !rule.folders_only) && rule.glob.matches(subject))
        })
    }
}

impl Rule {
    fn parse(line: &str) -> Result<Self, &'static str> {
        if line.contains("**") {
            return Err("Helm does not support `**` here");
        }
        let pattern = line.strip_prefix('!').unwrap_or(line);
        let pattern = pattern.strip_suffix('/').unwrap_or(pattern);
        let glob = Glob::path(pattern.strip_prefix('/').unwrap_or(pattern)).ok_or("the pattern is malformed")?;
        let (negated, folders_only) = (line.starts_with('!'), line.ends_with('/'));
        Ok(Self { glob, negated, folders_only, anchored: pattern.contains('/') })
    }
}
