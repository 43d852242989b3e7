//! `helm_version`: following Helm 4, and moving between the two.

mod handover;
mod moves;
