//! The flags that say where a chart comes from, with the names that they have in Helm.

use std::path::PathBuf;
use std::sync::Arc;

use chart::model::Chart;
use sources::{Access, Request, Settings, Sources};

#[derive(clap::Args)]
#[command(next_help_heading = "Chart")]
pub(super) struct ChartFlags {
    /// The URL of the repository that holds the chart
    #[arg(long, value_name = "URL")]
    repo: Option<String>,
    /// An exact version or a range [default: the newest]
    #[arg(long)]
    version: Option<String>,
    /// With no --version, consider pre-releases too
    #[arg(long)]
    devel: bool,
    /// The user name for the repository or registry
    #[arg(long)]
    username: Option<String>,
    /// The password for the repository or registry
    #[arg(long)]
    password: Option<String>,
    /// The authorities that sign the repository's certificate
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// A client certificate for the repository
    #[arg(long, value_name = "FILE")]
    cert_file: Option<PathBuf>,
    /// That certificate's key
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
    /// Accept any certificate from the repository or registry
    #[arg(long)]
    insecure_skip_tls_verify: bool,
    /// Reach the registry in plain HTTP, login included
    #[arg(long)]
    plain_http: bool,
    /// Send the password to every host that the repository's index names
    #[arg(long)]
    pass_credentials: bool,
    /// Refuse a chart that no key in the keyring has signed
    #[arg(long)]
    verify: bool,
    /// The public keys for --verify [default: ~/.gnupg/pubring.gpg]
    #[arg(long, value_name = "FILE")]
    keyring: Option<PathBuf>,
    /// Fetch the dependencies that a local chart declares but does not hold
    #[arg(long)]
    dependency_update: bool,
}

impl ChartFlags {
    /// Loads a folder, an archive, a URL, `alias/name`, or a name in the repository.
    pub(super) async fn load(&self, chart: &str) -> Result<Arc<Chart>, sources::Error> {
        let text = |flag: &Option<String>| flag.clone().unwrap_or_default();
        let request = Request {
            chart: chart.to_owned(),
            repository: text(&self.repo),
            version: text(&self.version),
            commit: String::new(),
            devel: self.devel,
            access: Access {
                username: text(&self.username),
                password: text(&self.password),
                ca_file: self.ca_file.clone(),
                cert_file: self.cert_file.clone(),
                key_file: self.key_file.clone(),
                pass_credentials: self.pass_credentials,
                insecure: self.insecure_skip_tls_verify,
                plain_http: self.plain_http,
            },
            verify: self.verify,
            keyring: self.keyring.clone(),
            dependency_update: self.dependency_update,
        };
        let loaded = Sources::new(Settings::default()).load(&request).await?;
        for warning in &loaded.warnings {
            eprintln!("Warning: {warning}");
        }
        Ok(loaded.chart)
    }
}
