//! Finds the releases of a cluster, with the values that a configuration for each may hold.

use chart::values::{CLOAKED, Cloak, Path, View};
use futures::stream::{self, StreamExt};
use serde_json::Value;

use super::{Live, observe};
use crate::{Error, Session, Warning, abridged, storage};

/// Stands in a generated configuration for a secret.
const LEFT_OUT: &str = "(secret left out)";
const AT_ONCE: usize = 16;
const PATHS_NAMED: usize = 20;
/// From here on, a template prints a number from YAML with an exponent.
const LEAST_WITH_EXPONENT: i64 = 1_000_000;

/// A release that exists.
pub struct Discovered {
    /// Its last revision.
    pub live: Live,
    /// Its values as YAML, with a placeholder for each secret. `None` if it has none.
    pub values: Option<String>,
    /// The numbers that it was given as `--set` gives them, and that YAML would render otherwise.
    pub whole_numbers: Vec<(Path, i64)>,
}

/// At most `limit` releases of `namespace`, or of all if that is empty. One that cannot be read is a warning.
pub async fn discover(
    session: &Session,
    namespace: &str,
    limit: usize,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Discovered>, Error> {
    let read = async |(namespace, name): (String, String)| observe(session, (&namespace, &name), None, None).await;
    let reading: Vec<_> = session.store()?.releases(namespace).await?.into_iter().map(read).collect();
    let (mut outcomes, mut found) = (stream::iter(reading).buffered(AT_ONCE), Vec::new());
    while found.len() < limit
        && let Some(outcome) = outcomes.next().await
    {
        match outcome {
            Err(Error::Records(error @ storage::Error::Corrupt { .. })) => {
                warnings.push(Warning::new("A release is left out", error));
            }
            outcome => found.extend(outcome?.map(|live| describe(live, session.cloak))),
        }
    }
    Ok(found)
}

fn describe(live: Live, cloak: Cloak) -> Discovered {
    let release = &live.record().release;
    // The file is committed, so it never holds more than a plan shows by default.
    let cloak = if cloak == Cloak::Declared { Cloak::Credentials } else { cloak };
    let mut values = View::of(&release.config, &live.private().secrets, cloak, None).cloaked;
    let mut whole_numbers = Vec::new();
    for path in Path::leaves(&values) {
        match path.get_mut(&mut values) {
            Some(Value::String(text)) => *text = text.replace(CLOAKED, LEFT_OUT),
            Some(Value::Number(number)) => {
                let whole = number.as_i64().filter(|whole| was_set_as_whole(*whole, &release.manifest));
                whole_numbers.extend(whole.map(|whole| (path, whole)));
            }
            _ => {}
        }
    }
    let has_values = values.as_object().is_some_and(|entries| !entries.is_empty());
    Discovered { values: has_values.then(|| chart::yaml::write(&values)), whole_numbers, live }
}

/// A record does not tell a whole number from a float, but its manifest may.
fn was_set_as_whole(number: i64, manifest: &str) -> bool {
    let as_float = format!("{:e}", number as f64);
    let mantissa = as_float.split('e').next().unwrap_or_default();
    number.unsigned_abs() >= LEAST_WITH_EXPONENT.unsigned_abs() && !manifest.contains(&format!("{mantissa}e+"))
}

/// Fails if a placeholder would be deployed in place of the secret that it stands for.
pub(super) fn refuse_placeholders(values: &Value) -> Result<(), Error> {
    fn holds_one(value: &Value) -> bool {
        match value {
            Value::String(text) => text.contains(LEFT_OUT),
            Value::Array(items) => items.iter().any(holds_one),
            Value::Object(entries) => entries.values().any(holds_one),
            _ => false,
        }
    }
    if !holds_one(values) {
        return Ok(());
    }
    let paths = Path::leaves(values).into_iter().filter(|path| path.get(values).is_some_and(holds_one));
    Err(Error::LeftOut(abridged(paths, PATHS_NAMED).join(", ")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_large_number_was_whole_unless_the_manifest_shows_an_exponent() {
        for (number, manifest, expected) in
            [(52_428_800, "size: 52428800", true), (52_428_800, "size: 5.24288e+07", false), (80, "port: 80", false)]
        {
            assert_eq!(was_set_as_whole(number, manifest), expected, "{manifest}");
        }
    }

    #[test]
    fn placeholders_are_refused_by_their_paths() {
        assert!(refuse_placeholders(&json!({"a": [CLOAKED]})).is_ok());
        let error = refuse_placeholders(&json!({"a": [1, format!("x://{LEFT_OUT}@y")], "b": LEFT_OUT})).unwrap_err();
        assert!(error.to_string().contains("at a[1], b."), "{error}");
    }
}
