//! Building strings whose length the template decides.

use gotemplate::{Result, Value, limits};

/// A string under construction, which refuses to grow past the limit.
#[derive(Default)]
pub(super) struct Output(Vec<u8>);

impl Output {
    pub(super) fn push(&mut self, piece: impl AsRef<[u8]>) -> Result<()> {
        let piece = piece.as_ref();
        limits::check_text(self.0.len() + piece.len())?;
        self.0.extend_from_slice(piece);
        Ok(())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The pieces with `separator` between them.
    pub(super) fn join(pieces: impl IntoIterator<Item = Result<impl AsRef<[u8]>>>, separator: &[u8]) -> Result<Self> {
        let mut out = Self::default();
        for (index, piece) in pieces.into_iter().enumerate() {
            if index > 0 {
                out.push(separator)?;
            }
            out.push(piece?)?;
        }
        Ok(out)
    }
}

impl From<Output> for Value {
    fn from(output: Output) -> Self {
        output.0.into()
    }
}
