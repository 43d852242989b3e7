//! Each argument, provider setting and variable that says where a chart comes from.

use std::fs;

use serde_json::json;
use testbed::Workspace;
use testbed::publishing::{
    GitRepository, Login, Mishap, Registry, Repository, Signer, Transport, echo_package, package,
};

/// A `helm_release` named `name`, with these arguments.
fn release(name: &str, arguments: &[(&str, serde_json::Value)]) -> String {
    let lines: String = arguments.iter().map(|(argument, value)| format!("  {argument} = {value}\n")).collect();
    format!("resource \"helm_release\" {name:?} {{\n  name = {name:?}\n{lines}}}\n")
}

#[test]
fn every_repository_argument_is_used() {
    let (t, signer) = (Workspace::new(), Signer::generate());
    let (private, store, public) = (Repository::on(Transport::MutualTls), Repository::start(), Repository::start());
    store.require_login("me", "repo-s3cret").publish("app", &["1.0.0"]);
    let address = format!("{}/app-1.0.0.tgz", store.url());
    private.require_login("me", "repo-s3cret").list("app", "1.0.0", &address, &echo_package("app", "1.0.0"));
    let signed = signer.sign("signed", "1.0.0");
    public.publish("app", &["1.0.0", "2.0.0-rc.1"]).publish_package("signed", "1.0.0", fs::read(&signed).unwrap());
    public.put("signed-1.0.0.tgz.prov", fs::read(signed.with_added_extension("prov")).unwrap());
    // Not the chart that the repository's "app" is.
    t.echo_chart("app", "from: folder");
    let dependencies = json!([{"name": "app", "version": "^1", "repository": public.url()}]);
    let metadata = json!({"apiVersion": "v2", "name": "parent", "version": "1.0.0", "dependencies": dependencies});
    t.write("parent/Chart.yaml", metadata.to_string());

    let (files, repository) = (private.certificates(), ("repository", json!(public.url())));
    let private_release = [
        ("repository", json!(private.url())),
        ("chart", json!("app")),
        ("repository_username", json!("me")),
        ("repository_password", json!("repo-s3cret")),
        ("repository_ca_file", json!(files.ca_file)),
        ("repository_cert_file", json!(files.cert_file)),
        ("repository_key_file", json!(files.key_file)),
        ("pass_credentials", json!(true)),
    ];
    let verified =
        [repository.clone(), ("chart", json!("signed")), ("verify", json!(true)), ("keyring", json!(signer.keyring()))];
    t.configure(
        &[
            release("private", &private_release),
            release("devel", &[repository, ("chart", json!("app")), ("devel", json!(true))]),
            release("url", &[("chart", json!(format!("{}/app-1.0.0.tgz", public.url())))]),
            release("signed", &verified),
            release("parent", &[("chart", json!("./parent")), ("dependency_update", json!(true))]),
        ]
        .concat(),
    );
    public.spoil("index.yaml", &[Mishap::Status(500), Mishap::Cut]);
    t.apply().never_says("repo-s3cret");
    for (name, version) in [("private", "1.0.0"), ("devel", "2.0.0-rc.1"), ("url", "1.0.0"), ("parent", "1.0.0")] {
        assert_eq!(t.seen_values(name)["from"], version, "{name}");
    }
    t.plan_is_empty();

    t.edit("main.tf", "chart = \"signed\"", "chart = \"app\"");
    t.edit("main.tf", "dependency_update = true", "dependency_update = false");
    t.edit("main.tf", "repo-s3cret", "mistyped");
    t.plan_fails()
        .says("no provenance file")
        .says("missing in charts/ directory: app")
        .says("401")
        .never_says("mistyped");
}

/// A workspace whose plan reads one chart by alias, one by plugin and one from a registry that wants a login.
/// Helm's files for them lie in its folder, where nothing looks by default.
struct Scattered {
    t: Workspace,
    config: String,
    _servers: (Repository, Registry, testbed::publishing::Gate),
}

