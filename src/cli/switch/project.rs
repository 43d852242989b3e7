//! The root module in the working folder: its lock file, its mirror, its installed providers, and the record of a switch.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, anyhow, bail};
use serde::{Deserialize, Serialize};

use super::HOSTS;
use super::lock::{self, Lock};
use super::package::{Package, entries, remove};
use super::settings::variable;
use crate::provider::StandIn;

/// The mirror that Terraform and OpenTofu search in the working folder.
pub(super) const MIRROR: &str = "terraform.d/plugins";
pub(super) const RECORD: &str = "helm-provider-switch.json";

/// What `--back` needs. It is committed, so that anyone can go back.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// For each version stood in for, the checksums of the builds of this program that the team uses.
    checksums: BTreeMap<String, BTreeSet<String>>,
    /// For each registry, the lock entry from before the switch.
    replaced: BTreeMap<String, String>,
}

pub(super) struct Project {
    lock: Lock,
    record: Record,
    /// `.terraform`, or what `TF_DATA_DIR` names.
    data: PathBuf,
}

impl Project {
    /// `None` where the working folder holds no configuration.
    pub(super) fn open() -> anyhow::Result<Option<Self>> {
        let is_configuration = |file: PathBuf| {
            [".tf", ".tf.json", ".tofu", ".tofu.json"].iter().any(|end| file.to_string_lossy().ends_with(end))
        };
        if !entries(Path::new(".")).any(is_configuration) {
            return Ok(None);
        }
        let record = read(RECORD)?.map(|text| serde_json::from_str(text.trim_start_matches('\u{feff}'))).transpose();
        Ok(Some(Self {
            lock: Lock(read(lock::FILE)?.unwrap_or_default()),
            record: record.with_context(|| format!("cannot read {RECORD}"))?.unwrap_or_default(),
            data: variable("TF_DATA_DIR").unwrap_or_else(|| ".terraform".into()),
        }))
    }

    pub(super) fn locked_version(&self) -> anyhow::Result<Option<StandIn>> {
        let versions = BTreeSet::from_iter(HOSTS.into_iter().filter_map(|host| self.version_of(host)));
        match Vec::from_iter(versions)[..] {
            [] => Ok(None),
            [version] => Ok(Some(version.parse().map_err(|error| anyhow!("{}: {error}", lock::FILE))?)),
            _ => bail!("{} locks hashicorp/helm at two versions; choose one with --version", lock::FILE),
        }
    }

    /// Refuses, before anything is written, a layout in which a switch would reach other projects.
    pub(super) fn check(&self, version: StandIn) -> anyhow::Result<()> {
        for host in HOSTS {
            Package::new(Path::new(MIRROR), host, version).check_is_within(Path::new(""))?;
            self.installed(host, version).check_is_within(&self.data)?;
        }
        Ok(())
    }

    /// Locks `version` to the builds with `checksums`, besides those that colleagues have recorded. With `own_mirror`,
    /// this build goes into the folder's mirror.
    pub(super) fn switch(
        &mut self,
        version: StandIn,
        checksums: BTreeSet<String>,
        own_mirror: bool,
    ) -> anyhow::Result<()> {
        let mut hosts = self.locked_hosts();
        if hosts.is_empty() {
            // Nothing tells which program will run, and its `init` drops the other's entry.
            hosts = HOSTS.into();
        }
        self.record.checksums.entry(version.to_string()).or_default().extend(checksums);
        let ours = self.record.checksums[&version.to_string()].clone();
        for host in &hosts {
            if let Some(entry) = self.lock.entry(host).filter(|entry| !self.is_ours(entry)) {
                self.record.replaced.insert((*host).into(), entry.into());
            }
            self.lock.pin(host, &version.to_string(), &ours);
        }
        // The record comes first, so that an interrupted switch can be repeated or undone.
        self.save_record()?;
        if own_mirror {
            for host in HOSTS {
                let package = Package::new(Path::new(MIRROR), host, version);
                package.set_aside(&ours)?;
                package.install()?;
                package.mark(true)?;
            }
        }
        // `init` leaves an installed provider alone. Otherwise it would pass ours through a shared plugin cache.
        hosts.iter().try_for_each(|host| self.installed(host, version).install())?;
        write(lock::FILE, &self.lock.0)?;

        self.uninstall(|other| other != version)?;
        self.record.checksums.retain(|other, _| *other == version.to_string());
        self.save_record()
    }

