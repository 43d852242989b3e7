//! Charts signed by Helm, with a throwaway key.

use std::fs;
use std::path::PathBuf;

use pgp::composed::{KeyType, SecretKeyParamsBuilder};
use pgp::ser::Serialize;
use tempfile::TempDir;

use super::helm_in;

/// An OpenPGP key, and a folder for what it signs.
pub struct Signer(TempDir);

impl Signer {
    /// Makes a key.
    pub fn generate() -> Self {
        let generate = || -> anyhow::Result<Self> {
            let mut params = SecretKeyParamsBuilder::default();
            params.key_type(KeyType::Rsa(2048)).can_sign(true).primary_user_id("signer".into());
            let (key, folder) = (params.build()?.generate(rand::thread_rng())?, TempDir::new()?);
            fs::write(folder.path().join("secring.gpg"), key.to_bytes()?)?;
            fs::write(folder.path().join("pubring.gpg"), key.to_public_key().to_bytes()?)?;
            Ok(Self(folder))
        };
        generate().expect("an OpenPGP key")
    }

    /// The file with the public key.
    pub fn keyring(&self) -> PathBuf {
        self.0.path().join("pubring.gpg")
    }

    /// Packs and signs a chart with no templates. Gives the archive's path; its provenance file lies beside it.
    pub fn sign(&self, name: &str, version: &str) -> PathBuf {
        let folder = self.0.path();
        // The list makes lines that start with a dash, which a signed text must escape.
        let metadata = format!("apiVersion: v2\nname: {name}\nversion: {version}\nkeywords: [signed]\n");
        fs::create_dir_all(folder.join(name)).expect("a scratch folder");
        fs::write(folder.join(name).join("Chart.yaml"), metadata).expect("a scratch file");
        helm_in(folder, &["package", name, "--sign", "--key=signer", "--keyring=secring.gpg"]);
        folder.join(format!("{name}-{version}.tgz"))
    }
}
