//! Has the classifier take any text apart, as a value and as a message.

#![no_main]

use chart::values::{Cloak, Redactor, Secrets, View};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (name, value) = text.split_once('\0').unwrap_or(("setting", text));
    let (values, secrets) = (serde_json::json!({name: value}), Secrets::default());
    View::of(&values, &secrets, Cloak::default(), None);
    Redactor::new(&values, &secrets, Cloak::default()).redact_output(text);
});
