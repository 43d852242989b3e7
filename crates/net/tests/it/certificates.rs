//! What Go's verifier accepts and refuses, over both versions of TLS.

use net::{Authorities, Client, Proxies, Tls, Trust};
use rcgen::{
    BasicConstraints, Certificate, CertificateParams, CidrSubnet, CustomExtension, DnType, ExtendedKeyUsagePurpose,
    GeneralSubtree, IsCa, KeyPair, KeyUsagePurpose, NameConstraints, SignatureAlgorithm, date_time_ymd,
};

use crate::server::Server;
use crate::{get, text};

const P256: &SignatureAlgorithm = &rcgen::PKCS_ECDSA_P256_SHA256;
const NAME: &str = "api.corp.test";

struct Issued {
    certificate: Certificate,
    key: KeyPair,
}

type Change = fn(&mut CertificateParams);

fn issue(mut params: CertificateParams, name: &str, kind: &'static SignatureAlgorithm, by: Option<&Issued>) -> Issued {
    params.distinguished_name.push(DnType::CommonName, name);
    let key = KeyPair::generate_for(kind).unwrap();
    let certificate = match by {
        Some(issuer) => params.signed_by(&key, &issuer.certificate, &issuer.key),
        None => params.self_signed(&key),
    };
    Issued { certificate: certificate.unwrap(), key }
}

fn authority_params(change: Change) -> CertificateParams {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    change(&mut params);
    params
}

fn leaf_params(change: Change) -> CertificateParams {
    let mut params = CertificateParams::new([NAME.to_owned(), "127.0.0.1".to_owned()]).unwrap();
    change(&mut params);
    params
}

fn authority(change: Change) -> Issued {
    issue(authority_params(change), "authority", P256, None)
}

fn leaf(issuer: &Issued, change: Change) -> Issued {
    issue(leaf_params(change), NAME, P256, Some(issuer))
}

/// Asserts that a server with `chain` is believed if `refusal` is empty, and else refused with those words.
async fn check(case: &str, trusted: &[&Issued], chain: &[&Issued], key: &KeyPair, refusal: &str) {
    let pem: String = trusted.iter().map(|one| one.certificate.pem()).collect();
    let trust = Trust::Only(Authorities::from_pem(pem.as_bytes()).unwrap());
    let client = Client::new(&Tls { trust, identity: None, server_name: Some(NAME.into()) }, Proxies::default());
    let chain: Vec<_> = chain.iter().map(|one| &one.certificate).collect();
    for version in rustls::ALL_VERSIONS {
        let server = Server::secure(&chain, key, version).await;
        let said = text(&client, &get(&server.url("https"))).await.err().map(|error| error.to_string());
        let said = said.unwrap_or_default();
        assert!(said.contains(refusal) && said.is_empty() == refusal.is_empty(), "{case}, {version:?}: {said:?}");
    }
}

fn critical(oid: &[u64], content: &[u8]) -> Vec<CustomExtension> {
    let mut extension = CustomExtension::from_oid_content(oid, content.to_vec());
    extension.set_criticality(true);
    vec![extension]
}

fn named(params: &mut CertificateParams, name: &str) {
    params.subject_alt_names = CertificateParams::new([name.to_owned()]).unwrap().subject_alt_names;
}

fn permit(params: &mut CertificateParams, permitted_subtrees: Vec<GeneralSubtree>) {
    params.name_constraints = Some(NameConstraints { permitted_subtrees, excluded_subtrees: Vec::new() });
}

fn network(address: [u8; 4]) -> GeneralSubtree {
    GeneralSubtree::IpAddress(CidrSubnet::from_v4_prefix(address, 8))
}

