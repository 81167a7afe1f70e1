//! Bringing the index up to the log. One path serves a new commit, a crash and a rebuild.

use std::ops::Range;
use std::path::Path;

use anyy_names::SkillName;

use crate::index::{Index, IndexError, Progress, Writer};
use crate::log::commit::CommitText;
use crate::log::object::Key;
use crate::log::record::{FRAME_BYTES, Frame};
use crate::log::scan::{Record, Scan};
use crate::log::{FIRST_RECORD, Log};
use crate::{OperationId, StoreError};

/// The index, and how far it has come.
pub(crate) struct Replayed {
    pub(crate) index: Index,
    pub(crate) progress: Progress,
    /// If the last commit still lacks its seal, where the bytes begin that may not be synced.
    pub(crate) unsealed: Option<u64>,
    /// Whether this process has committed since the last replay.
    pub(crate) is_behind: bool,
}

enum ReplayError {
    /// A rebuild may help.
    Index(IndexError),
    Log(StoreError),
}

impl From<IndexError> for ReplayError {
    fn from(error: IndexError) -> Self {
        Self::Index(error)
    }
}

impl From<std::io::Error> for ReplayError {
    fn from(error: std::io::Error) -> Self {
        Self::Log(error.into())
    }
}

impl From<IndexError> for StoreError {
    fn from(error: IndexError) -> Self {
        Self::Index(error.0)
    }
}

/// What a stretch of the log holds.
enum Entry {
    Object(Key),
    Commit(Box<CommitText>),
    Seal(OperationId),
    Bad,
}

impl Replayed {
    /// The index in `folder` as it stands, if it is sound and was made from this log.
    pub(crate) fn open(folder: &Path, log: &Log, writable: bool) -> Option<Self> {
        let index = Index::open(folder, writable).ok()?;
        let progress = index.read().and_then(|reader| reader.progress()).ok()?;
        let is_there = |(offset, frame): &(u64, [u8; FRAME_BYTES])| {
            log.read(*offset..offset + FRAME_BYTES as u64).is_ok_and(|bytes| bytes == frame)
        };
        // Any other log of this length would end in a valid seal. So this one's end is damaged,
        // and the index holds the only copy of an operation that was acknowledged.
        let end_is_destroyed = || {
            progress.seen == log.len
                && progress.anchors.get(1).is_some_and(|&(offset, _)| {
                    let frame = log.read(offset..offset + FRAME_BYTES as u64);
                    frame.is_ok_and(|frame| Frame::read(&log.salt, offset, &frame).is_none())
                })
        };
        let is_this_log = progress.salt == log.salt
            && progress.seen <= log.len
            && (progress.anchors.is_empty()
                || progress.anchors.iter().any(is_there)
                || end_is_destroyed());
        // A seal is not synced, so the index can have seen one that a power cut then took.
        // Where its place has stayed, it is filled in, since a gap before a later seal is damage.
        let is_sealed = |anchor @ &(offset, _): &(u64, _)| match progress
            .head
            .and_then(|head| log.torn_seal(offset, head))
        {
            Some(seal) if is_there(&progress.anchors[0]) => {
                writable && log.write_at(&seal, offset).is_ok()
            }
            _ => is_there(anchor),
        };
        if !is_this_log {
            return None;
        }
        let lacks_seal =
            !progress.anchors.is_empty() && !progress.anchors.get(1).is_some_and(is_sealed);
        let unsealed = lacks_seal.then_some(progress.seen);
        Some(Self { index, progress, unsealed, is_behind: false })
    }

    pub(crate) fn rebuild(folder: &Path, log: &Log, writable: bool) -> Result<Self, StoreError> {
        let index = Index::blank(folder, writable && log.exists())?;
        let progress = Progress { salt: log.salt, seen: FIRST_RECORD, ..Progress::default() };
        let mut replayed = Self { index, progress, unsealed: None, is_behind: false };
        match replayed.replay(log, &[]) {
            Ok(()) => Ok(replayed),
            Err(ReplayError::Index(error)) => Err(error.into()),
            Err(ReplayError::Log(error)) => Err(error),
        }
    }

