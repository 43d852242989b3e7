//! Removing secrets from text that others wrote: notes, rendered lines, the API server's complaints.

use std::collections::BTreeSet;
use std::ops::{Bound, Range};
use std::sync::OnceLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::classifier::{self, Doubt};
use super::hidden::{Hidden, cloak_parts};
use super::{CLOAKED, Cloak, Findings, SecretData, Secrets};
use crate::values::{Path, path};

/// A shorter secret is removed only where it stands as a word, or hardly any text would survive.
const SHORTEST_FRAGMENT: usize = 6;

/// A shorter part of a text says nothing away from its place.
const SHORTEST_PART: usize = 4;

/// Replaces known secrets in any text with [`CLOAKED`], whether plain, quoted, in base64 or line by line.
#[derive(Clone, Default)]
pub struct Redactor {
    secrets: BTreeSet<String>,
    /// What [`Self::redact_at`] needs to judge a text. `None` if only declared secrets are cloaked.
    findings: Option<Findings>,
    /// Built at the first use, since most redactors are never asked.
    spellings: OnceLock<BTreeSet<String>>,
}

impl Redactor {
    /// A redactor of all that a [`View`](super::View) of the same arguments cloaks.
    pub fn new(values: &Value, secrets: &Secrets, cloak: Cloak) -> Self {
        Self::hiding(values, &Hidden::of(values, secrets, cloak), secrets, cloak)
    }

    pub(super) fn hiding(values: &Value, hidden: &Hidden, secrets: &Secrets, cloak: Cloak) -> Self {
        let findings = (cloak != Cloak::Declared).then(|| secrets.findings.clone().unwrap_or_default());
        let mut redactor = Self { findings, ..Self::default() };
        redactor.add_hidden(values, hidden);
        redactor
    }

    /// Adds the secrets of more values, such as those of the release's last revision.
    pub fn add_values(&mut self, values: &Value, secrets: &Secrets, cloak: Cloak) {
        self.add_hidden(values, &Hidden::of(values, secrets, cloak));
    }

    fn add_hidden(&mut self, values: &Value, Hidden { whole, parts, maps }: &Hidden) {
        whole.iter().filter_map(|(path, _)| path.get(values)).for_each(|secret| self.add_scalars(secret));
        for (path, parts) in parts {
            let text = path.get(values).and_then(Value::as_str).unwrap_or_default();
            parts.iter().filter(|part| part.len() >= SHORTEST_PART).for_each(|part| self.add(&text[part.clone()]));
        }
        let keys = maps.iter().filter_map(|path| path.get(values)?.as_object()).flat_map(|map| map.keys());
        keys.filter(|key| classifier::is_generated(key)).for_each(|key| self.add(key));
    }

    /// Adds what the Secrets of these manifests hold that is no plain text, such as the passwords that a chart draws.
    pub fn add_manifests<'a>(&mut self, manifests: impl IntoIterator<Item = &'a str>) {
        for entry in SecretData::of(manifests).entries() {
            let parts = classifier::doubtful_parts(entry, false).into_iter().map(|part| &entry[part.range]);
            parts.filter(|part| part.len() >= SHORTEST_FRAGMENT).for_each(|part| self.add(part));
        }
    }

    /// Adds one secret.
    pub fn add(&mut self, secret: &str) {
        self.secrets.insert(secret.to_owned());
        self.spellings.take();
    }

    fn add_scalars(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.add(text),
            Value::Number(number) => {
                self.add(&crate::json::to_string(value));
                number.as_f64().into_iter().for_each(|float| self.add(&gotemplate::format::float(float, b'g', None)));
            }
            _ => path::children(value).for_each(|(_, child)| self.add_scalars(child)),
        }
    }

    /// The text without the known secrets.
    pub fn redact(&self, text: &str) -> String {
        cloak_parts(text, self.occurrences(text))
    }

    /// The text without the known secrets, and without all else that is not plainly no secret at this path of the
    /// values or of an object. For an item of `env`, give its name as a key.
    ///
    /// The lines keep their numbers, unless all is cloaked or a known secret spans several.
    pub fn redact_at(&self, path: &Path, text: &str) -> String {
        let mut parts = self.occurrences(text);
        if let Some(findings) = &self.findings {
            match classifier::judge_at(path, text) {
                Some(Doubt::Parts(doubtful)) => {
                    parts.extend(findings.unpublished(text, doubtful).into_iter().map(|part| part.range));
                }
                Some(_) => return CLOAKED.to_owned(),
                None => {}
            }
        }
        cloak_parts(text, parts)
    }

    /// As [`Self::redact_at`], for what a program or a chart printed, such as a log or notes.
    pub fn redact_output(&self, text: &str) -> String {
        self.redact_at(&Path::default(), text)
    }

    /// Where the known secrets are in the text.
    pub(super) fn occurrences(&self, text: &str) -> Vec<Range<usize>> {
        if self.secrets.is_empty() || text.is_empty() {
            return Vec::new();
        }
        let spellings =
            self.spellings.get_or_init(|| self.secrets.iter().flat_map(|secret| spellings(secret)).collect());
        let (mut found, mut at) = (Vec::new(), 0);
        while let Some(next) = text[at..].chars().next() {
            let (before, rest) = text.split_at(at);
            let is_word = |length: usize| {
                !before.ends_with(char::is_alphanumeric) && !rest[length..].starts_with(char::is_alphanumeric)
            };
            if let Some(length) =
                prefixes(spellings, rest).find(|&length| length >= SHORTEST_FRAGMENT || is_word(length))
            {
                found.push(at..at + length);
                at += length;
            } else {
                at += next.len_utf8();
            }
        }
        found
    }
}

