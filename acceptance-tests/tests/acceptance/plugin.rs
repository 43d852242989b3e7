//! The plugin boundary: who may connect, message sizes, logs, and the `install` command.

use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Arc;

use base64::prelude::*;
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};
use testbed::{Workspace, tools};

use crate::support::{installed, web};

const HTTP2_PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";

/// Whether the provider speaks HTTP/2 to a client that shows `identity`.
fn is_answered(socket: &str, server: &CertificateDer<'static>, identity: Option<&rcgen::CertifiedKey>) -> bool {
    let mut roots = rustls::RootCertStore::empty();
    roots.add(server.clone()).unwrap();
    let builder = rustls::ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots);
    let config = match identity {
        None => builder.with_no_client_auth(),
        Some(identity) => {
            let key = PrivatePkcs8KeyDer::from(identity.key_pair.serialize_der());
            builder.with_client_auth_cert(vec![identity.cert.der().clone()], key.into()).unwrap()
        }
    };
    let connection = rustls::ClientConnection::new(Arc::new(config), "localhost".try_into().unwrap()).unwrap();
    let mut stream = rustls::StreamOwned::new(connection, UnixStream::connect(socket).unwrap());
    stream.write_all(HTTP2_PREFACE).and_then(|()| stream.read_exact(&mut [0; 9])).is_ok()
}

#[test]
fn only_the_holder_of_the_announced_certificate_is_answered() {
    let new_identity = || rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let (terraform, stranger) = (new_identity(), new_identity());
    let mut t = Workspace::offline();
    t.set_env("TF_PLUGIN_MAGIC_COOKIE", "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2");
    t.set_env("PLUGIN_CLIENT_CERT", terraform.cert.pem());
    let mut provider = t.spawn_program(tools::provider(), &[]);
    let handshake = testbed::eventually("the handshake", || {
        assert!(!provider.has_ended(), "{}", provider.printed());
        Some(provider.printed()).filter(|line| line.contains('\n'))
    });
    let fields: Vec<_> = handshake.trim().split('|').collect();
    let ["1", "6", "unix", socket, "grpc", certificate] = fields[..] else { panic!("{handshake}") };
    let server = CertificateDer::from(BASE64_STANDARD_NO_PAD.decode(certificate).unwrap());

    assert_eq!(Path::new(socket).parent().unwrap().metadata().unwrap().permissions().mode() & 0o777, 0o700);
    assert!(!is_answered(socket, &server, None));
    assert!(!is_answered(socket, &server, Some(&stranger)));
    provider.interrupt();
    assert!(is_answered(socket, &server, Some(&terraform)));
}

#[test]
fn messages_may_pass_four_mebibytes() {
    let t = Workspace::offline();
    t.echo_chart("app", "");
    t.write("layer.yaml", format!("# {}\na: 1", "x".repeat(5 << 20)));
    t.configure(&web("values_sensitive = [file(\"layer.yaml\")]"));
    assert!(t.plan().has_changes());
}

#[test]
fn logs_follow_tf_log_and_the_debug_setting() {
    let mut t = installed("", "");
    t.plan().never_says("is in sync");
    t.set_env("TF_LOG_PROVIDER", "DEBUG");
    t.plan().says("is in sync");
    t.set_env("TF_LOG_PROVIDER", "INFO");
    t.plan().never_says("is in sync");
    t.write("provider.tf", "provider \"helm\" {\n debug = true\n}\n");
    t.plan().says("is in sync");
}

#[test]
fn install_lets_init_find_the_provider() {
    for mut t in [Workspace::offline(), Workspace::offline().with_tofu()] {
        t.write("empty.tfrc", "");
        let settings = t.path("empty.tfrc");
        t.set_env("TF_CLI_CONFIG_FILE", settings);
        t.command(&["install", "--address", "../../etc"]).fails().says("HOST/NAMESPACE/TYPE");
        t.command(&["install"]).succeeds().says("terraform.local/native/helm");
        t.configure(&web(""));
        t.terraform(&["init"]).succeeds();
        t.terraform(&["validate"]).succeeds();
    }
}

#[test]
fn the_deepest_templates_run_under_a_data_limit_of_512_mebibytes() {
    let t = Workspace::new();
    let deep =
        "{{ define \"a\" }}{{ if lt . 9000 }}{{ template \"a\" (add . 1) }}{{ end }}{{ end }}{{ template \"a\" 0 }}";
    t.chart("app", "", &[("deep.yaml", deep)]);
    t.configure("resource \"helm_release\" \"all\" {\n count = 4\n name = \"r${count.index}\"\n chart = \"./app\"\n}");
    t.write_executable("limited", &format!("#!/bin/sh\nulimit -d 524288\nexec {:?}\n", tools::provider()));
    t.use_binary(&t.path("limited"));
    t.apply();
}
