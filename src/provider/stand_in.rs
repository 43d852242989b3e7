//! The version of hashicorp/helm that this program stands in for.

use std::env::consts::EXE_SUFFIX;
use std::fmt;
use std::path::Path;
use std::str::FromStr;

const PROGRAM_PREFIX: &str = "terraform-provider-helm_v";

/// A version in the 2.x or 3.x line of hashicorp/helm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StandIn(pub(crate) [u16; 3]);

impl StandIn {
    /// Terraform tells a provider neither its address nor its version, but starts it by its file's name.
    pub(crate) fn of_program(path: &Path) -> Option<Self> {
        let version = path.file_name()?.to_str()?.strip_prefix(PROGRAM_PREFIX)?.trim_end_matches(".exe");
        // A registry's packages may add the protocol, as in `_x5`.
        let version = version.split('_').next()?;
        if version == env!("CARGO_PKG_VERSION") { None } else { version.parse().ok() }
    }

    /// The file name under which the program stands in for this version.
    pub(crate) fn program_name(self) -> String {
        format!("{PROGRAM_PREFIX}{self}{EXE_SUFFIX}")
    }
}

impl FromStr for StandIn {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers: Option<Vec<u16>> = text.trim_start_matches('v').split('.').map(|part| part.parse().ok()).collect();
        match numbers.as_deref() {
            Some(&[major @ (2 | 3), minor, patch]) => Ok(Self([major, minor, patch])),
            _ => Err(format!("{text:?} is no release of hashicorp/helm 2.x or 3.x, such as 2.17.0 or 3.1.2")),
        }
    }
}

impl fmt::Display for StandIn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(f, "{major}.{minor}.{patch}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_name_gives_the_version() {
        for (name, expected) in [
            ("a/terraform-provider-helm_v2.17.0", Some([2, 17, 0])),
            ("terraform-provider-helm_v3.1.2.exe", Some([3, 1, 2])),
            ("terraform-provider-helm_v3.1.2_x5", Some([3, 1, 2])),
            (concat!("terraform-provider-helm_v", env!("CARGO_PKG_VERSION")), None),
            ("terraform-provider-helm_v3.1.2/terraform-provider-helm", None),
            ("terraform-provider-helm_v3.1", None),
        ] {
            assert_eq!(StandIn::of_program(Path::new(name)), expected.map(StandIn), "{name}");
        }
    }
}
