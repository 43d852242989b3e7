//! Places that charts are published to, on loopback: an HTTP repository, an OCI registry and a Git repository.

mod certificates;
mod git;
mod registry;
mod repository;
mod signer;
mod web;

use std::path::Path;
use std::process::Command;

use flate2::Compression;
use flate2::write::GzEncoder;

pub use certificates::Certificates;
pub use git::GitRepository;
pub use registry::{Gate, Login, Registry};
pub use repository::{Repository, Revalidation};
pub use signer::Signer;
pub use web::{Mishap, Served, Transport, Web};

use crate::tools;
use crate::workspace::ECHO_TEMPLATE;

/// A packed chart with these files beside its `Chart.yaml`, which they may replace.
pub fn package(name: &str, version: &str, files: &[(&str, &str)]) -> Vec<u8> {
    let metadata = format!("apiVersion: v2\nname: {name}\nversion: {version}\n");
    let default =
        [("Chart.yaml", metadata.as_str())].into_iter().filter(|_| files.iter().all(|file| file.0 != "Chart.yaml"));
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (path, text) in default.chain(files.iter().copied()) {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        header.set_mode(0o644);
        archive.append_data(&mut header, format!("{name}/{path}"), text.as_bytes()).expect("memory can be written");
    }
    archive.into_inner().and_then(GzEncoder::finish).expect("memory can be written")
}

/// A packed [`Workspace::echo_chart`](crate::Workspace::echo_chart), whose default `from` is its version.
pub fn echo_package(name: &str, version: &str) -> Vec<u8> {
    package(name, version, &[("values.yaml", &format!("from: {version}\n")), ("templates/echo.yaml", ECHO_TEMPLATE)])
}

/// Runs Helm with `home` as its folder and its home. It must succeed; gives all that it printed.
#[track_caller]
pub fn helm_in(home: &Path, args: &[&str]) -> String {
    let mut helm = Command::new(tools::find("helm"));
    let done = helm.args(args).current_dir(home).env_clear().env("HOME", home).output().expect("helm starts");
    let printed = String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned();
    assert!(done.status.success(), "helm {args:?} failed:\n{printed}");
    printed
}
