//! How much a run of letters is spelled like a word.
//!
//! A model of which letter follows which two is learned from `words.txt`. It knows unseen words and names by their
//! spelling, and finds random letters surprising.

use std::collections::HashSet;
use std::sync::LazyLock;

/// Tenths of a bit. Whole numbers keep a verdict the same on every machine.
pub(super) type Surprise = i64;

/// What one letter takes to write down if all 26 are as likely.
const RANDOM_LETTER: Surprise = 47;

/// What a letter of a listed word counts, and of a language that the list knows nothing of.
const KNOWN_LETTER: Surprise = -10;

/// The letters, after 0 for the edge of a word.
const SYMBOLS: usize = 27;

static MODEL: LazyLock<Model> = LazyLock::new(|| Model::learn(include_str!("words.txt")));

struct Model {
    words: HashSet<&'static str>,
    /// By [`trigrams`] index.
    costs: Vec<Surprise>,
}

/// How much less likely the letters are as a word than as random ones. It is negative for most words.
pub(super) fn surprise(letters: &str) -> Surprise {
    let word = letters.to_ascii_lowercase();
    let length = word.chars().count() as Surprise;
    if !word.is_ascii() || MODEL.words.contains(word.as_str()) {
        // Two random letters often make a word.
        return if length > 2 { KNOWN_LETTER * length } else { 0 };
    }
    trigrams(&word).map(|trigram| MODEL.costs[trigram]).sum::<Surprise>() - RANDOM_LETTER * length
}

impl Model {
    fn learn(list: &'static str) -> Self {
        let words: HashSet<_> = list.split_ascii_whitespace().collect();
        let mut counts = [1, 2, 3].map(|length| vec![0.0; SYMBOLS.pow(length)]);
        for trigram in words.iter().flat_map(|word| trigrams(word)) {
            for table in &mut counts {
                let index = trigram % table.len();
                table[index] += 1.0;
            }
        }
        let chances = counts.iter().fold(vec![1.0 / SYMBOLS as f64], |shorter, table| smoothed(table, &shorter));
        Self { words, costs: chances.iter().map(|chance| (chance.log2() * -10.0).round() as Surprise).collect() }
    }
}

/// The chance of each symbol after each context, by Witten-Bell smoothing over the chances after `shorter` contexts.
fn smoothed(counts: &[f64], shorter: &[f64]) -> Vec<f64> {
    let mut chances = Vec::with_capacity(counts.len());
    for context in counts.chunks(SYMBOLS) {
        let total: f64 = context.iter().sum();
        let kinds = context.iter().filter(|count| **count > 0.0).count().max(1) as f64;
        for count in context {
            chances.push((count + kinds * shorter[chances.len() % shorter.len()]) / (total + kinds));
        }
    }
    chances
}

/// Each letter of a lower-case word, and its end, with the two symbols before it, as a number in base [`SYMBOLS`].
fn trigrams(word: &str) -> impl Iterator<Item = usize> {
    let symbols = word.bytes().map(|letter| usize::from(letter - b'a') + 1).chain([0]);
    symbols.scan(0, |trigram, symbol| {
        *trigram = (*trigram * SYMBOLS + symbol) % SYMBOLS.pow(3);
        Some(*trigram)
    })
}
