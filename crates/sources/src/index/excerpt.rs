//! Cuts one chart's versions out of a block-style index, by indentation alone.
//!
//! It gives up at anything that indentation cannot settle, and the caller then parses the whole file. An alias
//! whose anchor was cut away, or a quoted text that was cut in two, makes the excerpt fail to parse, to the same end.

/// The fields of a version that are kept.
const KEPT: [&[u8]; 3] = [b"version", b"urls", b"digest"];

pub(super) enum Excerpt {
    /// A YAML list of the chart's versions.
    Versions(Vec<u8>),
    OtherCharts(Vec<String>),
}

#[derive(Clone, Copy)]
struct Line<'a> {
    indent: usize,
    /// What follows the indentation, without the line break.
    text: &'a [u8],
}

impl Line<'_> {
    fn is_item(&self) -> bool {
        self.text == b"-" || self.text.starts_with(b"- ")
    }
}

pub(super) fn of(index: &[u8], chart: &str) -> Option<Excerpt> {
    let mut lines = lines(index).skip_while(|line| line.indent == 0 && line.text == b"---").peekable();
    loop {
        let line = lines.next()?;
        if line.indent == 0 && key_and_value(line.text)? == (b"entries", b"") {
            break;
        }
    }
    let depth = lines.peek().filter(|line| line.indent > 0 && !line.is_item())?.indent;
    let (mut names, mut own_lines, mut inside) = (Vec::new(), None, false);
    for line in lines {
        if line.indent > depth || (line.indent == depth && line.is_item()) {
            own_lines.iter_mut().filter(|_| inside).for_each(|own: &mut Vec<_>| own.push(line));
            continue;
        }
        let (name, value) = key_and_value(line.text)?;
        if line.indent == 0 {
            break;
        }
        inside = name == chart.as_bytes();
        let is_plain_list = value.is_empty() || (!inside && value == b"[]");
        if line.indent != depth || !is_plain_list || (inside && own_lines.replace(Vec::new()).is_some()) {
            return None;
        }
        names.push(name);
    }
    Some(match own_lines {
        Some(lines) => Excerpt::Versions(kept_fields(&lines)?),
        None => Excerpt::OtherCharts(names.into_iter().map(|name| String::from_utf8_lossy(name).into()).collect()),
    })
}

/// Rewrites a list of maps with only the fields in [`KEPT`].
fn kept_fields(lines: &[Line<'_>]) -> Option<Vec<u8>> {
    let item_depth = lines.first().filter(|line| line.is_item())?.indent;
    let (mut yaml, mut field_depth, mut keep) = (Vec::new(), 0, false);
    for &(mut line) in lines {
        if line.indent == item_depth && line.is_item() {
            let first_field = line.text[1..].trim_ascii_start();
            field_depth = line.indent + line.text.len() - first_field.len();
            line = Line { indent: field_depth, text: first_field };
            key_and_value(line.text)?;
            yaml.extend_from_slice(b"-\n");
        }
        if line.indent < field_depth {
            return None;
        }
        if line.indent == field_depth && !line.is_item() {
            keep = KEPT.contains(&key_and_value(line.text)?.0);
        }
        if keep {
            yaml.resize(yaml.len() + line.indent, b' ');
            yaml.extend_from_slice(line.text);
            yaml.push(b'\n');
        }
    }
    Some(yaml)
}

/// Every line that is neither blank nor a comment.
fn lines(text: &[u8]) -> impl Iterator<Item = Line<'_>> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', text).chain([text.len()]).filter_map(move |end| {
        let line = text[start..end].trim_ascii_end();
        start = end + 1;
        let indent = line.iter().position(|byte| *byte != b' ')?;
        (line[indent] != b'#').then(|| Line { indent, text: &line[indent..] })
    })
}

/// Splits `key: value`, if the key is a simple word, bare or quoted.
fn key_and_value(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (key, rest) = text.split_at(memchr::memchr(b':', text)?);
    let key = match key {
        [b'"', word @ .., b'"'] | [b'\'', word @ .., b'\''] => word,
        word => word,
    };
    let is_word = !key.is_empty() && key.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_./".contains(byte));
    (is_word && matches!(rest, [b':'] | [b':', b' ', ..])).then(|| (key, rest[1..].trim_ascii_start()))
}
