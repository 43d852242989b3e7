use sources::{Access, Request};
use testbed::publishing::{Mishap, Repository, Transport, echo_package};

use crate::{Home, login, request};

#[test]
fn a_password_is_sent_but_never_shown_or_stored() {
    let (home, repository) = (Home::new(), Repository::start());
    repository.require_login("me", "p@ss-right").publish("app", &["1.0.0"]);
    let with = |access| Request { access, ..request(&repository.url(), "app", "") };
    let in_url =
        |password| request(&format!("http://me:{password}@{}/charts?sig=ss-query", repository.host()), "app", "");
    assert_eq!(home.version(&with(login("me", "p@ss-right"))), "1.0.0");
    assert_eq!(home.version(&in_url("p%40ss-right")), "1.0.0");

    home.refuses(&with(Access::default()), "repository_username", "401");
    for wrong in [with(login("me", "p@ss-wrong")), in_url("ss-wrong")] {
        assert!(!home.refuses(&wrong, "repository_username", "Check repository_username").to_string().contains("ss-"));
    }
    for file in home.cached() {
        let text = format!("{}{}", file.display(), String::from_utf8_lossy(&std::fs::read(&file).unwrap()));
        assert!(!text.contains("ss-right") && !text.contains("ss-query"), "{text}");
    }
}

#[test]
fn another_server_gets_the_password_only_with_pass_credentials() {
    let (home, repository, store) = (Home::new(), Repository::start(), Repository::start());
    store.require_login("me", "secret").publish("app", &["1.0.0"]);
    let address = format!("{}/app-1.0.0.tgz", store.url());
    repository.require_login("me", "secret").list("app", "1.0.0", &address, &echo_package("app", "1.0.0"));
    let mut request = Request { access: login("me", "secret"), ..request(&repository.url(), "app", "") };
    home.refuses(&request, "pass_credentials", "got no password");
    assert_eq!(store.served()[0].authorization, None);
    request.access.pass_credentials = true;
    assert_eq!(home.version(&request), "1.0.0");
}

#[test]
fn a_redirect_takes_the_password_to_any_port_of_its_host_but_not_into_the_clear() {
    for (transport, host, pass_credentials, follows) in [
        (Transport::Plain, "127.0.0.1", false, true),
        (Transport::Plain, "localhost", true, false),
        (Transport::Tls, "127.0.0.1", false, false),
        (Transport::Tls, "127.0.0.1", true, true),
    ] {
        let (home, repository, store) = (Home::new(), Repository::on(transport), Repository::start());
        repository.require_login("me", "secret").publish("app", &["1.0.0"]);
        let moved = store.publish("app", &["1.0.0"]).url().replace("127.0.0.1", host);
        repository.spoil("index.yaml", &[Mishap::Redirect("/charts/index.yaml?moved".into())]);
        repository.spoil(".tgz", &[Mishap::Redirect(format!("{moved}/app-1.0.0.tgz"))]);
        let access = Access { pass_credentials, insecure: true, ..login("me", "secret") };
        assert_eq!(home.version(&Request { access, ..request(&repository.url(), "app", "") }), "1.0.0");
        assert_eq!(repository.statuses(""), [302, 200, 302]);
        assert_eq!(store.served()[0].authorization.is_some(), follows, "{host} {pass_credentials}");
    }
}

#[test]
fn a_store_that_refuses_a_second_login_is_asked_without() {
    let (home, repository, store) = (Home::new(), Repository::start(), Repository::start());
    store.publish("app", &["1.0.0"]).spoil(".tgz", &[Mishap::Status(400)]);
    repository.publish("app", &["1.0.0"]).spoil(".tgz", &[Mishap::Redirect(format!("{}/app-1.0.0.tgz", store.url()))]);
    home.version(&Request { access: login("me", "secret"), ..request(&repository.url(), "app", "") });
    assert_eq!(store.served().iter().map(|served| served.authorization.is_some()).collect::<Vec<_>>(), [true, false]);
}
