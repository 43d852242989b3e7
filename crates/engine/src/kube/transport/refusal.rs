//! From a failed response to an error that is typed, short and free of secrets.

use serde_json::Value;

use super::Request;
use crate::kube::{Error, Reason};

const LONGEST_MESSAGE: usize = 1200;
/// A rejected value longer than this is a whole object, which hides the cause and may hold secrets.
const LONGEST_ECHO: usize = 120;
const INVALID_VALUE: &str = "Invalid value: ";
/// A shorter secret cannot be told from the words around it.
const SHORTEST_SECRET: usize = 4;

/// The error for a response with this status code and body.
pub(super) fn refusal(request: &Request, code: u16, body: &[u8]) -> Error {
    let status = serde_json::from_slice::<Value>(body).ok().filter(|status| status["kind"] == "Status");
    let said = status.as_ref().map(explanation).unwrap_or_default();
    let reason = reason(code, status.as_ref());
    let phrase = http::StatusCode::from_u16(code).map_or_else(|_| code.to_string(), |code| code.to_string());
    let message = match reason {
        Reason::Unauthorized => format!("{phrase}: the cluster did not accept the credentials; they may have expired"),
        _ if said.is_empty() => format!("the server answered {phrase}"),
        Reason::Forbidden | Reason::Unavailable => format!("{phrase}: {said}"),
        _ => said,
    };
    Error::Refused { action: request.action.clone(), reason, message: shorten(scrub(message, &request.secrets)) }
}

fn reason(code: u16, status: Option<&Value>) -> Reason {
    let field = |name: &str| status.and_then(|status| status[name].as_str()).unwrap_or_default();
    match code {
        401 => Reason::Unauthorized,
        403 => Reason::Forbidden,
        404 if field("reason") == "NotFound" => Reason::NotFound,
        409 if field("reason") == "AlreadyExists" => Reason::AlreadyExists,
        409 => Reason::Conflict,
        410 => Reason::Expired,
        400 | 413 | 422 => Reason::Invalid,
        405 | 415 => Reason::Unsupported,
        // These two have no reason of their own in Kubernetes' `Status`; only their words set them apart.
        500 if field("message").contains("failed calling webhook") => Reason::WebhookDown,
        500 if field("message").starts_with("failed to create typed patch object") => Reason::Invalid,
        408 | 429 | 500 | 502..=599 => Reason::Unavailable,
        _ => Reason::Other,
    }
}

fn explanation(status: &Value) -> String {
    let causes = status["details"]["causes"].as_array().filter(|_| status["reason"] == "Invalid");
    let lines: Vec<_> = causes
        .into_iter()
        .flatten()
        .filter_map(|cause| {
            let message = without_long_echo(cause["message"].as_str()?);
            Some(cause["field"].as_str().map_or(message.clone(), |field| format!("{field}: {message}")))
        })
        .collect();
    if lines.is_empty() { status["message"].as_str().unwrap_or_default().to_owned() } else { lines.join("; ") }
}

/// Drops the value from `Invalid value: VALUE: why`, where it is long.
fn without_long_echo(message: &str) -> String {
    let Some(rest) = message.strip_prefix(INVALID_VALUE) else { return message.to_owned() };
    let mut values = serde_json::Deserializer::from_str(rest).into_iter::<serde::de::IgnoredAny>();
    let end = match values.next() {
        Some(Ok(_)) => values.byte_offset(),
        // Older servers print Go's syntax.
        _ => rest.rfind("}: ").map_or(0, |at| at + 1),
    };
    if end > LONGEST_ECHO { format!("Invalid value{}", &rest[end..]) } else { message.to_owned() }
}

pub(super) fn scrub(message: String, secrets: &[String]) -> String {
    let mut secrets: Vec<_> = secrets.iter().filter(|secret| secret.len() >= SHORTEST_SECRET).collect();
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    secrets.into_iter().fold(message, |message, secret| message.replace(secret, "(sensitive value)"))
}

/// Cuts between words, so that no half of a secret is left for a redactor to miss.
fn shorten(mut message: String) -> String {
    if message.len() > LONGEST_MESSAGE {
        let end = message[..message.floor_char_boundary(LONGEST_MESSAGE)].rfind(' ').unwrap_or(0);
        message.replace_range(end.., " …");
    }
    message
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn refused(code: u16, mut status: Value) -> Error {
        status["kind"] = "Status".into();
        let mut request = Request::get("/", "create Secret/s");
        request.secrets = vec!["hunter2".into()];
        refusal(&request, code, status.to_string().as_bytes())
    }

    #[test]
    fn only_kubernetes_own_not_found_is_definite() {
        assert!(refused(404, json!({"reason": "NotFound"})).is_absent());
        assert!(!refusal(&Request::get("/", "read"), 404, b"<html>no such route</html>").is_absent());
    }

    #[test]
    fn an_echoed_object_is_dropped_and_its_cause_kept() {
        let filler = "x".repeat(200);
        for echo in [json!({"env": filler}).to_string(), format!("core.PodSpec{{Env:{filler:?}}}")] {
            let cause =
                json!({"field": "spec.template", "message": format!("Invalid value: {echo}: field is immutable")});
            let error = refused(422, json!({"reason": "Invalid", "details": {"causes": [cause]}}));
            assert_eq!(error.to_string(), "cannot create Secret/s: spec.template: Invalid value: field is immutable");
        }
    }

    #[test]
    fn a_secrets_data_is_never_repeated_and_length_is_bounded() {
        let error = refused(400, json!({"message": format!("denied: hunter2 {}", "é ".repeat(2000))})).to_string();
        assert!(error.contains("denied: (sensitive value)") && error.len() < LONGEST_MESSAGE + 50, "{error}");
    }
}
