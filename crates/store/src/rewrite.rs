//! Writing a new generation of the log beside the old one, and switching to it in one rename.

use std::collections::{HashMap, HashSet};
use std::ops::{Deref, Range};

use crate::log::chain::{Cache, Verified};
use crate::log::commit::CommitText;
use crate::log::object::{self, Effort, Key, Stored};
use crate::log::record::RecordKind;
use crate::log::scan::{Record, Scan};
use crate::log::{FIRST_RECORD, Log};
use crate::{BlobId, Commit, OperationId, Ownership, Store, StoreError, TreeId};

type Result<T> = std::result::Result<T, StoreError>;

/// The next generation of the log. Dropped before [`Self::switch`], it leaves no trace.
///
/// Reads through `Deref` see the store as it was before.
pub struct Rewrite<'a> {
    pub(crate) store: &'a mut Store,
    pub(crate) next: Generation,
    erases: bool,
}

/// A log that nothing reads yet, and so needs no order of syncs.
pub(crate) struct Generation {
    log: Log,
    locations: HashMap<Key, Range<u64>>,
    cache: Cache,
    pub(crate) head: Option<OperationId>,
    is_sealed: bool,
}

impl Store {
    /// Begins a new generation that holds all of this one but the blobs to `erase`, none of
    /// which may have the bytes of a tree. `progress` hears the bytes done and their total.
    ///
    /// A damaged log is refused, since what cannot be read could be neither kept nor erased.
    pub fn rewrite(
        &mut self,
        _: &Ownership,
        erase: impl IntoIterator<Item = BlobId>,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<Rewrite<'_>> {
        let erase: HashSet<Key> = erase.into_iter().map(|id| object::key(&id.0)).collect();
        let mut rewrite = Rewrite::begin(self, !erase.is_empty())?;
        let (store, next) = (&*rewrite.store, &mut rewrite.next);
        let mut cache = Cache::default();
        let mut scan = Scan::new(&store.log, FIRST_RECORD);
        while let Some(stretch) = scan.next()? {
            progress(stretch.range.end, store.log.len);
            match stretch.record.ok_or(StoreError::NeedsRepair { offset: stretch.range.start })? {
                Record::Object(Stored { key, base, .. }, payload) => {
                    if erase.contains(&key) {
                        continue;
                    }
                    let loses_base = base.is_some_and(|base| erase.contains(&base));
                    match loses_base.then(|| store.object_with(&key, Some(&mut cache))) {
                        Some(Ok(object)) => next.encode(key, object, None)?,
                        // A delta that cannot be decoded holds none of its base's bytes either.
                        None | Some(Err(StoreError::Damaged(_))) => {
                            next.add_object(key, payload)?
                        }
                        Some(Err(error)) => return Err(error),
                    }
                }
                Record::Commit(payload) => _ = next.add(RecordKind::Commit, payload)?,
                Record::Seal(id) => next.seal(id)?,
            }
        }
        // The last commit lacks its seal if there was no room to write it.
        next.head = store.head()?;
        next.seal_head()?;
        Ok(rewrite)
    }
}

impl<'a> Rewrite<'a> {
    pub(crate) fn begin(store: &'a mut Store, erases: bool) -> Result<Self> {
        let next = Generation {
            log: store.log.begin_next()?,
            locations: HashMap::new(),
            cache: Cache::default(),
            head: None,
            is_sealed: true,
        };
        Ok(Self { store, next, erases })
    }

    /// Stores a file's bytes, which `id` must be the hash of, unless they are there and intact.
    /// `earlier` is the same path's previous version.
    pub fn put_blob(&mut self, id: BlobId, bytes: &[u8], earlier: Option<BlobId>) -> Result<()> {
        debug_assert_eq!(id, BlobId::of(bytes));
        self.next.put(&id.0, bytes, earlier.map(|id| id.0))
    }

    /// Stores a tree from its exact text. `earlier` is the same skill's previous tree.
    pub fn put_tree_text(&mut self, text: &[u8], earlier: Option<TreeId>) -> Result<TreeId> {
        let id = TreeId::of(text);
        self.next.put(&id.0, text, earlier.map(|id| id.0))?;
        Ok(id)
    }

    /// Adds the chain's next operation, and the revisions that it made, from their exact texts.
    pub fn add_commit_texts(
        &mut self,
        operation: &[u8],
        revisions: &[impl AsRef<[u8]>],
    ) -> Result<OperationId> {
        self.follow(&CommitText::from_texts(operation, revisions)?)
    }

    /// Adds the chain's next operation.
    pub fn add_commit(&mut self, commit: Commit) -> Result<OperationId> {
        self.follow(&CommitText::new(commit))
    }

    fn follow(&mut self, commit: &CommitText) -> Result<OperationId> {
        if commit.operation.value.parent != self.next.head {
            return Err(StoreError::BadCommit("its parent is not the latest operation".into()));
        }
        self.next.add_commit(commit)?;
        Ok(commit.operation.id)
    }

