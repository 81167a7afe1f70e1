//! Copies of erased content that lie outside the log, as plain files.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use anyy_names::MAX_CONTENT_BYTES;
use anyy_store::{BlobId, Ownership, Store, disk};

use super::for_each_file;
use crate::checkout::file;
use crate::{Profile, Result};

/// Some files' contents, by which their copies are known under any name.
pub(crate) struct Sought {
    /// If these are known, files of other sizes need not be read.
    sizes: Option<HashSet<u64>>,
    blobs: HashSet<BlobId>,
}

impl Sought {
    /// Each blob comes with its size.
    pub(crate) fn new(contents: impl Iterator<Item = (BlobId, u64)>) -> Self {
        let (blobs, sizes) = contents.unzip();
        Self { sizes: Some(sizes), blobs }
    }

    /// [`Self::new`] for blobs whose sizes only the store may know.
    pub(crate) fn stored(store: &Store, blobs: impl Iterator<Item = BlobId>) -> Self {
        let blobs = HashSet::from_iter(blobs);
        let sizes = blobs.iter().map(|&blob| Some(store.blob(blob).ok()?.len() as u64)).collect();
        Self { sizes, blobs }
    }

    /// All that was ever erased, and has not been stored again.
    pub(crate) fn purged(store: &Store) -> Result<Self> {
        let mut blobs = HashSet::new();
        for position in 1..=store.operation_count()? {
            for blob in store.operation(position)?.1.changes.into_iter().flat_map(|it| it.purged) {
                blobs.extend(store.offset_of(blob)?.is_none().then_some(blob));
            }
        }
        Ok(Self { sizes: None, blobs })
    }

    /// The files below `folder` that are copies, and whatever might be and cannot be read.
    fn below(&self, folder: &Path) -> Vec<PathBuf> {
        let mut copies = vec![];
        if self.blobs.is_empty() {
            return copies;
        }
        let unreadable = for_each_file(folder, |path, size| {
            let may_be =
                self.sizes.as_ref().map_or(size <= MAX_CONTENT_BYTES, |it| it.contains(&size));
            if may_be && self.is_copy(path).unwrap_or(true) {
                copies.push(path.to_owned());
            }
        });
        copies.extend(unreadable);
        copies.sort();
        copies
    }

    fn is_copy(&self, path: &Path) -> io::Result<bool> {
        Ok(file::read(path)?.is_some_and(|(bytes, _)| self.blobs.contains(&BlobId::of(&bytes))))
    }

    /// The copies that are the user's own: hand edits, local files, and what was moved aside.
    pub(crate) fn users_copies(&self, profile: &Profile) -> Vec<PathBuf> {
        let folders = [profile.skills(), profile.local(), profile.kept()];
        folders.iter().flat_map(|folder| self.below(folder)).collect()
    }

    /// The stored conversations that record one of these IDs, as they do for each file of a
    /// skill that they read or wrote.
    pub(crate) fn in_conversations(&self, profile: &Profile) -> Vec<PathBuf> {
        let ids: Vec<String> = self.blobs.iter().map(BlobId::to_string).collect();
        let mut found = vec![];
        let unreadable = for_each_file(&profile.conversations(), |path, _| {
            let has_none = |bytes: Vec<u8>| {
                let text = String::from_utf8_lossy(&bytes);
                !ids.iter().any(|id| text.contains(id))
            };
            if !ids.is_empty() && !fs_err::read(path).is_ok_and(has_none) {
                found.push(path.to_owned());
            }
        });
        [found, unreadable].concat()
    }

    /// Deletes the copies in displaced checkouts, durably. The rest of each waits out its grace,
    /// so that late edits are still saved, and the snapshot of them cannot have this content.
    pub(crate) fn delete_displaced(&self, profile: &Profile, owner: &Ownership) -> io::Result<()> {
        self.delete_below(&profile.displaced(), owner)?;
        if !self.blobs.is_empty() {
            // A staged checkout that was discarded may have held one too.
            disk::if_found(disk::sync_path(&profile.staging()))?;
        }
        Ok(())
    }

    /// Deletes the copies below `folder`, and makes earlier deletions there durable too.
    pub(crate) fn delete_below(&self, folder: &Path, _: &Ownership) -> io::Result<()> {
        let mut suspects = self.below(folder);
        while let Some(path) = suspects.pop() {
            // What could not be read may be a late edit, or hide a copy, so it must be read now.
            let found = fs_err::symlink_metadata(&path)?;
            if found.is_dir() {
                disk::children(&path)?;
                suspects.extend(self.below(&path));
            } else if found.is_file() && self.is_copy(&path)? {
                fs_err::remove_file(&path)?;
            }
        }
        if self.blobs.is_empty() { Ok(()) } else { disk::sync_folders(folder) }
    }
}
