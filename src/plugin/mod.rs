//! Terraform's plugin protocol: the handshake, the gRPC server and the wire encoding.
//!
//! Resources, data sources and functions implement `tf_provider`'s typed traits. Its own server is
//! not used, because it refuses messages over 4 MiB, answers clients that show no certificate, and
//! knows neither write-only attributes nor identities.

mod catalog;
mod data_source;
mod deferral;
mod diagnostics;
mod dynamic;
mod function;
mod guard;
mod listener;
pub(crate) mod logging;
mod number;
mod resource;
pub(crate) mod schema;
mod schema_wire;
mod server;
mod service;
mod shape;
mod stored;
mod tls;
mod wire;

pub(crate) use catalog::{Catalog, Configurable};
pub(crate) use diagnostics::{Problem, Report};
pub(crate) use dynamic::{Dynamic, Tree, object_type};
pub(crate) use number::Number;
pub(crate) use resource::{IdentityField, ListConfig, Listed, Managed};
pub(crate) use server::{serve, started_by_terraform};
pub(crate) use shape::{Change, Node, Rule, Shape};

#[allow(unreachable_pub, clippy::all)]
mod proto {
    tonic::include_proto!("tfplugin6");
    tonic::include_proto!("plugin");
}