    /// Syncs the new log, renames it over the old one, and indexes it. The rename is the commit
    /// point: after any error but [`StoreError::InDoubt`], the log is as it was. If blobs are
    /// erased, so is `set-aside/`, whose files cannot be read to see what they hold.
    pub fn switch(mut self) -> Result<()> {
        self.next.seal_head()?;
        self.next.log.sync()?;
        if self.erases {
            // First, so that no crash leaves a purge logged and a copy of its content behind.
            self.store.delete_derived_files()?;
        }
        self.store.switch_to(&mut self.next.log)
    }
}

impl Generation {
    fn add(&mut self, kind: RecordKind, payload: &[u8]) -> Result<Range<u64>> {
        self.is_sealed = kind == RecordKind::Seal;
        Ok(self.log.append_record(kind, payload)?)
    }

    pub(crate) fn add_object(&mut self, key: Key, payload: &[u8]) -> Result<()> {
        let range = self.add(RecordKind::Object, payload)?;
        self.locations.insert(key, range);
        Ok(())
    }

    pub(crate) fn add_commit(&mut self, commit: &CommitText) -> Result<()> {
        self.add(RecordKind::Commit, &commit.payload()?)?;
        self.seal(commit.operation.id)
    }

    pub(crate) fn seal(&mut self, id: OperationId) -> Result<()> {
        self.head = Some(id);
        self.add(RecordKind::Seal, &id.0).map(drop)
    }

    /// Objects after the last commit count only if a seal follows them.
    fn seal_head(&mut self) -> Result<()> {
        self.head.filter(|_| !self.is_sealed).map_or(Ok(()), |head| self.seal(head))
    }

    pub(crate) fn object(&mut self, id: &[u8]) -> Result<Verified> {
        self.log.object(id, |key| Ok(self.locations.get(key).cloned()), Some(&mut self.cache))
    }

    fn put(&mut self, id: &[u8; 32], bytes: &[u8], earlier: Option<[u8; 32]>) -> Result<()> {
        let Some(base) = object::plan(id, bytes.len(), earlier, |id| self.object(id)) else {
            return Ok(());
        };
        self.encode(object::key(id), Verified::known(*id, bytes.to_vec()), base)
    }

    fn encode(
        &mut self,
        key: Key,
        mut object: Verified,
        base: Option<(Key, Verified)>,
    ) -> Result<()> {
        let payload = object::payload(key, &object.bytes, base.as_ref(), Effort::USUAL)?;
        let base = base.filter(|_| Stored::parse(&payload).is_some_and(|it| it.base.is_some()));
        object.depth = base.as_ref().map_or(0, |(_, base)| base.depth + 1);
        self.cache.insert(key, &object, base.map(|(key, _)| key));
        self.add_object(key, &payload)
    }
}

impl Deref for Rewrite<'_> {
    type Target = Store;

    fn deref(&self) -> &Store {
        self.store
    }
}

impl Drop for Rewrite<'_> {
    fn drop(&mut self) {
        // If this fails, the next owner does it.
        let _ = self.store.log.discard_next();
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::{Actor, Channel, Operation};

    #[test]
    fn erasing_a_base_keeps_its_deltas_and_a_dropped_rewrite_leaves_no_trace() {
        let folder = tempfile::tempdir().unwrap();
        let owner = Ownership::acquire(&folder.path().join("lock"), "", Duration::ZERO).unwrap();
        let path = folder.path().join("store");
        let mut store = Store::open(&path, &owner).unwrap();
        let text: String = (0..500).map(|line| format!("line {line}\n")).collect();
        let versions = ["secret", "second", "third"].map(|it| format!("{text}{it}").into_bytes());
        let ids = versions.each_ref().map(|bytes| BlobId::of(bytes));
        let operation = Operation {
            parent: None,
            time: jiff::Timestamp::UNIX_EPOCH.into(),
            actor: Actor { user: "u".into(), host: "h".into(), channel: Channel::Cli, via: None },
            message: None,
            request: None,
            changes: vec![],
        };

        let mut rewrite = store.rewrite(&owner, [], |_, _| ()).unwrap();
        rewrite.put_blob(ids[0], &versions[0], None).unwrap();
        rewrite.put_blob(ids[1], &versions[1], Some(ids[0])).unwrap();
        rewrite.add_commit_texts(&operation.to_text(), &[b""; 0]).unwrap();
        assert!(rewrite.add_commit_texts(&operation.to_text(), &[b""; 0]).is_err());
        rewrite.put_blob(ids[2], &versions[2], Some(ids[1])).unwrap();
        rewrite.switch().unwrap();
        drop(store.rewrite(&owner, [ids[1]], |_, _| ()).unwrap());
        assert!(!path.join("log.unfinished").exists());
        assert_eq!(store.object(&ids[2].0).unwrap().depth, 2);
        store.rewrite(&owner, [ids[0]], |_, _| ()).unwrap().switch().unwrap();
        store.close();

        let store = Store::open(&path, &owner).unwrap();
        assert_eq!(store.operation_text(1).unwrap(), operation.to_text());
        assert_eq!(store.offset_of(ids[0]).unwrap(), None);
        assert_eq!(*store.objects().blob(ids[1]).unwrap(), versions[1]);
        assert_eq!(store.blob(ids[2]).unwrap(), versions[2]);
    }
}
