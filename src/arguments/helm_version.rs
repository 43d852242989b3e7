//! `helm_version`: whose rendering, applying and waiting to follow.

use chart::HelmVersion;
use tf_provider::value::Value;

use super::{Known, known};
use crate::plugin::Problem;

pub(crate) fn helm_version(argument: &Value<String>) -> Known<Option<HelmVersion>> {
    let parsed = known(argument)?.map(|text| text.parse::<HelmVersion>()).transpose();
    Ok(parsed.map_err(|error| Problem::invalid("helm_version", error))?)
}
