//! `verify`: a provenance file signs the digest of a chart's archive.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use pgp::composed::{CleartextSignedMessage, Deserializable, SignedPublicKey, SignedPublicSubKey};
use pgp::packet::SignatureType;
use serde::Deserialize;

use crate::Error;
use crate::digest::Digest;

/// A chart's archive, and its provenance file if one was asked for.
#[derive(Clone)]
pub(crate) struct Package {
    /// The name under which the provenance file lists the archive.
    pub(crate) file_name: String,
    pub(crate) archive: Bytes,
    pub(crate) provenance: Option<Bytes>,
}

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("it has no provenance file. Sign it with `helm package --sign`, or unset verify")]
    Unsigned,
    #[error("its provenance file is not a signed list of digests")]
    Malformed,
    #[error("cannot read the keyring {}: {cause}. Make one with `gpg --export > FILE`, and set keyring to it", .path.display())]
    Keyring { path: PathBuf, cause: String },
    #[error("no key in {} made the signature of its provenance file, or that file was changed since", .0.display())]
    UnknownSigner(PathBuf),
    #[error("its provenance file is for an archive of another name")]
    OtherFile,
    #[error("it was changed after it was signed: its SHA-256 digest is not the one in its provenance file")]
    Changed,
}

impl Package {
    /// A local archive, with the `.prov` file beside it.
    pub(crate) fn read_signed(path: &Path) -> Result<Self, Error> {
        if path.is_dir() {
            let advice = "Package it with `helm package --sign`, or unset verify";
            return Err(Error::new("verify", format!("cannot verify {}: it is a folder. {advice}", path.display())));
        }
        let archive = std::fs::read(path)
            .map_err(|cause| Error::new("chart", format!("cannot read {}: {cause}", path.display())))?;
        Ok(Self {
            file_name: path.file_name().unwrap_or_default().to_string_lossy().into(),
            archive: archive.into(),
            provenance: std::fs::read(path.with_added_extension("prov")).ok().map(Bytes::from),
        })
    }
}

pub(crate) fn verify(package: &Package, keyring: &Path) -> Result<(), Error> {
    check(package, keyring).map_err(|refusal| {
        let argument = if matches!(refusal, Refusal::Keyring { .. }) { "keyring" } else { "verify" };
        Error::new(argument, format!("cannot verify {}: {refusal}", package.file_name))
    })
}

fn check(package: &Package, keyring: &Path) -> Result<(), Refusal> {
    let provenance = package.provenance.as_deref().ok_or(Refusal::Unsigned)?;
    let (message, _) = CleartextSignedMessage::from_armor(provenance).map_err(|_| Refusal::Malformed)?;
    let keys = read_keys(keyring).map_err(|cause| Refusal::Keyring { path: keyring.to_owned(), cause })?;
    if !keys.iter().any(|key| has_signed(key, &message)) {
        return Err(Refusal::UnknownSigner(keyring.to_owned()));
    }
    let digests = signed_digests(&message.signed_text()).ok_or(Refusal::Malformed)?;
    let signed = digests.get(&package.file_name).ok_or(Refusal::OtherFile)?;
    if Digest::parse(signed) == Some(Digest::of(&package.archive)) { Ok(()) } else { Err(Refusal::Changed) }
}

fn read_keys(keyring: &Path) -> Result<Vec<SignedPublicKey>, String> {
    let content = std::fs::read(keyring).map_err(|cause| cause.to_string())?;
    let keys = SignedPublicKey::from_reader_many_buf(&content[..]).map(|(keys, _)| keys.flatten().collect::<Vec<_>>());
    keys.ok().filter(|keys| !keys.is_empty()).ok_or_else(|| "it holds no OpenPGP public key".into())
}

fn has_signed(key: &SignedPublicKey, message: &CleartextSignedMessage) -> bool {
    let may_sign = |subkey: &&SignedPublicSubKey| {
        subkey.verify_bindings(&key.primary_key).is_ok()
            && subkey.signatures.iter().any(|binding| binding.key_flags().sign())
            && subkey.signatures.iter().all(|binding| binding.typ() != Some(SignatureType::SubkeyRevocation))
    };
    key.details.revocation_signatures.is_empty()
        && (message.verify(key).is_ok()
            || key.public_subkeys.iter().filter(may_sign).any(|subkey| message.verify(subkey).is_ok()))
}

/// The signed text is `Chart.yaml`, a line of three dots, and the digests by file name.
fn signed_digests(text: &str) -> Option<HashMap<String, String>> {
    #[derive(Deserialize)]
    struct Digests {
        files: HashMap<String, String>,
    }
    serde_yaml::from_str::<Digests>(text.split("\r\n...\r\n").nth(1)?).ok().map(|digests| digests.files)
}
