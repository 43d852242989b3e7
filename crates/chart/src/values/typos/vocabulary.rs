//! The keys that a chart knows, from its defaults, its schema and its templates.

use std::collections::BTreeMap;

use memchr::memmem;
use serde_json::Value;

use crate::HelmVersion;
use crate::model::Chart;
use crate::values::MAX_DEPTH;
use crate::values::merge::defaults::GLOBAL;

/// The known keys of a map, each with those inside it.
#[derive(Clone, Default)]
pub(super) struct Keys(pub(super) BTreeMap<String, Keys>);

impl Keys {
    pub(super) fn of(chart: &Chart) -> Self {
        let mut keys = Self::default();
        keys.add_defaults(&chart.all_defaults(HelmVersion::LATEST));
        keys.add_chart(chart);
        keys
    }

    fn at(&mut self, key: &str) -> &mut Self {
        self.0.entry(key.to_owned()).or_default()
    }

    fn add_defaults(&mut self, defaults: &Value) {
        for (key, value) in defaults.as_object().into_iter().flatten() {
            self.at(key).add_defaults(value);
        }
    }

    fn add_chart(&mut self, chart: &Chart) {
        for template in &chart.templates {
            self.add_references(&template.file.data);
        }
        if let Some(schema) = &chart.schema {
            self.add_schema(&serde_json::from_slice(schema.source()).unwrap_or_default());
        }
        for condition in chart.metadata().dependencies.iter().flat_map(|dependency| dependency.condition.split(',')) {
            self.add_dotted(condition.trim());
        }
        for (key, subchart) in chart.subcharts_by_key() {
            self.at(key).add_chart(subchart);
            if let Some(globals) = self.at(key).0.get(GLOBAL).cloned() {
                self.at(GLOBAL).add_keys(globals);
            }
        }
    }

    /// Adds each `.Values.a.b` of a template.
    fn add_references(&mut self, template: &[u8]) {
        const START: &str = ".Values.";
        for at in memmem::find_iter(template, START) {
            let rest = &template[at + START.len()..];
            let length = rest.iter().take(MAX_DEPTH).take_while(|&&byte| is_word_byte(byte) || byte == b'.').count();
            self.add_dotted(&String::from_utf8_lossy(&rest[..length]));
        }
    }

    fn add_dotted(&mut self, path: &str) {
        path.split('.').take(MAX_DEPTH).fold(self, |keys, key| keys.at(key));
    }

    fn add_schema(&mut self, schema: &Value) {
        for (key, property) in schema["properties"].as_object().into_iter().flatten() {
            self.at(key).add_schema(property);
        }
    }

    fn add_keys(&mut self, other: Self) {
        for (key, inner) in other.0 {
            self.at(&key).add_keys(inner);
        }
    }
}

/// Whether the chart or a subchart has the key anywhere that cannot be tied to a path: as `.key` or `"key"` in a
/// template, in its schema, or as `key:` in a comment among its defaults.
pub(super) fn is_mentioned(chart: &Chart, key: &str) -> bool {
    let is_quoted = |before: &[u8], after: &[u8]| before.ends_with(b"\"") && after.starts_with(b"\"");
    let in_template = |before: &[u8], after: &[u8]| before.ends_with(b".") || is_quoted(before, after);
    let in_comment = |before: &[u8], after: &[u8]| {
        after.starts_with(b":") && before.iter().rev().take_while(|&&byte| byte != b'\n').any(|&byte| byte == b'#')
    };
    chart.templates.iter().any(|template| has_word(&template.file.data, key, in_template))
        || chart.schema.as_ref().is_some_and(|schema| has_word(schema.source(), key, is_quoted))
        || chart.values_file.as_ref().is_some_and(|defaults| has_word(defaults, key, in_comment))
        || chart.subcharts().iter().any(|subchart| is_mentioned(subchart, key))
}

/// Whether `word` stands somewhere in `text` where `fits` accepts what is before and after it.
fn has_word(text: &[u8], word: &str, fits: impl Fn(&[u8], &[u8]) -> bool) -> bool {
    memmem::find_iter(text, word).any(|at| {
        let (before, after) = (&text[..at], &text[at + word.len()..]);
        !before.last().into_iter().chain(after.first()).copied().any(is_word_byte) && fits(before, after)
    })
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