impl Scattered {
    fn new() -> Self {
        let (t, repository, registry) = (Workspace::offline(), Repository::start(), Registry::start());
        let gate = registry.publish("app", &["1.0.0"]).gate(Transport::Plain, Login::Token);
        let entry = json!({"name": "team", "url": repository.publish("app", &["1.0.0"]).url()});
        t.write("repositories.yaml", json!({"repositories": [entry]}).to_string());
        let login = json!({"username": Registry::USERNAME, "password": Registry::PASSWORD});
        t.write("registry.json", json!({"auths": {gate.host(): login}}).to_string());
        t.write("plugins/gs/plugin.yaml", "name: gs\ndownloaders: [{command: fetch, protocols: [gs]}]\n");
        t.write_executable("plugins/gs/fetch", "#!/bin/sh\ncat \"$HELM_PLUGIN_DIR/${4##*/}\"\n");
        t.write("plugins/gs/app.tgz", echo_package("app", "1.0.0"));
        let charts = json!(["team/app", "gs://bucket/app.tgz", format!("{}/app", gate.url())]);
        let config = format!(
            "data \"helm_template\" \"t\" {{\n for_each = toset({charts})\n name = \"t\"\n chart = each.key\n}}\n"
        );
        Self { t, config, _servers: (repository, registry, gate) }
    }
}

#[test]
fn provider_settings_and_variables_name_helms_files() {
    let Scattered { mut t, config, _servers } = Scattered::new();
    t.configure(&config);
    t.plan_fails().says("no repository \"team\"").says("downloads gs:// URLs").says("helm registry login");

    for (name, path) in [
        ("HELM_REPOSITORY_CONFIG_PATH", "repositories.yaml"),
        ("HELM_REGISTRY_CONFIG_PATH", "registry.json"),
        ("HELM_PLUGINS_PATH", "plugins"),
        ("HELM_REPOSITORY_CACHE", "cache-by-variable"),
    ] {
        t.set_env(name, path);
    }
    t.plan();
    assert!(t.path("cache-by-variable/terraform-provider-helm").is_dir());

    for name in ["HELM_REPOSITORY_CONFIG_PATH", "HELM_REGISTRY_CONFIG_PATH", "HELM_PLUGINS_PATH"] {
        t.set_env(name, "nowhere");
    }
    let provider = r#"provider "helm" {
        repository_config_path = "repositories.yaml"
        registry_config_path   = "registry.json"
        plugins_path           = "plugins"
        repository_cache       = "cache-by-setting"
    }
    "#;
    t.configure(&format!("{provider}{config}"));
    t.plan();
    assert!(t.path("cache-by-setting/terraform-provider-helm").is_dir());
}

#[test]
fn each_way_to_log_in_to_a_registry_works() {
    let (mut t, registry) = (Workspace::new(), Registry::start());
    registry.publish("app", &["1.0.0", "1.1.0+b", "2.0.0"]);
    let secure = registry.gate(Transport::Tls, Login::Token);
    let [listed, block, helper, helm] = [(); 4].map(|()| registry.gate(Transport::Plain, Login::Basic));
    let (username, password) = (Registry::USERNAME, Registry::PASSWORD);

    t.helm(&["registry", "login", "--plain-http", helm.host(), "-u", username, "-p", password]);
    let helms_file = t.home().join(".config/helm/registry/config.json");
    let written_by_helm = fs::read(&helms_file).unwrap();
    t.write("docker/config.json", json!({"credHelpers": {helper.host(): "test"}}).to_string());
    let answer = json!({"Username": username, "Secret": password});
    t.write_executable("bin/docker-credential-test", &format!("#!/bin/sh\ncat >/dev/null\necho '{answer}'\n"));
    let path = format!("{}:{}", t.path("bin").display(), std::env::var("PATH").unwrap());
    t.set_env("PATH", path).set_env("DOCKER_CONFIG", "docker");

    let login = |url| format!("url = {url:?}\nusername = {username:?}\npassword = {password:?}\n");
    let mut config = format!(
        "provider \"helm\" {{\nregistries = [{{\n{}}}]\nregistry {{\n{}}}\n}}\n",
        login(listed.url()),
        login(block.url())
    );
    let own_login = [
        ("repository_username", json!(username)),
        ("repository_password", json!(password)),
        ("repository_ca_file", json!(secure.certificates().ca_file)),
    ];
    let gates = [("secure", &secure), ("listed", &listed), ("block", &block), ("helper", &helper), ("helm", &helm)];
    for (name, gate) in gates {
        let chart = [("repository", json!(gate.url())), ("chart", json!("app")), ("version", json!("^1.0.0"))];
        config += &release(name, &[&chart[..], if name == "secure" { &own_login } else { &[] }].concat());
    }
    t.configure(&config);
    t.apply().never_says(password);
    for (name, _) in gates {
        assert_eq!(t.seen_values(name)["from"], "1.1.0+b");
    }
    assert_eq!(fs::read(helms_file).unwrap(), written_by_helm);
}

