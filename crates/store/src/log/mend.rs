//! Putting right a record with one wrong byte. A checksum only proposes the byte: the result
//! counts once an ID vouches for it.

use std::io;
use std::ops::Range;

use super::chain::Verified;
use super::commit::CommitText;
use super::object::{Key, Stored};
use super::record::{self, FRAME_BYTES, MAX_PAYLOAD_BYTES, RecordKind};
use super::{Log, SEAL_BYTES};
use crate::OperationId;

/// The least that a disk writes whole.
const SECTOR_BYTES: u64 = 512;

impl Log {
    /// The commit in the damaged `range`, if one byte makes it what its seal vouches for.
    pub(crate) fn mend_commit(
        &self,
        range: &Range<u64>,
        sealed: Option<OperationId>,
    ) -> io::Result<Option<Box<CommitText>>> {
        self.mend(range, RecordKind::Commit, |payload| {
            let commit = CommitText::parse(payload)?;
            let is_named = |id| commit.operation.value.revisions().any(|named| named == id);
            let is_genuine = Some(commit.operation.id) == sealed
                && commit.revisions.iter().all(|it| is_named(it.id));
            is_genuine.then(|| commit.into())
        })
    }

    /// The key, the payload and the bytes of the object in the damaged `range`, if one byte
    /// makes it match its key.
    pub(crate) fn mend_object(
        &self,
        range: &Range<u64>,
        mut read_base: impl FnMut(&Key) -> Option<Verified>,
    ) -> io::Result<Option<(Key, Vec<u8>, Verified)>> {
        self.mend(range, RecordKind::Object, |payload| {
            let stored = Stored::parse(payload)?;
            let base = match &stored.base {
                Some(key) => Some(read_base(key)?),
                None => None,
            };
            let object = Verified::decode(&stored, base).filter(|it| it.matches(&stored.key))?;
            Some((stored.key, payload.to_vec(), object))
        })
    }

    /// Whether the damaged `range` is the seal of `operation`, but for one byte. A write that
    /// was cut short leaves fewer bytes, or more wrong ones.
    pub(crate) fn is_damaged_seal(
        &self,
        range: &Range<u64>,
        operation: OperationId,
    ) -> io::Result<bool> {
        if range.end - range.start != SEAL_BYTES {
            return Ok(false);
        }
        let (found, seal) = (self.read(range.clone())?, self.seal_at(range.start, operation));
        let wrong = found.iter().zip(&seal).filter(|(found, due)| found != due);
        Ok(wrong.count() == 1 && !is_torn(range.start, &found, &seal))
    }

    /// The seal of `operation`, if a power cut has kept its place but not all of its bytes.
    pub(crate) fn torn_seal(&self, offset: u64, operation: OperationId) -> Option<Vec<u8>> {
        let found = self.read(offset..offset + SEAL_BYTES).ok()?;
        let seal = self.seal_at(offset, operation);
        (found.len() == seal.len() && is_torn(offset, &found, &seal)).then_some(seal)
    }

    fn seal_at(&self, offset: u64, operation: OperationId) -> Vec<u8> {
        let mut seal = vec![];
        record::write(&mut seal, &self.salt, offset, RecordKind::Seal, &operation.0);
        seal
    }

    fn mend<T>(
        &self,
        range: &Range<u64>,
        kind: RecordKind,
        mut vouch: impl FnMut(&[u8]) -> Option<T>,
    ) -> io::Result<Option<T>> {
        if range.end - range.start > (FRAME_BYTES + MAX_PAYLOAD_BYTES) as u64 {
            return Ok(None);
        }
        let mut bytes = self.read(range.clone())?;
        Ok(record::mend(&self.salt, range.start, &mut bytes, kind, &mut vouch))
    }
}

/// Whether `found` differs from the short record `due` only by sectors that were never written.
fn is_torn(offset: u64, found: &[u8], due: &[u8]) -> bool {
    let border = due.len().min((SECTOR_BYTES - offset % SECTOR_BYTES) as usize);
    let is_whole_or_blank = |part: Range<usize>| {
        found[part.clone()] == due[part.clone()] || found[part].iter().all(|&byte| byte == 0)
    };
    found != due && is_whole_or_blank(0..border) && is_whole_or_blank(border..due.len())
}
