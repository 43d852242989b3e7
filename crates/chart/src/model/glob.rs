//! The two wildcard dialects that Helm uses. Matching never backtracks, so no pattern is slow.

use std::iter::Peekable;
use std::str::Chars;

const MAX_BRACE_DEPTH: usize = 100;

type Input<'a> = Peekable<Chars<'a>>;

/// A compiled pattern for paths with `/` between their parts.
pub(crate) struct Glob(Vec<Token>);

enum Token {
    /// One character, which is in one of the ranges unless `negated`.
    One {
        ranges: Vec<(char, char)>,
        negated: bool,
    },
    Literal(char),
    Run {
        crosses_slashes: bool,
    },
    Either(Vec<Vec<Token>>),
}

impl Glob {
    /// Go's `filepath.Match`, for `.helmignore` and `--show-only`: `*`, `?`, `[^a-cx]` and `\`.
    pub(crate) fn path(pattern: &str) -> Option<Self> {
        let mut input = pattern.chars().peekable();
        let mut tokens = Vec::new();
        while let Some(letter) = input.next() {
            tokens.push(if letter == '[' { path_class(&mut input)? } else { simple_token(letter, &mut input)? });
        }
        Some(Self(tokens))
    }

    /// The dialect of `.Files.Glob`: also `**` and `{a,b}`, and a class is `[!abc]` or one range such as `[a-c]`.
    /// As in Helm, a malformed pattern matches everything.
    pub(crate) fn files(pattern: &str) -> Self {
        let tokens = sequence(&mut pattern.chars().peekable(), 0);
        Self(tokens.map_or_else(|| vec![Token::Run { crosses_slashes: true }], with_overlapping_ends))
    }

    pub(crate) fn matches(&self, path: &str) -> bool {
        let text: Vec<char> = path.chars().collect();
        let mut reached = vec![false; text.len() + 1];
        reached[0] = true;
        advance(&self.0, &text, &mut reached);
        reached[text.len()]
    }
}

/// Moves `reached`, the set of positions in `text` that the pattern so far can end at, past `tokens`.
fn advance(tokens: &[Token], text: &[char], reached: &mut [bool]) {
    for token in tokens {
        match token {
            Token::Literal(wanted) => step(text, reached, |letter| letter == *wanted),
            Token::One { ranges, negated } => {
                step(text, reached, |letter| {
                    ranges.iter().any(|range| (range.0..=range.1).contains(&letter)) != *negated
                });
            }
            Token::Run { crosses_slashes } => {
                for (at, letter) in text.iter().enumerate() {
                    reached[at + 1] |= reached[at] && (*crosses_slashes || *letter != '/');
                }
            }
            Token::Either(choices) => {
                let start = reached.to_vec();
                reached.fill(false);
                for choice in choices {
                    let mut ends = start.clone();
                    advance(choice, text, &mut ends);
                    reached.iter_mut().zip(ends).for_each(|(any, this)| *any |= this);
                }
            }
        }
        if !reached.contains(&true) {
            return;
        }
    }
}

fn step(text: &[char], reached: &mut [bool], accepts: impl Fn(char) -> bool) {
    for (at, letter) in text.iter().enumerate().rev() {
        reached[at + 1] = reached[at] && accepts(*letter);
    }
    reached[0] = false;
}

fn simple_token(letter: char, input: &mut Input) -> Option<Token> {
    Some(match letter {
        '*' => Token::Run { crosses_slashes: false },
        '?' => Token::One { ranges: vec![('/', '/')], negated: true },
        '\\' => Token::Literal(input.next()?),
        letter => Token::Literal(letter),
    })
}

fn path_class(input: &mut Input) -> Option<Token> {
    let member = |input: &mut Input| match input.next()? {
        '-' | ']' => None,
        '\\' => input.next(),
        letter => Some(letter),
    };
    let negated = input.next_if_eq(&'^').is_some();
    let mut ranges = Vec::new();
    while ranges.is_empty() || input.next_if_eq(&']').is_none() {
        let low = member(input)?;
        ranges.push((low, if input.next_if_eq(&'-').is_some() { member(input)? } else { low }));
    }
    Some(Token::One { ranges, negated })
}

/// The tokens up to the end of the pattern or, inside `depth` braces, of the choice.
fn sequence(input: &mut Input, depth: usize) -> Option<Vec<Token>> {
    let mut tokens = Vec::new();
    while let Some(letter) = input.next_if(|letter| depth == 0 || !matches!(letter, ',' | '}')) {
        tokens.push(match letter {
            '*' if input.next_if_eq(&'*').is_some() => Token::Run { crosses_slashes: true },
            '[' => files_class(input)?,
            '{' if depth == MAX_BRACE_DEPTH => return None,
            '{' => {
                let mut choices = vec![sequence(input, depth + 1)?];
                while input.next() == Some(',') {
                    choices.push(sequence(input, depth + 1)?);
                }
                Token::Either(choices)
            }
            '\\' if input.peek().is_none() => break,
            letter => simple_token(letter, input)?,
        });
    }
    Some(tokens)
}

fn files_class(input: &mut Input) -> Option<Token> {
    let negated = input.next_if_eq(&'!').is_some();
    let mut letter = input.next().filter(|letter| *letter != ']')?;
    if input.next_if_eq(&'-').is_some() {
        let high = input.next().filter(|high| letter <= *high)?;
        return input.next_if_eq(&']').map(|_| Token::One { ranges: vec![(letter, high)], negated });
    }
    let mut ranges = Vec::new();
    while letter != ']' {
        let member = if letter == '\\' { input.next()? } else { letter };
        ranges.push((member, member));
        letter = input.next()?;
    }
    Some(Token::One { ranges, negated })
}

/// Helm tests the two ends of `prefix**suffix` separately, so `a/**/b` also matches `a/b`.
fn with_overlapping_ends(tokens: Vec<Token>) -> Vec<Token> {
    let literal = |token: &Token| if let Token::Literal(letter) = token { Some(*letter) } else { None };
    let mut halves = tokens.split(|token| matches!(token, Token::Run { crosses_slashes: true }));
    let mut half = || halves.next()?.iter().map(literal).collect::<Option<Vec<char>>>();
    let (Some(prefix), Some(suffix)) = (half(), half()) else { return tokens };
    if prefix.len() + 1 + suffix.len() != tokens.len() {
        return tokens;
    }
    let overlaps = (1..=suffix.len()).filter(|&shared| prefix.ends_with(&suffix[..shared]));
    let joined = overlaps.map(|shared| prefix.iter().chain(&suffix[shared..]).copied().map(Token::Literal).collect());
    vec![Token::Either(joined.chain([tokens]).collect())]
}
