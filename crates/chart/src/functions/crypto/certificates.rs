//! The functions that make certificates.

use std::rc::Rc;

use gotemplate::{Error, Executor, Functions, Int, List, Object, Result, Str, Value};
use jiff::SignedDuration;
use rand::RngCore;

use super::keys::{PrivateKey, RsaSize};
use super::x509::{Issuer, Request};
use crate::functions::entropy::{self, Entropy};
use crate::functions::go::radix::decode_base64;

pub(super) fn register(functions: &mut Functions) {
    functions
        .add("buildCustomCert", build_custom)
        .add("genCA", |executor: &Executor, name: Str, days: Int| {
            issue(executor, authority(executor, name, days)?, None, None)
        })
        .add("genCAWithKey", |executor: &Executor, name: Str, days: Int, key: Str| {
            issue(executor, authority(executor, name, days)?, Some(key), None)
        })
        .add("genSelfSignedCert", |executor: &Executor, name: Str, ips: List, hosts: List, days: Int| {
            issue(executor, request(executor, name, &ips, &hosts, days)?, None, None)
        })
        .add(
            "genSelfSignedCertWithKey",
            |executor: &Executor, name: Str, ips: List, hosts: List, days: Int, key: Str| {
                issue(executor, request(executor, name, &ips, &hosts, days)?, Some(key), None)
            },
        )
        .add(
            "genSignedCert",
            |executor: &Executor, name: Str, ips: List, hosts: List, days: Int, ca: Rc<Certificate>| {
                issue(executor, request(executor, name, &ips, &hosts, days)?, None, Some(&ca))
            },
        )
        .add(
            "genSignedCertWithKey",
            |executor: &Executor, name: Str, ips: List, hosts: List, days: Int, ca: Rc<Certificate>, key: Str| {
                issue(executor, request(executor, name, &ips, &hosts, days)?, Some(key), Some(&ca))
            },
        );
}

/// A certificate and its private key, both as PEM.
struct Certificate {
    certificate: Str,
    key: Str,
}

impl Object for Certificate {
    fn type_name(&self) -> &'static str {
        "sprig.certificate"
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        vec![("Cert", self.certificate.clone().into()), ("Key", self.key.clone().into())]
    }
}

fn build_custom(certificate: Str, key: Str) -> Result<Value> {
    let certificate = decode_base64(&certificate).map_err(|_| "unable to decode base64 certificate")?;
    let key = decode_base64(&key).map_err(|_| "unable to decode base64 private key")?;
    Issuer::from_pem(&certificate)?;
    if !pem::parse(&key).is_ok_and(|block| block.tag() == "DSA PRIVATE KEY") {
        PrivateKey::from_pem(&key)?;
    }
    Ok(Value::object(Certificate { certificate: certificate.into(), key: key.into() }))
}

fn authority(executor: &Executor, name: Str, days: Int) -> Result<Request> {
    Ok(Request { is_authority: true, ..request(executor, name, &[], &[], days)? })
}

fn request(executor: &Executor, name: Str, ips: &[Value], hosts: &[Value], Int(days): Int) -> Result<Request> {
    executor.state::<Entropy>()?.refuse_if_repeatable("a certificate holds the time at which it was made")?;
    let now = entropy::now(executor)?;
    // As in Go, more than 292 years wrap around.
    let lifetime = SignedDuration::from_nanos(days.wrapping_mul(24 * 3600 * 1_000_000_000));
    let mut serial = [0; 16];
    entropy::generator(executor)?.fill_bytes(&mut serial);
    Ok(Request {
        common_name: str::from_utf8(&name).map_err(|_| "the common name is not UTF-8")?.to_owned(),
        dns_names: parse_all(hosts, "DNS name", |name| name.is_ascii().then(|| name.to_owned()))?,
        addresses: parse_all(ips, "IP address", |address| address.parse().ok())?,
        validity: [now, now.checked_add(lifetime).map_err(Error::new)?],
        serial,
        is_authority: false,
    })
}

fn parse_all<T>(items: &[Value], what: &str, parse: fn(&str) -> Option<T>) -> Result<Vec<T>> {
    let parse = |item: &Value| item.as_str().and_then(|text| parse(&text.to_text()));
    items.iter().map(|item| parse(item).ok_or_else(|| Error::new(format!("invalid {what}: {item:?}")))).collect()
}

/// Certifies `key`, or a new RSA key. Without an authority, the key signs for itself.
fn issue(executor: &Executor, request: Request, key: Option<Str>, authority: Option<&Certificate>) -> Result<Value> {
    let key = match key {
        Some(text) => PrivateKey::from_pem(&text)?,
        None => PrivateKey::generate_rsa(executor, RsaSize::ForCertificate)?,
    };
    let certificate = match authority {
        Some(ca) => request.signed(&key, &Issuer::from_pem(&ca.certificate)?, &PrivateKey::from_pem(&ca.key)?)?,
        None => request.self_signed(&key)?,
    };
    Ok(Value::object(Certificate { certificate: certificate.into(), key: key.to_pem()?.into() }))
}
