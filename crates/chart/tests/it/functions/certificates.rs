//! Keys and certificates are random, so they are compared with Helm's by what they say.

use num_bigint_dig::BigUint;
use rsa::RsaPrivateKey;
use rsa::pkcs1::DecodeRsaPrivateKey;
use rsa::pkcs8::{EncodePrivateKey, LineEnding};
use rsa::traits::PublicKeyParts;
use x509_parser::prelude::{FromDer, ParsedExtension, X509Certificate};

use super::render_template;
use crate::oracle::{TestChart, answer, answers, rng};

fn ours(pipelines: &[&str]) -> Vec<String> {
    answers(&render_template(&pipelines.iter().map(|pipeline| answer(pipeline)).collect::<String>()).unwrap())
}

/// All that is not random in the certificates of a PEM chain, whose signatures must be the first one's.
fn describe(chain: &str) -> Vec<String> {
    let blocks = pem::parse_many(chain).unwrap();
    let certificates: Vec<_> =
        blocks.iter().map(|block| X509Certificate::from_der(block.contents()).unwrap().1).collect();
    let describe = |certificate: &X509Certificate| {
        certificate.verify_signature(Some(certificates[0].public_key())).unwrap();
        let extensions = certificate.extensions().iter().map(|extension| {
            let is_key_id = matches!(
                extension.parsed_extension(),
                ParsedExtension::SubjectKeyIdentifier(_) | ParsedExtension::AuthorityKeyIdentifier(_)
            );
            (&extension.oid, extension.critical, extension.value.len(), (!is_key_id).then_some(extension.value))
        });
        let (validity, key) = (certificate.validity(), certificate.public_key());
        let days = (validity.not_after.timestamp() - validity.not_before.timestamp()) / 86_400;
        let names = (certificate.subject().as_raw(), certificate.issuer().as_raw());
        let algorithms = (&certificate.signature_algorithm, &key.algorithm, key.raw.len());
        format!("{names:?} {days} {algorithms:?} {:?}", extensions.collect::<Vec<_>>())
    };
    certificates.iter().map(describe).collect()
}

#[test]
fn certificates_say_what_helms_say_and_their_signatures_hold() {
    let chain = |authority: &str, leaf: &str| {
        format!("{{{{ $ca := {authority} }}}}{}", answer(&format!("print $ca.Cert ({leaf}).Cert")))
    };
    let template = [
        chain(r#"genCA "my ca" 365"#, r#"genSignedCert "*.a.test" (list "10.0.0.1" "::1") (list "a.test" "b") 30 $ca"#),
        chain(
            r#"genCAWithKey "é" 36500 (genPrivateKey "ecdsa")"#,
            r#"genSignedCertWithKey "" (list "::ffff:1.2.3.4") nil -1 $ca (genPrivateKey "ed25519")"#,
        ),
        chain(r#"genSelfSignedCertWithKey "a" nil nil 1 (genPrivateKey "ed25519")"#, "$ca"),
    ]
    .concat();
    let helms = TestChart::new(&[("templates/ask.yaml", &template)]).helm(&[]).unwrap();
    let describe_all = |manifest: &str| answers(manifest).iter().flat_map(|chain| describe(chain)).collect::<Vec<_>>();
    let ours = describe_all(&render_template(&template).unwrap());
    assert_eq!(ours.len(), 6);
    assert_eq!(ours, describe_all(&helms));
}

#[test]
fn helm_reads_our_keys_and_writes_them_the_same() {
    let keys = ours(&[r#"genPrivateKey "rsa""#, r#"genPrivateKey "ecdsa""#, r#"genPrivateKey "ed25519""#]);
    let rsa = RsaPrivateKey::from_pkcs1_pem(&keys[0]).unwrap();
    assert_eq!(rsa.n().bits(), 4096);

    let template: String = keys.iter().map(|key| answer(&format!("(genCAWithKey \"a\" 1 {key:?}).Key"))).collect();
    assert_eq!(answers(&TestChart::new(&[("templates/ask.yaml", &template)]).helm(&[]).unwrap()), keys);
}

#[test]
fn keys_in_other_forms_are_rewritten_as_helm_rewrites_them() {
    let keys = [
        p256::SecretKey::random(&mut rng()).to_pkcs8_pem(LineEnding::CRLF).unwrap(),
        p384::SecretKey::random(&mut rng()).to_pkcs8_pem(LineEnding::LF).unwrap(),
        p521::SecretKey::random(&mut rng()).to_pkcs8_pem(LineEnding::LF).unwrap(),
    ];
    let template: String = keys.iter().map(|key| answer(&format!("(genCAWithKey \"a\" 1 {:?}).Key", **key))).collect();
    let helms = TestChart::new(&[("templates/ask.yaml", &template)]).helm(&[]).unwrap();
    assert_eq!(answers(&render_template(&template).unwrap()), answers(&helms));
}

#[test]
fn a_dsa_key_is_consistent() {
    let block = pem::parse(&ours(&[r#"genPrivateKey "dsa""#])[0]).unwrap();
    let numbers =
        yasna::parse_der(block.contents(), |reader| reader.collect_sequence_of(|item| item.read_bigint_bytes()));
    let numbers: Vec<BigUint> = numbers.unwrap().iter().map(|(bytes, _)| BigUint::from_bytes_be(bytes)).collect();
    let [_, p, q, g, y, x] = numbers.as_slice() else { panic!("{} numbers", numbers.len()) };
    assert_eq!((block.tag(), p.bits(), q.bits()), ("DSA PRIVATE KEY", 2048, 256));
    assert_eq!((g.modpow(q, p), &g.modpow(x, p)), (1u8.into(), y));
}

#[test]
fn password_hashes_verify_and_are_salted() {
    let hashes = ours(&[r#"bcrypt "secret""#, r#"htpasswd "user" "secret" | trimPrefix "user:""#]);
    assert_ne!(hashes[0], hashes[1]);
    assert!(hashes.iter().all(|hash| bcrypt::verify("secret", hash).unwrap()));
}
