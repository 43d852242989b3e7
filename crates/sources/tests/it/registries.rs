use serde_json::json;
use sources::{Access, RegistryLogin, Request};
use testbed::publishing::{Login, Mishap, Registry, Repository, Transport, echo_package, package};

use crate::{Home, login, request};

#[test]
fn tags_ranges_and_digests() {
    let (home, registry) = (Home::new(), Registry::start());
    let url = registry.publish("app", &["1.10.0+b.1", "2.0.0-rc.1"]).url();
    let digest = registry.push(&home.write("app-1.9.0.tgz", echo_package("app", "1.9.0")));
    for (request, expected) in [
        (request(&url, "app", ""), "1.10.0+b.1"),
        (request(&url, "app", "1.10.0+b.1"), "1.10.0+b.1"),
        (request(&url, "app", "1.9"), "1.9.0"),
        (request(&url, "app", "v1.9.0"), "1.9.0"),
        (Request { devel: true, ..request(&url, "app", "") }, "2.0.0-rc.1"),
        (request("", &format!("{url}/app:1.10.0+b.1"), ""), "1.10.0+b.1"),
        (request("", &format!("{url}/app@{digest}"), ""), "1.9.0"),
        (request("", &format!("{url}/app:1.9.0@{digest}"), "1.9.0"), "1.9.0"),
    ] {
        assert_eq!(
            [home.version(&request), home.version(&request.pinned(expected))],
            [expected; 2],
            "{}",
            request.chart
        );
    }
    assert!(home.refuses(&request(&url, "app", "1.9.1"), "version", "1.10.0+b.1, 1.9.0").is_not_found());
    assert!(home.refuses(&request(&url, "ap", "1.9.0"), "chart", "/charts/ap was not found").is_not_found());
    home.refuses(&request(&url, "app:1.9.0", "2.0.0"), "version", "has the tag 1.9.0");
    home.refuses(&request(&url, &format!("app@{digest}"), "2.0.0-rc.1"), "chart", "but the chart names sha256:");
}

#[test]
fn a_tag_may_name_an_index_that_holds_the_chart() {
    const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
    let (home, registry) = (Home::new(), Registry::start());
    let chart = registry.push(&home.write("app-1.0.0.tgz", echo_package("app", "1.0.0")));
    let image = registry.put_manifest("app", "image", &json!({"mediaType": MANIFEST, "layers": []}));
    let index = |digests: &[&String]| {
        let entries: Vec<_> = digests.iter().map(|digest| json!({"mediaType": MANIFEST, "digest": digest})).collect();
        json!({"mediaType": "application/vnd.oci.image.index.v1+json", "manifests": entries})
    };
    registry.put_manifest("app", "bundle", &index(&[&image, &chart]));
    registry.put_manifest("app", "images", &index(&[&image]));
    assert_eq!(home.version(&request(&registry.url(), "app", "bundle")), "1.0.0");
    home.refuses(&request(&registry.url(), "app", "images"), "chart", "is not a Helm chart");
}

#[test]
fn logins_pages_and_faults() {
    let registry = Registry::start();
    registry.publish("app", &["1.0.0", "1.1.0", "1.2.0"]);
    for (transport, kind) in
        [(Transport::Plain, Login::Basic), (Transport::Plain, Login::Token), (Transport::MutualTls, Login::Token)]
    {
        let (home, gate) = (Home::new(), registry.gate(transport, kind));
        let with = |password| {
            let mut access = login(Registry::USERNAME, password);
            if transport == Transport::MutualTls {
                let files = gate.certificates();
                let [ca_file, cert_file, key_file] =
                    [&files.ca_file, &files.cert_file, &files.key_file].map(|path| Some(path.clone()));
                access = Access { ca_file, cert_file, key_file, ..access };
            }
            Request { access, ..request(&gate.url(), "app", "") }
        };
        assert!(!home.refuses(&with("mistyped"), "repository_username", "401").to_string().contains("mistyped"));
        gate.spoil("/blobs/", &[Mishap::Status(502), Mishap::Cut]);
        assert_eq!([home.version(&with(Registry::PASSWORD)), home.version(&with(Registry::PASSWORD))], ["1.2.0"; 2]);
        assert_eq!(gate.statuses("/blobs/"), [502, 200, 200]);
        assert!(!home.path("registry.json").exists());
    }
}

#[test]
fn endless_tags_and_oversized_manifests_are_refused() {
    let (home, registry) = (Home::new(), Registry::start());
    let gate = registry.publish("app", &["1.0.0"]).gate(Transport::Plain, Login::Basic);
    let of = |version| Request {
        access: login(Registry::USERNAME, Registry::PASSWORD),
        ..request(&gate.url(), "app", version)
    };
    gate.spoil("/tags/list", &vec![Mishap::EndlessPage; 1000]);
    home.refuses(&of(""), "repository", "more than 1000 pages of tags");
    // The first is spent on the challenge.
    gate.spoil("/manifests/", &vec![Mishap::Announce((4 << 20) + 1); 2]);
    home.refuses(&of("1.0.0"), "repository", "limit of 4 MiB");
}

