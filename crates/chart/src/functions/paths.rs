//! Paths with slashes. The `os` forms are the same, so a chart renders alike on every system.

use bstr::ByteSlice;
use gotemplate::{Functions, Str};

use super::AddAll;

pub(super) fn register(functions: &mut Functions) {
    functions
        .add_all(&["base", "osBase"], |path: Str| Str::from(base(&path)))
        .add_all(&["dir", "osDir"], |path: Str| clean(split(&path).0))
        .add_all(&["clean", "osClean"], |path: Str| clean(&path))
        .add_all(&["ext", "osExt"], |path: Str| {
            let name = split(&path).1;
            Str::from(&name[name.rfind_byte(b'.').unwrap_or(name.len())..])
        })
        .add_all(&["isAbs", "osIsAbs"], |path: Str| path.starts_with(b"/"));
}

/// Splits after the last slash.
fn split(path: &[u8]) -> (&[u8], &[u8]) {
    path.split_at(path.rfind_byte(b'/').map_or(0, |slash| slash + 1))
}

fn base(path: &[u8]) -> &[u8] {
    let name = path.rsplit_str("/").find(|name| !name.is_empty());
    name.unwrap_or(if path.is_empty() { b"." } else { b"/" })
}

fn clean(path: &[u8]) -> Vec<u8> {
    let is_rooted = path.starts_with(b"/");
    let mut names: Vec<&[u8]> = Vec::new();
    for name in path.split_str("/") {
        match name {
            b"" | b"." => {}
            b".." if is_rooted || names.last().is_some_and(|last| *last != b"..") => _ = names.pop(),
            _ => names.push(name),
        }
    }
    let start: &[u8] = match (is_rooted, names.is_empty()) {
        (true, _) => b"/",
        (false, true) => b".",
        (false, false) => b"",
    };
    [start, &names.join(&b'/')].concat()
}
