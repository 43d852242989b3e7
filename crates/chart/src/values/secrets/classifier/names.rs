//! What a key, a flag or a variable says about its value.

use super::forms::is_wording;
use super::tokens::{is_among, runs, segments};

/// These mean a credential wherever they stand in a name, also at the end of a longer word: `PGPASSWORD`.
const CREDENTIALS: &str = "password passwd passwort passphrase passcode pwd pswd secret token credential creds salt \
    apikey kennwort wachtwoord motdepasse senha contrasena contraseña";

/// These mean one as the last word.
const LAST_WORDS: &str = "authorization bearer community cookie cookies dsn hmac jwt keytab mnemonic nonce otp passe \
    pepper phrase pin psk psw seed sig signature totp";

/// These mean one at the end of the last word, as in `dbpass` and `bindpw`, but for the [`LOOKALIKES`].
const ENDINGS: [&str; 5] = ["pass", "pw", "key", "keys", "auth"];
const LOOKALIKES: &str = "bypass compass oauth valkey monkey donkey hockey turkey turnkey hotkey hotkeys";

/// After `pass`, these make it a verb.
const PASSED: &str = "through thru host";

/// Before `pass`, these make it a directive of nginx.
const UPSTREAMS: &str = "proxy fastcgi uwsgi grpc";

/// Two words that mean one wherever they stand.
const PAIRS: &str = "api-key access-key private-key license-key encryption-key signing-key master-key \
    connection-string conn-string string-data access-code recovery-code activation-code auth-code security-answer";

/// Two words that make all in a map a credential, whatever follows them.
const HOLDING_PAIRS: &str = "secret-env secret-envs secret-values secret-vars secure-json";

/// A last word that only says how the value is written.
const ENCODINGS: &str = "value data string text content contents hash hashed b base pem hex plain raw header";

/// A last word that makes the value the name or the place of something.
const LOCATIONS: &str = "name names namespace namespaces kind type path paths file files filename dir directory ref \
    refs class mode policy annotations labels selector items override prefix suffix provider engine store version";

/// A last word that makes the value a setting about a credential.
const SETTINGS: &str = "url uri endpoint host port address server domain ttl timeout duration lifetime expiry \
    expiration interval period age seconds minutes hours days length size count limit format method algorithm \
    strategy source enabled required audience issuer scope scopes role arn location backend env var field claim \
    encryption encoding rotation id";

/// Before `Secret`, these make it the name of a Kubernetes object.
const SECRET_OBJECTS: &str = "pull tls ssl ca cert certs certificate certificates from env vars password credential \
    credentials config external sealed extra";

/// Before `Key`, these make it the key of a map or of an object.
const MAP_KEYS: &str = "topology label annotation taint toleration selector match password username user token secrets \
    config map cert certificate ca host port url uri database id partition sort cache message time log level field \
    name tag public";

/// A last word that makes the value an image or a revision, which may hold a commit's hash.
const IMAGES: &str = "image images repository repo tag tags version revision commit ref sha digest branch build";

/// A name, as its words in lower case and without its numbers.
#[derive(Default)]
pub(super) struct Name(Vec<String>);

impl Name {
    pub(super) fn new(name: &str) -> Self {
        // An annotation's domain says nothing about its value.
        let own = name.rsplit('/').next().unwrap_or_default();
        // `key1` and `key2` are what people call any two entries.
        if own.strip_prefix("key").is_some_and(|number| number.parse::<u32>().is_ok()) {
            return Self::default();
        }
        let words = runs(own, char::is_alphanumeric).flat_map(|run| segments(&own[run]));
        Self(words.filter(|word| !word.starts_with(|c: char| c.is_ascii_digit())).map(str::to_lowercase).collect())
    }

    /// Whether the name is just one of these words.
    pub(super) fn is(&self, list: &str) -> bool {
        self.0.len() == 1 && self.ends_in(list)
    }

    pub(super) fn ends_in(&self, list: &str) -> bool {
        self.0.last().is_some_and(|last| is_among(last, list))
    }

    pub(super) fn has(&self, list: &str) -> bool {
        self.0.iter().any(|word| is_among(word, list))
    }

