//! Typed models to and from the bytes that Terraform exchanges.

use base64::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::diagnostics::Problem;
use super::proto::DynamicValue;

const MSGPACK_NIL: u8 = 0xc0;

/// Our entry in private state. hashicorp/helm only opens private state that is a JSON object of
/// base64-encoded JSON, so it has that shape, and users can go back.
const PRIVATE_ENTRY: &str = "native_helm";

pub(crate) fn null() -> DynamicValue {
    DynamicValue { msgpack: vec![MSGPACK_NIL] }
}

/// An extension of type 0 with one byte, which is how Terraform writes a value that it knows nothing of.
pub(crate) fn unknown() -> DynamicValue {
    DynamicValue { msgpack: vec![0xd4, 0, 0] }
}

pub(crate) fn is_null(encoded: Option<&DynamicValue>) -> bool {
    encoded.is_none_or(|encoded| matches!(encoded.msgpack[..], [] | [MSGPACK_NIL]))
}

pub(crate) fn decode<T: DeserializeOwned>(encoded: Option<&DynamicValue>) -> Result<T, Problem> {
    // The decoder's own message may quote the value, which may be a secret.
    rmp_serde::from_slice(encoded.map_or(&[MSGPACK_NIL], |encoded| &encoded.msgpack)).map_err(|_| {
        Problem::new("Cannot read Terraform's request", "A value does not have the type that the schema gives it.")
    })
}

pub(crate) fn encode(value: &impl Serialize) -> Result<DynamicValue, Problem> {
    let msgpack = rmp_serde::to_vec_named(value).map_err(|error| Problem::new("Cannot encode the reply", error))?;
    Ok(DynamicValue { msgpack })
}

/// Our part of a resource's private state; the default where another provider wrote it.
pub(crate) fn decode_private<T: DeserializeOwned + Default>(bytes: &[u8]) -> Result<T, Problem> {
    let entries: serde_json::Value = serde_json::from_slice(bytes).unwrap_or_default();
    let Some(entry) = entries[PRIVATE_ENTRY].as_str() else { return Ok(T::default()) };
    let unreadable = |cause: String| {
        let advice = "If a newer version of the provider wrote this state, use that version.";
        Problem::new("Cannot read the resource's private state", format!("{cause}. {advice}"))
    };
    let json = BASE64_STANDARD.decode(entry).map_err(|error| unreadable(error.to_string()))?;
    serde_json::from_slice(&json).map_err(|error| unreadable(error.to_string()))
}

pub(crate) fn encode_private(private: &impl Serialize) -> Result<Vec<u8>, Problem> {
    let json = serde_json::to_vec(private).map_err(|error| Problem::new("Cannot encode private state", error))?;
    Ok(serde_json::json!({ PRIVATE_ENTRY: BASE64_STANDARD.encode(json) }).to_string().into_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_state_round_trips() {
        let bytes = encode_private(&vec![1, 2]).unwrap();
        assert_eq!(bytes, br#"{"native_helm":"WzEsMl0="}"#);
        assert_eq!(decode_private::<Vec<u8>>(&bytes).unwrap(), [1, 2]);
    }

    #[test]
    fn another_providers_private_state_is_empty_to_us() {
        for foreign in ["", "null", r#"{"schema_version":"1"}"#] {
            assert_eq!(decode_private::<Option<u8>>(foreign.as_bytes()).unwrap(), None);
        }
    }

    #[test]
    fn damaged_private_state_is_an_error() {
        assert!(decode_private::<Option<u8>>(br#"{"native_helm":"e30="}"#).is_err());
    }
}