    /// Takes in what was committed since `progress.seen`, and sets `memos` in the same
    /// transaction. `Ok(false)` means that the index failed, and must be rebuilt.
    pub(crate) fn catch_up(
        &mut self,
        log: &Log,
        memos: &[(SkillName, Vec<u8>)],
    ) -> Result<bool, StoreError> {
        match self.replay(log, memos) {
            Ok(()) => Ok(true),
            Err(ReplayError::Index(_)) => Ok(false),
            Err(ReplayError::Log(error)) => Err(error),
        }
    }

    fn replay(&mut self, log: &Log, memos: &[(SkillName, Vec<u8>)]) -> Result<(), ReplayError> {
        let mut progress = self.progress.clone();
        let mut unsealed = self.unsealed;
        self.index.write(|writer| {
            let mut pending: Vec<(Range<u64>, Entry)> = vec![];
            let mut scan = Scan::new(log, progress.seen);
            while let Some(stretch) = scan.next().map_err(ReplayError::Log)? {
                let mut entry = match stretch.record {
                    Some(Record::Object(stored, _)) => Entry::Object(stored.key),
                    Some(Record::Commit(payload)) => {
                        let commit = CommitText::parse(payload).ok_or_else(|| log.newer_format());
                        Entry::Commit(Box::new(commit.map_err(ReplayError::Log)?))
                    }
                    Some(Record::Seal(id)) => Entry::Seal(id),
                    None => Entry::Bad,
                };
                // Or damage to the last seal would pass for a torn tail, and go unreported.
                let committed = match pending.last() {
                    Some((_, Entry::Commit(commit))) => Some(commit.operation.id),
                    _ => progress.head,
                };
                if let (Entry::Bad, Some(id)) = (&entry, committed)
                    && log.is_damaged_seal(&stretch.range, id)?
                {
                    progress.damage.push(stretch.range.clone());
                    entry = Entry::Seal(id);
                }
                let seal = if let Entry::Seal(id) = entry { Some(id) } else { None };
                pending.push((stretch.range, entry));
                if seal.is_some() {
                    apply(writer, log, &mut progress, pending.drain(..), seal)?;
                    unsealed = None;
                }
            }
            // With no seal after it, a commit counts only if all that came before it is whole.
            let whole = pending.iter().take_while(|(_, entry)| !matches!(entry, Entry::Bad));
            let commits = whole.enumerate().filter(|(_, (_, it))| matches!(it, Entry::Commit(_)));
            if let Some((last, _)) = commits.last() {
                unsealed.get_or_insert(progress.seen);
                apply(writer, log, &mut progress, pending.drain(..=last), None)?;
            }
            for (name, memo) in memos {
                writer.set_memo(name, memo)?;
            }
            Ok::<_, ReplayError>(writer.set_progress(&progress)?)
        })?;
        (self.progress, self.unsealed, self.is_behind) = (progress, unsealed, false);
        Ok(())
    }
}

fn apply(
    writer: &mut Writer<'_>,
    log: &Log,
    progress: &mut Progress,
    entries: impl Iterator<Item = (Range<u64>, Entry)>,
    sealed: Option<OperationId>,
) -> Result<(), ReplayError> {
    for (range, mut entry) in entries {
        if matches!(entry, Entry::Bad) {
            progress.damage.push(range.clone());
            // A lost object can be stored again from a package, but a commit has no such source.
            entry = log.mend_commit(&range, sealed)?.map_or(Entry::Bad, Entry::Commit);
        }
        let anchor = || -> std::io::Result<_> {
            let frame = log.read(range.start..range.start + FRAME_BYTES as u64)?;
            Ok((range.start, frame.try_into().unwrap_or_default()))
        };
        match entry {
            Entry::Object(key) => writer.add_object(&key, &range)?,
            Entry::Commit(commit) => {
                progress.operations += 1;
                progress.head = Some(commit.operation.id);
                progress.anchors = vec![anchor()?];
                writer.add_commit(progress.operations, &commit)?;
            }
            // Even if its commit is lost, the chain goes on from it and does not fork.
            Entry::Seal(id) => {
                progress.head = Some(id);
                progress.anchors.truncate(1);
                progress.anchors.push(anchor()?);
            }
            Entry::Bad => {}
        }
        progress.seen = range.end;
    }
    Ok(())
}
