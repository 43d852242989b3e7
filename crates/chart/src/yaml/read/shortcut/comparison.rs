//! What each of the two readers makes of a text, in a form that tests and fuzz targets can compare.

use super::super::events::{Event, Events, Kind, Style};

/// The event's kind, text and line. Where a collection ends is of no interest.
fn describe(event: &Event) -> Option<String> {
    let line = event.position.line;
    Some(match event.kind {
        Kind::Scalar { text, style, .. } => format!("{line} {} {:?}", style == Style::Plain, str::from_utf8(text)),
        Kind::ListStart { flow } => format!("{line} list {flow}"),
        Kind::MapStart { flow } => format!("{line} map {flow}"),
        Kind::CollectionEnd => "end".into(),
        _ => return None,
    })
}

pub(in crate::yaml::read) fn by_libyaml(text: impl AsRef<[u8]>) -> Option<Vec<String>> {
    let (mut events, mut seen) = (Events::new(text.as_ref()), Vec::new());
    loop {
        let event = events.next().ok()?;
        if matches!(event.kind, Kind::StreamEnd) {
            return Some(seen);
        }
        seen.extend(describe(&event));
    }
}

pub(in crate::yaml::read) fn by_shortcut(text: impl AsRef<[u8]>) -> Option<Vec<String>> {
    let mut seen = Vec::new();
    super::read(text.as_ref(), &mut |event| describe(event).map(|event| seen.push(event)))?;
    Some(seen)
}
