//! The `chart` field of a release record.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::{Chart, File, Metadata, Selection, ValuesError};
use crate::HelmVersion;

impl Chart {
    /// The `chart` field of the record of a release with these user `values`.
    ///
    /// As in Helm's records, subcharts are left out, and the dependencies and defaults are those left after
    /// conditions, aliases and imports.
    pub fn to_record(&self, values: &Value, version: HelmVersion) -> Result<Value, ValuesError> {
        let selection = Selection::new(self, values, version)?;
        let dependencies = selection.dependencies(Selection::ROOT);
        let mut record = json!({
            "metadata": Metadata { dependencies, ..self.metadata().clone() },
            "lock": self.lock,
            "schema": self.schema.as_ref().map(|schema| BASE64_STANDARD.encode(schema.source())),
        });
        record["templates"] = encode(self.templates.iter().map(|template| &template.file));
        record["files"] = encode(self.files.iter());
        record["values"] = recorded_defaults(&selection)?;
        Ok(record)
    }

    /// What the `chart` field of a record holds of the chart with this `digest`: all but its subcharts.
    pub fn from_record(record: &Value, digest: String) -> Option<Self> {
        let mut files = decode(&record["templates"])?;
        files.extend(decode(&record["files"])?);
        files.insert("Chart.yaml", record["metadata"].to_string().into());
        files.insert("values.yaml", record["values"].to_string().into());
        let files = files.into_iter().map(|(name, data)| File { name: name.into(), data: data.into() });
        Some(Self { digest: digest.into(), ..Self::from_files(files.collect()).ok()? })
    }

    /// Whether the `chart` field of a record, whose `config` is `values`, holds this chart.
    ///
    /// A record has no subcharts, so this compares the name, version, templates and defaults.
    pub fn matches_record(&self, record: &Value, values: &Value, version: HelmVersion) -> bool {
        let ours = self.templates.iter().map(|template| (template.file.name.as_str(), template.file.data.to_vec()));
        let defaults = || Selection::new(self, values, version).and_then(|selection| recorded_defaults(&selection));
        record["metadata"]["name"] == self.metadata.name
            && record["metadata"]["version"] == self.metadata.version
            && decode(&record["templates"]) == Some(ours.collect())
            && defaults().is_ok_and(|ours| under(ours, values) == under(record["values"].clone(), values))
    }
}

fn recorded_defaults(selection: &Selection) -> Result<Value, ValuesError> {
    Ok(gotemplate::Value::from(selection.defaults(Selection::ROOT)?).to_json()?)
}

fn encode<'a>(files: impl Iterator<Item = &'a File>) -> Value {
    let entry = |file: &File| [("name", file.name.clone()), ("data", BASE64_STANDARD.encode(&file.data))];
    files.map(|file| Value::from_iter(entry(file))).collect()
}

fn decode<'a>(files: &'a Value) -> Option<BTreeMap<&'a str, Vec<u8>>> {
    let entry = |file: &'a Value| {
        Some((file["name"].as_str()?, BASE64_STANDARD.decode(file["data"].as_str().unwrap_or_default()).ok()?))
    };
    files.as_array().into_iter().flatten().map(entry).collect()
}

/// The defaults under `values`, as text: a record spells the float 1.0 as `1`, and `helm upgrade --reuse-values`
/// records the user's values among the defaults.
fn under(mut defaults: Value, values: &Value) -> String {
    if defaults.is_null() {
        defaults = Value::Object(Default::default());
    }
    if values.is_object() {
        crate::merge(&mut defaults, values.clone());
    }
    crate::json::to_string(&defaults)
}
