//! Renames that never overwrite.

use std::collections::BTreeSet;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyy_store::Time;
use anyy_store::disk::{self, exists, find, is_unsupported};
use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

use crate::Profile;

/// Swaps two names in one step. `false` if one is missing or the file system cannot.
pub(super) fn exchange(a: &Path, b: &Path) -> io::Result<bool> {
    match renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE) {
        Ok(()) => Ok(true),
        Err(errno) if errno == Errno::NOENT || is_unsupported(errno) => Ok(false),
        Err(errno) => Err(failed(errno, a, b)),
    }
}

/// Renames, unless `to` exists.
pub(crate) fn rename_if_free(from: &Path, to: &Path) -> io::Result<bool> {
    match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
        Ok(()) => Ok(true),
        Err(Errno::EXIST) => Ok(false),
        Err(errno) if !is_unsupported(errno) => Err(failed(errno, from, to)),
        Err(_) if exists(to)? => Ok(false),
        Err(_) => fs_err::rename(from, to).map(|()| true),
    }
}

fn failed(errno: Errno, from: &Path, to: &Path) -> io::Error {
    let (from, to) = (from.display(), to.display());
    io::Error::new(errno.kind(), format!("failed to move `{from}` to `{to}`: {errno}"))
}

/// A new name under `kept/`, such as `kept/pdf/2027-01-31T130000Z`.
pub(super) fn new_kept_folder(profile: &Profile, label: &str, time: Time) -> io::Result<PathBuf> {
    let base = profile.kept().join(label).join(time.timestamp().strftime("%FT%H%M%SZ").to_string());
    let mut folder = base.clone();
    for attempt in 2.. {
        if !exists(&folder)? {
            break;
        }
        folder = base.with_extension(attempt.to_string());
    }
    Ok(folder)
}

/// Moves that are durable once they are synced, with one sync for each folder that they went to.
#[derive(Default)]
pub(super) struct Moves(BTreeSet<PathBuf>);

impl Moves {
    /// Moves `path` from one folder to the same place in another, merging folders.
    /// Returns what found its place taken.
    pub(super) fn carry(
        &mut self,
        from: &Path,
        to: &Path,
        path: &Path,
    ) -> io::Result<Vec<PathBuf>> {
        let (source, target, mut homeless) = (from.join(path), to.join(path), vec![]);
        let Some(ours) = find(&source)? else { return Ok(homeless) };
        let is_reachable = target.parent().is_some_and(|it| !is_blocked(it));
        match if is_reachable { find(&target)? } else { None } {
            Some(theirs) if (ours.dev(), ours.ino()) == (theirs.dev(), theirs.ino()) => {
                fs_err::remove_file(&source)?;
            }
            Some(theirs) if ours.is_dir() && theirs.is_dir() => {
                for child in disk::children(&source)? {
                    let child = path.join(child.file_name().unwrap_or_default());
                    homeless.extend(self.carry(from, to, &child)?);
                }
            }
            None if is_reachable && self.move_if_free(&source, &target)? => {}
            _ => homeless.push(path.to_owned()),
        }
        Ok(homeless)
    }

    /// Has `folder` synced with the rest, for a move that was made some other way.
    pub(super) fn also_sync(&mut self, folder: &Path) {
        self.0.insert(folder.to_owned());
    }

    /// Moves `from` to `to`, making the folders on the way. `false` if the name is taken.
    fn move_if_free(&mut self, from: &Path, to: &Path) -> io::Result<bool> {
        let parent = to.parent().unwrap_or(to);
        if !self.0.contains(parent) {
            disk::create_folder(parent)?;
        }
        let moved = rename_if_free(from, to)?;
        self.0.extend(moved.then(|| parent.to_owned()));
        Ok(moved)
    }

    /// Moves `from` to a place inside a folder that [`new_kept_folder`] named.
    pub(super) fn keep_at(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        if self.move_if_free(from, to)? { Ok(()) } else { Err(failed(Errno::EXIST, from, to)) }
    }

    pub(super) fn sync(self) -> io::Result<()> {
        disk::sync_paths(&Vec::from_iter(self.0))
    }
}

/// Whether a file or a dead link stands where `folder`, or one above it, would be.
fn is_blocked(folder: &Path) -> bool {
    !folder.is_dir() && folder.ancestors().any(|it| it.is_symlink() && !it.is_dir() || it.is_file())
}

/// Moves a whole file or folder under `kept/`, durably, and returns its new path.
pub(crate) fn keep(profile: &Profile, label: &str, time: Time, from: &Path) -> io::Result<PathBuf> {
    let (to, mut moves) = (new_kept_folder(profile, label, time)?, Moves::default());
    moves.keep_at(from, &to)?;
    moves.sync()?;
    Ok(to)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_cannot_be_looked_up_is_an_error_and_not_a_missing_file() {
        let folder = tempfile::tempdir().unwrap();
        let [file, missing, below_a_file, too_long] =
            ["file", "missing", "file/below", &"n".repeat(300)].map(|it| folder.path().join(it));
        fs_err::write(&file, "").unwrap();

        assert!(!exists(&missing).unwrap() && !exists(&below_a_file).unwrap());
        assert!(!exchange(&file, &missing).unwrap());
        assert!(exists(&too_long).is_err() && exchange(&file, &too_long).is_err());
    }
}
