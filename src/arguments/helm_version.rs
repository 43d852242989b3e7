//! `helm_version`: whose rendering, applying and waiting to follow.

use chart::HelmVersion;
use engine::Session;
use tf_provider::value::Value;

use super::{Known, known};
use crate::problem::Problem;

pub(crate) fn parse_helm_version(argument: &Value<String>) -> Known<Option<HelmVersion>> {
    let parsed = known(argument)?.map(|text| text.parse::<HelmVersion>()).transpose();
    Ok(parsed.map_err(|error| Problem::invalid("helm_version", error))?)
}

/// The version that the resource names, else the provider's.
pub(crate) fn helm_version(argument: &Value<String>, session: &Session) -> Known<Option<HelmVersion>> {
    Ok(parse_helm_version(argument)?.or(session.helm_version))
}
