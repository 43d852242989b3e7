//! `html`, `js` and `urlquery`.

use crate::format::{self, is_printable, letters};
use crate::{Result, Value};

/// The arguments as `print` joins them, except that nil reads as it does in an action.
fn joined(arguments: &[Value]) -> Result<Vec<u8>> {
    let visible = |argument: &Value| if argument.is_nil() { format::NO_VALUE.into() } else { argument.clone() };
    format::sprint(&arguments.iter().map(visible).collect::<Vec<_>>())
}

pub(super) fn html(arguments: &[Value]) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    for byte in joined(arguments)? {
        match byte {
            0 => out.extend("\u{fffd}".bytes()),
            b'"' => out.extend(b"&#34;"),
            b'\'' => out.extend(b"&#39;"),
            b'&' => out.extend(b"&amp;"),
            b'<' => out.extend(b"&lt;"),
            b'>' => out.extend(b"&gt;"),
            _ => out.push(byte),
        }
    }
    Ok(out)
}

pub(super) fn js(arguments: &[Value]) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    for (letter, bytes) in letters(&joined(arguments)?) {
        match letter {
            Some('\\' | '\'' | '"') => out.extend([b'\\', bytes[0]]),
            Some(letter) if "<>&=".contains(letter) || letter != '\x7f' && !is_printable(letter) => {
                out.extend(format!("\\u{:04X}", u32::from(letter)).bytes());
            }
            _ => out.extend(bytes),
        }
    }
    Ok(out)
}

pub(super) fn url_query(arguments: &[Value]) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    for byte in joined(arguments)? {
        match byte {
            b' ' => out.push(b'+'),
            _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => out.push(byte),
            _ => out.extend([b'%'].into_iter().chain(format::hex_pair(byte, true))),
        }
    }
    Ok(out)
}
