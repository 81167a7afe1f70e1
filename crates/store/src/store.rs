use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyy_names::SkillName;
use parking_lot::{Mutex, RwLock, RwLockReadGuard};

use crate::index::{IndexResult, Reader, Ref};
use crate::log::Log;
use crate::log::chain::{Cache, Verified};
use crate::log::object::Key;
use crate::log::record::RecordKind;
use crate::replay::Replayed;
use crate::{
    Batch, BlobId, Need, Needs, Operation, OperationId, Ownership, ReadLock, RequestId, Revision,
    RevisionId, StoreError, Tree, TreeId, disk,
};

type Result<T> = std::result::Result<T, StoreError>;

/// An open store. The lock that it was opened under must be held for as long as it is used.
pub struct Store {
    folder: PathBuf,
    is_owned: bool,
    pub(crate) log: Log,
    /// Locked because any read may find the index damaged, and replace it.
    replayed: RwLock<Replayed>,
    /// What so many operations need: worked out when a blob is first found absent.
    needs: Mutex<(u64, Needs)>,
}

impl Store {
    /// Opens the store for changes, and finishes whatever a crash left in it.
    pub fn open(folder: &Path, _: &Ownership) -> Result<Self> {
        let mut store = Self::replayed_from(folder, true)?;
        store.log.discard_next()?;
        let (seen, unsealed) = {
            let replayed = store.replayed.read();
            (replayed.progress.seen, replayed.unsealed)
        };
        if seen < store.log.len {
            store.log.set_aside(seen)?;
        }
        if let Some((head, start)) = store.head()?.zip(unsealed) {
            // Its writer may have died before the sync, and a seal must never outrun that.
            store.log.write_again(start)?;
            store.log.sync()?;
            let _ = store.seal(head);
        }
        Ok(store)
    }

    /// Opens the store for reading, unless it needs an owner to recover it first.
    pub fn open_if_settled(folder: &Path, _: &ReadLock) -> Result<Option<Self>> {
        let log = Log::open(folder, false)?;
        let replayed = Replayed::open(folder, &log, false)
            .filter(|replayed| replayed.progress.seen == log.len && replayed.unsealed.is_none());
        Ok(replayed.map(|replayed| Self::new(folder, false, log, replayed)))
    }

    /// The store of a profile that does not exist yet. It needs no lock, and touches no file.
    pub fn empty(folder: &Path) -> Result<Self> {
        let log = Log::absent(folder);
        let replayed = Replayed::rebuild(folder, &log, false)?;
        Ok(Self::new(folder, false, log, replayed))
    }

    /// Opens a store that cannot be owned, because it is read-only.
    /// What recovery would find is worked out in memory.
    pub fn open_read_only(folder: &Path) -> Result<Self> {
        Self::replayed_from(folder, false)
    }

    fn replayed_from(folder: &Path, is_owned: bool) -> Result<Self> {
        let log = Log::open(folder, is_owned)?;
        let (last_seen, replayed) = match Replayed::open(folder, &log, is_owned) {
            Some(replayed) => (None, replayed),
            None => {
                if is_owned && log.exists() {
                    // A log with no index of its own may be new, and its name not yet synced.
                    disk::sync_path(folder)?;
                }
                (crate::loss::last_seen(folder, &log), Replayed::rebuild(folder, &log, is_owned)?)
            }
        };
        let store = Self::new(folder, is_owned, log, replayed);
        if let Some(text) = last_seen.filter(|_| is_owned) {
            store.note_if_lost(&text)?;
        }
        if store.replayed.read().progress.seen < store.log.len {
            store.catch_up(&[])?;
        }
        Ok(store)
    }

    fn new(folder: &Path, is_owned: bool, log: Log, replayed: Replayed) -> Self {
        let (replayed, needs) = (RwLock::new(replayed), Mutex::default());
        Self { folder: folder.to_owned(), is_owned, log, replayed, needs }
    }

