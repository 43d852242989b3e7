//! Arguments that several resources and data sources share: their schemas, their models, and
//! what the engine makes of them.

mod capabilities;
mod chart;
mod environment;
mod failure;
mod helm_version;
mod known;
mod labels;
mod names;
mod object_drift;
mod objects;
mod references;
mod set;
mod set_order;
mod shaped;
mod value_drift;
mod values;
mod wait_for;

pub(crate) use self::chart::ChartArguments;
pub(crate) use capabilities::assumed_capabilities;
pub(crate) use failure::{import_block, name_release, unavailable_chart, warn_about, warn_all};
pub(crate) use helm_version::{helm_version, parse_helm_version};
pub(crate) use known::{
    Known, Unresolved, UntilKnown, count, default_to, indexed, is_on, known, known_if, known_items, known_or,
    parse_each, seconds,
};
pub(crate) use labels::{TextMap, known_entries, label_changes};
pub(crate) use names::{check_namespace, check_release_name, default_namespace, release_name_fault};
pub(crate) use object_drift::{DriftArguments, ObjectDrift};
pub(crate) use objects::ObjectArguments;
pub(crate) use set::Setting;
pub(crate) use set_order::{keeps_overrides, rank_in_2x};
pub(crate) use shaped::{Operation, postrender, postrender_schema, timeout, timeouts_schema, transforms};
pub(crate) use value_drift::without_mark;
pub(crate) use values::{ValuesArguments, WriteOnlyArguments};
pub(crate) use wait_for::WaitForBlocks;