    /// Takes this program out, and gives the lock entries back to hashicorp/helm. `checksum` is this build's, and
    /// stands in for a record that was lost. Returns whether there was anything to undo.
    pub(super) fn switch_back(&mut self, version: StandIn, checksum: String) -> anyhow::Result<bool> {
        let had_record = !self.record.checksums.is_empty();
        self.record.checksums.entry(version.to_string()).or_default().insert(checksum);
        let mut hosts = self.locked_hosts();
        hosts.retain(|host| self.lock.entry(host).is_some_and(|entry| self.is_ours(entry)));
        if hosts.is_empty() && !had_record {
            return Ok(false);
        }
        let version = version.to_string();
        for host in &hosts {
            match self.record.replaced.get(*host).filter(|entry| lock::argument(entry, "version") == Some(&version)) {
                Some(entry) => self.lock.set_entry(host, entry),
                // The state may have been written for this version, so it stays, and `init` records its checksums.
                None => self.lock.pin(host, &version, &BTreeSet::new()),
            }
        }
        self.uninstall(|_| true)?;
        if !hosts.is_empty() {
            write(lock::FILE, &self.lock.0)?;
        }
        remove(Path::new(RECORD))?;
        Ok(true)
    }

    /// The version in the record, for a folder whose lock file is gone.
    pub(super) fn recorded_version(&self) -> Option<StandIn> {
        self.record.checksums.keys().find_map(|version| version.parse().ok())
    }

    /// Removes our builds of the recorded versions that are `unwanted`.
    fn uninstall(&self, unwanted: impl Fn(StandIn) -> bool) -> anyhow::Result<()> {
        for (version, ours) in &self.record.checksums {
            let Some(version) = version.parse().ok().filter(|version| unwanted(*version)) else { continue };
            self.check(version)?;
            for host in HOSTS {
                self.installed(host, version).uninstall(ours)?;
                Package::new(Path::new(MIRROR), host, version).uninstall(ours)?;
            }
            // This fails if the folder holds anything else.
            Path::new(MIRROR).parent().into_iter().for_each(|folder| drop(fs::remove_dir(folder)));
        }
        Ok(())
    }

    fn installed(&self, host: &str, version: StandIn) -> Package {
        Package::new(&self.data.join("providers"), host, version)
    }

    fn is_ours(&self, entry: &str) -> bool {
        self.record.checksums.values().flatten().any(|checksum| entry.contains(checksum))
    }

    fn locked_hosts(&self) -> Vec<&'static str> {
        HOSTS.into_iter().filter(|host| self.lock.entry(host).is_some()).collect()
    }

    fn version_of(&self, host: &str) -> Option<&str> {
        lock::argument(self.lock.entry(host)?, "version")
    }

    fn save_record(&self) -> anyhow::Result<()> {
        write(RECORD, &(serde_json::to_string_pretty(&self.record)? + "\n"))
    }
}

fn read(file: &str) -> anyhow::Result<Option<String>> {
    match fs::read_to_string(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        text => text.map(Some).with_context(|| format!("cannot read {file}")),
    }
}

/// Through a rename, as `init` writes: a link to a file that other projects share is replaced, not followed.
fn write(file: &str, text: &str) -> anyhow::Result<()> {
    let staged = format!("{file}.new");
    fs::write(&staged, text).and_then(|()| fs::rename(&staged, file)).with_context(|| format!("cannot write {file}"))
}
