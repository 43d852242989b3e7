//! The arguments that name a chart and say how to fetch it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sources::{Access, Request};
use tf_provider::schema::AttributeType;
use tf_provider::value::Value;
use tfplugin::schema::{Bool, Named, Text, defaulted, optional, required, sensitive};

use super::{Known, is_on, known};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ChartArguments {
    pub(crate) chart: Value<String>,
    pub(crate) repository: Value<String>,
    pub(crate) version: Value<String>,
    pub(crate) devel: Value<bool>,
    pub(crate) repository_username: Value<String>,
    pub(crate) repository_password: Value<String>,
    pub(crate) repository_ca_file: Value<String>,
    pub(crate) repository_cert_file: Value<String>,
    pub(crate) repository_key_file: Value<String>,
    pub(crate) repository_insecure: Value<bool>,
    pub(crate) repository_plain_http: Value<bool>,
    pub(crate) pass_credentials: Value<bool>,
    pub(crate) verify: Value<bool>,
    pub(crate) keyring: Value<String>,
    pub(crate) dependency_update: Value<bool>,
}

impl ChartArguments {
    /// `switch` declares the booleans that a resource fills with `false` and a data source leaves null.
    /// A later attribute of the same name replaces one of these.
    #[rustfmt::skip]
    pub(crate) fn schema(switch: fn(&'static str, AttributeType, &str) -> Named) -> Vec<Named> {
        vec![
            required("chart", Text, "A folder or `.tgz` file, a name in `repository`, `alias/name`, an archive's URL or an `oci://` reference. With a Git `repository`, a folder in it."),
            optional("repository", Text, "A repository's URL, an `oci://` prefix, an alias from Helm's `repositories.yaml`, or a Git repository such as `git+https://host/repo.git?ref=v1`."),
            defaulted("version", Text, "An exact chart version or a range such as `^1.0.0`. Unset, it means the newest, and is filled in with the version in use."),
            optional("devel", Bool, "With no `version`, consider pre-releases too."),
            optional("repository_username", Text, "The user name for the repository or registry."),
            sensitive(optional("repository_password", Text, "The password for the repository or registry.")),
            optional("repository_ca_file", Text, "A file of authorities that sign the repository's certificate."),
            optional("repository_cert_file", Text, "A file with a client certificate for the repository."),
            optional("repository_key_file", Text, "A file with that certificate's key."),
            optional("repository_insecure", Bool, "Accept any certificate from the repository or registry, as Helm's `--insecure-skip-tls-verify`."),
            optional("repository_plain_http", Bool, "Reach the registry in plain HTTP, login included, as Helm's `--plain-http`."),
            switch("pass_credentials", Bool, "Send the repository's password to every host that its index names."),
            switch("verify", Bool, "Refuse a chart that no key in `keyring` has signed."),
            optional("keyring", Text, "The public keys for `verify`. Default `~/.gnupg/pubring.gpg`."),
            switch("dependency_update", Bool, "Fetch the dependencies that a local chart declares but does not hold in the declared version."),
        ]
    }

    pub(crate) fn request(&self) -> Known<Request> {
        let text = |argument: &Value<String>| known(argument).map(|text| text.cloned().unwrap_or_default());
        let path = |argument| text(argument).map(|path| (!path.is_empty()).then(|| PathBuf::from(path)));
        Ok(Request {
            chart: text(&self.chart)?,
            repository: text(&self.repository)?,
            version: text(&self.version)?,
            commit: String::new(),
            devel: is_on(&self.devel)?,
            access: Access {
                username: text(&self.repository_username)?,
                password: text(&self.repository_password)?,
                ca_file: path(&self.repository_ca_file)?,
                cert_file: path(&self.repository_cert_file)?,
                key_file: path(&self.repository_key_file)?,
                pass_credentials: is_on(&self.pass_credentials)?,
                insecure: is_on(&self.repository_insecure)?,
                plain_http: is_on(&self.repository_plain_http)?,
            },
            verify: is_on(&self.verify)?,
            keyring: path(&self.keyring)?,
            dependency_update: is_on(&self.dependency_update)?,
        })
    }
}