/// The lengths of the spellings that `text` begins with, longest first.
fn prefixes(spellings: &BTreeSet<String>, mut text: &str) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        loop {
            // The nearest spelling in order is a prefix, or else shares with the text all that a prefix could.
            let nearest = spellings.range::<str, _>((Bound::Unbounded, Bound::Included(text))).next_back()?;
            let shared = nearest.bytes().zip(text.bytes()).take_while(|(a, b)| a == b).count();
            let is_prefix = shared == nearest.len();
            text = &text[..text.floor_char_boundary(shared - usize::from(is_prefix))];
            if is_prefix {
                return Some(shared);
            }
        }
    })
}

/// The ways in which a secret may turn up.
fn spellings(secret: &str) -> Vec<String> {
    let mut spellings = vec![STANDARD.encode(secret)];
    spellings.extend(inside_base64(secret));
    let lines = secret.lines().map(str::trim).filter(|line| line.contains(char::is_alphanumeric));
    // The password of a login is often used by itself.
    let logins = classifier::doubtful_parts(secret, false).into_iter().map(|part| &secret[part.range]);
    let passwords = logins.chain([secret]).filter_map(|login| Some(login.split_once(':')?.1));
    let passwords = passwords.filter(|password| !password.contains(char::is_whitespace) && !password.starts_with("//"));
    for part in lines.chain([secret.trim()]).chain(passwords) {
        spellings.push(part.to_owned());
        if !part.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            let quoted = [crate::json::to_string(&part.into()), Value::from(part).to_string()];
            let escaped_twice = Value::from(quoted[1].as_str()).to_string();
            spellings.extend(quoted.iter().map(|quoted| quoted[1..quoted.len() - 1].to_owned()));
            spellings.extend([escaped_twice[3..escaped_twice.len() - 3].to_owned(), part.replace('\'', "''")]);
            spellings.push(percent_encoded(part));
        }
    }
    // `toYaml` folds long text at spaces, and escapes what it cannot print.
    if secret.contains(|c: char| c == ' ' || !c.is_ascii_graphic()) {
        let written = crate::yaml::write(&secret.into());
        let pieces = written.lines().map(|line| line.trim().trim_matches(['"', '\'']));
        spellings.extend(pieces.filter(|piece| piece.len() >= SHORTEST_FRAGMENT).map(str::to_owned));
    }
    spellings.retain(|spelling| !spelling.is_empty());
    spellings
}

/// The secret's share of the base64 of a longer text, for each of the three places in a group where it may begin.
fn inside_base64(secret: &str) -> impl Iterator<Item = String> {
    (0..3).filter_map(move |offset: usize| {
        let encoded = STANDARD.encode([&[0; 2][..offset], secret.as_bytes()].concat());
        let own = encoded.get((offset * 8).div_ceil(6)..(offset + secret.len()) * 8 / 6)?;
        (own.len() >= SHORTEST_FRAGMENT).then(|| own.to_owned())
    })
}

/// As the template function `urlquery` gives it.
fn percent_encoded(text: &str) -> String {
    let encode = |byte: u8| match byte {
        b' ' => "+".to_owned(),
        _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    text.bytes().map(encode).collect()
}
