//! Recognising credentials by their name or form.

use serde_json::Value;

use crate::values::{Path, Step, path};

const CREDENTIAL_ENDINGS: [&str; 10] = [
    "password",
    "token",
    "secret",
    "secretkey",
    "apikey",
    "accesskey",
    "privatekey",
    "credentials",
    "dsn",
    "connectionstring",
];

/// Keys that end like a credential's, but name a Kubernetes Secret.
const OBJECT_ENDINGS: [&str; 6] =
    ["pullsecret", "tlssecret", "certsecret", "certificatesecret", "fromsecret", "varssecret"];

/// Keys beside a `name` that say where a credential is, not what it is.
const LOCATION_ENDINGS: [&str; 5] = ["name", "namespace", "kind", "path", "type"];

/// The paths of the scalars that look like credentials.
pub(super) fn find(values: &Value) -> Vec<Path> {
    let mut found = Vec::new();
    search(values, &Names::default(), &mut Path::default(), &mut found);
    found
}

/// What a value is called, reduced to lowercase letters and digits. Items of a list share the list's names.
#[derive(Default)]
struct Names {
    key: String,
    /// Its sibling `name` is that of a credential, as in an `env` entry.
    named_by_sibling: bool,
}

fn search(value: &Value, names: &Names, path: &mut Path, found: &mut Vec<Path>) {
    let is_credential = match value {
        Value::String(text) => {
            names.mean_credential(text) || url_passwords(text).next().is_some() || is_private_key(text)
        }
        Value::Number(_) => names.mean_credential(""),
        _ => false,
    };
    if is_credential {
        found.push(path.clone());
    }
    let named_by_sibling =
        value.get("name").and_then(Value::as_str).is_some_and(|name| is_credential_name(&reduced(name)));
    for (step, child) in path::children(value) {
        let own = if let Step::Key(key) = &step { Some(Names { key: reduced(key), named_by_sibling }) } else { None };
        path.push(step);
        search(child, own.as_ref().unwrap_or(names), path, found);
        path.pop();
    }
}

impl Names {
    fn mean_credential(&self, text: &str) -> bool {
        if is_credential_name(&self.key) {
            let names_object = self.key.contains("existing") || ends_in(&self.key, &OBJECT_ENDINGS);
            return !(names_object && could_name_object(text));
        }
        self.named_by_sibling && self.key != "key" && !ends_in(&self.key, &LOCATION_ENDINGS)
    }
}

fn reduced(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()).collect()
}

fn is_credential_name(reduced: &str) -> bool {
    ends_in(reduced, &CREDENTIAL_ENDINGS)
}

fn ends_in(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| name.ends_with(ending))
}

/// Whether the text could be the name of an object or of a key in one, or a template that gives such a name.
fn could_name_object(text: &str) -> bool {
    const LONGEST_NAME: usize = 253;
    let is_name = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_'));
    text.len() <= LONGEST_NAME && (is_name || text.contains("{{"))
}

fn is_private_key(text: &str) -> bool {
    text.contains("-----BEGIN") && text.contains("PRIVATE KEY")
}

/// The passwords of the URLs in a text, as in `postgres://user:password@host/db`.
pub(super) fn url_passwords(text: &str) -> impl Iterator<Item = &str> {
    text.split("://").skip(1).filter_map(|rest| {
        let url = rest.split(char::is_whitespace).next()?;
        let (user, after_user) = url.split_once(':').filter(|(user, _)| !user.contains(['/', '?', '[']))?;
        let (password, _) = after_user.rsplit_once('@')?;
        // People leave a slash in a password unescaped, so only digits before one are taken for a port.
        let is_port = password.split_once(['/', '?']).is_some_and(|(port, _)| port.parse::<u16>().is_ok());
        (!password.is_empty() && !is_port && !user.contains('"')).then_some(password)
    })
}
