//! URLs as Go's `net/url` reads and writes them: by RFC 3986, with nothing normalised but the scheme.

use std::net::Ipv6Addr;

use bstr::{BString, ByteSlice};

/// The parts of a URL. `host`, `path` and `fragment` are unescaped; the others are as they are written.
#[derive(Default)]
pub(crate) struct Url {
    pub(crate) scheme: Vec<u8>,
    pub(crate) opaque: Vec<u8>,
    pub(crate) userinfo: Option<Vec<u8>>,
    pub(crate) host: Vec<u8>,
    pub(crate) path: Vec<u8>,
    pub(crate) query: Vec<u8>,
    pub(crate) fragment: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("invalid control character in URL")]
    Control,
    #[error("missing protocol scheme")]
    Scheme,
    #[error("first path segment in URL cannot contain colon")]
    Colon,
    #[error("missing ']' in host")]
    Bracket,
    #[error("invalid port after host")]
    Port,
    #[error("invalid IP-literal")]
    Literal,
    #[error("invalid userinfo")]
    Userinfo,
    #[error("invalid character {0:?} in host name")]
    Host(char),
    #[error("invalid URL escape {0:?}")]
    Escape(BString),
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    User,
    Host,
    /// The interface that may follow an IPv6 address.
    Zone,
    Path,
    Fragment,
}

impl Part {
    fn allows(self, byte: u8) -> bool {
        let reserved: &[u8] = match self {
            Self::User => b"$&+,;=",
            Self::Host | Self::Zone => b"!$&'()*+,;=:[]<>\"",
            Self::Path => b"$&+,/:;=@",
            Self::Fragment => b"$&+,/:;=?@!()*",
        };
        byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) || reserved.contains(&byte)
    }

    fn allows_escaped(self, byte: u8) -> bool {
        match self {
            Self::Host => byte == b'%' || !byte.is_ascii(),
            Self::Zone => b"% ".contains(&byte) || self.allows(byte),
            _ => true,
        }
    }

    fn escape(self, text: &[u8]) -> Vec<u8> {
        let mut out = Vec::with_capacity(text.len());
        for &byte in text {
            if self.allows(byte) { out.push(byte) } else { out.extend(format!("%{byte:02X}").bytes()) }
        }
        out
    }

    fn unescape(self, mut text: &[u8]) -> Result<Vec<u8>, Error> {
        let mut out = Vec::with_capacity(text.len());
        while let Some((&byte, rest)) = text.split_first() {
            if byte == b'%' {
                let (escape, rest) = text.split_at(text.len().min(3));
                let mut decoded = [0];
                if hex::decode_to_slice(&escape[1..], &mut decoded).is_err() || !self.allows_escaped(decoded[0]) {
                    return Err(Error::Escape(escape.into()));
                }
                out.extend(decoded);
                text = rest;
            } else if matches!(self, Self::Host | Self::Zone) && byte.is_ascii() && !self.allows(byte) {
                return Err(Error::Host(byte.into()));
            } else {
                out.push(byte);
                text = rest;
            }
        }
        Ok(out)
    }
}

fn cut<'a>(text: &'a [u8], mark: &str) -> (&'a [u8], &'a [u8]) {
    text.split_once_str(mark).unwrap_or((text, b""))
}

/// Whether a relative path would be mistaken for a scheme and what follows it.
fn looks_absolute(path: &[u8]) -> bool {
    cut(path, "/").0.contains(&b':')
}

fn is_optional_port(text: &[u8]) -> bool {
    text.split_first().is_none_or(|(colon, digits)| *colon == b':' && digits.iter().all(u8::is_ascii_digit))
}

impl Url {
    pub(crate) fn parse(text: &[u8]) -> Result<Self, Error> {
        let (text, fragment) = cut(text, "#");
        if text.iter().any(u8::is_ascii_control) {
            return Err(Error::Control);
        }
        let (scheme, rest) = split_scheme(text)?;
        let (mut rest, query) = cut(rest, "?");
        let mut url = Self {
            scheme: scheme.to_ascii_lowercase(),
            query: query.to_vec(),
            fragment: Part::Fragment.unescape(fragment)?,
            ..Self::default()
        };
        if !scheme.is_empty() && !rest.starts_with(b"/") {
            return Ok(Self { opaque: rest.to_vec(), ..url });
        }
        if looks_absolute(rest) {
            return Err(Error::Colon);
        }
        if let Some(after) = rest.strip_prefix(b"//").filter(|after| !scheme.is_empty() || !after.starts_with(b"/")) {
            let authority = cut(after, "/").0;
            rest = &after[authority.len()..];
            let parts = authority.rsplit_once_str("@");
            url.host = parse_host(parts.map_or(authority, |(_, host)| host))?;
            url.userinfo = parts.map(|(userinfo, _)| normalise_userinfo(userinfo)).transpose()?;
        }
        url.path = Part::Path.unescape(rest)?;
        Ok(url)
    }

