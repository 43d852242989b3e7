//! The place of one version of hashicorp/helm in a mirror, or among a folder's installed providers.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, ensure};
use base64::prelude::*;
use sha2::{Digest, Sha256};

use crate::cli::install::{copy_program, platform};
use crate::provider::StandIn;

/// A platform that does not exist. A package for it keeps `init` from the registry on machines without the program.
const NO_PLATFORM: &str = "none_none";
const NOTE: &str = "Written by `terraform-provider-helm switch`, so that `init` never takes hashicorp/helm from a \
                    registry.\nIf `init` finds no package for your platform, run that command.\n";
const GIT_IGNORE: &str = "/*/terraform-provider-helm_v*\n";
/// Where a package of hashicorp/helm waits while ours has its place. Terraform skips what is no platform's name.
const SET_ASIDE: &str = "replaced";

pub(super) struct Package {
    root: PathBuf,
    /// `ROOT/HOST/hashicorp/helm/VERSION`, which holds a folder for each platform.
    folder: PathBuf,
    version: StandIn,
}

impl Package {
    pub(super) fn new(root: &Path, host: &str, version: StandIn) -> Self {
        let folder = root.join(host).join("hashicorp").join("helm").join(version.to_string());
        Self { root: root.into(), folder, version }
    }

    /// Refuses a path that leaves `base` through a link, since other projects may use what lies there.
    pub(super) fn check_is_within(&self, base: &Path) -> anyhow::Result<()> {
        for folder in self.folder.ancestors().take_while(|folder| *folder != base) {
            let name = folder.display();
            ensure!(!folder.is_symlink(), "{name} is a link, and other projects may use its target; remove the link");
        }
        Ok(())
    }

    /// Refuses a team's mirror that holds hashicorp/helm itself in this version.
    pub(super) fn check_is_free(&self) -> anyhow::Result<()> {
        let archive =
            self.folder.with_file_name(format!("terraform-provider-helm_{}_{}.zip", self.version, platform()));
        let is_taken = archive.exists() || (self.folder.exists() && !self.folder.join(NO_PLATFORM).exists());
        let (root, version) = (self.root.display(), self.version);
        ensure!(
            !is_taken,
            "{root} holds hashicorp/helm {version}, which other projects may use; choose another folder"
        );
        Ok(())
    }

    /// Puts this program here, in place of whatever was. A link is replaced, and its target left alone.
    pub(super) fn install(&self) -> anyhow::Result<()> {
        let folder = self.for_platform();
        fs::create_dir_all(&self.folder).with_context(|| format!("cannot create {}", self.folder.display()))?;
        // The running program may be the one that is replaced, so it is copied first.
        let staged = tempfile::tempdir_in(&self.folder)?;
        let package = staged.path().join("package");
        copy_program(&package.join(self.version.program_name()))?;
        remove(&folder)?;
        fs::rename(package, &folder).with_context(|| format!("cannot write {}", folder.display()))
    }

    /// Adds the files that mark this version as ours, and that keep the program out of Git.
    pub(super) fn mark(&self, is_in_project: bool) -> anyhow::Result<()> {
        fs::create_dir_all(self.folder.join(NO_PLATFORM))?;
        fs::write(self.folder.join(NO_PLATFORM).join("README"), NOTE)?;
        if is_in_project {
            fs::write(self.folder.join(".gitignore"), GIT_IGNORE)?;
        }
        Ok(())
    }

    /// Keeps a package that is none of `ours` for [`Self::uninstall`] to put back.
    pub(super) fn set_aside(&self, ours: &BTreeSet<String>) -> anyhow::Result<()> {
        let folder = self.for_platform();
        if folder.symlink_metadata().is_err() || is_empty(&folder) || self.holds(&folder, ours) {
            return Ok(());
        }
        let kept = self.folder.join(SET_ASIDE);
        fs::create_dir_all(&kept)?;
        fs::rename(&folder, kept.join(platform())).with_context(|| format!("cannot move {}", folder.display()))
    }

    /// Removes each package that is one of `ours`, empty, or a link that leads nowhere, and the folders that this empties.
    pub(super) fn uninstall(&self, ours: &BTreeSet<String>) -> anyhow::Result<()> {
        for folder in
            entries(&self.folder).filter(|folder| !folder.exists() || is_empty(folder) || self.holds(folder, ours))
        {
            remove(&folder)?;
        }
        if self.folder.join(NO_PLATFORM).exists() {
            remove(&self.folder.join(NO_PLATFORM))?;
            remove(&self.folder.join(".gitignore"))?;
        }
        let kept = self.folder.join(SET_ASIDE);
        for folder in entries(&kept) {
            fs::rename(&folder, self.folder.join(folder.file_name().unwrap_or_default()))
                .with_context(|| format!("cannot put back {}", folder.display()))?;
        }
        // This fails for a folder that holds anything, or is absent.
        kept.ancestors().take_while(|folder| folder.starts_with(&self.root)).for_each(|it| drop(fs::remove_dir(it)));
        Ok(())
    }

    /// The checksums of the packages for all platforms.
    pub(super) fn checksums(&self) -> BTreeSet<String> {
        entries(&self.folder).filter_map(|folder| self.checksum_of(&folder)).collect()
    }

    fn holds(&self, folder: &Path, ours: &BTreeSet<String>) -> bool {
        self.checksum_of(folder).is_some_and(|checksum| ours.contains(&checksum))
    }

    fn checksum_of(&self, folder: &Path) -> Option<String> {
        let names = ["", ".exe"].map(|suffix| format!("terraform-provider-helm_v{}{suffix}", self.version));
        names.iter().find_map(|name| checksum(&folder.join(name), name).ok())
    }

    fn for_platform(&self) -> PathBuf {
        self.folder.join(platform())
    }
}

/// The `h1:` checksum of a package that holds only `program`, under `name`: Go's hash of a folder.
pub(super) fn checksum(program: &Path, name: &str) -> io::Result<String> {
    let mut content = Sha256::new();
    io::copy(&mut fs::File::open(program)?, &mut content)?;
    let listing = format!("{}  {name}\n", hex::encode(content.finalize()));
    Ok(format!("h1:{}", BASE64_STANDARD.encode(Sha256::digest(listing))))
}

/// What a folder holds; an absent one holds nothing.
pub(super) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.into_iter()
}

fn is_empty(folder: &Path) -> bool {
    fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none())
}

/// Removes a file, a folder or a link, if it is there.
pub(super) fn remove(path: &Path) -> anyhow::Result<()> {
    let Ok(found) = path.symlink_metadata() else { return Ok(()) };
    let removed = if found.is_file() { fs::remove_file(path) } else { fs::remove_dir_all(path) };
    removed.with_context(|| format!("cannot remove {}", path.display()))
}
