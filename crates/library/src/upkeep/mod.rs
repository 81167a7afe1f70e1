//! Looking after the store: finding damage, healing it, and erasing content.

pub(crate) mod copies;
mod erasure;
mod error;
pub(crate) mod fault;
pub(crate) mod heal;

use std::path::{Path, PathBuf};

pub(crate) use erasure::not_cleaned;
pub use erasure::{Erasure, Version};
pub use error::UpkeepError;
pub use fault::{Affected, Fault, FaultKind};

use anyy_store::disk;

use crate::Client;

/// Reports progress through a log, in MiB.
pub(crate) fn through_log(client: &Client, stage: &'static str) -> impl FnMut(u64, u64) {
    let mut last = None;
    move |done, total| {
        if last.replace(done >> 20) != Some(done >> 20) {
            client.progress(stage, (done >> 20) as usize, (total >> 20) as usize);
        }
    }
}

/// Visits each plain file below `folder` with its size, following no link. Returns whatever
/// could not be read.
pub(crate) fn for_each_file(folder: &Path, mut visit: impl FnMut(&Path, u64)) -> Vec<PathBuf> {
    let (mut folders, mut unreadable) = (vec![folder.to_owned()], vec![]);
    while let Some(folder) = folders.pop() {
        let listed = disk::children(&folder);
        for path in listed.inspect_err(|_| unreadable.push(folder)).unwrap_or_default() {
            match disk::if_found(fs_err::symlink_metadata(&path)) {
                Ok(Some(found)) if found.is_dir() => folders.push(path),
                Ok(Some(found)) if found.is_file() => visit(&path, found.len()),
                Ok(_) => {}
                Err(_) => unreadable.push(path),
            }
        }
    }
    unreadable
}
