//! The files of a commit, in a temporary folder.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::program::Git;
use super::scratch;
use crate::Error;

const LINK: &str = "120000";
const SUBMODULE: &str = "160000";

/// Removed when it is dropped.
pub(crate) struct Checkout {
    pub(crate) commit: String,
    /// The chart's folder or archive.
    pub(crate) path: PathBuf,
    _folder: TempDir,
}

/// A file of the commit.
struct Entry<'a> {
    mode: &'a str,
    path: &'a Path,
}

impl Checkout {
    /// Writes only `chart`, unless `whole` is set or a link may lead to other files.
    pub(super) async fn new(
        git: &Git<'_>,
        repository: &Path,
        commit: &str,
        chart: &str,
        whole: bool,
    ) -> Result<Self, Error> {
        let listing = git.local(repository, None, &["ls-tree", "-r", "-z", "--full-tree", commit]).await?;
        let entries: Vec<_> = listing.split('\0').filter_map(Entry::parse).collect();
        // A link or a submodule may also lie on the way to the chart.
        let is_own = |entry: &&Entry<'_>| entry.path.starts_with(chart) || Path::new(chart).starts_with(entry.path);
        let own: Vec<_> = entries.iter().filter(is_own).collect();
        let place = format!("{} at {commit}", git.source);
        if own.is_empty() {
            return Err(Error::not_found("chart", format!("{place} has no folder {chart:?}{}", charts(&entries))));
        }
        if let Some(Entry { path, .. }) = own.iter().find(|entry| entry.mode == SUBMODULE && entry.is_needed(chart)) {
            return Err(Error::new(
                "chart",
                format!("{} in {place} is a submodule, which is not fetched", path.display()),
            ));
        }

        let folder = scratch()?;
        let unwritable = |cause| Error::new("chart", format!("cannot check out {place}: {cause}"));
        let tree = folder.path().join("tree");
        std::fs::create_dir(&tree).map_err(unwritable)?;
        let is_folder = own.iter().all(|entry| !Path::new(chart).starts_with(entry.path));
        let whole = whole || chart.is_empty() || !is_folder || own.iter().any(|entry| entry.mode == LINK);
        let (prefix, subtree) = (format!("--prefix={chart}/"), format!("{commit}:{chart}"));
        let read_tree = if whole { vec!["read-tree", commit] } else { vec!["read-tree", &prefix, &subtree] };
        git.local(repository, Some(folder.path()), &read_tree).await?;
        git.local(repository, Some(folder.path()), &["checkout-index", "--all"]).await?;

        // Charts follow links, so one that leads out would let a repository read this machine's files.
        let root = tree.canonicalize().map_err(unwritable)?;
        for link in entries.iter().filter(|entry| entry.mode == LINK) {
            let path = tree.join(link.path);
            if link.is_garbled() || path.canonicalize().is_ok_and(|target| !target.starts_with(&root)) {
                if is_own(&link) || (whole && link.is_garbled()) {
                    let link = link.path.display();
                    return Err(Error::new("chart", format!("{link} in {place} is a link that leaves the repository")));
                }
                let _ = std::fs::remove_file(&path);
                if path.is_symlink() {
                    return Err(unwritable(std::io::Error::other("a link that leaves it cannot be removed")));
                }
            }
        }
        Ok(Self { commit: commit.to_owned(), path: tree.join(chart), _folder: folder })
    }
}

impl<'a> Entry<'a> {
    /// Reads `MODE TYPE HASH\tPATH`.
    fn parse(line: &'a str) -> Option<Self> {
        let (about, path) = line.split_once('\t')?;
        Some(Self { mode: about.split(' ').next()?, path: Path::new(path) })
    }

    /// Whether the chart would be another without it, as it is not for a test helper beside `Chart.yaml`.
    fn is_needed(&self, chart: &str) -> bool {
        let Ok(inside) = self.path.strip_prefix(chart) else { return true };
        inside.as_os_str().is_empty()
            || ["charts", "templates", "crds", "files"].iter().any(|part| inside.starts_with(part))
    }

    /// Whether its name was not UTF-8, so that it cannot be found on disk to see where it leads.
    fn is_garbled(&self) -> bool {
        self.path.to_string_lossy().contains(char::REPLACEMENT_CHARACTER)
    }
}

/// Names some of the charts that the commit does hold.
fn charts(entries: &[Entry<'_>]) -> String {
    let folders =
        entries.iter().filter(|entry| entry.path.ends_with("Chart.yaml")).filter_map(|entry| entry.path.parent());
    let name = |folder: &Path| if folder.as_os_str().is_empty() { ".".into() } else { folder.display().to_string() };
    let names: Vec<_> = folders.take(8).map(name).collect();
    if names.is_empty() { String::new() } else { format!(". Charts are in: {}", names.join(", ")) }
}
