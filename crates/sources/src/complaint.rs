//! What a program wrote to standard error, as a message may repeat it.

/// How much of a program's complaint an error repeats, in characters.
const QUOTED: usize = 600;

/// The start of what a program wrote to standard error, without the credentials that it was given.
pub(crate) fn quote(complaint: &[u8], secrets: &[Option<&str>]) -> String {
    let mut text = String::from_utf8_lossy(complaint).into_owned();
    for secret in secrets.iter().flatten().filter(|secret| !secret.is_empty()) {
        text = text.replace(secret, "(sensitive value)");
    }
    text.trim().chars().take(QUOTED).collect()
}
