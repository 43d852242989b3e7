//! What the Secrets of a manifest hold, and which values are in it.

use std::collections::{BTreeSet, HashSet};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use serde_json::Value;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::encodings::{decodings, from_base64};
use crate::render::split_documents;
use crate::values::Path;
use crate::{json, yaml};

/// A text of this many letters and digits is found anywhere, and a shorter one only as whole words.
const DISTINCTIVE: usize = 8;

/// Shorter texts and numbers turn up by chance, so they are found only as a whole entry.
const SHORTEST_TEXT: usize = 3;
const SHORTEST_NUMBER: usize = 4;

/// The entries of the Secrets in some manifests, out of their base64.
#[derive(Default)]
pub(crate) struct SecretData(BTreeSet<String>);

impl SecretData {
    pub(crate) fn of<'a>(manifests: impl IntoIterator<Item = &'a str>) -> Self {
        let mut data = Self::default();
        for document in manifests.into_iter().flat_map(split_documents).filter(|document| may_be_secret(document)) {
            match yaml::read_manifest(document) {
                Ok(object) => data.add_object(&object),
                // The error will quote its lines.
                Err(_) => data.0.extend([document.to_owned()]),
            }
        }
        data
    }

    fn add_object(&mut self, object: &Value) {
        object["items"].as_array().into_iter().flatten().for_each(|item| self.add_object(item));
        if object["kind"] != "Secret" {
            return;
        }
        let entries = |field: &str| object[field].as_object().into_iter().flat_map(|entries| entries.values());
        self.0.extend(entries("stringData").map(text_of));
        self.0.extend(entries("data").map(text_of).map(|entry| from_base64(&entry).unwrap_or(entry)));
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// The paths of the texts and numbers that the Secrets hold, or hold a part of, each with whether it
    /// is an entry by itself.
    pub(super) fn find(&self, values: &Value) -> Vec<(Path, bool)> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let candidate = |path: Path| Some((Candidate::of(path.get(values)?)?, path));
        let candidates: Vec<_> = Path::leaves(values).into_iter().filter_map(candidate).collect();
        let decoded: Vec<_> = self.entries().flat_map(decodings).collect();
        let entries: HashSet<_> = decoded.iter().map(|entry| entry.trim()).collect();
        let haystacks: HashSet<_> = entries.iter().map(|entry| words(entry)).collect();
        let needles = candidates.iter().flat_map(|(candidate, _)| candidate.needles());
        let found = occurring(needles.collect(), haystacks.iter().map(String::as_str));

        // A chart may write only a part of a value, such as what follows a colon.
        let wholes: HashSet<_> = candidates.iter().map(|(candidate, _)| &candidate.words).collect();
        let is_part = |entry: &&String| entry.trim().len() >= DISTINCTIVE && !wholes.contains(entry);
        let parts = searcher(haystacks.iter().filter(is_part));
        let hashes =
            haystacks.iter().flat_map(|words| words.split(' ')).filter(|word| matches!(word.len(), 40 | 64 | 128));
        let hashes: HashSet<_> = hashes.filter_map(|hash| hex::decode(hash).ok()).collect();
        let is_hashed = |text: &str| {
            !hashes.is_empty()
                && [&Sha1::digest(text)[..], &Sha256::digest(text), &Sha512::digest(text)]
                    .iter()
                    .any(|hash| hashes.contains(*hash))
        };
        let held = |(candidate, path): &(Candidate, Path)| {
            let is_entry = entries.contains(candidate.text.trim()) || is_hashed(&candidate.text);
            (is_entry || candidate.is_in(&found) || parts.is_match(&candidate.words)).then(|| (path.clone(), is_entry))
        };
        candidates.iter().filter_map(held).collect()
    }
}

/// Whether `Secret` follows `kind` somewhere, which spares reading all other documents.
fn may_be_secret(document: &str) -> bool {
    document.match_indices("kind").any(|(at, kind)| {
        let rest = document[at + kind.len()..].trim_start_matches(|c: char| !c.is_alphanumeric());
        rest.strip_prefix("Secret").is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
    })
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| json::to_string(value), str::to_owned)
}

/// A value, in the forms in which it is looked for.
struct Candidate {
    text: String,
    words: String,
    /// Any one of these gives it away.
    wholes: Vec<String>,
    /// Its lines, and the text around its expressions: `tpl` and `fromYaml` keep only those.
    pieces: Vec<String>,
}

impl Candidate {
    fn of(value: &Value) -> Option<Self> {
        let (text, printed) = match value {
            Value::String(text) if !matches!(text.trim(), "" | "true" | "false") => (text.clone(), None),
            Value::Number(number) => (json::to_string(value), number.as_f64().filter(|_| number.is_f64())),
            _ => return None,
        };
        let printed = printed.map(|float| gotemplate::format::float(float, b'g', None));
        let wholes = [Some(&text), printed.as_ref()].into_iter().flatten().filter_map(|text| needle(text)).collect();
        let literal = text.split("{{").map(|piece| piece.rsplit("}}").next().unwrap_or_default());
        let pieces = literal.flat_map(str::lines).filter_map(needle).collect();
        Some(Self { words: words(&text), text, wholes, pieces })
    }

    fn needles(&self) -> impl Iterator<Item = &str> {
        self.wholes.iter().chain(&self.pieces).map(String::as_str)
    }

    fn is_in(&self, found: &HashSet<&str>) -> bool {
        let all: usize = self.pieces.iter().map(String::len).sum();
        let held: usize = self.pieces.iter().filter(|piece| found.contains(piece.as_str())).map(String::len).sum();
        self.wholes.iter().any(|whole| found.contains(whole.as_str())) || held >= DISTINCTIVE && 2 * held >= all
    }
}

/// The words in lower case, each between spaces. Quoting, indenting and folding change nothing of that.
fn words(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(" ".to_owned(), |all, word| all + &word.to_lowercase() + " ")
}

fn needle(text: &str) -> Option<String> {
    let words = words(text);
    let shortest = if words.contains(char::is_alphabetic) { SHORTEST_TEXT } else { SHORTEST_NUMBER };
    match words.chars().filter(|c| *c != ' ').count() {
        DISTINCTIVE.. => Some(words.trim().to_owned()),
        length => (length >= shortest).then_some(words),
    }
}

/// The needles that are in one of the haystacks.
fn occurring<'a, 'b>(needles: HashSet<&'a str>, haystacks: impl Iterator<Item = &'b str>) -> HashSet<&'a str> {
    let needles = Vec::from_iter(needles);
    let searcher = searcher(&needles);
    haystacks
        .flat_map(|haystack| searcher.find_overlapping_iter(haystack))
        .map(|found| needles[found.pattern()])
        .collect()
}

pub(super) fn searcher(needles: impl IntoIterator<Item = impl AsRef<[u8]>>) -> AhoCorasick {
    let searcher = AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(needles);
    searcher.expect("values and manifests are far smaller than the searcher's limit of 2 GiB")
}
