//! Asks Helm about thousands of cases, many of which fail, in two runs.

use chart::HelmVersion;

use super::fixtures::{chart_for, outputs};
use crate::oracle::{TestChart, helm_command};

/// Each case's output, or `None` where Helm refuses it.
pub(super) fn ask_helm(version: HelmVersion, cases: &[String]) -> Vec<Option<String>> {
    let mut accepted = linted(version, cases);
    loop {
        let batch: Vec<&str> = accepted.iter().map(|index| cases[*index].as_str()).collect();
        match test_chart(&batch).helm_of(version, &[]) {
            Ok(manifest) => {
                let mut answers = vec![None; cases.len()];
                accepted.into_iter().zip(outputs(&manifest)).for_each(|(index, output)| answers[index] = Some(output));
                return answers;
            }
            // `lint` lets `fail` and `required` pass. Case N is answered on line 4N + 4 of the template.
            Err(complaint) => {
                let line =
                    complaint.split("ask.yaml:").nth(1).and_then(|rest| rest.split(':').next()?.parse::<usize>().ok());
                accepted.remove((line.expect(&complaint) - 4) / 4);
            }
        }
    }
}

fn test_chart(cases: &[&str]) -> TestChart {
    let files = chart_for(cases);
    TestChart::new(&files.iter().map(|(name, text)| (*name, text.as_str())).collect::<Vec<_>>())
}

/// The positions of the cases that pass `helm lint`, which unlike `helm template` takes many charts and goes on.
fn linted(version: HelmVersion, cases: &[String]) -> Vec<usize> {
    let charts: Vec<TestChart> = cases.iter().map(|case| test_chart(&[case])).collect();
    let output = helm_command(version).arg("lint").args(charts.iter().map(TestChart::path)).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    let sections: Vec<&str> = report.split("==> Linting ").skip(1).collect();
    assert_eq!(sections.len(), cases.len(), "{}", String::from_utf8_lossy(&output.stderr));
    (0..cases.len()).filter(|index| !sections[*index].contains("[ERROR]")).collect()
}
