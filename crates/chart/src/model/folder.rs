//! Reads the files of a chart folder. Like Helm, it follows symbolic links.

use std::path::Path;
use std::{fs, io};

use super::assemble::{Budget, without_mark};
use super::ignore::Rules;
use super::{File, LoadError};

/// Deep enough for any chart, and an end to a link that leads to its own folder.
const MAX_FOLDER_DEPTH: usize = 100;

pub(super) fn read(root: &Path, budget: &mut Budget) -> Result<Vec<File>, LoadError> {
    let rules_path = root.join(".helmignore");
    let rules = match fs::read(&rules_path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
        other => other.map_err(LoadError::reading(&rules_path))?,
    };
    let rules = Rules::parse(&String::from_utf8_lossy(&without_mark(&rules)))?;
    let mut walk = Walk { rules, budget, files: Vec::new() };
    walk.folder(root, "")?;
    Ok(walk.files)
}

struct Walk<'a> {
    rules: Rules,
    budget: &'a mut Budget,
    files: Vec<File>,
}

impl Walk<'_> {
    /// `prefix` is the folder's path in the chart, with a final slash unless it is empty.
    fn folder(&mut self, folder: &Path, prefix: &str) -> Result<(), LoadError> {
        if prefix.matches('/').count() > MAX_FOLDER_DEPTH {
            return Err(LoadError::in_file(
                prefix,
                format!("folders nest deeper than the limit of {MAX_FOLDER_DEPTH}"),
            ));
        }
        let names = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
        let mut names: Vec<_> = names.map_err(LoadError::reading(folder))?;
        names.sort();
        names.iter().try_for_each(|name| self.entry(&folder.join(name), format!("{prefix}{}", name.display())))
    }

    fn entry(&mut self, path: &Path, name: String) -> Result<(), LoadError> {
        let details = fs::metadata(path).map_err(LoadError::reading(path))?;
        if self.rules.ignores(&name, details.is_dir()) {
            return Ok(());
        }
        if details.is_dir() {
            self.budget.admit(&name, 0)?;
            return self.folder(path, &(name + "/"));
        }
        if !details.is_file() {
            return Err(LoadError::in_file(&name, "not a regular file; list it in .helmignore"));
        }
        self.budget.admit(&name, details.len())?;
        let data = fs::read(path).map_err(LoadError::reading(path))?;
        self.files.push(File { name, data: without_mark(&data) });
        Ok(())
    }
}