#[test]
fn the_proxy_serves_all_but_loopback() {
    let (mut t, proxy, direct) = (Workspace::offline(), Repository::start(), Repository::start());
    proxy.publish("far", &["1.0.0"]);
    direct.publish("near", &["1.0.0"]);
    t.set_env("HTTP_PROXY", proxy.origin());
    // This address is not exempt, yet without the proxy it would only reach `direct`, which lacks the chart.
    let far = direct.url().replace("127.0.0.1", "0.0.0.0");
    let template = |chart: &str, url| {
        format!("data \"helm_template\" {chart:?} {{\nname = \"t\"\nchart = {chart:?}\nrepository = {url:?}\n}}\n")
    };
    t.configure(&(template("far", far) + &template("near", direct.url())));
    t.plan();
    assert_eq!((proxy.statuses(""), direct.statuses("")), (vec![200; 2], vec![200; 2]));
}

/// A `helm_template` of the chart `app`.
fn template(label: &str, repository: &str, more: &str) -> String {
    format!(
        "data \"helm_template\" {label:?} {{\nname = \"t\"\nchart = \"app\"\nrepository = {repository:?}\n{more}\n}}\n"
    )
}

#[test]
fn a_login_travels_in_plain_http_only_by_consent() {
    let (t, registry) = (Workspace::offline(), Registry::start());
    let gate = registry.publish("app", &["1.0.0"]).gate(Transport::Plain, Login::Token);
    // These addresses reach the same servers, but do not count as loopback.
    let [open, guarded] = [registry.url(), gate.url()].map(|url| url.replace("127.0.0.1", "0.0.0.0"));
    let login =
        format!("repository_username = {:?}\nrepository_password = {:?}", Registry::USERNAME, Registry::PASSWORD);
    t.configure(&template("open", &open, ""));
    t.plan();
    t.configure(&template("guarded", &guarded, &login));
    t.plan_fails().says("set repository_plain_http");
    assert!(gate.served().iter().all(|served| served.authorization.is_none()));
    assert_eq!(gate.statuses("/token"), [401]);
    t.configure(&template("guarded", &guarded, &format!("{login}\nrepository_plain_http = true")));
    t.plan();
}

#[test]
fn a_file_of_authorities_leaves_the_folders_trusted_and_insecure_needs_neither() {
    let mut t = Workspace::offline();
    let servers = [(); 3].map(|()| Repository::on(Transport::Tls));
    let [by_file, by_folder, unknown] = servers.each_ref().map(|server| server.publish("app", &["1.0.0"]));
    t.set_env("SSL_CERT_FILE", &by_file.certificates().ca_file);
    t.set_env("SSL_CERT_DIR", by_folder.certificates().ca_file.parent().unwrap());
    let trusted = template("file", &by_file.url(), "") + &template("folder", &by_folder.url(), "");
    t.configure(&(trusted + &template("unknown", &unknown.url(), "repository_insecure = true")));
    t.plan();
    t.edit("main.tf", "repository_insecure = true", "");
    t.plan_fails().says("no known authority vouches for it");
}

