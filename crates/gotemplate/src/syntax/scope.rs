//! Gives each variable of a body a numbered slot, so that the executor never searches by name.

/// Up to this many names, a search is quicker than an index.
const MAX_SEARCHED: usize = 64;

/// The variables in sight at the current point of a body.
///
/// Go's parser accepts more names than its executor finds: the target of `=`, a variable inside its own declaration,
/// and one from an earlier branch of the same block. Those are known here, but have no slot.
pub(super) struct Scope<'a> {
    names: Vec<(&'a [u8], Option<u32>)>,
    /// For each name past [`MAX_SEARCHED`], its positions in `names`.
    index: foldhash::HashMap<&'a [u8], Vec<usize>>,
    slots: u32,
}

impl<'a> Scope<'a> {
    /// A scope with only `$`, in slot 0.
    pub(super) fn new() -> Self {
        Self { names: vec![(b"$", Some(0))], index: foldhash::HashMap::default(), slots: 1 }
    }

    pub(super) fn slots(&self) -> usize {
        self.slots as usize
    }

    /// `None` for an unknown name, else its slot if it has one.
    pub(super) fn find(&self, name: &[u8]) -> Option<Option<u32>> {
        let indexed = self.index.get(name).and_then(|positions| positions.last());
        let searched = || self.names.iter().take(MAX_SEARCHED).rfind(|(known, _)| *known == name);
        indexed.map(|&position| &self.names[position]).or_else(searched).map(|&(_, slot)| slot)
    }

    /// Makes a name known without giving it a slot.
    pub(super) fn mention(&mut self, name: &'a [u8]) {
        if self.find(name).is_none() {
            self.push(name, None);
        }
    }

    pub(super) fn declare(&mut self, name: &'a [u8]) -> u32 {
        self.push(name, Some(self.slots));
        self.slots += 1;
        self.slots - 1
    }

    fn push(&mut self, name: &'a [u8], slot: Option<u32>) {
        if self.names.len() >= MAX_SEARCHED {
            self.index.entry(name).or_default().push(self.names.len());
        }
        self.names.push((name, slot));
    }

    pub(super) fn mark(&self) -> usize {
        self.names.len()
    }

    /// Ends a block: the names since `mark` are forgotten.
    pub(super) fn close(&mut self, mark: usize) {
        for (name, _) in self.names.drain(mark..).skip(MAX_SEARCHED.saturating_sub(mark)) {
            self.index.get_mut(name).and_then(Vec::pop);
        }
    }

    /// Ends a branch: the names since `mark` stay known, but lose their slots.
    pub(super) fn close_branch(&mut self, mark: usize) {
        let names = self.names[mark..].to_vec();
        self.close(mark);
        for (name, _) in names {
            self.mention(name);
        }
    }
}
