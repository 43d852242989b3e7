//! Go's strings: immutable bytes that need not be UTF-8.

use std::borrow::{Borrow, Cow};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::num::NonZeroU8;
use std::ops::Deref;
use std::rc::Rc;

use crate::limits;

const INLINE_BYTES: usize = 23;

/// A Go string. It dereferences to `[u8]`. Cloning never allocates, and neither does making a short one.
#[derive(Clone)]
pub struct Str(Repr);

#[derive(Clone)]
enum Repr {
    Inline(ShortText),
    Shared(Shared),
}

/// Text that fits inside a [`Str`]. Unlike one it may cross threads, so parsed templates hold their literals as this.
#[derive(Clone, Copy, PartialEq)]
#[repr(C, align(8))]
pub(crate) struct ShortText {
    bytes: [u8; INLINE_BYTES],
    /// One more than the length, which leaves zero to mark a shared string.
    end: NonZeroU8,
}

impl ShortText {
    #[inline]
    pub(crate) fn new(text: &[u8]) -> Option<Self> {
        let mut bytes = [0; INLINE_BYTES];
        bytes.get_mut(..text.len())?.copy_from_slice(text);
        Some(Self { bytes, end: NonZeroU8::MIN.saturating_add(text.len() as u8) })
    }

    #[inline]
    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.end.get() - 1)]
    }
}

#[derive(Clone)]
struct Shared(Rc<[u8]>);

impl Drop for Shared {
    #[inline]
    fn drop(&mut self) {
        if Rc::strong_count(&self.0) == 1 {
            limits::release(self.0.len());
        }
    }
}

impl Str {
    /// The bytes of the string.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        match &self.0 {
            Repr::Inline(short) => short.as_bytes(),
            Repr::Shared(shared) => &shared.0,
        }
    }

    /// The string as text, with U+FFFD for whatever is not UTF-8.
    pub fn to_text(&self) -> Cow<'_, str> {
        match std::str::from_utf8(self) {
            Ok(text) => Cow::Borrowed(text),
            Err(_) => String::from_utf8_lossy(self),
        }
    }
}

impl Default for Str {
    #[inline]
    fn default() -> Self {
        ShortText { bytes: [0; INLINE_BYTES], end: NonZeroU8::MIN }.into()
    }
}

impl From<ShortText> for Str {
    #[inline]
    fn from(short: ShortText) -> Self {
        Self(Repr::Inline(short))
    }
}

impl From<&[u8]> for Str {
    #[inline]
    fn from(text: &[u8]) -> Self {
        match ShortText::new(text) {
            Some(short) => short.into(),
            None => {
                limits::hold(text.len());
                Self(Repr::Shared(Shared(text.into())))
            }
        }
    }
}

impl From<&str> for Str {
    #[inline]
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}

impl From<Vec<u8>> for Str {
    fn from(text: Vec<u8>) -> Self {
        text.as_slice().into()
    }
}

impl From<String> for Str {
    fn from(text: String) -> Self {
        text.as_bytes().into()
    }
}

impl Deref for Str {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl AsRef<[u8]> for Str {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl Borrow<[u8]> for Str {
    #[inline]
    fn borrow(&self) -> &[u8] {
        self
    }
}

impl PartialEq for Str {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            // The unused bytes are zero, so this needs no call of `memcmp`.
            (Repr::Inline(a), Repr::Inline(b)) => a == b,
            _ => self.as_bytes() == other.as_bytes(),
        }
    }
}

impl Eq for Str {}

impl PartialOrd for Str {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Str {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_bytes().cmp(other.as_bytes())
    }
}

impl Hash for Str {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_bytes().hash(state);
    }
}

impl fmt::Display for Str {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_text().fmt(formatter)
    }
}

impl fmt::Debug for Str {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        bstr::BStr::new(self).fmt(formatter)
    }
}
