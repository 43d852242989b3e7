//! A cluster's version and APIs as private state holds them, so that every plan after a refresh renders with the same.

use std::io::{Write, read_to_string};

use base64::prelude::*;
use chart::render::{Capabilities, KubeVersion};
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::{Deserialize, Serialize};

/// Base64 of deflated lines: the version, its major and minor number, and each API. Every release in a state has a
/// copy, and the plain list runs to tens of KiB.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredCapabilities(String);

impl StoredCapabilities {
    pub(crate) fn of(capabilities: &Capabilities) -> Self {
        let KubeVersion { version, major, minor, .. } = &capabilities.kube_version;
        let mut deflated = DeflateEncoder::new(Vec::new(), Compression::default());
        for line in [version, major, minor].into_iter().chain(&capabilities.api_versions) {
            writeln!(deflated, "{line}").expect("memory can be written");
        }
        Self(BASE64_STANDARD.encode(deflated.finish().expect("memory can be written")))
    }

    /// `None` if the state is damaged.
    pub(crate) fn read(&self) -> Option<Capabilities> {
        let text = read_to_string(DeflateDecoder::new(BASE64_STANDARD.decode(&self.0).ok()?.as_slice())).ok()?;
        let mut lines = text.lines().map(String::from);
        let kube_version =
            KubeVersion { version: lines.next()?, major: lines.next()?, minor: lines.next()?, written: None };
        Some(Capabilities { kube_version, api_versions: lines.collect(), has_every_api: false })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_stored_reads_back_whole() {
        let mut capabilities = Capabilities::assumed(Default::default());
        capabilities.kube_version.written = None;
        assert_eq!(StoredCapabilities::of(&capabilities).read(), Some(capabilities));
        assert_eq!(StoredCapabilities("damaged".into()).read(), None);
    }
}
