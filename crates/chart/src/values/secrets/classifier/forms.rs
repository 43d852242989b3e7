//! Whether a stretch of text without spaces is plainly no secret.
//!
//! Each word, number and sign in it has a surprise: high for what a generator draws, and below zero for what people
//! write. The stretch is plain if no part of it adds up to much.

use super::identifiers::Identifiers;
use super::shapes::{
    MOST_DIGITS, has_uuid, is_composed_password, is_dressed_word, is_hex, is_number, is_padded_base64, is_quantity,
    is_word_and_year, without_time_format,
};
use super::spelling::{self, Surprise};
use super::tokens::{runs, segments};

/// The most surprise of any part of a plain text.
const MOST_IN_A_PART: Surprise = 170;

/// The most surprise of a plain run of letters and digits, by its least length. Longer runs say more about themselves.
const MOST_IN_A_RUN: [(usize, Surprise); 3] = [(14, 30), (10, 70), (6, 110)];

/// The most surprise of a whole plain text, and of one that mixes both cases with signs, as generated passwords do.
const MOST_IN_ALL: Surprise = 130;
const MOST_IN_A_MIX: Surprise = 70;

/// People abbreviate, so a run in one case and of at most this length counts no more than this.
const ABBREVIATIONS: [(usize, Surprise); 3] = [(3, 40), (4, 60), (7, 80)];

const NEW_SEGMENT: Surprise = 20;
const LONE_LETTER: Surprise = 20;
const DIGIT_AMONG_LETTERS: Surprise = 10;
const SIGN: Surprise = 20;

/// What joins the parts of names, hosts and paths. In a text of one case, it speaks for a name.
const JOINERS: &str = "-_./:";
const JOINER: Surprise = -20;

/// Whether the text is plain. With `is_image`, it stands under a name such as `image` or `tag`.
pub(super) fn is_plain(text: &str, is_image: bool) -> bool {
    if has_uuid(text) || is_padded_base64(text) && !is_wording(text) {
        return false;
    }
    // The options of a Java machine mix cases with signs.
    let text = text.strip_prefix("-XX:").map_or(text, |option| option.trim_start_matches('+'));
    let text = without_time_format(text);
    if is_composed_password(text) || is_dressed_word(text) {
        return false;
    }
    let identifiers = Identifiers::of(text, is_image);
    let mut tally = Tally { is_no_name: has_several_signs(text), ..Tally::default() };
    let is_mixed = tally.is_no_name || has_both_cases(text);
    let mut end = 0;
    for run in runs(text, char::is_alphanumeric) {
        tally.add(signs_surprise(&text[end..run.start], is_mixed));
        end = run.end;
        if !identifiers.is_public(&run) && !tally.add_run(&text[run]) {
            return false;
        }
    }
    tally.add(signs_surprise(&text[end..], is_mixed));
    let most = if is_mixed && has_inner_sign(text) { MOST_IN_A_MIX } else { MOST_IN_ALL };
    tally.worst_part <= MOST_IN_A_PART && tally.total <= most
}

/// Whether the text is random groups too short to tell by themselves, as in `qzxv wjkf pmbt` or `K7QD-92XM-AB3F`.
pub(super) fn is_grouped_code(text: &str) -> bool {
    let groups = || text.split([' ', '-']);
    let length = groups().next().map_or(0, str::len);
    let is_group = |group: &str| group.len() == length && group.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let is_grouped = length >= 4 && groups().count() >= 3 && groups().all(is_group);
    let is_card_number = text.len() > 18 && groups().all(is_number);
    is_grouped && (is_card_number || surprise(text).is_none_or(|surprise| surprise > MOST_IN_A_MIX))
}

/// Whether the text is made of words beyond doubt, so that it cannot be the beginning of a random password.
pub(super) fn is_wording(text: &str) -> bool {
    surprise(text).is_some_and(|surprise| surprise <= -30)
}

