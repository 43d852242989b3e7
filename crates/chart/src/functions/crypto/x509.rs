//! X.509 certificates with the fields, and the order of fields, that Go gives Sprig's.

use std::net::IpAddr;

use gotemplate::{Error, Result};
use jiff::Timestamp;
use sha1::{Digest, Sha1};
use x509_parser::extensions::ParsedExtension;
use yasna::tags::{TAG_GENERALIZEDTIME, TAG_UTCTIME};
use yasna::{DERWriter, DERWriterSeq, Tag};

use super::keys::{PrivateKey, oid, pem};

const SERVER_AUTH: &[u64] = &[1, 3, 6, 1, 5, 5, 7, 3, 1];
const CLIENT_AUTH: &[u64] = &[1, 3, 6, 1, 5, 5, 7, 3, 2];

/// The extensions in use, by the last arc of their identifiers under 2.5.29.
#[derive(Clone, Copy)]
enum Extension {
    SubjectKeyId = 14,
    KeyUsage = 15,
    AlternativeNames = 17,
    BasicConstraints = 19,
    AuthorityKeyId = 35,
    ExtendedKeyUsage = 37,
}

/// What a certificate will say.
pub(super) struct Request {
    pub(super) common_name: String,
    pub(super) dns_names: Vec<String>,
    pub(super) addresses: Vec<IpAddr>,
    pub(super) validity: [Timestamp; 2],
    pub(super) serial: [u8; 16],
    pub(super) is_authority: bool,
}

/// What the signer's own certificate says.
pub(super) struct Issuer {
    /// As DER, so that it is repeated byte for byte.
    name: Vec<u8>,
    key_id: Option<Vec<u8>>,
    public_key: Vec<u8>,
}

impl Issuer {
    pub(super) fn from_pem(text: &[u8]) -> Result<Self> {
        let block = pem::parse(text).map_err(|_| "the certificate holds no PEM data")?;
        let (_, certificate) = x509_parser::parse_x509_certificate(block.contents())
            .map_err(|cause| format!("error parsing certificate: {cause}"))?;
        let key_id = certificate.extensions().iter().find_map(|extension| match extension.parsed_extension() {
            ParsedExtension::SubjectKeyIdentifier(id) => Some(id.0.to_vec()),
            _ => None,
        });
        let public_key = certificate.public_key().subject_public_key.data.to_vec();
        Ok(Self { name: certificate.subject().as_raw().to_vec(), key_id, public_key })
    }
}

impl Request {
    pub(super) fn self_signed(&self, key: &PrivateKey) -> Result<String> {
        self.signed(key, &Issuer { name: self.name(), key_id: None, public_key: key.public_key()? }, key)
    }

    /// The PEM of a certificate for `key`.
    pub(super) fn signed(&self, key: &PrivateKey, issuer: &Issuer, signer: &PrivateKey) -> Result<String> {
        if signer.public_key()? != issuer.public_key {
            return Err(Error::new("the authority's private key does not belong to its certificate"));
        }
        let (public_key, signature_algorithm) = (key.public_key()?, signer.algorithms().1);
        let body = sequence(|fields| {
            fields.next().write_tagged(Tag::context(0), |version| version.write_u8(2));
            fields.next().write_bigint_bytes(&self.serial, true);
            fields.next().write_der(&signature_algorithm);
            fields.next().write_der(&issuer.name);
            fields.next().write_sequence(|times| self.validity.iter().for_each(|time| write_time(times.next(), *time)));
            fields.next().write_der(&self.name());
            fields.next().write_sequence(|fields| {
                fields.next().write_der(&key.algorithms().0);
                fields.next().write_bitvec_bytes(&public_key, public_key.len() * 8);
            });
            fields
                .next()
                .write_tagged(Tag::context(3), |writer| writer.write_der(&self.extensions(&public_key, issuer)));
        });
        let signature = signer.sign(&body)?;
        let certificate = sequence(|fields| {
            fields.next().write_der(&body);
            fields.next().write_der(&signature_algorithm);
            fields.next().write_bitvec_bytes(&signature, signature.len() * 8);
        });
        Ok(pem("CERTIFICATE", certificate))
    }

