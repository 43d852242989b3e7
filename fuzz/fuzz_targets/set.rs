//! Applies each `name=value` line as a `set` entry and a flag of every type, over values that it may collide with.

#![no_main]

use std::sync::LazyLock;

use chart::render::{Options, ReleaseInfo};
use chart::values::{Body, Context, Inputs, Layer, Path, SetKind, resolve, split_assignments};

static OPTIONS: LazyLock<Options> = LazyLock::new(|| Options::offline(ReleaseInfo::install("fuzz", "default")));

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = split_assignments(text);
    if let Ok(path) = text.parse::<Path>() {
        assert!(!path.steps().is_empty());
    }
    for kind in [SetKind::Auto, SetKind::String, SetKind::Literal, SetKind::Verbatim, SetKind::Json] {
        let entries = text.lines().map(|line| line.split_once('=').unwrap_or((line, "")));
        let sets = entries.map(|(name, value)| Body::Set { name: name.into(), value: value.into(), kind });
        apply(sets);
        apply(text.lines().map(|line| Body::SetFlag { line: line.into(), kind }));
    }
});

fn apply(sets: impl Iterator<Item = Body>) {
    let bodies = [Body::Yaml("{a: 1, l: [1, {a: 2}], m: {a: ~}}".into())].into_iter().chain(sets);
    let inputs = Inputs { layers: bodies.map(|body| Layer::plain("fuzz", body)).collect(), ..Inputs::default() };
    match resolve(&inputs, &Context::new(None, &OPTIONS)) {
        Ok(resolved) => assert!(resolved.values.is_object()),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
}
