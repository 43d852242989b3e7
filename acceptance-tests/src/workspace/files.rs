//! Configuration and charts in a workspace's folder.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{ADDRESS, Workspace};
use crate::tools;

/// A ConfigMap, named after the release, that holds the values which the chart received.
pub(crate) const ECHO_TEMPLATE: &str = "apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  values: {{ toJson .Values | quote }}
";

impl Workspace {
    /// The full path of a file in the Terraform folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.private("work").join(name)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().expect("a file has a folder")).expect("a scratch folder");
        fs::write(path, content).expect("a scratch file");
    }

    /// Writes a script that can be run.
    pub fn write_executable(&self, name: &str, content: &str) {
        self.write(name, content);
        #[cfg(unix)]
        fs::set_permissions(self.path(name), std::os::unix::fs::PermissionsExt::from_mode(0o755)).expect("chmod");
    }

    /// Reads a file as text.
    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        let bytes = fs::read(self.path(name)).unwrap_or_else(|error| panic!("cannot read {name}: {error}"));
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// Replaces `old`, which must be there, in a file.
    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} does not hold {old:?}:\n{text}");
        self.write(name, text.replace(old, new));
    }

    /// Removes a file.
    #[track_caller]
    pub fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap_or_else(|error| panic!("cannot remove {name}: {error}"));
    }

    /// Writes `main.tf`. Unless it exists, also `versions.tf`, which requires the provider at [`ADDRESS`] and
    /// defines `local.namespace`.
    pub fn configure(&self, body: &str) {
        if !self.path("versions.tf").exists() {
            self.require_provider(ADDRESS);
        }
        self.write("main.tf", body);
    }

    /// Writes `versions.tf` with this source address for the provider.
    pub fn require_provider(&self, source: &str) {
        let providers =
            format!("terraform {{\n  required_providers {{\n    helm = {{ source = {source:?} }}\n  }}\n}}\n");
        self.write("versions.tf", format!("{providers}locals {{\n  namespace = {:?}\n}}\n", self.namespace));
    }

    /// Writes version 1.0.0 of a chart into the folder `name`. `templates` are file names and texts.
    pub fn chart(&self, name: &str, values: &str, templates: &[(&str, &str)]) {
        let chart = name.rsplit('/').next().unwrap_or(name);
        self.write(&format!("{name}/Chart.yaml"), format!("apiVersion: v2\nname: {chart}\nversion: 1.0.0\n"));
        self.write(&format!("{name}/values.yaml"), values);
        for (file, text) in templates {
            self.write(&format!("{name}/templates/{file}"), text);
        }
    }

    /// Writes a chart whose one object is a ConfigMap named after the release; see [`Self::seen_values`].
    pub fn echo_chart(&self, name: &str, values: &str) {
        self.chart(name, values, &[("echo.yaml", ECHO_TEMPLATE)]);
    }

    /// The `.Values` that a release of an [`Self::echo_chart`] has in the cluster.
    #[track_caller]
    pub fn seen_values(&self, release: &str) -> Value {
        let object = self.object("ConfigMap", release);
        serde_json::from_str(object["data"]["values"].as_str().expect("an echo chart's ConfigMap")).expect("JSON")
    }

    /// Copies `examples/NAME` into the Terraform folder, and installs the modules that it calls.
    pub fn copy_example(&self, name: &str) {
        self.copy(&format!("examples/{name}"), "");
        self.terraform(&["get"]).succeeds();
    }

    /// Copies a folder, given from the root of the repository, to `to` in the Terraform folder.
    pub fn copy(&self, from: &str, to: &str) {
        copy_folder(&tools::repository().join(from), &self.path(to))
            .unwrap_or_else(|error| panic!("cannot copy {from}: {error}"));
    }
}

/// Leaves out the state and plugins of someone who ran Terraform in the original.
pub(super) fn copy_folder(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let name = entry.file_name();
        if [".terraform", "terraform.tfstate"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            continue;
        }
        if entry.file_type()?.is_dir() {
            copy_folder(&entry.path(), &to.join(name))?;
        } else {
            fs::copy(entry.path(), to.join(name))?;
        }
    }
    Ok(())
}
