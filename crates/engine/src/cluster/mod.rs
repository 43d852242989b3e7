//! The connection to an API server.