    fn has_pair(&self, list: &str) -> bool {
        self.0.windows(2).any(|pair| is_among(&pair.join("-"), list))
    }

    /// Whether a text under this name is a credential.
    pub(super) fn is_credential(&self) -> bool {
        let encodings = self.0.iter().rev().take_while(|word| is_among(word, ENCODINGS)).count();
        let is_last_word = |last: &String| {
            is_among(last, LAST_WORDS)
                || ENDINGS.iter().any(|ending| last.ends_with(ending)) && !is_among(last, LOOKALIKES)
        };
        let suggests = self.0.iter().any(|word| is_credential_word(word))
            || self.has_pair(PAIRS)
            || self.0.windows(2).any(|pair| is_among(&pair[0], "pass pw") && !is_among(&pair[1], PASSED))
            || self.0.iter().rev().nth(encodings).is_some_and(is_last_word);
        let is_directive = matches!(&self.0[..], [upstream, pass] if pass == "pass" && is_among(upstream, UPSTREAMS));
        suggests && !self.is_location() && !self.ends_in(SETTINGS) && !is_directive
    }

    /// Whether all that a map under this name holds is a credential. `auth` and `cookie` mostly hold settings.
    pub(super) fn holds_credentials(&self) -> bool {
        let is_holder = |last: &String| is_credential_word(last) || is_among(last, "key keys data pass");
        self.0.last().is_some_and(is_holder) && self.is_credential() && self.0 != ["secret", "keys"]
            || (self.has_pair(HOLDING_PAIRS) || self.has("sensitive") && !self.has("case")) && !self.is_location()
    }

    /// Whether the value is the name of an object, of a key in one or of a file.
    pub(super) fn is_location(&self) -> bool {
        let words: Vec<_> = self.0.iter().map(String::as_str).collect();
        let names_object = match words[..] {
            [.., what, "secret" | "secrets"] => is_among(what, SECRET_OBJECTS),
            [.., "password" | "username" | "token" | "existing", "secret", "key"] => true,
            [.., what, "key" | "keys"] => is_among(what, MAP_KEYS),
            _ => false,
        };
        names_object || self.ends_in(LOCATIONS) || self.has("existing") && self.has("secret secrets")
    }

    /// Whether a number under this name is a credential, and not a count such as `maxTokens`.
    pub(super) fn is_numeric_credential(&self) -> bool {
        self.is_credential() && !self.ends_in("tokens keys secrets") && !self.has("max min per")
    }

    pub(super) fn is_image(&self) -> bool {
        self.ends_in(IMAGES)
    }
}

fn is_credential_word(word: &str) -> bool {
    let singular = word.strip_suffix('s').unwrap_or(word);
    CREDENTIALS.split(' ').any(|credential| word.ends_with(credential) || singular.ends_with(credential))
}

/// Whether a credential's value only says that there is none, or where it comes from: `{{ .Values.a }}`, `${A}`.
pub(super) fn is_stand_in(value: &str) -> bool {
    let value = value.trim();
    let inside = |open: &str, close: &str| value.strip_prefix(open)?.strip_suffix(close);
    let is_variable = |name: &str| {
        name.len() >= 3
            && name.contains(char::is_alphabetic)
            && name.chars().all(|c| c.is_ascii_uppercase() || c == '_')
    };
    // A quoted text in an expression may be the credential itself, as in `{{ "…" | b64enc }}`.
    let is_expression = |code: &str| {
        code.contains('.') && !code.contains(['"', '`', '}']) && code.chars().all(|c| !"!#%&*@^".contains(c))
    };
    matches!(value, "" | "true" | "false" | "null" | "{}" | "[]")
        || inside("{{", "}}").is_some_and(is_expression)
        || inside("${", "}").is_some_and(|name| is_wording(name) && !name.contains([':', '}']))
        || inside("${", "}").or(inside("$(", ")")).or(value.strip_prefix('$')).is_some_and(is_variable)
        || ["$(kubectl ", "$(cat ", "${env:", "$__env{", "$__file{"].iter().any(|call| value.starts_with(call))
}
