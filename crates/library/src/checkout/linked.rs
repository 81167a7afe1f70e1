//! The files that a change hard-linked from old checkouts into new ones.
//!
//! Such a file lives on in the new checkout, so what is written to it afterwards is an ordinary
//! edit there and no late edit of the old one. The list is not synced: without it the files are
//! judged by their content, which at worst saves a snapshot too many.

use std::collections::HashSet;
use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

const LIST: &str = "linked";

/// One file under any of its names: its inode number and, since those are used again, its birth
/// time if the file system keeps one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct FileId(u128);

#[derive(Default)]
pub(crate) struct Linked(HashSet<FileId>);

impl FileId {
    pub(crate) fn of(file: &Metadata) -> Self {
        let born = file.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Self((born.unwrap_or_default().as_nanos() << 64) | u128::from(file.ino()))
    }
}

impl Linked {
    pub(super) fn read(folder: &Path) -> Self {
        let list = fs_err::read(folder.join(LIST)).unwrap_or_default();
        Self(list.as_chunks().0.iter().map(|&id| FileId(u128::from_le_bytes(id))).collect())
    }

    pub(super) fn write(&self, folder: &Path) -> io::Result<()> {
        let list: Vec<u8> = self.0.iter().flat_map(|id| id.0.to_le_bytes()).collect();
        if list.is_empty() { Ok(()) } else { fs_err::write(folder.join(LIST), list) }
    }

    pub(super) fn insert(&mut self, id: FileId) {
        self.0.insert(id);
    }

    pub(super) fn contains(&self, id: FileId) -> bool {
        self.0.contains(&id)
    }
}
