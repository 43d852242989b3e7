//! HTTP as Helm speaks it, for clusters and chart sources alike.
//!
//! A [`Client`] sends one [`Request`] over a pooled connection, by way of the proxy that [`Proxies`] names and with
//! one [`Tls`] set-up. Callers follow [`redirect`]s, as they differ in where credentials may go, and try again after
//! the pauses of a [`Backoff`]. Helpers that sign in or download run as a [`program`].

mod backoff;
mod client;
mod error;
mod names;
pub mod program;
mod proxy;
pub mod redirect;
mod tls;

pub use backoff::Backoff;
pub use client::{Body, Client, Request, Response, basic_authorization, login_in};
pub use error::Error;
pub use names::use_built_in_resolver;
pub use proxy::{Proxies, is_loopback};
pub use tls::{Authorities, Identity, PemError, Tls, Trust};
