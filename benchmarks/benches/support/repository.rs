//! A chart repository the size of the large public ones.

use std::fmt::Write;

use testbed::publishing::Repository;

use super::platform::CHART;

/// A repository that holds `archive` among 15,000 versions of other charts.
pub(crate) fn large_repository(archive: Vec<u8>) -> Repository {
    let mut index = "apiVersion: v1\nentries:\n".to_owned();
    let entry = |name: &str, version: &str| {
        include_str!("../../chart/index-entry.yaml").replace("NAME", name).replace("VERSION", version)
    };
    for name in (0..150).map(|number| format!("other{number}")) {
        _ = writeln!(index, "  {name}:");
        index.extend((0..100).map(|major| entry(&name, &format!("{major}.0.0"))));
    }
    _ = write!(index, "  {CHART}:\n{}", entry(CHART, "1.0.0"));
    let repository = Repository::start();
    repository.put("index.yaml", index);
    repository.put(&format!("{CHART}-1.0.0.tgz"), archive);
    repository
}