    /// Begins a change.
    pub fn batch(&mut self, _: &Ownership) -> Batch<'_> {
        Batch::new(self)
    }

    /// Has the index take in the last commit, and `memos`, now and not at its next use.
    pub fn update_index(&self, memos: &[(SkillName, Vec<u8>)]) {
        if !memos.is_empty() || self.replayed.read().is_behind {
            let _ = self.catch_up(memos);
        }
    }

    /// Saves the index. If that fails, or the store is only dropped, the next open catches up
    /// from the log.
    pub fn close(self) {
        self.update_index(&[]);
        let _ = self.replayed.into_inner().index.save();
    }

    /// The log of the store in `folder`, which every change writes to.
    pub fn log_path(folder: &Path) -> PathBuf {
        Log::absent(folder).path
    }

    /// The latest operation.
    pub fn head(&self) -> Result<Option<OperationId>> {
        Ok(self.current()?.progress.head)
    }

    /// The number of operations, and so the position of the latest.
    pub fn operation_count(&self) -> Result<u64> {
        Ok(self.current()?.progress.operations)
    }

    /// The stretches of the log that were found damaged when they were indexed.
    pub fn known_damage(&self) -> Result<Vec<Range<u64>>> {
        Ok(self.current()?.progress.damage.clone())
    }

    /// A name's ref, which is blank if no operation ever named it.
    pub fn skill(&self, name: &SkillName) -> Result<Ref> {
        self.query(|index| index.skill(name))
    }

    /// Every ref, tombstones included, by name.
    pub fn skills(&self) -> Result<Vec<(SkillName, Ref)>> {
        self.query(Reader::skills)
    }

    /// What owners asked to have kept beside the refs. A rebuild loses them.
    pub fn memos(&self) -> Result<HashMap<SkillName, Vec<u8>>> {
        self.query(Reader::memos)
    }

    /// A revision of any skill, snapshots included.
    pub fn revision(&self, id: RevisionId) -> Result<Revision> {
        self.query(|index| index.revision(id))?.ok_or_else(|| lost("revision", id))
    }

    /// The ID of `vNUMBER` of a skill, if it has one.
    pub fn revision_numbered(&self, name: &SkillName, number: u64) -> Result<Option<RevisionId>> {
        Ok(self.query(|index| index.revision_ids(name, number..=number, 1))?.pop().map(|it| it.1))
    }

    /// The numbers and IDs of up to `limit` of a skill's revisions, newest first.
    pub fn revision_ids(&self, name: &SkillName, limit: usize) -> Result<Vec<(u64, RevisionId)>> {
        self.query(|index| index.revision_ids(name, 0..=u64::MAX, limit))
    }

    /// The operation at a position from 1 to [`Self::operation_count`].
    pub fn operation(&self, position: u64) -> Result<(OperationId, Operation)> {
        self.query(|index| index.operation(position))
    }

    /// An operation's place in the log, from 1.
    pub fn position(&self, id: OperationId) -> Result<Option<u64>> {
        self.query(|index| index.position(id))
    }

    /// The position of the operation that carries this request ID, if any does.
    pub fn position_of_request(&self, request: &RequestId) -> Result<Option<u64>> {
        self.query(|index| index.position_of_request(request))
    }

    /// The positions of the operations that name a skill, oldest first.
    pub fn positions_of_skill(&self, name: &SkillName) -> Result<Vec<u64>> {
        self.query(|index| index.positions_of_skill(name))
    }

    /// The exact bytes that the ID of the operation at `position` is the hash of.
    pub fn operation_text(&self, position: u64) -> Result<Vec<u8>> {
        self.query(|index| index.operation_text(position))
    }

    /// The exact bytes that `id` is the hash of.
    pub fn revision_text(&self, id: RevisionId) -> Result<Vec<u8>> {
        let text = self.query(|index| index.revision_text(id))?;
        text.ok_or_else(|| lost("revision", id))
    }

    /// A file's bytes. If they are absent by design, the error says why.
    pub fn blob(&self, id: BlobId) -> Result<Vec<u8>> {
        match self.object(&id.0) {
            Err(StoreError::Missing(_)) => Err(match self.need_of(id)? {
                Some(Need::Purged) => StoreError::Purged(id),
                Some(Need::SnapshotOnly) if self.known_damage()?.is_empty() => {
                    StoreError::Withheld(id)
                }
                _ => lost("the file with content", id),
            }),
            found => Ok(Arc::unwrap_or_clone(found?.bytes)),
        }
    }

    fn need_of(&self, id: BlobId) -> Result<Option<Need>> {
        let count = self.operation_count()?;
        let mut known = self.needs.lock();
        if known.0 != count {
            *known = (count, self.needs(count)?);
        }
        Ok(known.1.of(id))
    }

    /// A revision's files.
    pub fn tree_of(&self, id: RevisionId) -> Result<Tree> {
        self.tree(self.revision(id)?.tree)
    }

    /// A tree, checked against `id`.
    pub fn tree(&self, id: TreeId) -> Result<Tree> {
        self.objects().tree(id)
    }

    pub(crate) fn object(&self, id: &[u8; 32]) -> Result<Verified> {
        self.object_with(id, None)
    }

    pub(crate) fn object_with(&self, id: &[u8], cache: Option<&mut Cache>) -> Result<Verified> {
        self.log.object(id, |key| self.location(key), cache)
    }

    pub(crate) fn location(&self, key: &Key) -> Result<Option<Range<u64>>> {
        self.query(|index| index.location(key))
    }

    /// Whether the index, as it stands, has a place for this object.
    pub(crate) fn is_indexed(&self, key: &Key) -> bool {
        self.replayed
            .read()
            .index
            .read()
            .and_then(|it| it.location(key))
            .is_ok_and(|it| it.is_some())
    }

    /// The index's copy of an operation or a revision. A failure does not rebuild the index,
    /// which may hold other texts that the log has lost.
    pub(crate) fn indexed_text(&self, id: &str) -> Option<Vec<u8>> {
        let index = self.replayed.read().index.read().ok()?.clone();
        match index.position(id.parse().ok()?).ok()? {
            Some(position) => index.operation_text(position).ok(),
            None => index.revision_text(id.parse().ok()?).ok()?,
        }
    }

    /// The index, with every page of it sound. One that is not is no fault, since any power cut can
    /// leave it so: it is rebuilt here, as it would be by the first read to meet it.
    pub(crate) fn verified_index(&self) -> Result<Arc<Reader>> {
        let is_sound = self.replayed.read().index.verify().is_ok();
        if !is_sound {
            self.rebuild_index()?;
        }
        Ok(self.replayed.read().index.read()?.clone())
    }

    pub(crate) fn rebuild_index(&self) -> Result<()> {
        self.rebuild(&mut self.replayed.write())
    }

    /// The length of the log without any torn tail.
    pub(crate) fn settled_len(&self) -> Result<u64> {
        Ok(self.current()?.progress.seen)
    }

    /// Whether there is an index and no log, which no crash can bring about.
    pub fn has_lost_its_log(&self) -> Result<bool> {
        Ok(!self.log.exists() && self.replayed.read().index.is_on_disk()?)
    }

    /// Where torn tails and damaged stretches of the log are kept.
    pub fn set_aside_folder(&self) -> PathBuf {
        self.log.set_aside_folder()
    }

    /// Durably removes all that is in the store's folder beside the logs. The index goes on
    /// working until it is rebuilt or closed.
    pub(crate) fn delete_derived_files(&self) -> Result<()> {
        self.replayed.read().index.delete()?;
        disk::if_found(fs_err::remove_dir_all(self.set_aside_folder()))?;
        Ok(disk::sync_path(&self.folder)?)
    }

    /// Renames `next`, which is whole and synced, over the log.
    pub(crate) fn switch_to(&mut self, next: &mut Log) -> Result<()> {
        fs_err::rename(&next.path, &self.log.path)?;
        next.path.clone_from(&self.log.path);
        std::mem::swap(&mut self.log, next);
        let synced = disk::sync_path(&self.folder);
        // Without a saved index, the next owner knows to sync again.
        self.is_owned &= synced.is_ok();
        let indexed = self.rebuild_index().map_err(std::io::Error::other);
        synced.and(indexed).map_err(|cause| StoreError::InDoubt { cause })
    }

    /// Marks the last commit as synced. Without its seal a commit still counts, and the next
    /// owner seals it, so a failure here is no failure of the change.
    pub(crate) fn seal(&mut self, head: OperationId) -> std::io::Result<()> {
        // The index takes in a commit only when it is next needed, so that the checkouts do not
        // wait for it, and one transaction serves the commit and the memos.
        self.replayed.write().is_behind = true;
        self.log.append_record(RecordKind::Seal, &head.0).map(drop)
    }

    fn query<T>(&self, job: impl Fn(&Reader) -> IndexResult<T>) -> Result<T> {
        let attempt = || Ok::<_, StoreError>(self.current()?.index.read().and_then(|it| job(it)));
        if let Ok(answer) = attempt()? {
            return Ok(answer);
        }
        self.rebuild_index()?;
        Ok(attempt()??)
    }

    fn current(&self) -> Result<RwLockReadGuard<'_, Replayed>> {
        if self.replayed.read().is_behind {
            self.catch_up(&[])?;
        }
        Ok(self.replayed.read())
    }

    fn catch_up(&self, memos: &[(SkillName, Vec<u8>)]) -> Result<()> {
        let mut replayed = self.replayed.write();
        if !replayed.catch_up(&self.log, memos)? {
            self.rebuild(&mut replayed)?;
        }
        Ok(())
    }

    fn rebuild(&self, replayed: &mut Replayed) -> Result<()> {
        replayed.index.condemn();
        *replayed = Replayed::rebuild(&self.folder, &self.log, self.is_owned)?;
        Ok(())
    }

    /// Creates the log before its first record, and an index that belongs to it.
    pub(crate) fn create_if_absent(&mut self) -> Result<()> {
        if !self.log.exists() {
            self.log.create()?;
            self.rebuild_index()?;
        }
        Ok(())
    }
}

fn lost(kind: &str, id: impl std::fmt::Display) -> StoreError {
    StoreError::Missing(format!("{kind} {id}"))
}
