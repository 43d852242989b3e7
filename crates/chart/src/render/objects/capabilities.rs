//! `.Capabilities`

use std::rc::Rc;

use gotemplate::{Element, Executor, Function, List, Map, Object, Result, Str, Type, Value};

use super::structure::Layout;
use crate::HelmVersion;
use crate::render::{Capabilities, KubeVersion, Options, Trace};

/// The Go types of one version of Helm.
struct Types {
    capabilities: &'static str,
    kube_version: &'static str,
    version_set: Type,
    build_info: Layout,
}

static CHARTUTIL: Types = Types {
    capabilities: "*chartutil.Capabilities",
    kube_version: "chartutil.KubeVersion",
    version_set: Type { name: "chartutil.VersionSet", element: Element::String, methods: Some(version_set_method) },
    build_info: Layout {
        type_name: "version.BuildInfo",
        fields: &["Version", "GitCommit", "GitTreeState", "GoVersion"],
        json_keys: &["version", "git_commit", "git_tree_state", "go_version"],
        kept_when_empty: &[],
    },
};

static COMMON: Types = Types {
    capabilities: "*common.Capabilities",
    kube_version: "common.KubeVersion",
    version_set: Type { name: "common.VersionSet", element: Element::String, methods: Some(version_set_method) },
    build_info: Layout {
        type_name: "version.BuildInfo",
        fields: &["Version", "GitCommit", "GitTreeState", "GoVersion", "KubeClientVersion"],
        json_keys: &["version", "git_commit", "git_tree_state", "go_version", "kube_client_version"],
        kept_when_empty: &[],
    },
};

struct CapabilitiesObject {
    type_name: &'static str,
    kube_version: Value,
    api_versions: Value,
    helm_version: Value,
    trace: Rc<Trace>,
}

pub(in crate::render) fn capabilities(capabilities: &Capabilities, version: HelmVersion, trace: &Rc<Trace>) -> Value {
    let behavior = version.behavior();
    let types = if behavior.has_common_objects { &COMMON } else { &CHARTUTIL };
    let build_info = [behavior.release, "", "", "", &format!("v1.{}", behavior.kube_minor)].map(Value::from);
    Value::object(CapabilitiesObject {
        type_name: types.capabilities,
        kube_version: Value::object(KubeVersionObject {
            type_name: types.kube_version,
            version: capabilities.kube_version.clone(),
            shows_written: behavior.has_common_objects,
        }),
        api_versions: List::strings(capabilities.api_versions.iter().map(String::as_str))
            .with_type(&types.version_set)
            .into(),
        helm_version: types.build_info.with(build_info[..types.build_info.fields.len()].into()),
        trace: trace.clone(),
    })
}

fn version_set_method(name: &str) -> Option<Function> {
    (name == "Has").then(|| Function::new(has))
}

fn has(executor: &Executor, versions: List, wanted: Str) -> Result<bool> {
    let has_every_api = executor.state::<Options>()?.capabilities.has_every_api;
    Ok(has_every_api || versions.iter().any(|version| version.as_str() == Some(&wanted)))
}

impl Object for CapabilitiesObject {
    fn type_name(&self) -> &'static str {
        self.type_name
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

struct KubeVersionObject {
    type_name: &'static str,
    version: KubeVersion,
    /// Whether `Version` is the text as it was written, and the normal form a private field.
    shows_written: bool,
}

impl KubeVersionObject {
    fn full(&self) -> &str {
        match &self.version.written {
            Some(written) if self.shows_written => written,
            _ => &self.version.version,
        }
    }

    fn exported(&self) -> [(&'static str, Value); 3] {
        let KubeVersion { major, minor, .. } = &self.version;
        [("Version", self.full().into()), ("Major", major.as_str().into()), ("Minor", minor.as_str().into())]
    }
}

impl Object for KubeVersionObject {
    fn type_name(&self) -> &'static str {
        self.type_name
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        let mut fields = Vec::from(self.exported());
        if self.shows_written {
            let normalized = if self.version.written.is_some() { self.version.version.as_str() } else { "" };
            fields.insert(1, ("normalizedVersion", normalized.into()));
        }
        fields
    }

    fn field(&self, name: &str) -> Option<Value> {
        self.exported().into_iter().find_map(|(field, value)| (field == name).then_some(value))
    }

    fn method(&self, name: &str) -> Option<Function> {
        (name == "GitVersion").then(|| Function::new(|this: Rc<Self>| this.full().to_owned()))
    }

    fn printed(&self) -> Option<Str> {
        Some(self.version.version.as_str().into())
    }

    fn marshal(&self) -> Value {
        Map::from_iter(self.exported()).into()
    }
}
