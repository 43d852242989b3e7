//! Large numbers that a chart prints with an exponent.

use memchr::memmem;
use serde_json::Value;

use super::secrets::SecretData;
use super::{Path, Resolved};
use crate::render::Rendered;

/// More warnings than this help nobody, and each number is looked for in the whole manifest.
const MAX_SUSPECTS: usize = 1_000;

/// A warning for each number of the user's that the render printed as `5.24288e+07`, as Helm does. None quotes one.
pub fn exponents(resolved: &Resolved, rendered: &Rendered) -> Vec<String> {
    let with_exponent = |path: Path| {
        let number = path.get(&resolved.values).filter(|value| value.is_f64()).and_then(Value::as_f64)?;
        let printed = gotemplate::format::float(number, b'g', None);
        printed.contains("e+").then_some((path, printed))
    };
    let suspects: Vec<_> =
        Path::leaves(&resolved.values).into_iter().filter_map(with_exponent).take(MAX_SUSPECTS).collect();
    if suspects.is_empty() {
        return Vec::new();
    }
    let secrets = SecretData::of(rendered.manifests());
    let texts: Vec<_> = rendered.manifests().chain(secrets.entries()).collect();
    let is_printed = |number: &str| texts.iter().any(|text| memmem::find(text.as_bytes(), number.as_bytes()).is_some());
    let warning = |(path, _): &(Path, String)| {
        format!(
            "{}: the chart prints the number at {path} with an exponent, as Helm does: 1000000 becomes 1e+06. Quote it \
             to keep its digits",
            resolved.source_of(path)
        )
    };
    suspects.iter().filter(|(_, printed)| is_printed(printed)).map(warning).collect()
}