#[test]
fn a_login_comes_from_the_settings_or_from_helms_file() {
    let (mut home, registry) = (Home::new(), Registry::start());
    let gate = registry.publish("app", &["1.0.0"]).gate(Transport::Plain, Login::Token);
    let request = request(&gate.url(), "app", "1.0.0");
    for entry in [
        json!({"username": Registry::USERNAME, "password": Registry::PASSWORD, "auth": ""}),
        json!({"identitytoken": Registry::PASSWORD}),
    ] {
        home.write("registry.json", json!({"auths": {gate.host(): entry}, "credsStore": ""}).to_string());
        assert_eq!(home.version(&request), "1.0.0");
    }
    home.write("registry.json", "{");
    let for_url =
        |url: String| RegistryLogin { url, username: Registry::USERNAME.into(), password: Registry::PASSWORD.into() };
    home.settings.registries = vec![for_url(registry.url())];
    home.refuses(&request, "repository", "registry.json: it is not JSON");
    home.settings.registries.push(for_url(gate.url()));
    assert_eq!(home.version(&request), "1.0.0");
}

#[test]
fn a_registry_with_an_authority_is_never_reached_in_plain_text() {
    let (home, registry) = (Home::new(), Registry::start());
    let (plain, secure) = (registry.gate(Transport::Plain, Login::Basic), registry.gate(Transport::Tls, Login::Basic));
    let access = Access { ca_file: Some(secure.certificates().ca_file.clone()), ..login("me", "secret") };
    home.refuses(&Request { access, ..request(&plain.url(), "app", "1.0.0") }, "repository", "does not speak TLS");
    assert!(plain.served().is_empty());
}

#[test]
fn a_login_is_found_as_oras_finds_it() {
    let (home, registry) = (Home::new(), Registry::start());
    let gate = registry.publish("app", &["1.0.0"]).gate(Transport::Plain, Login::Token);
    let request = request(&gate.url(), "app", "1.0.0");
    let login = json!({"username": Registry::USERNAME, "password": Registry::PASSWORD});
    for auths in [
        json!({format!("{}/charts", gate.host()): login}),
        json!({format!("https://{}/v2/", gate.host()): login, "other.test": {"auth": 1}}),
        json!({gate.host(): {"registrytoken": Registry::TOKEN}}),
    ] {
        home.write("registry.json", json!({"auths": auths}).to_string());
        assert_eq!(home.version(&request), "1.0.0", "{auths}");
    }
    home.write("registry.json", json!({"auths": {gate.host(): login}, "credsStore": "not-installed"}).to_string());
    home.refuses(&request, "repository", "docker-credential-not-installed cannot be started");
}

#[test]
fn a_token_service_may_know_only_oauth() {
    let (home, registry) = (Home::new(), Registry::start());
    let gate = registry.publish("app", &["1.0.0"]).gate(Transport::Plain, Login::OAuth);
    let access = login(Registry::USERNAME, Registry::PASSWORD);
    assert_eq!(home.version(&Request { access, ..request(&gate.url(), "app", "1.0.0") }), "1.0.0");
}

#[test]
fn a_registry_may_move_to_another_port_but_another_host_cannot_ask_for_the_login() {
    let registry = Registry::start();
    registry.publish("app", &["1.0.0"]);
    for (host, is_pulled) in [("127.0.0.1", true), ("localhost", false)] {
        let [front, back] = [(); 2].map(|()| registry.gate(Transport::Plain, Login::Token));
        let moved = format!("{}/v2/charts/app/manifests/1.0.0", back.origin().replace("127.0.0.1", host));
        front.spoil("/manifests/", &vec![Mishap::Redirect(moved); 2]);
        let access = login(Registry::USERNAME, Registry::PASSWORD);
        let outcome = Home::new().try_load(&Request { access, ..request(&front.url(), "app", "1.0.0") });
        assert_eq!(outcome.is_ok(), is_pulled);
        assert_eq!(back.served().iter().any(|served| served.authorization.is_some()), is_pulled);
    }
}

#[test]
fn insecure_accepts_any_certificate() {
    let (home, registry) = (Home::new(), Registry::start());
    let gate = registry.publish("app", &["1.0.0"]).gate(Transport::Tls, Login::Token);
    let with = |insecure| Request {
        access: Access { insecure, ..login(Registry::USERNAME, Registry::PASSWORD) },
        ..request(&gate.url(), "app", "1.0.0")
    };
    home.refuses(&with(false), "repository_ca_file", "not trusted");
    assert_eq!(home.version(&with(true)), "1.0.0");
}

#[test]
fn a_layer_with_another_digest_is_refused() {
    let (home, registry, store) = (Home::new(), Registry::start(), Repository::start());
    let gate = registry.publish("app", &["1.0.0"]).gate(Transport::Plain, Login::Basic);
    store.put("other.tgz", package("app", "1.0.0", &[]));
    gate.spoil("/blobs/", &vec![Mishap::Redirect(format!("{}/other.tgz", store.url())); 7]);
    let access = login(Registry::USERNAME, Registry::PASSWORD);
    home.refuses(&Request { access, ..request(&gate.url(), "app", "1.0.0") }, "repository", "the registry promises");
}
