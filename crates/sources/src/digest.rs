//! SHA-256 digests, which name cache entries and prove downloads whole.

use std::fmt;

use sha2::{Digest as _, Sha256};

/// Shown as `sha256:` and 64 hex digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Digest([u8; 32]);

impl Digest {
    pub(crate) fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// Reads hex digits, with or without `sha256:` before them.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        hex::FromHex::from_hex(text.strip_prefix("sha256:").unwrap_or(text)).ok().map(Self)
    }

    pub(crate) fn hex(&self) -> String {
        hex::encode(self.0)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sha256:{}", self.hex())
    }
}
