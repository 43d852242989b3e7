//! YAML of several documents as a user wrote it, for `patches` and `extra_manifests`.

use serde_json::Value;

use crate::manifest;

/// One document that is not empty.
#[derive(Clone)]
pub(super) struct Written {
    /// Its first line in the user's text, from 1.
    pub(super) line: usize,
    pub(super) text: String,
    pub(super) content: Value,
}

/// The error names the line, and quotes nothing.
pub(super) fn read(text: &str) -> Result<Vec<Written>, String> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let (mut documents, mut line) = (Vec::new(), 1);
    for document in manifest::documents(&text) {
        let fault = |error: chart::yaml::Error| format!("line {}: {}", line + error.line - 1, error.cause);
        let content = chart::yaml::read_manifest(document).map_err(fault)?;
        // Helm would split there, and Kubernetes' clients would not.
        if let Some(offset) = document.lines().position(|line| line.starts_with("---")) {
            return Err(format!("line {}: put `---` on a line of its own", line + offset));
        }
        if !content.is_null() {
            let is_blank = |line: &&str| line.trim().is_empty() || line.trim_start().starts_with('#');
            let line = line + document.lines().take_while(is_blank).count();
            documents.push(Written { line, text: document.into(), content });
        }
        line += document.lines().count() + 1;
    }
    Ok(documents)
}

/// `text`, unless Helm's trimming of a document would give another `content`, as for one that is indented or that ends
/// in a block of text. Then JSON.
pub(super) fn for_helm(text: &str, content: &Value) -> String {
    let trimmed = format!("{}\n", text.trim());
    let is_same = chart::yaml::read_manifest(&trimmed).is_ok_and(|read| read == *content);
    if is_same { trimmed } else { format!("{content:#}\n") }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let clean = "---\n# first\na: |\n  b\n---\n---\nc: 1\n";
        for text in [clean, &clean.replace('\n', "\r\n"), &format!("\u{feff}{clean}"), clean.trim_end()] {
            let read: Vec<_> = read(text).unwrap().into_iter().map(|it| (it.line, it.content)).collect();
            assert_eq!(read, [(3, json!({"a": "b\n"})), (7, json!({"c": 1}))], "{text:?}");
        }
    }

    #[test]
    fn a_fault_has_its_line_in_the_whole_text() {
        for (text, start) in [("a: 1\n---\nb: 1\n\tc: 2", "line 4: "), ("a: 1\n--- {b: 2}", "line 2: put")] {
            assert!(read(text).is_err_and(|error| error.starts_with(start)), "{text}");
        }
    }
}
