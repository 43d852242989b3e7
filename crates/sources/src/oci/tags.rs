//! Lists a repository's tags, page by page.

use std::sync::Arc;

use chart::semver::Version;
use http::header;
use serde::Deserialize;
use url::Url;

use super::reference::as_version;
use super::session::Session;
use crate::Error;
use crate::transfer::{FileRequest, Kind};
use crate::urls::shown;

const MAX_PAGES: usize = 1000;

#[derive(Deserialize)]
struct Page {
    tags: Option<Vec<String>>,
}

/// The tags that are versions. Helm counts only strict ones; `v1.2.3` counts here where there are no others.
pub(super) async fn list(session: &Session) -> Result<Arc<[String]>, Error> {
    let tags = all(session).await?;
    let is_strict = |tag: &str| Version::parse_strict(&as_version(tag)).is_ok();
    let versions_after = |prefix: &str| -> Arc<[String]> {
        tags.iter().filter(|tag| tag.strip_prefix(prefix).is_some_and(is_strict)).cloned().collect()
    };
    Ok(Some(versions_after("")).filter(|strict| !strict.is_empty()).unwrap_or_else(|| versions_after("v")))
}

async fn all(session: &Session) -> Result<Vec<String>, Error> {
    let (mut url, mut tags) = (session.url("tags/list")?, Vec::new());
    let broken = |url: &Url, cause: &str| Error::new("repository", format!("{} {cause}", shown(url)));
    for _ in 0..MAX_PAGES {
        let reply = session.fetch(&FileRequest::new(url.clone(), Kind::SMALL)).await?;
        let page: Page = serde_json::from_slice(&reply.body).map_err(|_| broken(&url, "is not a list of tags"))?;
        tags.extend(page.tags.unwrap_or_default());
        match reply.headers(header::LINK).find_map(|links| next_page(&url, links)) {
            Some(next) => url = next,
            None => return Ok(tags),
        }
    }
    Err(broken(&url, &format!("has more than {MAX_PAGES} pages of tags. Name an exact version")))
}

/// Takes only the path and query of the link, so that our token stays with the registry.
fn next_page(current: &Url, links: &str) -> Option<Url> {
    let mut links = links.split('<').filter_map(|link| link.split_once('>'));
    let (target, _) = links.find(|(_, about)| about.contains("next"))?;
    let (target, mut next) = (current.join(target).ok()?, current.clone());
    next.set_path(target.path());
    next.set_query(target.query());
    Some(next)
}
