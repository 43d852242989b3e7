//! `.Capabilities`

use std::rc::Rc;

use gotemplate::{Element, Executor, Function, List, Object, Result, Str, Type, Value};

use super::structure::Layout;
use crate::render::{Capabilities, KubeVersion, Options, Trace};

/// The version of Helm whose behaviour this is.
const HELM_VERSION: &str = "v3.19.0";

static BUILD_INFO: Layout = Layout {
    type_name: "version.BuildInfo",
    fields: &["Version", "GitCommit", "GitTreeState", "GoVersion"],
    json_keys: &["version", "git_commit", "git_tree_state", "go_version"],
    kept_when_empty: &[],
};

static VERSION_SET: Type = Type {
    name: "chartutil.VersionSet",
    element: Element::String,
    methods: Some(|name| (name == "Has").then(|| Function::new(has))),
};

struct CapabilitiesObject {
    kube_version: Value,
    api_versions: Value,
    helm_version: Value,
    trace: Rc<Trace>,
}

pub(in crate::render) fn capabilities(capabilities: &Capabilities, trace: &Rc<Trace>) -> Value {
    Value::object(CapabilitiesObject {
        kube_version: Value::object(KubeVersionObject(capabilities.kube_version.clone())),
        api_versions: List::strings(capabilities.api_versions.iter().map(String::as_str))
            .with_type(&VERSION_SET)
            .into(),
        helm_version: BUILD_INFO.with([HELM_VERSION, "", "", ""].map(Value::from).into()),
        trace: trace.clone(),
    })
}

fn has(executor: &Executor, versions: List, wanted: Str) -> Result<bool> {
    let has_every_api = executor.state::<Options>()?.capabilities.has_every_api;
    Ok(has_every_api || versions.iter().any(|version| version.as_str() == Some(&wanted)))
}

impl Object for CapabilitiesObject {
    fn type_name(&self) -> &'static str {
        "*chartutil.Capabilities"
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        let names = ["KubeVersion", "APIVersions", "HelmVersion"];
        names.into_iter().filter_map(|name| Some((name, self.field(name)?))).collect()
    }

    fn field(&self, name: &str) -> Option<Value> {
        let of_cluster = match name {
            "KubeVersion" => &self.kube_version,
            "APIVersions" => &self.api_versions,
            _ => return (name == "HelmVersion").then(|| self.helm_version.clone()),
        };
        self.trace.note(|read| read.capabilities = true);
        Some(of_cluster.clone())
    }
}

struct KubeVersionObject(KubeVersion);

impl Object for KubeVersionObject {
    fn type_name(&self) -> &'static str {
        "chartutil.KubeVersion"
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        let KubeVersion { version, major, minor } = &self.0;
        vec![("Version", version.as_str().into()), ("Major", major.as_str().into()), ("Minor", minor.as_str().into())]
    }

    fn method(&self, name: &str) -> Option<Function> {
        (name == "GitVersion").then(|| Function::new(|this: Rc<Self>| this.0.version.clone()))
    }

    fn printed(&self) -> Option<Str> {
        Some(self.0.version.as_str().into())
    }
}
