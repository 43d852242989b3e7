//! Reads the files of a `.tgz`, in memory.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

use super::assemble::{Budget, too_large, without_mark};
use super::{File, LoadError, MAX_CHART_BYTES, MAX_ENTRIES};

/// The most that a chart's archives may inflate to, with room for each entry's headers. It bounds what the tar reader
/// takes in by itself, such as an endless file name.
const MAX_STREAM_BYTES: u64 = MAX_CHART_BYTES + MAX_ENTRIES as u64 * 1024;

pub(super) fn read(packed: impl Read, budget: &mut Budget) -> Result<Vec<File>, LoadError> {
    let allowed = MAX_STREAM_BYTES - budget.inflated;
    let mut archive = tar::Archive::new(MultiGzDecoder::new(packed).take(allowed));
    let files = read_entries(&mut archive, budget);
    let left = archive.into_inner().limit();
    budget.inflated += allowed - left;
    if left == 0 { Err(too_large()) } else { files }
}

fn read_entries(archive: &mut tar::Archive<impl Read>, budget: &mut Budget) -> Result<Vec<File>, LoadError> {
    let mut files = Vec::new();
    let mut buffer = Vec::new();
    for entry in archive.entries().map_err(broken)? {
        let mut entry = entry.map_err(broken)?;
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        budget.admit(&path, entry.size())?;
        let kind = entry.header().entry_type();
        if kind.is_dir() || kind.is_pax_global_extensions() || path.ends_with('/') {
            continue;
        }
        let name = name_in_chart(&path).map_err(|cause| LoadError::in_file(&path, cause))?;
        buffer.clear();
        if entry.read_to_end(&mut buffer).map_err(broken)? as u64 != entry.size() {
            return Err(LoadError::Archive("it is cut short".into()));
        }
        files.push(File { name, data: without_mark(&buffer) });
    }
    if files.is_empty() { Err(LoadError::Archive("it holds no files".into())) } else { Ok(files) }
}

fn broken(cause: io::Error) -> LoadError {
    // The tar reader quotes the bytes of a header that it cannot read.
    LoadError::Archive(cause.to_string().chars().take_while(|letter| !letter.is_control()).take(200).collect())
}

/// The path below the archive's one top folder, without `.` and `..`.
fn name_in_chart(path: &str) -> Result<String, &'static str> {
    const OUTSIDE: &str = "the file lies outside the chart's folder in the archive";
    const ABSOLUTE: &str = "an archive must not hold an absolute path";
    let separator = if path.contains('\\') { '\\' } else { '/' };
    let (top, below) = path.split_once(separator).ok_or(OUTSIDE)?;
    let below = below.replace(separator, "/");
    if top.is_empty() || below.starts_with('/') {
        return Err(ABSOLUTE);
    }
    let mut parts = Vec::new();
    for part in below.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match part {
            ".." => drop(parts.pop().ok_or(OUTSIDE)?),
            part => parts.push(part),
        }
    }
    let name = parts.join("/");
    match name.as_bytes() {
        [] | [b'.', b'.', ..] => Err(OUTSIDE),
        _ if matches!(top, ".." | "Chart.yaml") => Err(OUTSIDE),
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => Err(ABSOLUTE),
        _ => Ok(name),
    }
}
