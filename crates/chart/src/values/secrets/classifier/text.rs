//! The parts of a text that are not plainly no secret.

use std::ops::Range;

use super::Part;
use super::assignments::Assignments;
use super::commands::Command;
use super::forms::{is_grouped_code, is_plain, is_wording};
use super::names::{Name, is_stand_in};
use super::tokens::runs;

/// The doubtful parts. They may overlap, and none spans lines.
pub(in crate::values::secrets) fn doubtful_parts(text: &str, is_image: bool) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut assignments = Assignments::default();
    let mut is_in_pem = false;
    for range in runs(text, |c| c != '\n' && c != '\r') {
        let line = &text[range.clone()];
        let mut found = assignments.read(line);
        is_in_pem |= line.contains("-----BEGIN ");
        if is_in_pem || is_grouped_code(line.trim()) {
            found.push(Part::new(line.len() - line.trim_start().len()..line.len()));
            is_in_pem &= !line.contains("-----END ");
        } else {
            found.extend(doubtful_words(line, is_image).into_iter().map(Part::new));
            found.extend(unnamed_passwords(line).map(|range| Part { range, evidence: 0..line.len() }));
        }
        parts.extend(found.into_iter().filter(|part| !part.range.is_empty()).map(|part| part.moved_by(range.start)));
    }
    parts
}

/// The passwords that only their place gives away: in a command, or in a line of PostgreSQL's `.pgpass`.
fn unnamed_passwords(line: &str) -> impl Iterator<Item = Range<usize>> {
    let mut command = Command::default();
    let in_command = runs(line, |c| !c.is_whitespace())
        .filter_map(move |word| Some(word.start + command.read(&line[word.clone()])?..word.end));
    let in_pgpass = match line.splitn(5, ':').collect::<Vec<_>>()[..] {
        [_, "5432" | "*", _, _, password] => Some(line.len() - password.len()..line.len()),
        _ => None,
    };
    in_command.chain(in_pgpass)
}

fn doubtful_words(line: &str, is_image: bool) -> Vec<Range<usize>> {
    // Elsewhere a quote may be a character of a password.
    let is_json = line.contains("\":");
    let (mut doubtful, mut last_name) = (Vec::new(), "");
    for range in runs(line, |c| !(c.is_whitespace() || is_json && c == '"')) {
        let word = &line[range.clone()];
        let (name, value) = split_name(word);
        let start = range.end - value.len();
        doubtful.extend(login(value).map(|login| start + login.start..start + login.end));
        let value_name = if name.is_empty() { last_name } else { name };
        let plain = is_plain(value, is_image) || Name::new(value_name).is_image() && is_plain(value, true);
        if !plain || is_grouped_code(value.trim_matches(['"', '\''])) {
            doubtful.push(start + plain_origin(value)..range.end);
        }
        if word.contains(char::is_alphanumeric) {
            last_name = word;
        }
    }
    doubtful
}

/// Takes `--flag=` or `NAME=` off the front of a word.
fn split_name(word: &str) -> (&str, &str) {
    let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) && is_wording(name);
    match word.split_once('=') {
        Some((name, value)) if is_name(name) && is_plain(name, false) => (name, value),
        _ => ("", word),
    }
}

/// The length of a URL's `scheme://host/`, if that is plain.
fn plain_origin(word: &str) -> usize {
    let Some(host) = word.find("://").map(|scheme| scheme + 3) else { return 0 };
    let end = word[host..].find('/').map(|slash| host + slash + 1);
    end.filter(|&end| !word.contains('@') && is_plain(&word[..end], false)).unwrap_or(0)
}

/// The `user:password` before an `@`, in a URL or in an address such as `user:password@tcp(db)/shop`.
fn login(word: &str) -> Option<Range<usize>> {
    let start = word.find("://").map_or(0, |scheme| scheme + 3);
    let (login, host) = word[start..].rsplit_once('@')?;
    let Some((user, password)) = login.split_once(':') else {
        // A token is often given as the user.
        return (start > 0 && login != "git" && !login.contains(['/', '?'])).then_some(start..start + login.len());
    };
    // People leave a slash in a password unescaped, so only digits before one are taken for a port.
    let is_port = password.split_once(['/', '?']).is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    let is_image = host.starts_with("sha256:") || host.starts_with("sha512:");
    let is_login = !is_port && !is_image && user != "mailto" && !is_stand_in(password);
    is_login.then_some(start..start + login.len())
}
