use std::fs::read;

use sources::Request;
use testbed::publishing::{Registry, Repository, Signer, package};

use crate::{Home, at_path, request};

#[test]
fn what_helm_signed_is_accepted_from_every_source_and_nothing_else() {
    let (home, repository, registry, signer) =
        (Home::new(), Repository::start(), Registry::start(), Signer::generate());
    let verified = |request| Request { verify: true, keyring: Some(signer.keyring()), ..request };
    let archive = signer.sign("app", "1.0.0+b");
    let provenance = read(archive.with_added_extension("prov")).unwrap();
    repository.publish_package("app", "1.0.0+b", read(&archive).unwrap());
    home.refuses(&verified(request(&repository.url(), "app", "")), "verify", "no provenance file");
    repository.put("app-1.0.0+b.tgz.prov", provenance.clone());
    let digest = registry.push(&archive);
    for request in [
        at_path(&archive),
        request(&repository.url(), "app", ""),
        request(&registry.url(), &format!("app@{digest}"), ""),
    ] {
        assert_eq!(home.version(&verified(request)), "1.0.0+b");
    }

    let with_keyring = |keyring| Request { keyring: Some(keyring), ..verified(at_path(&archive)) };
    let stranger = Signer::generate();
    home.refuses(&with_keyring(stranger.keyring()), "verify", "no key in");
    home.refuses(&with_keyring(home.write("text", "no keys")), "keyring", "gpg --export");
    let both = [read(stranger.keyring()).unwrap(), read(signer.keyring()).unwrap()].concat();
    assert_eq!(home.version(&with_keyring(home.write("both.gpg", both))), "1.0.0+b");
    home.refuses(&verified(at_path(&home.path(""))), "verify", "it is a folder");

    let copy = verified(at_path(&home.write("app-1.0.0+b.tgz", package("app", "1.0.0+b", &[]))));
    home.write("app-1.0.0+b.tgz.prov", &provenance);
    home.refuses(&copy, "verify", "changed after it was signed");
    home.write("app-1.0.0+b.tgz", read(&archive).unwrap());
    home.write("app-1.0.0+b.tgz.prov", String::from_utf8(provenance).unwrap().replace("name: app", "name: ppa"));
    home.refuses(&copy, "verify", "that file was changed since");
}
