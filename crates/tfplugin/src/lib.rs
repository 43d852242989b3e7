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
pub mod logging;
mod number;
mod resource;
#[cfg(test)]
mod sample;
pub mod schema;
mod schema_wire;
mod server;
mod service;
mod shape;
mod stored;
mod tls;
mod wire;

pub use catalog::{Catalog, Configurable};
pub use diagnostics::Problem;
use diagnostics::Report;
pub use dynamic::{Dynamic, Tree, object_type};
pub use number::Number;
pub use resource::{IdentityField, ListConfig, Listed, Managed};
pub use server::{serve, started_by_terraform};
pub use shape::{Change, Node, Rule, Shape};

#[allow(unreachable_pub, clippy::all)]
mod proto {
    tonic::include_proto!("tfplugin6");
    tonic::include_proto!("plugin");
}
