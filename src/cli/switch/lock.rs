//! The entries for hashicorp/helm in `.terraform.lock.hcl`. All other text of the file stays as it is.

use std::collections::BTreeSet;
use std::ops::Range;

pub(super) const FILE: &str = ".terraform.lock.hcl";

/// A lock file, in the layout in which `init` writes it: a block's first and last line hold nothing else.
pub(super) struct Lock(pub(super) String);

impl Lock {
    /// The text of the entry for the registry `host`.
    pub(super) fn entry(&self, host: &str) -> Option<&str> {
        self.span(host).map(|span| &self.0[span])
    }

    /// Replaces the entry for `host`, or adds it at the end.
    pub(super) fn set_entry(&mut self, host: &str, entry: &str) {
        let newline = if self.0.contains("\r\n") { "\r\n" } else { "\n" };
        let entry = entry.replace("\r\n", "\n").replace('\n', newline);
        match self.span(host) {
            Some(span) => self.0.replace_range(span, &entry),
            None if self.0.trim().is_empty() => self.0 = entry + newline,
            None => self.0 = [self.0.trim_end(), newline, newline, &entry, newline].concat(),
        }
    }

    /// Locks `version` with exactly these `hashes`, and keeps the constraints.
    pub(super) fn pin(&mut self, host: &str, version: &str, hashes: &BTreeSet<String>) {
        let mut lines = vec![format!("{} {{", header(host))];
        match self.entry(host).and_then(|entry| argument(entry, "constraints")) {
            Some(constraints) => {
                lines.push(format!("  version     = \"{version}\""));
                lines.push(format!("  constraints = \"{constraints}\""));
            }
            None => lines.push(format!("  version = \"{version}\"")),
        }
        if !hashes.is_empty() {
            lines.push("  hashes = [".into());
            lines.extend(hashes.iter().map(|hash| format!("    \"{hash}\",")));
            lines.push("  ]".into());
        }
        lines.push("}".into());
        self.set_entry(host, &lines.join("\n"));
    }

    /// From the header to the closing brace.
    fn span(&self, host: &str) -> Option<Range<usize>> {
        let header = header(host);
        let mut start = None;
        let mut offset = 0;
        for line in self.0.split_inclusive('\n') {
            let code = line.trim_start_matches(['\u{feff}', ' ', '\t']);
            let at = offset + line.len() - code.len();
            if code.starts_with(&header) {
                start = Some(at);
            } else if let Some(start) = start
                && code.starts_with('}')
            {
                return Some(start..at + 1);
            }
            offset += line.len();
        }
        None
    }
}

/// The text that the line `name = "…"` of an entry holds.
pub(super) fn argument<'a>(entry: &'a str, name: &str) -> Option<&'a str> {
    let mut lines = entry.lines().filter_map(|line| line.split_once('='));
    lines.find(|(key, _)| key.trim() == name)?.1.split('"').nth(1)
}

fn header(host: &str) -> String {
    format!("provider \"{host}/hashicorp/helm\"")
}

#[cfg(test)]
mod tests {
    use super::*;

    const OTHER: &str = "provider \"a.test/hashicorp/helmfile\" {\n  version = \"9.0.0\"\n}\n";
    const BEFORE: &str = "provider \"a.test/hashicorp/helm\" {\n  version     = \"2.17.0\"\n  \
        constraints = \">= 2.9.0\"\n  hashes = [\n    \"h1:old=\",\n    \"zh:00\",\n  ]\n}\n";

    #[test]
    fn only_the_entry_changes_whatever_the_file_was_saved_by() {
        let after = BEFORE.replace("h1:old=\",\n    \"zh:00", "h1:new=");
        let savings: [fn(&str) -> String; 4] = [
            |entry| format!("# A comment.\n\n{OTHER}\n{entry}\n{OTHER}"),
            |entry| format!("{entry}\n{OTHER}").replace('\n', "\r\n"),
            |entry| format!("\u{feff}{entry}"),
            |entry| entry.trim_end().into(),
        ];
        for saved in savings {
            let mut lock = Lock(saved(BEFORE));
            let entry = lock.entry("a.test").unwrap().to_owned();
            assert_eq!(argument(&entry, "version"), Some("2.17.0"));
            lock.pin("a.test", "2.17.0", &["h1:new=".into()].into());
            assert_eq!(lock.0, saved(&after));
            lock.set_entry("a.test", &entry);
            assert_eq!(lock.0, saved(BEFORE));
        }
    }

    #[test]
    fn an_absent_entry_is_added() {
        let mut lock = Lock(OTHER.into());
        assert_eq!(lock.entry("a.test"), None);
        lock.pin("a.test", "3.1.2", &BTreeSet::new());
        assert_eq!(lock.0, format!("{OTHER}\nprovider \"a.test/hashicorp/helm\" {{\n  version = \"3.1.2\"\n}}\n"));
    }
}
