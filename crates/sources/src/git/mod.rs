//! Charts in Git repositories, through the `git` program, so that the user's own logins work.
//!
//! A ref resolves to a commit. Each commit is fetched once, into a bare repository of its own in the cache, and is
//! checked out into a temporary folder for as long as a chart is being loaded from it.

mod checkout;
mod program;
mod source;

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::tasks::Memo;
use crate::{Access, Error, Request};
pub(crate) use checkout::Checkout;
use program::Git;
pub(crate) use source::Source;

pub(crate) struct GitRepositories {
    folder: PathBuf,
    commits: Memo<(Source, Access), String>,
    fetched: Memo<String, ()>,
}

impl GitRepositories {
    pub(crate) fn new(cache: &Path) -> Self {
        Self { folder: cache.join("git"), commits: Memo::default(), fetched: Memo::default() }
    }

    pub(crate) fn holds(&self, commit: &str) -> bool {
        self.folder.join(commit).is_dir()
    }

    pub(crate) async fn commit(&self, source: &Source, request: &Request) -> Result<String, Error> {
        if let Some(commit) = source.commit(request) {
            return Ok(commit);
        }
        let git = Git::new(source, &request.access)?;
        self.commits.get((source.clone(), request.access.clone()), resolve(&git, source)).await
    }

    pub(crate) async fn check_out(&self, source: &Source, request: &Request) -> Result<Checkout, Error> {
        if request.verify {
            return Err(Error::new("verify", "a chart in Git has no provenance file. Pin a commit, and unset verify"));
        }
        let folder = source::folder(&request.chart)?;
        let git = Git::new(source, &request.access)?;
        let commit = self.commit(source, request).await?;
        let cached = self.folder.join(&commit);
        // Dependencies may name other folders of the repository.
        let whole = request.dependency_update;
        self.fetched.get(commit.clone(), self.keep(&git, &commit, &cached)).await?;
        match Checkout::new(&git, &cached, &commit, &folder, whole).await {
            // The cache is damaged, or could not be written.
            Err(error) if error.argument() != "chart" => {
                tracing::warn!("going on without {}: {error}", cached.display());
                let _ = std::fs::remove_dir_all(&cached);
                let scratch = scratch()?;
                fetch(&git, scratch.path(), &commit).await?;
                Checkout::new(&git, scratch.path(), &commit, &folder, whole).await
            }
            outcome => outcome,
        }
    }

    /// Puts the commit into the cache, if that can be written. It appears whole, so parallel runs need no lock.
    async fn keep(&self, git: &Git<'_>, commit: &str, cached: &Path) -> Result<(), Error> {
        if cached.is_dir() {
            return Ok(());
        }
        if let Ok(draft) = std::fs::create_dir_all(&self.folder).and_then(|()| TempDir::new_in(&self.folder)) {
            fetch(git, draft.path(), commit).await?;
            // Another run may have been faster.
            let _ = std::fs::rename(draft.path(), cached);
        }
        Ok(())
    }
}

fn scratch() -> Result<TempDir, Error> {
    TempDir::new().map_err(|cause| Error::new("repository", format!("cannot make a temporary folder: {cause}")))
}

async fn resolve(git: &Git<'_>, source: &Source) -> Result<String, Error> {
    let name = source.reference();
    // An empty folder in place of a repository, so that the settings of the one around Terraform do not count.
    let nowhere = scratch()?;
    let listing = git.remote(nowhere.path(), &["ls-remote"], &[name, &format!("{name}^{{}}")]).await?;
    source::select(&listing, name).map(str::to_owned).ok_or_else(|| {
        let advice = "A `ref` is a branch, a tag or a commit's full hash";
        Error::not_found("repository", format!("{source} has no ref {name:?}. {advice}"))
    })
}

async fn fetch(git: &Git<'_>, repository: &Path, commit: &str) -> Result<(), Error> {
    let format = if commit.len() == 64 { "--object-format=sha256" } else { "--object-format=sha1" };
    git.local(repository, None, &["init", "--quiet", "--bare", "--template=", format]).await?;
    if git.remote(repository, &["fetch", "--quiet", "--no-tags", "--depth=1"], &[commit]).await.is_err() {
        // Some servers give only whole branches.
        git.remote(repository, &["fetch", "--quiet"], &["refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*"])
            .await?;
    }
    let found = git.local(repository, None, &["cat-file", "-e", &format!("{commit}^{{commit}}")]).await;
    found.map(drop).map_err(|_| Error::not_found("repository", format!("{} has no commit {commit}", git.source)))
}
