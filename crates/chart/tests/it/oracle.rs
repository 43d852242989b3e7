//! A chart in a temporary folder, to put before the real `helm` and before us.

use std::path::PathBuf;
use std::process::Command;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chart::HelmVersion;
use chart::model::Chart;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

/// The generator of a property test. `TEST_SEED` tries other cases.
pub(crate) fn rng() -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(std::env::var("TEST_SEED").map_or(1, |seed| seed.parse().expect("TEST_SEED is a number")))
}

/// The real program.
pub(crate) fn helm_command(version: HelmVersion) -> Command {
    Command::new(match version {
        HelmVersion::V3 => "helm".into(),
        HelmVersion::V4 => std::env::var_os("HELM4").expect("HELM4 is not set. Run the tests with scripts/test"),
    })
}

pub(crate) struct TestChart(tempfile::TempDir);

impl TestChart {
    /// A chart with these files besides its `Chart.yaml`.
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let chart = Self(tempfile::tempdir().unwrap());
        chart.write("Chart.yaml", "apiVersion: v2\nname: test\nversion: 1.0.0\n");
        for (name, text) in files {
            chart.write(name, text);
        }
        chart
    }

    pub(crate) fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, text).unwrap();
        path
    }

    pub(crate) fn path(&self) -> &std::path::Path {
        self.0.path()
    }

    pub(crate) fn load(&self) -> Chart {
        Chart::load(self.0.path()).unwrap()
    }

    /// The output of `helm template`, run in the chart's folder, or its complaint.
    pub(crate) fn helm(&self, arguments: &[&str]) -> Result<String, String> {
        self.helm_of(HelmVersion::V3, arguments)
    }

    /// The same from either version.
    pub(crate) fn helm_of(&self, version: HelmVersion, arguments: &[&str]) -> Result<String, String> {
        let mut helm = helm_command(version);
        helm.args(["template", "release", "."]).args(arguments).current_dir(self.0.path());
        let done = helm.output().expect("`helm` is not on PATH. Run the tests with scripts/test, which installs it");
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        if done.status.success() { Ok(text(&done.stdout)) } else { Err(text(&done.stderr)) }
    }
}

/// A template line that carries the text of `pipeline` out through the manifest unharmed.
pub(crate) fn answer(pipeline: &str) -> String {
    format!("answer: \"{{{{ {pipeline} | b64enc }}}}\"\n")
}

/// The texts of the [`answer`] lines in a manifest.
pub(crate) fn answers(manifest: &str) -> Vec<String> {
    let encoded = manifest.lines().filter_map(|line| line.strip_prefix("answer: "));
    encoded.map(|text| String::from_utf8(STANDARD.decode(text.trim_matches('"')).unwrap()).unwrap()).collect()
}

/// A chart that answers with `pipeline` of each case.
pub(crate) fn asking(pipeline: &str, cases: &[Value]) -> TestChart {
    let template =
        format!("{{{{ range .Files.Get \"cases.json\" | fromJsonArray }}}}\n{}{{{{ end }}}}", answer(pipeline));
    TestChart::new(&[("templates/ask.yaml", &template), ("cases.json", &Value::from(cases).to_string())])
}

/// Fails with the shortest cases on which we and Helm differ.
#[track_caller]
pub(crate) fn assert_agree(cases: &[Value], ours: &[String], helms: &[String]) {
    assert_eq!((ours.len(), helms.len()), (cases.len(), cases.len()));
    let differing = cases.iter().zip(ours.iter().zip(helms)).filter(|(_, (ours, helms))| ours != helms);
    let mut reports: Vec<_> =
        differing.map(|(case, (ours, helms))| format!("{case}\n  ours {ours:?}\n  helm {helms:?}")).collect();
    reports.sort_by_key(String::len);
    assert!(reports.is_empty(), "{} cases differ:\n{}", reports.len(), reports[..reports.len().min(12)].join("\n"));
}