/// Whether the text holds something generated beyond doubt.
pub(in crate::values::secrets) fn is_generated(text: &str) -> bool {
    const SHORTEST: usize = 16;
    let is_random = |run: &str| {
        let mut tally = Tally::default();
        !tally.add_run(run) && (is_hex(run) || tally.total > MOST_IN_A_PART)
    };
    has_uuid(text) || runs(text, char::is_alphanumeric).any(|run| run.len() >= SHORTEST && is_random(&text[run]))
}

/// The surprise of the words and numbers, if each is plain by itself.
fn surprise(text: &str) -> Option<Surprise> {
    let mut tally = Tally::default();
    runs(text, char::is_alphanumeric).all(|run| tally.add_run(&text[run])).then_some(tally.total)
}

#[derive(Default)]
struct Tally {
    total: Surprise,
    /// The most surprise of a part that ends here.
    last_part: Surprise,
    worst_part: Surprise,
    /// A short run is then no abbreviation.
    is_no_name: bool,
}

impl Tally {
    fn add(&mut self, surprise: Surprise) {
        self.total += surprise;
        self.last_part = (self.last_part + surprise).max(0);
        self.worst_part = self.worst_part.max(self.last_part);
    }

    /// Adds a run of letters and digits, and tells whether it is plain by itself.
    fn add_run(&mut self, run: &str) -> bool {
        if is_number(run) {
            return run.len() <= MOST_DIGITS;
        }
        if is_hex(run) && run.len() >= 8 {
            return false;
        }
        if is_quantity(run) {
            return true;
        }
        let surprises = segments(run).enumerate().map(|(position, segment)| {
            let own = match segment.len() {
                digits if is_number(segment) => DIGIT_AMONG_LETTERS * (digits as Surprise - 1),
                1 => LONE_LETTER,
                _ => spelling::surprise(segment),
            };
            own + if position > 0 { NEW_SEGMENT } else { 0 }
        });
        let before = self.total;
        match ABBREVIATIONS.iter().find(|(length, _)| run.len() <= *length) {
            Some((_, most)) if !self.is_no_name && !has_both_cases(run) => {
                self.add(surprises.sum::<Surprise>().min(*most))
            }
            _ => surprises.for_each(|surprise| self.add(surprise)),
        }
        let most = MOST_IN_A_RUN.iter().find(|(length, _)| run.len() >= *length);
        most.is_none_or(|(_, most)| self.total - before <= *most) && !is_word_and_year(run)
    }
}

/// A repeated sign counts once, as in `{{` or a ruled line.
fn signs_surprise(signs: &str, is_mixed: bool) -> Surprise {
    let mut signs: Vec<char> = signs.chars().filter(|sign| sign.is_ascii() && !"\"'`\\".contains(*sign)).collect();
    signs.dedup();
    match signs[..] {
        [sign] if !is_mixed && (JOINERS.contains(sign) || ",|".contains(sign)) => JOINER,
        _ => SIGN * signs.iter().filter(|sign| !JOINERS.contains(**sign)).count().min(3) as Surprise,
    }
}

fn has_both_cases(text: &str) -> bool {
    text.contains(char::is_uppercase) && text.contains(char::is_lowercase)
}

/// Whether there are signs that no name, address or list has, and more than a pair of brackets.
fn has_several_signs(text: &str) -> bool {
    const SIGNS: [&str; 14] = ["!", "#", "$", "%", "&", "*", "+", "?", "@", "=", "()", "[]", "{}", "<>"];
    let sign_of = |c: char| SIGNS.iter().position(|sign| sign.contains(c));
    let mut signs = text.chars().filter(char::is_ascii_punctuation).filter_map(sign_of);
    signs.next().is_some_and(|first| signs.any(|sign| sign != first))
}

/// Whether there is a sign besides those of names, and those that stand around a word in prose.
fn has_inner_sign(text: &str) -> bool {
    let inner = text.trim_start_matches(['(', '"', '\'']).trim_end_matches([')', '"', '\'', ',', '.', ';']);
    inner.len() >= 7 && inner.contains(|c: char| c.is_ascii_punctuation() && !"-_./".contains(c))
}
