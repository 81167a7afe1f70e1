//! Noticing that the log has lost its end, or an operation within it.
//!
//! A log that was cut back is a sound log, and only the index knows that there was more. That
//! would go with the next rebuild, so it is written down first.

use std::path::{Path, PathBuf};

use crate::index::Index;
use crate::log::Log;
use crate::{OperationId, SetAside, Store, StoreError, disk};

const PREFIX: &str = SetAside::Lost.prefix();

/// The text of the last operation that the index in `folder` saw, unless that was in another log.
pub(crate) fn last_seen(folder: &Path, log: &Log) -> Option<Vec<u8>> {
    let index = Index::open(folder, false).ok()?;
    let reader = index.read().ok()?;
    let progress = reader.progress().ok().filter(|it| it.salt == log.salt || !log.exists())?;
    reader.operation_text(progress.operations).ok()
}

impl Store {
    /// Keeps the text of an operation that was once committed, if the log no longer has it.
    pub(crate) fn note_if_lost(&self, text: &[u8]) -> Result<(), StoreError> {
        let id = OperationId::of(text);
        let note = self.set_aside_folder().join(format!("{PREFIX}{id}"));
        if self.position(id)?.is_none() {
            disk::replace_file(&note, text)?;
        }
        Ok(())
    }

    /// The latest operation that the chain passes through and that cannot be read.
    pub fn unreadable_operation(&self) -> Result<Option<OperationId>, StoreError> {
        let mut next = self.head()?;
        while let Some(id) = next {
            let Some(position) = self.position(id)? else { break };
            next = self.operation(position)?.1.parent;
        }
        Ok(next)
    }

    /// Refuses refs that damage may have left stale. A change made from them would contradict the
    /// lost operation, once that is healed. After a repair that found no copy, they are all there is.
    pub fn require_known_state(&self) -> Result<(), StoreError> {
        if self.known_damage()?.is_empty() {
            return Ok(());
        }
        self.unreadable_operation()?.map_or(Ok(()), |id| Err(StoreError::UnknownState(id)))
    }

    /// The files that each hold an operation which was committed and is no longer in the log.
    pub fn lost_operations(&self) -> Result<Vec<PathBuf>, StoreError> {
        let mut notes = vec![];
        for path in disk::children(&self.set_aside_folder())? {
            let id =
                path.file_name().and_then(|it| it.to_str()?.strip_prefix(PREFIX)?.parse().ok());
            if let Some(id) = id
                && self.position(id)?.is_none()
            {
                notes.push(path);
            }
        }
        Ok(notes)
    }
}