    fn name(&self) -> Vec<u8> {
        let name = &self.common_name;
        let attribute = sequence(|fields| {
            fields.next().write_der(&oid(&[2, 5, 4, 3]));
            match name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" '()+,-./:=?".contains(&byte)) {
                true => fields.next().write_printable_string(name),
                false => fields.next().write_utf8_string(name),
            }
        });
        sequence(|parts| {
            if !name.is_empty() {
                parts.next().write_set(|set| set.next().write_der(&attribute));
            }
        })
    }

    fn extensions(&self, public_key: &[u8], issuer: &Issuer) -> Vec<u8> {
        // Digital signature and key encipherment, and for an authority certificate signing.
        let (usage, bits) = if self.is_authority { (0b1010_0100, 6) } else { (0b1010_0000, 3) };
        sequence(|list| {
            let mut add =
                |extension, is_critical, value: Vec<u8>| write_extension(list.next(), extension, is_critical, &value);
            add(Extension::KeyUsage, true, yasna::construct_der(|writer| writer.write_bitvec_bytes(&[usage], bits)));
            let purposes = [oid(SERVER_AUTH), oid(CLIENT_AUTH)].concat();
            add(Extension::ExtendedKeyUsage, false, sequence(|list| list.next().write_der(&purposes)));
            if self.is_authority {
                add(Extension::BasicConstraints, true, sequence(|fields| fields.next().write_bool(true)));
                add(Extension::SubjectKeyId, false, yasna::encode_der(&Sha1::digest(public_key).to_vec()));
            } else {
                add(Extension::BasicConstraints, true, sequence(|_| ()));
            }
            if let Some(id) = issuer.key_id.as_ref().filter(|_| issuer.name != self.name()) {
                add(
                    Extension::AuthorityKeyId,
                    false,
                    sequence(|fields| write_bytes_as(fields.next(), Tag::context(0), id)),
                );
            }
            if !self.dns_names.is_empty() || !self.addresses.is_empty() {
                add(Extension::AlternativeNames, self.common_name.is_empty(), self.alternative_names());
            }
        })
    }

    fn alternative_names(&self) -> Vec<u8> {
        sequence(|names| {
            self.dns_names.iter().for_each(|name| write_bytes_as(names.next(), Tag::context(2), name.as_bytes()));
            for address in &self.addresses {
                match address.to_canonical() {
                    IpAddr::V4(address) => write_bytes_as(names.next(), Tag::context(7), &address.octets()),
                    IpAddr::V6(address) => write_bytes_as(names.next(), Tag::context(7), &address.octets()),
                }
            }
        })
    }
}

fn sequence(write: impl FnOnce(&mut DERWriterSeq)) -> Vec<u8> {
    yasna::construct_der(|writer| writer.write_sequence(write))
}

fn write_bytes_as(writer: DERWriter, tag: Tag, bytes: &[u8]) {
    writer.write_tagged_implicit(tag, |writer| writer.write_bytes(bytes));
}

fn write_time(writer: DERWriter, time: Timestamp) {
    let text = time.strftime("%Y%m%d%H%M%SZ").to_string();
    // RFC 5280 wants two digits for these years, and four for the rest.
    match ("1950".."2050").contains(&&text[..4]) {
        true => write_bytes_as(writer, TAG_UTCTIME, &text.as_bytes()[2..]),
        false => write_bytes_as(writer, TAG_GENERALIZEDTIME, text.as_bytes()),
    }
}

fn write_extension(writer: DERWriter, extension: Extension, is_critical: bool, value: &[u8]) {
    writer.write_sequence(|fields| {
        fields.next().write_der(&oid(&[2, 5, 29, extension as u64]));
        if is_critical {
            fields.next().write_bool(true);
        }
        fields.next().write_bytes(value);
    });
}
