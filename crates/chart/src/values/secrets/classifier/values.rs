//! Judging each value by the names above and beside it.

use serde_json::{Map, Value};

use super::Part;
use super::commands::Command;
use super::forms::is_generated;
use super::names::{Name, is_stand_in};
use super::text::doubtful_parts;
use crate::values::{Path, Step};

/// Beside one of these, `key` is the key of a label or of an object.
const BESIDE_A_MAP_KEY: &str = "name operator effect path value values optional property secret";

/// Under one of these, `user:password` is a login.
const LOGINS: &str = "user users login logins account accounts";

/// No size or count has as many digits as this number.
const LEAST_CODE: f64 = 1e14;

/// Why a value is not shown as it is.
pub(in crate::values::secrets) enum Doubt {
    /// Its name says that it is a credential.
    Credential,
    /// It is a map with a key that looks generated, as in a table of tokens.
    Key,
    /// These parts of it may be secrets.
    Parts(Vec<Part>),
}

/// The values that are not plainly no secret.
pub(in crate::values::secrets) fn doubts(values: &Value) -> Vec<(Path, Doubt)> {
    let mut found = Vec::new();
    search(values, &Context::default(), &mut Path::default(), &mut found);
    found
}

/// The doubt about a text of which only the path is known.
pub(in crate::values::secrets) fn judge_at(path: &Path, text: &str) -> Option<Doubt> {
    let context = path.steps().iter().fold(Context::default(), |context, step| match step {
        Step::Key(key) if context.is_credential && key == "value" => context,
        Step::Key(key) => context.enter(key, &Siblings::default()),
        Step::Index(_) => context,
    });
    context.judge(text)
}

/// What the names above a value say. The items of a list share the list's.
#[derive(Default)]
struct Context {
    name: Name,
    is_credential: bool,
    /// All inside is a credential too, but for names and places.
    holds_credentials: bool,
}

/// What the other entries of a map say.
#[derive(Default)]
struct Siblings {
    /// One that gives a name gives a credential's, as in an `env` entry.
    name_credential: bool,
    /// One makes `key` the key of a label or of an object.
    locate_key: bool,
    /// One names a Secret, of which `secretKey` is then a key.
    name_secret: bool,
    /// The map is a Secret's manifest.
    is_secret: bool,
}

impl Siblings {
    fn of(map: &Map<String, Value>) -> Self {
        let text = |key: &str| map.get(key).and_then(Value::as_str).unwrap_or_default();
        let names_credential = |key: &String| {
            let name = Name::new(key);
            name.ends_in("name key header") && !name.has("secret") && Name::new(text(key)).is_credential()
        };
        Self {
            name_credential: map.keys().any(names_credential),
            locate_key: map.keys().any(|key| Name::new(key).ends_in(BESIDE_A_MAP_KEY)),
            name_secret: (map.contains_key("remoteRef") || !text("secretName").is_empty())
                && !map.contains_key("accessKey"),
            is_secret: text("kind") == "Secret",
        }
    }
}

impl Context {
    fn enter(&self, key: &str, siblings: &Siblings) -> Self {
        let name = Name::new(key);
        let is_reference = self.name.is_location();
        let is_map_key = match key {
            "key" => is_reference || siblings.locate_key && !self.name.ends_in("keys tokens api license licence"),
            "secretKey" => is_reference || siblings.name_secret,
            _ => {
                name.ends_in("key")
                    && (self.name.has("secret") && self.name.ends_in("keys") || self.name.has("existing"))
            }
        };
        if is_map_key || name.is_location() {
            return Self { name, ..Self::default() };
        }
        let is_named_by_others = self.holds_credentials
            || siblings.name_credential && (name.ends_in("value") || name.is("val data content default"))
            || siblings.is_secret && key == "data";
        Self {
            is_credential: is_named_by_others || name.is_credential() || self.is_credential && name.is("value"),
            holds_credentials: is_named_by_others || name.holds_credentials(),
            name,
        }
    }

    fn judge(&self, text: &str) -> Option<Doubt> {
        if self.is_credential && !is_stand_in(text) {
            return Some(Doubt::Credential);
        }
        let mut parts = doubtful_parts(text, self.name.is_image());
        if self.name.ends_in(LOGINS) {
            parts.extend(password_of_login(text));
        }
        (!parts.is_empty()).then_some(Doubt::Parts(parts))
    }

    /// Among credentials, a small number is a port or a count.
    fn is_numeric_credential(&self, number: f64) -> bool {
        self.is_credential && (self.name.is_numeric_credential() || self.name.is("value") || number >= 100_000.0)
            || number >= LEAST_CODE
    }
}

fn search(value: &Value, context: &Context, path: &mut Path, found: &mut Vec<(Path, Doubt)>) {
    match value {
        Value::String(text) => found.extend(context.judge(text).map(|doubt| (path.clone(), doubt))),
        Value::Number(number) if context.is_numeric_credential(number.as_f64().unwrap_or_default()) => {
            found.push((path.clone(), Doubt::Credential));
        }
        Value::Array(items) => {
            let after_flag = Context { name: Name::new("value"), is_credential: true, holds_credentials: false };
            let mut command = Command::default();
            for (index, item) in items.iter().enumerate() {
                let is_argument = command.read(item.as_str().unwrap_or_default()).is_some()
                    || index > 0 && is_credential_argument(&items[index - 1], item);
                path.push(index);
                search(item, if is_argument { &after_flag } else { context }, path, found);
                path.pop();
            }
        }
        Value::Object(map) => {
            if !path.steps().is_empty() && map.keys().any(|key| is_generated(key)) {
                found.push((path.clone(), Doubt::Key));
            }
            let siblings = Siblings::of(map);
            for (key, child) in map {
                path.push(key.as_str());
                search(child, &context.enter(key, &siblings), path, found);
                path.pop();
            }
        }
        _ => {}
    }
}

/// What follows the colon of `user:password`. Kubernetes' own users, and the numbers of a user and a group, are none.
fn password_of_login(text: &str) -> Option<Part> {
    let (user, password) = text.split_once(':')?;
    let is_login = user != "system"
        && user.contains(char::is_alphabetic)
        && !password.contains([':', ' ', '\n'])
        && !password.starts_with("//")
        && !is_stand_in(password);
    is_login.then(|| Part { range: user.len() + 1..text.len(), evidence: 0..text.len() })
}

/// As in `["--password", "…"]`.
fn is_credential_argument(before: &Value, item: &Value) -> bool {
    let (flag, argument) = (before.as_str().unwrap_or_default(), item.as_str().unwrap_or_default());
    let is_login = matches!(flag, "-u" | "--user") && argument.contains(':');
    let is_flag = flag.starts_with('-') && !flag.contains(['=', ' ']);
    is_login || is_flag && !argument.starts_with("--") && Name::new(flag).is_credential()
}
