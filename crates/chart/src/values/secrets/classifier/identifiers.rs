//! The places where a text that is no word is still public: in hosts, image references, versions and digests.

use std::ops::Range;

use super::shapes::is_hex;
use super::tokens::is_among;

/// Besides those of two letters.
const TOP_LEVEL_DOMAINS: &str = "com net org edu gov app dev aws cloud goog local internal";

/// The longest run that is taken on trust. Generated credentials are longer.
const LONGEST_IN_A_VERSION: usize = 8;
const LONGEST_IN_AN_IMAGE: usize = 11;

/// A cloud puts long ids in the hosts of its load balancers, but in a URL a long one may be all that guards it.
const LONGEST_IN_A_HOST: usize = 63;
const LONGEST_IN_A_URLS_HOST: usize = 16;

/// What a text without spaces is, as far as its form tells.
pub(super) struct Identifiers<'a> {
    text: &'a str,
    host: Range<usize>,
    is_url: bool,
    is_image: bool,
    is_version: bool,
    /// From where a commit's hash may stand.
    revision: Option<usize>,
}

impl<'a> Identifiers<'a> {
    pub(super) fn of(text: &'a str, is_named_image: bool) -> Self {
        let scheme = text.find("://").map(|scheme| scheme + 3);
        let start = scheme.unwrap_or(text.len() - text.trim_start_matches(['"', '\'']).len());
        let first = text[start..].split([':', '/', '"', '\'']).next().unwrap_or_default();
        let host = if is_host(first) { start..start + first.len() } else { 0..0 };
        let last_slash = text.rfind('/').filter(|_| scheme.is_none());
        let tag = last_slash.and_then(|slash| Some(slash + text[slash..].find(':')?));
        let is_version = is_version(&text[start..]);
        Self {
            text,
            is_url: scheme.is_some(),
            is_image: is_named_image && last_slash.is_some() || tag.is_some(),
            is_version,
            revision: if is_named_image || is_version { Some(0) } else { tag.or_else(|| text.find("ref=")) },
            host,
        }
    }

    /// Whether this run of letters and digits is public by its place.
    pub(super) fn is_public(&self, run: &Range<usize>) -> bool {
        let (before, id) = (&self.text[..run.start], &self.text[run.clone()]);
        let longest = match self {
            Self { host, is_url: true, .. } if host.contains(&run.start) => LONGEST_IN_A_URLS_HOST,
            Self { host, .. } if host.contains(&run.start) => LONGEST_IN_A_HOST,
            Self { is_image: true, .. } => LONGEST_IN_AN_IMAGE,
            Self { is_version: true, .. } => LONGEST_IN_A_VERSION,
            _ => 0,
        };
        let is_digest = ["sha256:", "sha384:", "sha512:"].iter().any(|algorithm| before.ends_with(algorithm));
        // `git describe` writes a `g` before the hash.
        let hash = id.strip_prefix('g').unwrap_or(id);
        let is_commit = self.revision.is_some_and(|start| start <= run.start) && matches!(hash.len(), 7..=14 | 40 | 64);
        // As in `subnet-0123456789abcdef0`.
        let is_aws_id = id.len() == 17 && before.ends_with('-') && id.starts_with('0');
        id.len() <= longest && !id.contains(char::is_uppercase) || is_hex(hash) && (is_digest || is_commit || is_aws_id)
    }
}

fn is_host(text: &str) -> bool {
    let is_domain = |top: &str| {
        top.len() == 2 && top.bytes().all(|byte| byte.is_ascii_lowercase()) || is_among(top, TOP_LEVEL_DOMAINS)
    };
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte))
        && text.rsplit_once('.').is_some_and(|(_, top)| is_domain(top))
}

/// Such as `v1.29.15+rke2r1`.
fn is_version(text: &str) -> bool {
    let Some((major, rest)) = text.strip_prefix('v').unwrap_or(text).split_once('.') else { return false };
    major.parse::<u16>().is_ok()
        && rest.starts_with(|c: char| c.is_ascii_digit())
        && rest.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-+_\"'".contains(&byte))
}
