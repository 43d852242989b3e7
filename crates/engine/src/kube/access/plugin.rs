//! Credential plugins: programs that print an `ExecCredential`.

use std::time::Duration;

use base64::prelude::*;
use jiff::Timestamp;
use net::program;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Access;
use super::credentials::{Credentials, Identity, bearer};
use super::kubeconfig::{ClusterEntry, ExecEntry};
use crate::json::{items, text};
use crate::kube::{Error, Exec};

/// Long enough for a person to sign in through a browser.
const PLUGIN_TIMEOUT: Duration = Duration::from_secs(300);
const CLUSTER_EXTENSION: &str = "client.authentication.k8s.io/exec";
const COMPLAINT_LINES: usize = 10;
const LARGEST_OUTPUT: usize = 16 << 20;

pub(in crate::kube) struct Plugin {
    exec: Exec,
    /// What the plugin is told about the cluster, if it asked.
    cluster: Option<Value>,
    install_hint: String,
}

#[derive(Deserialize)]
struct Printed {
    status: Granted,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Granted {
    token: Option<String>,
    client_certificate_data: Option<String>,
    client_key_data: Option<String>,
    expiration_timestamp: Option<Timestamp>,
}

impl Plugin {
    pub(super) fn from_settings(exec: &Exec) -> Self {
        Self { exec: exec.clone(), cluster: None, install_hint: String::new() }
    }

    pub(super) fn from_kubeconfig(config: &ExecEntry, access: &Access, cluster: &ClusterEntry) -> Self {
        let variables =
            items(&config.env).map(|pair| (text(&pair["name"]).to_owned(), text(&pair["value"]).to_owned()));
        let exec = Exec {
            api_version: config.api_version.clone(),
            command: config.command.clone(),
            args: config.args.clone(),
            env: variables.collect(),
        };
        let extension = items(&cluster.extensions).find(|extension| extension["name"] == CLUSTER_EXTENSION);
        let cluster = config.provide_cluster_info.then(|| {
            json!({
                "server": access.address(),
                "tls-server-name": access.tls_server_name,
                "insecure-skip-tls-verify": access.insecure,
                "certificate-authority-data": access.authorities.as_ref().map(|pem| BASE64_STANDARD.encode(pem)),
                "proxy-url": access.proxy_url,
                "disable-compression": !access.compression,
                "config": extension.map(|extension| &extension["extension"]),
            })
        });
        Self { exec, cluster, install_hint: config.install_hint.clone() }
    }

    pub(super) async fn run(&self) -> Result<Credentials, Error> {
        // YAML is accepted here, as by client-go. The parser's error could quote the token.
        let printed: Printed = serde_yaml::from_slice(&self.output().await?)
            .map_err(|_| self.failure("did not print an ExecCredential with a status"))?;
        let granted = printed.status;
        let given = |text: Option<String>| text.filter(|text| !text.is_empty());
        let identity = given(granted.client_certificate_data)
            .zip(given(granted.client_key_data))
            .map(|(certificate, key)| Identity { certificate: certificate.into(), key: key.into() });
        let authorization = given(granted.token).as_deref().map(bearer).transpose()?;
        if authorization.is_none() && identity.is_none() {
            return Err(self.failure("gave neither a token nor a certificate with its key"));
        }
        Ok(Credentials { authorization, identity, expires: granted.expiration_timestamp })
    }

    async fn output(&self) -> Result<Vec<u8>, Error> {
        let mut request =
            json!({"apiVersion": self.exec.api_version, "kind": "ExecCredential", "spec": {"interactive": false}});
        if let Some(cluster) = &self.cluster {
            request["spec"]["cluster"] = cluster.clone();
        }
        let mut command = program::command(&self.exec.command);
        command.args(&self.exec.args).envs(&self.exec.env).env("KUBERNETES_EXEC_INFO", request.to_string());
        let output = program::run(command, &[], LARGEST_OUTPUT, PLUGIN_TIMEOUT).await.map_err(|error| match error {
            program::Error::Start(_) => self.failure(format!("{error}\n{}", self.install_hint).trim_end()),
            _ => self.failure(&error.to_string()),
        })?;
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            let lines: Vec<_> = complaint.trim().lines().collect();
            let last = lines[lines.len().saturating_sub(COMPLAINT_LINES)..].join("\n");
            return Err(self.failure(&format!("failed ({}): {last}", output.status)));
        }
        Ok(output.stdout)
    }

    fn failure(&self, what: &str) -> Error {
        Error::Credentials(format!("the credential plugin `{}` {what}", self.exec.command))
    }
}
