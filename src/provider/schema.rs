//! The arguments of the `provider "helm"` block.

use tf_provider::schema::{NestedBlock, Schema};
use tfplugin::schema::{
    Bool, Named, Number, Text, block, list_of, map_of, object, objects, optional, required, sensitive,
};

#[rustfmt::skip]
pub(super) fn schema() -> Schema {
    let attributes = [
        optional("kubernetes", object(kubernetes()), "How to reach the cluster. With no settings here or in `KUBE_*` variables, only the cluster that the provider runs in is used."),
        optional("registries", objects(registry()), "Logins for OCI registries."),
        optional("cloak", Text, "What plans and `metadata.values` hide besides declared secrets: `declared` (nothing more), `credentials` (the default: every text that is not plainly no secret) or `all` (every scalar)."),
        optional("helm_version", Text, "`\"3\"` or `\"4\"`: the version of Helm to follow where a resource names none. Unset, a release follows its last revision, and anything else Helm 3."),
        optional("experiments", object([
            optional("manifest", Bool, "Keep each release's `manifest` and `resources` in state, so that plans show them."),
        ]), "Features that are off by default."),
        optional("helm_driver", Text, "Where release records are kept: `secret` (the default), `configmap` or `memory`. Also `HELM_DRIVER`."),
        optional("qps", Number, "Requests a second to the API server. Unset, the server sets the pace. Also `HELM_QPS`."),
        optional("burst_limit", Number, "Requests that may be sent at once before `qps` applies. Also `HELM_BURST_LIMIT`."),
        optional("debug", Bool, "Write the provider's debug lines at `TF_LOG=INFO` too. Also `HELM_DEBUG`."),
        optional("plugins_path", Text, "The folder of Helm's downloader plugins. Also `HELM_PLUGINS_PATH` or `HELM_PLUGINS`."),
        optional("registry_config_path", Text, "The file that `helm registry login` writes. Also `HELM_REGISTRY_CONFIG_PATH` or `HELM_REGISTRY_CONFIG`."),
        optional("repository_config_path", Text, "The file that `helm repo add` writes. Also `HELM_REPOSITORY_CONFIG_PATH` or `HELM_REPOSITORY_CONFIG`."),
        optional("repository_cache", Text, "The folder for downloaded indexes and charts. Also `HELM_REPOSITORY_CACHE`."),
    ];
    let registry = block("A login for one OCI registry, as hashicorp/helm 2.x wrote it.", registry(), []);
    let description = "Installs Helm charts from layered values, with its own Helm engine.";
    Schema { version: 0, block: block(description, attributes, [("registry", NestedBlock::List(registry))]) }
}

#[rustfmt::skip]
fn kubernetes() -> [Named; 16] {
    [
        optional("config_path", Text, "A kubeconfig file. Also `KUBE_CONFIG_PATH`."),
        optional("config_paths", list_of(Text), "Several kubeconfig files. Also `KUBE_CONFIG_PATHS`."),
        optional("config_context", Text, "The kubeconfig context, in place of the current one. Also `KUBE_CTX`."),
        optional("config_context_auth_info", Text, "The kubeconfig user, in place of the context's. Also `KUBE_CTX_AUTH_INFO`."),
        optional("config_context_cluster", Text, "The kubeconfig cluster, in place of the context's. Also `KUBE_CTX_CLUSTER`."),
        optional("host", Text, "The API server's address. Also `KUBE_HOST`."),
        optional("cluster_ca_certificate", Text, "The authorities that sign the server's certificate, as PEM. Also `KUBE_CLUSTER_CA_CERT_DATA`."),
        optional("insecure", Bool, "Accept any server certificate. Also `KUBE_INSECURE`."),
        optional("tls_server_name", Text, "The name to expect in the server's certificate. Also `KUBE_TLS_SERVER_NAME`."),
        optional("proxy_url", Text, "An `http`, `https` or `socks5` proxy. Also `KUBE_PROXY_URL`."),
        sensitive(optional("token", Text, "A bearer token. Also `KUBE_TOKEN`.")),
        optional("username", Text, "The user for basic authentication. Also `KUBE_USER`."),
        sensitive(optional("password", Text, "The password for basic authentication. Also `KUBE_PASSWORD`.")),
        optional("client_certificate", Text, "A client certificate, as PEM. Also `KUBE_CLIENT_CERT_DATA`."),
        sensitive(optional("client_key", Text, "The client certificate's key, as PEM. Also `KUBE_CLIENT_KEY_DATA`.")),
        optional("exec", object([
            required("api_version", Text, "The version that the program speaks, such as `client.authentication.k8s.io/v1`."),
            required("command", Text, "The program."),
            optional("args", list_of(Text), "Its arguments."),
            optional("env", map_of(Text), "Variables added to its environment."),
        ]), "A program that prints credentials."),
    ]
}

fn registry() -> [Named; 3] {
    [
        required("url", Text, "The registry, such as `oci://registry.example.com`."),
        required("username", Text, "The user name."),
        sensitive(required("password", Text, "The password or token.")),
    ]
}