#[tokio::test]
async fn a_servers_own_certificate() {
    const POLICY: &[u8] = &[0x30, 0x06, 0x30, 0x04, 0x06, 0x02, 0x2a, 0x03];
    let cases: [(&str, Change, &str); 12] = [
        ("plain", |_| {}, ""),
        ("marked as an authority", |p| p.is_ca = IsCa::Ca(BasicConstraints::Unconstrained), ""),
        ("critical policies", |p| p.custom_extensions = critical(&[2, 5, 29, 32], POLICY), ""),
        ("any usage", |p| p.extended_key_usages = vec![ExtendedKeyUsagePurpose::Any], ""),
        ("a key for signing certificates", |p| p.key_usages = vec![KeyUsagePurpose::KeyCertSign], ""),
        ("a wildcard", |p| named(p, "*.CORP.test"), ""),
        ("a wildcard two labels up", |p| named(p, "*.test"), "valid for *.test, not for api.corp.test"),
        ("a common name alone", |p| p.subject_alt_names.clear(), "valid for no name"),
        ("for clients", |p| p.extended_key_usages = vec![ExtendedKeyUsagePurpose::ClientAuth], "not meant for servers"),
        ("an unknown extension", |p| p.custom_extensions = critical(&[1, 2, 3], &[5, 0]), "critical extension"),
        ("expired", |p| p.not_after = date_time_ymd(2000, 1, 1), "expired"),
        ("early", |p| p.not_before = date_time_ymd(3000, 1, 1), "not yet valid"),
    ];
    let root = authority(|_| {});
    for (case, change, refusal) in cases {
        let server = leaf(&root, change);
        check(case, &[&root], &[&server], &server.key, refusal).await;
    }
}

#[tokio::test]
async fn the_authority_above_it() {
    let cases: [(&str, Change, &str); 7] = [
        ("plain", |_| {}, ""),
        ("its names", |p| permit(p, vec![GeneralSubtree::DnsName("corp.test".into()), network([127, 0, 0, 0])]), ""),
        ("other names", |p| permit(p, vec![GeneralSubtree::DnsName("other.test".into())]), "subtree"),
        ("other addresses", |p| permit(p, vec![network([10, 0, 0, 0])]), "subtree"),
        ("no authority", |p| p.is_ca = IsCa::ExplicitNoCa, "invalid CA"),
        ("for mail", |p| p.extended_key_usages = vec![ExtendedKeyUsagePurpose::EmailProtection], "not meant"),
        ("expired", |p| p.not_after = date_time_ymd(2000, 1, 1), "expired"),
    ];
    let root = authority(|_| {});
    for (case, change, refusal) in cases {
        let middle = issue(authority_params(change), "middle", P256, Some(&root));
        let server = leaf(&middle, |_| {});
        check(case, &[&root], &[&server, &root, &middle], &server.key, refusal).await;
        check(case, &[&middle], &[&server], &server.key, refusal).await;
    }
}

#[tokio::test]
async fn each_kind_of_key() {
    for kind in
        [&rcgen::PKCS_ECDSA_P384_SHA384, &rcgen::PKCS_ECDSA_P521_SHA512, &rcgen::PKCS_ED25519, &rcgen::PKCS_RSA_SHA512]
    {
        let root = issue(authority_params(|_| {}), "authority", kind, None);
        let server = issue(leaf_params(|_| {}), NAME, kind, Some(&root));
        check(&format!("{kind:?}"), &[&root], &[&server], &server.key, "").await;
    }
}

#[tokio::test]
async fn who_is_trusted() {
    let (old, new) = (authority(|_| {}), authority(|_| {}));
    let server = leaf(&new, |_| {});
    let unknown = "no known authority";
    check("two authorities of one name", &[&old, &new], &[&server], &server.key, "").await;
    check("only the namesake", &[&old], &[&server, &new], &server.key, unknown).await;
    check("the server itself", &[&server], &[&server, &new], &server.key, "").await;
    check("a certificate without its key", &[&new], &[&server], &old.key, "not trusted").await;

    let self_signed = |change| issue(leaf_params(change), NAME, P256, None);
    let (pinned, other) = (self_signed(|_| {}), self_signed(|_| {}));
    let expired = self_signed(|params| params.not_after = date_time_ymd(2000, 1, 1));
    check("self-signed", &[&pinned], &[&pinned], &pinned.key, "").await;
    check("another self-signed", &[&pinned], &[&other], &other.key, unknown).await;
    check("self-signed and expired", &[&expired], &[&expired], &expired.key, "expired").await;
}
