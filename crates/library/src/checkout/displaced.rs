//! Replaced checkouts. A program may still have their files open, so they wait out a short
//! grace in `displaced/SECOND/POSITION-OPERATION/` before a later change looks at them again.

use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyy_store::{Store, StoreError, Time, Tree, disk};

use super::Checkout;
use super::leftovers::{Leftovers, Mover};
use super::linked::Linked;
use super::slot::{Role, Slot};
use crate::Profile;

const GRACE_SECONDS: u64 = 10;

/// The checkouts that one operation displaced.
#[derive(Clone)]
pub(crate) struct Displaced {
    folder: PathBuf,
}

/// Each displaced checkout, with its leftovers if it could be read.
pub(crate) type Revisited = Vec<(Slot, Option<Leftovers>)>;

impl Displaced {
    /// Takes a finished staging folder out of `staging/`. `None` if it displaced nothing.
    pub(super) fn retire(
        profile: &Profile,
        staged: &Path,
        position: u64,
        now: Time,
    ) -> io::Result<Option<Self>> {
        if fs_err::remove_dir(staged).is_ok() {
            return Ok(None);
        }
        let second = profile.displaced().join(now.timestamp().as_second().to_string());
        let operation = staged.file_name().unwrap_or_default().display();
        let folder = second.join(format!("{position:012}-{operation}"));
        fs_err::create_dir_all(second)?;
        fs_err::rename(staged, &folder)?;
        Ok(Some(Self { folder }))
    }

    /// Every one, whether or not its grace is over.
    pub(crate) fn all(profile: &Profile) -> io::Result<impl Iterator<Item = Self> + use<>> {
        let seconds = disk::children(&profile.displaced())?;
        let all: io::Result<Vec<_>> = seconds.iter().map(|it| Self::displaced_in(it)).collect();
        Ok(all?.into_iter().flatten())
    }

    /// Each checkout of [`Self::all`].
    pub(crate) fn all_slots(profile: &Profile) -> io::Result<Vec<(Self, Slot)>> {
        let mut slots = vec![];
        for displaced in Self::all(profile)? {
            slots.extend(displaced.slots()?.map(|slot| (displaced.clone(), slot)));
        }
        Ok(slots)
    }

    /// Those whose grace is over, oldest first. A clock that jumped back also ends a grace.
    pub(super) fn expired(profile: &Profile, now: Time) -> impl Iterator<Item = Self> + use<> {
        let seconds = disk::children(&profile.displaced()).unwrap_or_default().into_iter();
        let expired = seconds.filter(move |folder| {
            let second = folder.file_name().and_then(|name| name.to_str()?.parse::<i64>().ok());
            second.is_some_and(|it| it.abs_diff(now.timestamp().as_second()) > GRACE_SECONDS)
        });
        // What cannot be listed now waits for a later change.
        expired.flat_map(|second| Self::displaced_in(&second).unwrap_or_default())
    }

    /// Other programs may have left files among the folders.
    fn displaced_in(second: &Path) -> io::Result<Vec<Self>> {
        let folders = if second.is_file() { vec![] } else { disk::children(second)? };
        Ok(folders.into_iter().filter(|it| !it.is_file()).map(|folder| Self { folder }).collect())
    }

    pub(crate) fn slots(&self) -> io::Result<impl Iterator<Item = Slot> + use<>> {
        Ok(Slot::all_in(&self.folder)?.into_iter().filter(|slot| slot.role != Role::Drop))
    }

    /// Where each checkout is, and the files that it had when it was displaced.
    pub(super) fn held(&self, store: &Store) -> Result<Vec<(PathBuf, Tree)>, StoreError> {
        let held = self.slots()?.map(|slot| {
            let tree = slot.held_as.map(|id| store.tree_of(id)).transpose()?;
            Ok((slot.path(&self.folder), tree.unwrap_or_default()))
        });
        held.collect()
    }

    pub(crate) fn scan(
        &self,
        profile: &Profile,
        store: &Store,
        slot: &Slot,
    ) -> crate::Result<Checkout> {
        let mut checkout = slot.scan(profile, store, &self.folder)?;
        checkout.disown(&self.linked());
        // What is taken from the revision and not from the disk may have been purged since.
        checkout.tree.files.retain(|path, entry| {
            checkout.files.contains_key(path) || !matches!(store.offset_of(entry.blob), Ok(None))
        });
        Ok(checkout)
    }

    pub(super) fn linked(&self) -> Linked {
        Linked::read(&self.folder)
    }

    /// Deletes the checkouts, whose late edits must be in the log by now. One that could not be
    /// read, or cannot be deleted, is kept whole.
    pub(crate) fn delete(self, mover: &mut Mover<'_>, checkouts: Revisited) -> io::Result<()> {
        for (slot, leftovers) in checkouts {
            let path = slot.path(&self.folder);
            let deleted = leftovers.is_some_and(|leftovers| {
                let cleared = mover.clear_out(&slot.name, &path, &leftovers, None);
                cleared.and_then(|()| remove_read_only(&path)).is_ok()
            });
            if !deleted {
                mover.keep_whole(
                    &slot.name,
                    &path,
                    "an old folder that could not be cleared away",
                )?;
            }
        }
        self.remove()
    }

    pub(super) fn remove(&self) -> io::Result<()> {
        fs_err::remove_dir_all(&self.folder)?;
        // Fails while other operations of that second are left.
        let _ = self.folder.parent().map(fs_err::remove_dir);
        Ok(())
    }
}

/// Deletes a folder even if the user had made parts of it read-only.
fn remove_read_only(path: &Path) -> io::Result<()> {
    match disk::if_found(fs_err::symlink_metadata(path))? {
        None => Ok(()),
        Some(found) if !found.is_dir() => fs_err::remove_file(path),
        Some(_) => {
            fs_err::set_permissions(path, PermissionsExt::from_mode(0o700))?;
            disk::children(path)?.iter().try_for_each(|child| remove_read_only(child))?;
            fs_err::remove_dir(path)
        }
    }
}
