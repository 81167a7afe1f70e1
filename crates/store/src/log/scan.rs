//! Reading the log from front to back, past any damage, in bounded memory.

use std::io;
use std::ops::Range;

use super::Log;
use super::object::Stored;
use super::record::{FRAME_BYTES, Frame, RecordKind};
use crate::{OperationId, StoreError};

const WINDOW_BYTES: usize = 1 << 20;

/// One stretch of the log.
pub(crate) struct Stretch<'a> {
    pub(crate) range: Range<u64>,
    /// `None` where the bytes are no intact record.
    pub(crate) record: Option<Record<'a>>,
}

pub(crate) enum Record<'a> {
    /// With the whole payload.
    Object(Stored<'a>, &'a [u8]),
    Commit(&'a [u8]),
    Seal(OperationId),
}

impl<'a> Record<'a> {
    fn parse(kind: RecordKind, payload: &'a [u8]) -> Option<Self> {
        Some(match kind {
            RecordKind::Object => Self::Object(Stored::parse(payload)?, payload),
            RecordKind::Commit => Self::Commit(payload),
            RecordKind::Seal => Self::Seal(OperationId(payload.try_into().ok()?)),
        })
    }
}

pub(crate) struct Scan<'a> {
    log: &'a Log,
    position: u64,
    window: Vec<u8>,
    window_start: u64,
}

impl<'a> Scan<'a> {
    pub(crate) fn new(log: &'a Log, from: u64) -> Self {
        Self { log, position: from, window: vec![], window_start: from }
    }

    pub(crate) fn next(&mut self) -> Result<Option<Stretch<'_>>, StoreError> {
        let (log, start) = (self.log, self.position);
        if start >= self.log.len {
            return Ok(None);
        }
        let Some(frame) = self.frame_at(start)? else {
            self.position += 1;
            while self.position < self.log.len && self.frame_at(self.position)?.is_none() {
                self.position += 1;
            }
            return Ok(Some(Stretch { range: start..self.position, record: None }));
        };
        self.position = self.log.len.min(start + frame.record_len() as u64);
        let range = start..self.position;
        let payload = frame.payload(self.bytes_at(start, frame.record_len())?);
        let parse = |payload| Record::parse(frame.kind, payload).ok_or_else(|| log.newer_format());
        Ok(Some(Stretch { range, record: payload.map(parse).transpose()? }))
    }

    fn frame_at(&mut self, offset: u64) -> io::Result<Option<Frame>> {
        let salt = self.log.salt;
        Ok(Frame::read(&salt, offset, self.bytes_at(offset, FRAME_BYTES)?))
    }

    /// At least `len` bytes from `offset`, unless the log ends first. Offsets never go back.
    fn bytes_at(&mut self, offset: u64, len: usize) -> io::Result<&[u8]> {
        let end = self.log.len.min(offset + len as u64);
        if end > self.window_start + self.window.len() as u64 {
            self.window = self.log.read(offset..offset + len.max(WINDOW_BYTES) as u64)?;
            self.window_start = offset;
        }
        Ok(&self.window[(offset - self.window_start) as usize..])
    }
}