#[test]
fn an_https_proxy_that_speaks_plain_http_is_named() {
    let (mut t, proxy) = (Workspace::offline(), Repository::start());
    t.set_env("HTTPS_PROXY", format!("https://{}", proxy.host()));
    t.configure(&template("far", "oci://registry.invalid/charts", ""));
    t.plan_fails().says(&format!("at the proxy https://{}: the server does not speak TLS", proxy.host()));
}

#[test]
fn a_stale_digest_is_a_warning_of_the_plan() {
    let (t, repository) = (Workspace::new(), Repository::start());
    repository.publish("app", &["1.0.0"]).put("app-1.0.0.tgz", package("app", "1.0.0", &[]));
    for config in [
        template("t", &repository.url(), ""),
        release("web", &[("repository", json!(repository.url())), ("chart", json!("app"))]),
    ] {
        t.configure(&config);
        t.plan().says("Check the source of the chart app").says("index says sha256:");
    }
}

#[test]
fn a_write_only_password_reaches_no_state_and_a_new_one_plans_nothing() {
    let (mut t, repository) = (Workspace::new(), Repository::start());
    repository.require_login("me", "first-t0ken").publish("app", &["1.0.0", "1.1.0"]);
    let arguments = [
        ("repository", json!(repository.url())),
        ("chart", json!("app")),
        ("version", json!("1.0.0")),
        ("repository_username", json!("me")),
        ("repository_password_wo", json!("${var.token}")),
    ];
    t.configure(&format!("variable \"token\" {{\nephemeral = true\n}}\n{}", release("web", &arguments)));
    t.set_env("TF_VAR_token", "first-t0ken");
    t.apply().never_says("t0ken");
    repository.require_login("me", "second-t0ken");
    t.set_env("TF_VAR_token", "second-t0ken");
    t.plan_is_empty().never_warns();

    t.edit("main.tf", "1.0.0", "1.1.0");
    let plan = t.plan();
    assert!(!plan.json()["resource_changes"].to_string().contains("t0ken"));
    plan.apply();
    assert_eq!(t.seen_values("web")["from"], "1.1.0");
    assert!(!t.read("terraform.tfstate").contains("t0ken"));

    t.edit("main.tf", "repository_username", "repository_password = \"other\"\nrepository_username");
    t.plan_fails().says("Set only one of");
}

#[test]
fn a_release_follows_its_chart_in_git_and_installs_no_commit_but_the_planned_one() {
    let (t, git) = (Workspace::new(), GitRepository::init());
    let commit = || t.state("helm_release.web")["chart_commit"].clone();
    let first = git.commit_chart("charts/app", "first");
    t.configure(&release(
        "web",
        &[("repository", json!(format!("{}?ref=main", git.url()))), ("chart", json!("charts/app"))],
    ));
    t.apply().says(&first);
    git.commit(&[("README.md", "Not the chart.")]);
    t.plan_is_empty();
    assert_eq!((commit(), &t.seen_values("web")["from"]), (json!(first), &json!("first")));

    let second = git.commit_chart("charts/app", "second");
    let plan = t.plan();
    plan.says(&second);
    let third = git.commit_chart("charts/app", "third");
    plan.apply();
    assert_eq!((commit(), &t.seen_values("web")["from"]), (json!(second), &json!("second")));
    t.apply();
    assert_eq!((commit(), &t.seen_values("web")["from"]), (json!(third), &json!("third")));

    drop(git);
    t.edit("main.tf", "chart =", "values = [\"size: 2\"]\nchart =");
    t.apply().says("The installed commit is used, from the cache");
    assert_eq!((commit(), t.seen_values("web")), (json!(third), json!({"from": "third", "size": 2})));
}