    /// As Go reads a URL since 1.26: brackets hold an IPv6 address, and the host of a web address has one port at most.
    pub(crate) fn parse_strictly(text: &[u8]) -> Result<Self, Error> {
        let url = Self::parse(text)?;
        if url.host.contains(&b'[') {
            let (address, zone) = cut(url.hostname(), "%");
            let is_address = address.to_str().is_ok_and(|address| address.parse::<Ipv6Addr>().is_ok());
            if !url.host.starts_with(b"[") || !is_address || zone.is_empty() && address != url.hostname() {
                return Err(Error::Literal);
            }
        } else if matches!(&url.scheme[..], b"http" | b"https") && url.hostname().contains(&b':') {
            return Err(Error::Port);
        }
        Ok(url)
    }

    /// The host without its port and brackets.
    pub(crate) fn hostname(&self) -> &[u8] {
        let port = self.host.rfind_byte(b':').filter(|at| is_optional_port(&self.host[*at..]));
        let host = &self.host[..port.unwrap_or(self.host.len())];
        host.strip_prefix(b"[").and_then(|inner| inner.strip_suffix(b"]")).unwrap_or(host)
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut out = self.scheme.clone();
        if !out.is_empty() {
            out.push(b':');
        }
        if self.opaque.is_empty() {
            self.write_location(&mut out)
        } else {
            out.extend(&self.opaque)
        }
        for (mark, part) in [(b'?', &self.query), (b'#', &Part::Fragment.escape(&self.fragment))] {
            if !part.is_empty() {
                out.push(mark);
                out.extend(part);
            }
        }
        out
    }

    fn write_location(&self, out: &mut Vec<u8>) {
        if !self.host.is_empty() || self.userinfo.is_some() || !(self.scheme.is_empty() || self.path.is_empty()) {
            out.extend(b"//");
        }
        if let Some(userinfo) = &self.userinfo {
            out.extend(userinfo);
            out.push(b'@');
        }
        out.extend(Part::Host.escape(&self.host));
        if !self.host.is_empty() && self.path.first().is_some_and(|first| *first != b'/') {
            out.push(b'/');
        }
        if out.is_empty() && looks_absolute(&self.path) {
            out.extend(b"./");
        }
        if self.path == b"*" { out.push(b'*') } else { out.extend(Part::Path.escape(&self.path)) }
    }
}

fn split_scheme(text: &[u8]) -> Result<(&[u8], &[u8]), Error> {
    let is_scheme = |name: &[u8]| {
        name[0].is_ascii_alphabetic() && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))
    };
    match text.split_once_str(":") {
        Some((b"", _)) => Err(Error::Scheme),
        Some((scheme, rest)) if is_scheme(scheme) => Ok((scheme, rest)),
        _ => Ok((b"", text)),
    }
}

fn parse_host(text: &[u8]) -> Result<Vec<u8>, Error> {
    let bracketed = text.starts_with(b"[");
    let port = match bracketed {
        true => text.rfind_byte(b']').ok_or(Error::Bracket)? + 1,
        false => text.rfind_byte(b':').unwrap_or(text.len()),
    };
    if !is_optional_port(&text[port..]) {
        return Err(Error::Port);
    }
    let (address, zone) = text.split_at(text.find("%25").filter(|_| bracketed).unwrap_or(text.len()));
    Ok([Part::Host.unescape(address)?, Part::Zone.unescape(zone)?].concat())
}

fn normalise_userinfo(text: &[u8]) -> Result<Vec<u8>, Error> {
    if !text.iter().all(|byte| Part::User.allows(*byte) || b":!'()*%@".contains(byte)) {
        return Err(Error::Userinfo);
    }
    let parts = text.splitn_str(2, ":").map(|part| Ok(Part::User.escape(&Part::User.unescape(part)?)));
    Ok(parts.collect::<Result<Vec<_>, Error>>()?.join(&b':'))
}
