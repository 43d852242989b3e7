//! Which texts are shown. In the tables, what is to be cloaked stands between `«` and `»`.

use std::collections::HashSet;

use base64::prelude::*;
use chart::values::{CLOAKED, Cloak, Redactor, Secrets, View};
use rand::Rng;
use rand::seq::SliceRandom;
use serde_json::json;

use super::*;
use crate::oracle::rng;

fn shown(values: &Value) -> Value {
    View::of(values, &Secrets::default(), Cloak::Credentials, None).cloaked
}

/// The text without its marks, and the text as it should be shown.
fn unmarked(marked: &str) -> (String, String) {
    let pieces = marked.split(['«', '»']).enumerate();
    (marked.replace(['«', '»'], ""), pieces.map(|(at, piece)| if at % 2 == 0 { piece } else { CLOAKED }).collect())
}

#[track_caller]
fn assert_texts(cases: &[&str]) {
    let wrong = |marked: &&str| {
        let (text, expected) = unmarked(marked);
        let found = shown(&json!({"note": text}))["note"].take();
        (found != expected).then(|| format!("{marked:?} gives {found}"))
    };
    let wrong: Vec<_> = cases.iter().filter_map(wrong).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[track_caller]
fn assert_values(cases: &[&str]) {
    let wrong = |marked: &&str| {
        let (yaml, expected) = unmarked(marked);
        let found = shown(&value_of(&yaml));
        (found != value_of(&expected)).then(|| format!("{marked} gives {found}"))
    };
    let wrong: Vec<_> = cases.iter().filter_map(wrong).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[rustfmt::skip]
fn what_is_plainly_no_secret_is_shown() {
    let digest = "0f3a".repeat(16);
    assert_texts(&[
        "", "bar", "ClusterIP", "IfNotPresent", "SASL_PLAINTEXT", "team-a", "node001", "repmgr", "e2e-az1", "x86_64",
        "Standard_D4s_v3", "c7i.metal-48xl", "subnet-0a1b2c3d4e5f67890", "my-project-123456", "ops@example.com",
        "shop.example.com", "*.example.com", "db.c9akciq32xyz.us-east-1.rds.amazonaws.com", "auth:9000", "10.0.0.0/8",
        "fd00:10:96::/112", "v1.6.1-rc3", "v1.29.15+rke2r1", "TLSv1.2", "512Mi", "52428800", "25%", "1h30m",
        "2026-01-02T03:04:05Z", "0 */6 * * MON-FRI", "%Y-%m-%dT%H:%M", "/var/run/secrets/tls/ca.crt", "/api(/|$)(.*)",
        "ghcr.io/jkroepke/web:1.2", "123456789012.dkr.ecr.eu-west-1.amazonaws.com/web:3f9a1c2d",
        &format!("nginx:1.27@sha256:{digest}"), "arn:aws:secretsmanager:eu-west-1:123456789012:secret:db",
        "https://example.com/a?page=2&sort=name", "http://auth:8080/token", "git@github.com:acme/web.git",
        "ssh://git@github.com/acme/web.git", "dc=example,dc=com", "--log-level=debug", "--enable-auth true",
        "-Xms512m -Xmx2g -XX:+UseG1GC", "{{ .Release.Name }}-db", "postgres://app:$(DB_PASSWORD)@db/shop",
        "Hello, world! Don't panic (it's fine).", "Rotate the password every 90 days.", "Enter your token here",
        "Route53", "mysql -u root -p shop", "mysql -h db && mkdir -p /data", "fastcgi_pass php;",
        "Die Anwendung wird heute gewartet", "应用程序", "max_connections = 100\nshared_buffers = 128MB",
        r#"sum(rate(http_requests_total{code=~"5.."}[5m])) by (job)"#,
        r#"export PASSWORD=$(kubectl get secret db -o jsonpath="{.data.password}" | base64 -d)"#,
    ]);
}

#[test]
#[rustfmt::skip]
fn any_other_text_is_cloaked() {
    assert_texts(&[
        "«hunter2!»", "«P@ssw0rd»", "«Tr0ub4dor&3»", "«Winter2026»", "«admin123»", "«s3cr3t-v4lu3»", "«YWRtaW4=»",
        "«Welcome1»", "«Passw0rd»", "«S3cretPass»", "«qzxv wjkf pmbt ghyr»", "«K7QD-92XM-AB3F»", "«4111111111111111»", "«4111 1111 1111 1111»", "«3f9a1c2d5e»",
        "«5bf66975-1234-4321-1111-123456789012»", "«key_live_7hQ2vXk9LmP4sT1z»", "«admin:$apr1$abc$xyzQWErty12/»",
        "«-----BEGIN PRIVATE KEY-----\nMC4CAQAw\nan==\n-----END PRIVATE KEY-----\n»",
    ]);
}

#[test]
#[rustfmt::skip]
fn a_longer_text_is_judged_by_its_parts() {
    assert_texts(&[
        "postgres://«app:horse»@db/shop", "redis://«:ho/r@se»@cache:6379", "«app:horse»@tcp(db:3306)/shop",
        "https://«horse»@git.example.com/a", "https://hooks.example.com/«services/T024BE7LD/x9Yk2LmQ7pRs4TuV»",
        "https://example.com/v1?page=2&token=«horse&staple»", "Server=db;Password=«horse battery;»",
        "--api-key=«horse»", "--colour=«Zx81Kq0pWm»", "mysql -u root --password «horse» shop",
        "curl -u «admin:horse» example.com", "-Dspring.datasource.password=«horse» -Xmx1g", "A=1 TOKEN=«horse» run",
        "export DB_PASS=«horse battery»", "Authorization: «Basic horse»", "Bearer «horse»", "the password is «horse»",
        "[database]\r\nuser = app\r\npassword = «horse»\r\n", "requirepass «horse»\nmaxclients 100",
        "machine example.com login app password «horse»", "proxy_set_header X-Api-Key «horse;»",
        "CREATE USER app PASSWORD '«it''s»';", "create user app identified by '«horse»';",
        "define('DB_PASSWORD', '«horse»');", "config[:password] = '«horse»'",
        r#"{"db":{"password":"«ho\"rse»","user":"app","id":"«Zx81Kq0pWm»"}}"#, r#"{\"password\":\"«horse»\"}"#,
        r#"["--password", "«horse»"]"#, "<user>app</user><password>«horse»</password>",
        r#"<property name="db.password" value="«horse»"/>"#, "<name>fs.secret</name>\n<value>«horse»</value>",
        "- name: DB_PASSWORD\n  value: «horse»\n- name: DB_HOST\n  value: db",
        "password: |\n  «horse»\n  «battery: staple»\nuser: app", "passwords:\n  alice: «horse»\nuser: app",
        "tokens:\n- «horse»\nuser: app", "secretKeyRef:\n  name: db\n  key: password", "tag: 3f9a1c2d5e",
        "cert: |\n  «-----BEGIN CERTIFICATE-----»\n  «an==»\n  «-----END CERTIFICATE-----»\nuser: app",
    ]);
}

#[test]
#[rustfmt::skip]
fn a_password_is_known_by_its_place_in_a_command_or_a_file() {
    assert_texts(&[
        "mysql -u root -p«horse» shop", "/usr/bin/redis-cli -h cache -a «horse» ping", "sshpass -p «horse» ssh db",
        "docker login -u me -p «horse» ghcr.io", "curl -u«admin:horse» example.com", "user app on >«horse» +@all",
        "stats auth «admin:horse»", "db:5432:shop:app:«horse»", "password = \"\"\"«horse»\"\"\"",
        "IDENTIFIED WITH mysql_native_password BY '«horse»'",
    ]);
    assert_values(&["{a: [redis-cli, -a, «horse», ping], b: [mysql, «-phorse»], c: [ls, -a, horse]}"]);
}

#[test]
fn whatever_stands_under_a_credentials_name_is_cloaked() {
    assert_values(&[
        "{pass: «a», pwd: «a», dbpass: «a», PGPASSWORD: «a», bindpw: «a», password2: «a», passwordProd: «a»}",
        "{appKey: «a», API.KEY: «a», tls.key: «a», SECRET_KEY_BASE: «a», privateKeyPem: «a», key: «a»}",
        "{salt: «a», erlangCookie: «a», Authorization: «a», authHeader: «a», client-secret: «a», sentryDSN: «a»}",
        "{pin: «1234», AUTH_TOKEN: «1», connection_string: «a», credentials: [«a»], cookie: {value: «a»}}",
        "{passwords: {alice: «a», team: {bob: «a»}}, apiKeys: [{name: ci, key: «a»}]}",
        "{env: [{name: DB_PASSWORD, value: «a»}, {name: DB_HOST, value: a}], args: [--token, «a», --port, a]}",
        "{objects: [{kind: Secret, metadata: {name: a}, data: {a: «a»}, stringData: {a: «a»}}]}",
        "{password: «'{{ \"horse\" | b64enc }}'», minio: {secretName: a, accessKey: «a», secretKey: «a»}}",
        "{password: «correct-horse», command: 'mysql -p«correct-horse» shop'}",
        "{passPhrase: «a», DB_PASS_PROD: «a», pw_admin: «a», kennwort: «a», license: {name: a, key: «a»}}",
        "{headers: [{headerName: Authorization, headerValue: «a»}], secureJsonData: {a: «a»}, secretEnv: {A: «a»}}",
        "{users: ['admin:«horse»', 'system:admin'], user: '1000:1000', id: «918273645501928», size: 1099511627776}",
        "{users: «{7hQ2vXk9LmP4sT1zB8nW: admin}»}",
    ]);
}

#[test]
fn names_of_objects_and_settings_about_credentials_are_shown() {
    assert_values(&[
        "{existingSecret: a, secretName: a, imagePullSecrets: [a], tlsSecret: a, existingSecretPasswordKey: a}",
        "{ref: {name: db-secret, key: password}, secretKeys: {adminKey: a}, db: {secretName: a, secretKey: a}}",
        "{tolerations: [{key: a, operator: Exists}], topologyKey: a, labels: {key: a}, key1: a, valkey: {host: a}}",
        "{secret: {secretName: a, defaultMode: 420, items: [{key: a, path: a}]}, auth: {username: a}}",
        "{usePassword: true, passwordFile: /a, tokenTTL: 1h, cookieName: a, maxTokens: 4096, bypass: a, passThrough: a}",
        "{token: null, password: '', apiKey: '{{ .Values.key }}', secret: '${APP_SECRET}'}",
        "{image: {repository: danielqsj/web, tag: 3f9a1c2d5e}, revision: 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b}",
    ]);
}

#[test]
fn no_generated_credential_is_shown() {
    let mut rng = rng();
    let (lower, digits) = ("abcdefghijklmnopqrstuvwxyz", "0123456789");
    let alphanumeric = format!("{lower}{}{digits}", lower.to_uppercase());
    let special = format!("{alphanumeric}!@#$%&*()-_=+[]{{}}<>:?");
    let mut secrets = Vec::new();
    for _ in 0..300 {
        let mut draw = |alphabet: &str, length| -> String {
            (0..length).map(|_| char::from(*alphabet.as_bytes().choose(&mut rng).unwrap())).collect()
        };
        let hex = "0123456789abcdef";
        secrets.extend([draw(&special, 20), draw(&alphanumeric, 16), draw(&format!("{lower}{digits}"), 16)]);
        secrets.extend([draw(lower, 24), draw(hex, 32), [8, 4, 4, 4, 12].map(|length| draw(hex, length)).join("-")]);
        secrets.extend([BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD].map(|engine| engine.encode(rng.r#gen::<[u8; 16]>())));
    }
    for form in ["_", "--colour=_", "https://example.com/hooks/_", "colour = _\nsize = 1", r#"{"colour":"_"}"#] {
        let texts: Vec<_> = secrets.iter().map(|secret| form.replace('_', secret)).collect();
        let shown = shown(&json!({"notes": texts}));
        for (secret, text) in secrets.iter().zip(shown["notes"].as_array().unwrap()) {
            let pieces: HashSet<_> = text.as_str().unwrap().as_bytes().windows(8).collect();
            assert!(!secret.as_bytes().windows(8).any(|piece| pieces.contains(piece)), "{secret} shows in {text}");
        }
    }
}

#[test]
fn no_text_makes_the_classifier_panic() {
    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "password", "name", "value", "é", "Ü", "\u{2003}", "٣", " ", "\n", "\t", "=", ":", "\"", "'", "\\", "<", ">", "-", "#",
        "|", "@", "://", "/", ".", "%", "{{", "}}", "[", "]", ",", "1", "Zx81Kq0pWm", "- ", "com", "$",
    ];
    let mut rng = rng();
    for _ in 0..20_000 {
        let text: String = (0..rng.gen_range(1..10)).map(|_| *PIECES.choose(&mut rng).unwrap()).collect();
        let shown = shown(&json!({"note": text}));
        assert!(!shown.to_string().contains("Zx81Kq0pWm"), "{text:?} gives {shown}");
    }
}

#[test]
fn a_text_is_judged_at_a_path_and_known_secrets_are_removed_from_it() {
    let redactor = |cloak| Redactor::new(&json!({"token": "horse"}), &Secrets::default(), cloak);
    for (place, marked) in [
        ("containers.db.image", "web:3f9a1c2d5e"),
        ("containers.db.env.DB_PASSWORD.value", "«battery»"),
        ("containers.db.env.DB_PASSWORD.valueFrom.secretKeyRef.key", "password"),
        ("data.conf", "maxclients 100\nrequirepass «battery»\nanimal «horse»\nid «Zx81Kq0pWm»"),
    ] {
        let (text, expected) = unmarked(marked);
        assert_eq!(redactor(Cloak::Credentials).redact_at(&path(place), &text), expected);
        assert_eq!(redactor(Cloak::Declared).redact_at(&path(place), &text), text);
    }
}
