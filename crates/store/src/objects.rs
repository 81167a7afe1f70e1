//! Reading many objects.

use std::sync::Arc;

use crate::log::chain::Cache;
use crate::log::object;
use crate::{BlobId, Needs, RevisionId, Store, StoreError, Tree, TreeId};

type Result<T> = std::result::Result<T, StoreError>;

/// A reader that keeps what it decoded last, within a bound. Read in the order in which they
/// were stored, objects then cost one delta each, where [`Store::blob`] decodes a whole chain.
pub struct Objects<'a> {
    store: &'a Store,
    cache: Cache,
}

impl Objects<'_> {
    /// A file's bytes, checked against `id`.
    pub fn blob(&mut self, id: BlobId) -> Result<Arc<Vec<u8>>> {
        Ok(self.store.object_with(&id.0, Some(&mut self.cache))?.bytes)
    }

    /// The exact bytes that `id` is the hash of.
    pub fn tree_text(&mut self, id: TreeId) -> Result<Arc<Vec<u8>>> {
        Ok(self.store.object_with(&id.0, Some(&mut self.cache))?.bytes)
    }

    /// A tree, checked against `id`.
    pub fn tree(&mut self, id: TreeId) -> Result<Tree> {
        Tree::from_text(&self.tree_text(id)?).map_err(|_| StoreError::Damaged(id.to_string()))
    }

    /// A revision's tree, or `None` if a damaged store has lost either.
    pub fn tree_of(&mut self, revision: RevisionId) -> Result<Option<(TreeId, Tree)>> {
        match self.store.revision(revision).and_then(|it| Ok((it.tree, self.tree(it.tree)?))) {
            Err(error) if error.is_lost() => Ok(None),
            found => found.map(Some),
        }
    }
}

impl Store {
    /// A reader for many objects in a row.
    pub fn objects(&self) -> Objects<'_> {
        Objects { store: self, cache: Cache::default() }
    }

    /// Where a blob's record starts in the log, if it has one. Nothing is read or verified.
    /// Sorting by this gives the order in which [`Objects`] is quickest.
    pub fn offset_of(&self, id: BlobId) -> Result<Option<u64>> {
        Ok(self.location(&object::key(&id.0))?.map(|range| range.start))
    }

    /// The bytes of the log that a blob's record takes, if it has one.
    pub fn blob_bytes(&self, id: BlobId) -> Result<Option<u64>> {
        self.record_bytes(&id.0)
    }

    /// [`Self::blob_bytes`] for a tree.
    pub fn tree_bytes(&self, id: TreeId) -> Result<Option<u64>> {
        self.record_bytes(&id.0)
    }

    fn record_bytes(&self, id: &[u8; 32]) -> Result<Option<u64>> {
        Ok(self.location(&object::key(id))?.map(|range| range.end - range.start))
    }

    /// What the first `count` operations need.
    pub fn needs(&self, count: u64) -> Result<Needs> {
        let (mut needs, mut objects) = (Needs::default(), self.objects());
        for position in 1..=count {
            needs.add(&self.operation(position)?.1, |id| objects.tree_of(id))?;
        }
        Ok(needs)
    }
}
