//! The forms in which values are kept in Terraform's state.

use hmac::{Hmac, Mac};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::hidden::{Hidden, cloak_parts};
use super::{CLOAKED, Cloak, Redactor, Secrecy, Secrets};
use crate::json;
use crate::values::{Path, Step};

/// Values as state holds them. The same values give the same view before and after a trip through a release record.
#[derive(Clone, PartialEq)]
pub struct View {
    /// The values with every secret cloaked.
    pub cloaked: Value,
    /// `cloaked` as compact JSON with sorted keys: `metadata.values`.
    pub json: String,
    /// The same with the real secrets, except write-only and Secret-sourced ones: `merged_values`.
    pub merged_values: String,
    /// Hex SHA-256 of the values: `values_hash`. Write-only values do not enter. Other secrets enter as an HMAC under
    /// the key or, without one, as their cloak.
    pub hash: String,
    /// Whether `hash` would be another with another key.
    pub depends_on_key: bool,
}

impl View {
    /// The view of `values`, in which `secrets` and what `cloak` adds are hidden.
    pub fn of(values: &Value, secrets: &Secrets, cloak: Cloak, key: Option<&[u8]>) -> Self {
        Self::hiding(values, Hidden::of(values, secrets, cloak), key)
    }

    /// The same, and [`Redactor::new`] of them, for the cost of one.
    pub fn with_redactor(values: &Value, secrets: &Secrets, cloak: Cloak, key: Option<&[u8]>) -> (Self, Redactor) {
        let hidden = Hidden::of(values, secrets, cloak);
        let redactor = Redactor::hiding(values, &hidden, secrets, cloak);
        (Self::hiding(values, hidden, key), redactor)
    }

    fn hiding(values: &Value, hidden: Hidden, key: Option<&[u8]>) -> Self {
        let Hidden { whole: mut secrets, parts, maps } = hidden;
        secrets.extend(maps.into_iter().map(|path| (path, Secrecy::Sensitive)));
        let mut cloaked = cloaked_from(Secrecy::Sensitive, values, &secrets);
        for (path, parts) in parts {
            if let Some(Value::String(text)) = path.get_mut(&mut cloaked) {
                *text = cloak_parts(text, parts);
                secrets.insert(path, Secrecy::Sensitive);
            }
        }
        let mut hashed = values.clone();
        let mut depends_on_key = false;
        // Inner paths go first, so that a write-only value is gone before the secret around it is signed.
        for (path, secrecy) in secrets.iter().rev() {
            if secrecy == Secrecy::WriteOnly {
                leave_out(path, &mut hashed);
            } else if let Some(secret) = path.get_mut(&mut hashed) {
                *secret = key
                    .map_or_else(|| path.get(&cloaked).cloned().unwrap_or_default(), |key| signed(secret, key).into());
                depends_on_key = true;
            }
        }
        Self {
            json: json::to_string(&cloaked),
            merged_values: json::to_string(&cloaked_from(Secrecy::FromSecret, values, &secrets)),
            hash: hex::encode(Sha256::digest(json::to_string(&hashed))),
            depends_on_key,
            cloaked,
        }
    }
}

/// The values with all that is at least as secret as `lowest` cloaked.
fn cloaked_from(lowest: Secrecy, values: &Value, secrets: &Secrets) -> Value {
    let mut cloaked = values.clone();
    for (path, _) in secrets.iter().filter(|(_, secrecy)| *secrecy >= lowest) {
        if let Some(secret) = path.get_mut(&mut cloaked) {
            *secret = CLOAKED.into();
        }
    }
    cloaked
}

/// Removes a value and the maps that held nothing else. An item is only blanked, so that the others keep their places.
fn leave_out(path: &Path, values: &mut Value) {
    let mut path = path.clone();
    while let Some(value) = path.get_mut(values) {
        if !matches!(path.steps().last(), Some(Step::Key(_))) {
            *value = if path.steps().is_empty() { Value::Object(Default::default()) } else { Value::Null };
            return;
        }
        path.remove(values);
        path.pop();
        if !path.get(values).and_then(Value::as_object).is_some_and(|parent| parent.is_empty()) {
            return;
        }
    }
}

fn signed(secret: &Value, key: &[u8]) -> String {
    let mut mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    mac.update(json::to_string(secret).as_bytes());
    hex::encode(mac.finalize().into_bytes())
}
