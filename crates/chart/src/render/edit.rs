//! Adding documents to a render, and replacing some.

use super::documents::{add_documents, settle};
use super::stage::Output;
use super::{Document, Influences, Rendered};
use crate::HelmVersion;

impl Rendered {
    /// The documents of the manifest, and then those of the hooks.
    pub fn all_documents(&self) -> impl Iterator<Item = &Document> {
        self.documents.iter().chain(self.hooks.iter().map(|hook| &hook.document))
    }

    /// The same render, as if one more template at `path` had given `text`. The error quotes nothing.
    pub fn with_added(mut self, path: &str, text: &str, version: HelmVersion) -> Result<Self, String> {
        self.add(path, text, Influences::default(), version)?;
        settle(&mut self, version);
        Ok(self)
    }

    /// The same render with new texts, one for each of [`Self::all_documents`]. `None` keeps a document as it is.
    pub fn with_texts(mut self, texts: Vec<Option<String>>, version: HelmVersion) -> Result<Self, String> {
        let (documents, hooks) = (std::mem::take(&mut self.documents), std::mem::take(&mut self.hooks));
        let mut texts = texts.into_iter();
        for document in documents {
            match texts.next().flatten() {
                Some(text) => self.add(&document.path, &text, document.influences, version)?,
                None => self.documents.push(document),
            }
        }
        for hook in hooks {
            match texts.next().flatten() {
                Some(text) => self.add(&hook.document.path, &text, hook.document.influences, version)?,
                None => self.hooks.push(hook),
            }
        }
        settle(&mut self, version);
        Ok(self)
    }

    fn add(&mut self, path: &str, text: &str, influences: Influences, version: HelmVersion) -> Result<(), String> {
        add_documents(self, path, &Output { text: text.into(), influences }, version).map_err(|bad| bad.cause)
    }
}
