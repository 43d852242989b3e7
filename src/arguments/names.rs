//! The rules for the names of releases and namespaces.

use tf_provider::value::Value;

use super::{Known, known};
use crate::problem::Problem;

/// Helm leaves ten characters of a label's 63 for charts to add.
const LONGEST_RELEASE_NAME: usize = 53;
const LONGEST_NAMESPACE: usize = 63;

/// The namespace of a release that names none.
pub(crate) fn default_namespace() -> String {
    std::env::var("HELM_NAMESPACE").ok().filter(|namespace| !namespace.is_empty()).unwrap_or_else(|| "default".into())
}

pub(crate) fn check_release_name(argument: &'static str, name: &Value<String>) -> Known<()> {
    let fault = known(name)?.and_then(|name| release_name_fault(name));
    fault.map_or(Ok(()), |detail| Err(Problem::invalid(argument, detail).into()))
}

pub(crate) fn release_name_fault(name: &str) -> Option<String> {
    (name.len() > LONGEST_RELEASE_NAME || !name.split('.').all(is_dns_label)).then(|| {
        format!(
            "A release's name has 1 to {LONGEST_RELEASE_NAME} characters: lower-case letters, digits, '-' and '.', \
             starting and ending with a letter or digit. {name:?} does not."
        )
    })
}

pub(crate) fn check_namespace(namespace: &Value<String>) -> Known<()> {
    match known(namespace)? {
        Some(namespace) if namespace.len() > LONGEST_NAMESPACE || !is_dns_label(namespace) => {
            let detail = format!(
                "A namespace's name has 1 to {LONGEST_NAMESPACE} characters: lower-case letters, digits and '-', \
                 starting and ending with a letter or digit. {namespace:?} does not."
            );
            Err(Problem::invalid("namespace", detail).into())
        }
        _ => Ok(()),
    }
}

fn is_dns_label(label: &str) -> bool {
    let inside = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    !label.is_empty() && label.chars().all(inside) && !label.starts_with('-') && !label.ends_with('-')
}
