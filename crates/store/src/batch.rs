use std::collections::HashSet;
use std::ops::Deref;

use parking_lot::Mutex;

use crate::log::commit::CommitText;
use crate::log::object::{self, Effort};
use crate::log::record::{self, RecordKind};
use crate::{BlobId, Commit, OperationId, Store, StoreError, Tree, TreeEntry, TreeId};

/// An ordinary change is one write. A larger one goes out in pieces of this size.
const BUFFER_BYTES: usize = 8 << 20;

/// One change in the making: its new objects, then its commit. Dropped, it leaves no trace.
///
/// Reads through it see the store as it was before the batch.
pub struct Batch<'a> {
    store: &'a mut Store,
    /// Where the log ended, once any of this batch may have been written after that.
    undo: Option<u64>,
    buffer: Vec<u8>,
    /// The objects that are known to be intact, or are in this batch.
    held: Mutex<HashSet<[u8; 32]>>,
}

/// An object's record, which [`Batch::add_object`] must be given. `None` if it is stored already.
#[must_use]
pub struct Encoded(Option<Vec<u8>>);

impl<'a> Batch<'a> {
    pub(crate) fn new(store: &'a mut Store) -> Self {
        Self { store, undo: None, buffer: vec![], held: Mutex::default() }
    }

    /// Encodes a file's bytes, which must be those of `entry`. `earlier` is the same path's
    /// previous version. Several threads may do so at once.
    pub fn encode_blob(
        &self,
        entry: &TreeEntry,
        bytes: &[u8],
        earlier: Option<BlobId>,
        effort: Effort,
    ) -> Result<Encoded, StoreError> {
        debug_assert_eq!(entry.blob, BlobId::of(bytes));
        self.encode(entry.blob.0, bytes, earlier.map(|id| id.0), effort)
    }

    /// Reads a blob, and notes that it is intact, so that putting it costs nothing more.
    pub fn fetch_blob(&self, id: BlobId) -> Result<Vec<u8>, StoreError> {
        let bytes = self.store.blob(id)?;
        self.hold(id.0);
        Ok(bytes)
    }

    /// [`Self::fetch_blob`] for a tree.
    pub fn fetch_tree(&self, id: TreeId) -> Result<Tree, StoreError> {
        let tree = self.store.tree(id)?;
        self.hold(id.0);
        Ok(tree)
    }

    /// Stores a tree. `earlier` is the same skill's previous one.
    pub fn put_tree(&mut self, tree: &Tree, earlier: Option<TreeId>) -> Result<TreeId, StoreError> {
        let text = tree.to_text();
        let id = TreeId::of(&text);
        self.put(id.0, &text, earlier.map(|id| id.0))?;
        Ok(id)
    }

    fn put(
        &mut self,
        id: [u8; 32],
        bytes: &[u8],
        earlier: Option<[u8; 32]>,
    ) -> Result<(), StoreError> {
        self.add_object(self.encode(id, bytes, earlier, Effort::USUAL)?)
    }

    fn encode(
        &self,
        id: [u8; 32],
        bytes: &[u8],
        earlier: Option<[u8; 32]>,
        effort: Effort,
    ) -> Result<Encoded, StoreError> {
        let plan = || object::plan(&id, bytes.len(), earlier, |id| self.store.object(id));
        let payload =
            |base: Option<_>| object::payload(object::key(&id), bytes, base.as_ref(), effort);
        Ok(Encoded(self.hold(id).then(plan).flatten().map(payload).transpose()?))
    }

    /// Whether the object is new to this batch.
    fn hold(&self, id: [u8; 32]) -> bool {
        self.held.lock().insert(id)
    }

    /// Adds what [`Self::encode_blob`] made.
    pub fn add_object(&mut self, Encoded(payload): Encoded) -> Result<(), StoreError> {
        let Some(payload) = payload else { return Ok(()) };
        self.add(RecordKind::Object, &payload)?;
        if self.buffer.len() >= BUFFER_BYTES {
            self.write_buffer()?;
        }
        Ok(())
    }

    /// Stores again a blob or a tree that is lost, whole, so that no chain on it grows.
    pub fn heal(&mut self, bytes: &[u8]) -> Result<(), StoreError> {
        self.put(blake3::hash(bytes).into(), bytes, None)
    }

    /// Makes the objects count with no commit, by sealing the latest operation once more.
    pub fn commit_objects(mut self) -> Result<(), StoreError> {
        let has_objects = self.undo.is_some() || !self.buffer.is_empty();
        if let Some(head) = self.store.head()?.filter(|_| has_objects) {
            self.write_buffer()?;
            self.store.log.sync()?;
            // No commit would bring a lost seal back.
            self.store.seal(head)?;
            self.store.log.sync()?;
            self.undo = None;
        }
        Ok(())
    }

    /// Appends the commit and syncs. Once this returns `Ok`, the change survives a power cut.
    pub fn commit(mut self, commit: Commit) -> Result<OperationId, StoreError> {
        debug_assert_eq!(commit.operation.parent, self.store.head()?);
        let commit = CommitText::new(commit);
        self.add(RecordKind::Commit, &commit.payload()?)?;
        if let Err(cause) = self.write_buffer().and_then(|()| self.store.log.sync()) {
            return Err(match self.take_back() {
                Ok(()) => cause.into(),
                Err(_) => StoreError::InDoubt { cause },
            });
        }
        self.undo = None;
        let _ = self.store.seal(commit.operation.id);
        Ok(commit.operation.id)
    }

    fn add(&mut self, kind: RecordKind, payload: &[u8]) -> Result<(), StoreError> {
        self.store.create_if_absent()?;
        let log = &self.store.log;
        let offset = log.len + self.buffer.len() as u64;
        record::write(&mut self.buffer, &log.salt, offset, kind, payload);
        Ok(())
    }

    fn write_buffer(&mut self) -> std::io::Result<()> {
        if self.undo.is_none() {
            // The last seal has had no sync yet, or only one that failed.
            self.store.log.write_again(self.store.log.len)?;
            self.undo = Some(self.store.log.len);
        }
        self.store.log.append(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }

    fn take_back(&mut self) -> std::io::Result<()> {
        self.undo.take().map_or(Ok(()), |len| self.store.log.truncate(len))
    }
}

impl Deref for Batch<'_> {
    type Target = Store;

    fn deref(&self) -> &Store {
        self.store
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        // What is left behind has no commit, so the next owner sets it aside.
        let _ = self.take_back();
    }
}
