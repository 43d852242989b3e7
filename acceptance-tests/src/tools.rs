//! Finds the programs that tests run. A missing one fails the test and says how to get it.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

const ADVICE: &str = "Run the tests with scripts/test, which installs the tools";

/// The root of the repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate lies in the workspace")
}

/// The program of that name on `PATH`.
#[track_caller]
pub fn find(name: &str) -> PathBuf {
    let path = env::var_os("PATH").unwrap_or_default();
    let found = env::split_paths(&path).map(|folder| folder.join(name)).find(|file| file.is_file());
    found.unwrap_or_else(|| panic!("`{name}` is not on PATH. {ADVICE}."))
}

/// Helm 4.
pub fn helm4() -> PathBuf {
    named_by("HELM4", "Helm 4.2")
}

/// The provider hashicorp/helm 3.1.2.
pub fn hashicorp_helm() -> PathBuf {
    named_by("HASHICORP_HELM", "the binary of hashicorp/helm 3.1.2")
}

/// The provider hashicorp/helm 2.17.0.
pub fn hashicorp_helm_2() -> PathBuf {
    named_by("HASHICORP_HELM_2", "the binary of hashicorp/helm 2.17.0")
}

/// Our provider, built from the sources as they are now.
pub fn provider() -> &'static Path {
    static BUILT: OnceLock<Result<PathBuf, String>> = OnceLock::new();
    let built = BUILT.get_or_init(|| env::var_os("TESTBED_PROVIDER").map_or_else(build, |path| Ok(path.into())));
    built.as_deref().unwrap_or_else(|why| panic!("the provider does not build:\n{why}"))
}

fn named_by(variable: &str, what: &str) -> PathBuf {
    let found = env::var_os(variable).map(PathBuf::from).filter(|file| file.is_file());
    found.unwrap_or_else(|| panic!("{variable} does not name {what}. {ADVICE}."))
}

/// Cargo builds only the binaries of the package under test, and the provider is another package's.
fn build() -> Result<PathBuf, String> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--workspace", "--bin=terraform-provider-helm", "--message-format=json-render-diagnostics"]);
    // Build scripts watch the variables that Cargo sets for a test, and would rebuild their crates.
    for (name, _) in env::vars_os() {
        let prefixes = ["CARGO_PKG_", "CARGO_MANIFEST_", "CARGO_BIN_"];
        if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    let done = cargo.current_dir(repository()).stdin(Stdio::null()).output().map_err(|error| error.to_string())?;
    String::from_utf8_lossy(&done.stdout)
        .lines()
        .filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok())
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .filter(|_| done.status.success())
        .ok_or_else(|| String::from_utf8_lossy(&done.stderr).into_owned())
}
