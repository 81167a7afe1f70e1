//! Building new checkouts beside the live ones, before the commit.
//!
//! One change has one folder in `staging/`. It is called `next` while it is being filled, and
//! takes its operation's ID once it is whole. So the log alone says whether to finish it.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyy_names::{SkillName, SkillPath};
use anyy_store::{OperationId, RevisionId, Store, StoreError, Tree, TreeEntry, disk};
use fs_err::os::unix::fs::OpenOptionsExt;
use rustix::fs::{AtFlags, linkat};

use super::carried::Carried;
use super::leftovers::{Leftovers, Mover};
use super::linked::{FileId, Linked};
use super::local::is_env_file;
use super::slot::{Role, Slot, marker};
use super::swap::Swaps;
use super::{Checkout, Presence, moves};
use crate::stamp::Stamp;
use crate::{Error, Notice, Profile, Result, parallel};

const UNFINISHED: &str = "next";

/// The checkouts of one change. Dropped before [`Self::into_swaps`], it removes them.
pub(crate) struct Staging<'a> {
    profile: &'a Profile,
    /// `None` until something is staged.
    folder: Option<PathBuf>,
    slots: Vec<(Slot, Option<Leftovers>)>,
    linked: Linked,
    unsynced: Vec<PathBuf>,
}

/// The files that a checkout is to have.
pub(crate) struct Contents<'a> {
    pub(crate) tree: &'a Tree,
    /// The bytes of each file that the old checkout does not already have.
    pub(crate) bytes: &'a (dyn Fn(&SkillPath) -> Option<&'a [u8]> + Sync),
}

/// How a file came into a staged checkout.
enum Placed {
    Nowhere,
    Linked(FileId),
    /// With its stamp, if it is the entry file.
    Written(Option<Stamp>),
}

impl<'a> Staging<'a> {
    pub(crate) fn new(profile: &'a Profile) -> Self {
        Self { profile, folder: None, slots: vec![], linked: Linked::default(), unsynced: vec![] }
    }

    /// Stages a checkout to take the place of `old`, whose files the revision `held_as` holds.
    /// Returns the stamp of the new entry file.
    pub(crate) fn put(
        &mut self,
        name: &SkillName,
        old: &Checkout,
        held_as: Option<RevisionId>,
        new: &Contents<'_>,
    ) -> Result<Option<Stamp>> {
        let role = if old.presence == Presence::Absent { Role::New } else { Role::Swap };
        let root = self.begin(Slot { name: name.clone(), held_as, role }, old)?;
        let folders: BTreeSet<&str> = new.tree.files.keys().flat_map(SkillPath::folders).collect();
        for folder in [root.clone()].into_iter().chain(folders.iter().map(|it| root.join(it))) {
            fs_err::create_dir(&folder)?;
            self.unsynced.push(folder);
        }
        // From the open folders, which spares looking up the whole of both paths for each file.
        let ends = match old.presence {
            Presence::Folder => Some((fs_err::File::open(&root)?, fs_err::File::open(&old.root)?)),
            _ => None,
        };
        let link = |path: &Path| {
            ends.as_ref()
                .is_some_and(|(to, from)| linkat(from, path, to, path, AtFlags::empty()).is_ok())
        };
        let place = |(path, entry): (&SkillPath, &TreeEntry)| -> Result<_> {
            if self.has_edited_env(name, old, path)? {
                return Ok(Placed::Nowhere);
            }
            // Linking changes a file's stamp, so the entry file is always written anew.
            let same = old.id_of(path).filter(|_| !path.is_entry_file() && old.has(path, entry));
            if let Some(id) = same.filter(|_| link(path.as_ref())) {
                return Ok(Placed::Linked(id));
            }
            let bytes = match (new.bytes)(path) {
                Some(bytes) => bytes.into(),
                None => old.bytes(path)?.ok_or_else(|| Error::BeingEdited(old.root.join(path)))?,
            };
            let file = write(&root.join(path), &bytes, entry.executable)?;
            Ok(Placed::Written(path.is_entry_file().then(|| backdate(&file).ok()).flatten()))
        };
        let (files, mut entry_stamp) = (&new.tree.files, None);
        let placed = parallel::map(files, parallel::threads_for(files.len()), place);
        for ((path, entry), placed) in files.iter().zip(placed) {
            let needs_sync = match placed? {
                Placed::Nowhere => false,
                Placed::Linked(id) => {
                    self.linked.insert(id);
                    // Whoever edited it need not have synced it.
                    old.expected.files.get(path) != Some(entry)
                }
                Placed::Written(stamp) => {
                    entry_stamp = entry_stamp.or(stamp);
                    true
                }
            };
            self.unsynced.extend(needs_sync.then(|| root.join(path)));
        }
        // Local files are moved across after the swap. A link now spares readers the gap.
        for path in &old.local {
            link(path);
        }
        Ok(entry_stamp)
    }

    /// Stages the removal of `old`, whose files the revision `held_as` holds.
    pub(crate) fn remove(
        &mut self,
        name: &SkillName,
        old: &Checkout,
        held_as: Option<RevisionId>,
    ) -> Result<()> {
        if old.presence != Presence::Absent {
            let slot = Slot { name: name.clone(), held_as, role: Role::Drop };
            fs_err::File::create_new(self.begin(slot, old)?)?;
        }
        Ok(())
    }

    /// Has files that the user wrote made durable along with the staged ones.
    pub(crate) fn also_sync(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        self.unsynced.extend(paths);
    }

    /// Has the local files of an uninstalled skill brought back into `checkout`, which stays.
    pub(crate) fn unpark(&mut self, name: &SkillName, checkout: &Checkout) -> Result<()> {
        if disk::exists(&self.profile.parked(name))? {
            self.begin(Slot { name: name.clone(), held_as: None, role: Role::New }, checkout)?;
        }
        Ok(())
    }

    /// Whether the user has a `.env` at `path` that began as an edit of a shipped one, and so
    /// stays in place of any other that is shipped.
    fn has_edited_env(
        &self,
        name: &SkillName,
        old: &Checkout,
        path: &SkillPath,
    ) -> io::Result<bool> {
        if !is_env_file(path.file_name()) {
            return Ok(false);
        }
        let is_local = old.local.iter().any(|it| it == Path::new(path.as_str()));
        Ok((is_local || disk::exists(&self.profile.parked(name).join(path))?)
            && (is_local && old.expected.files.contains_key(path)
                || Carried::read(self.profile, name)?.contains(path.as_ref())))
    }

    fn begin(&mut self, slot: Slot, old: &Checkout) -> Result<PathBuf> {
        let skills = self.profile.skills();
        let folder = self.profile.staging().join(UNFINISHED);
        if self.folder.is_none() {
            self.profile.create_checkout_folders()?;
            require_writable(&skills)?;
            fs_err::create_dir(&folder)?;
            self.folder = Some(folder.clone());
        }
        // What would fail after the commit is better refused before it.
        if old.presence == Presence::Folder {
            old.folders_left().iter().try_for_each(|it| require_writable(it))?;
        }
        let path = slot.path(&folder);
        self.slots.push((slot, Some(Leftovers::of(old))));
        Ok(path)
    }

    /// Names the folder after `operation`, and makes all of it durable.
    pub(crate) fn seal(&mut self, operation: OperationId) -> io::Result<()> {
        self.name_after(operation)?;
        self.sync()
    }

    pub(crate) fn name_after(&mut self, operation: OperationId) -> io::Result<()> {
        if let Some(folder) = &mut self.folder {
            for (slot, _) in self.slots.iter().filter(|(slot, _)| slot.role == Role::Swap) {
                fs_err::create_dir(marker(&slot.path(folder), operation))?;
            }
            self.linked.write(folder)?;
            let sealed = folder.with_file_name(operation.to_string());
            fs_err::rename(&folder, &sealed)?;
            for path in &mut self.unsynced {
                if let Ok(inside) = path.strip_prefix(&folder) {
                    *path = sealed.join(inside);
                }
            }
            self.unsynced.extend([sealed.clone(), self.profile.staging()]);
            *folder = sealed;
        }
        Ok(())
    }

    /// Makes the files and folders so far durable.
    pub(crate) fn sync(&mut self) -> io::Result<()> {
        disk::sync_paths(&std::mem::take(&mut self.unsynced))
    }

    /// Acts on the `result` of putting `operation` into the log. What is staged is removed only if
    /// that surely failed: in doubt, the next owner finds out from the log, and may need it.
    pub(crate) fn after_commit<T>(
        self,
        operation: OperationId,
        result: Result<T, StoreError>,
    ) -> Result<Option<Swaps>> {
        let may_be_in_log = matches!(result, Ok(_) | Err(StoreError::InDoubt { .. }));
        let swaps = if may_be_in_log { self.into_swaps(operation) } else { None };
        result?;
        Ok(swaps)
    }

    /// Hands the work over, once the operation is or may be in the log.
    pub(crate) fn into_swaps(mut self, operation: OperationId) -> Option<Swaps> {
        Some(Swaps {
            folder: self.folder.take()?,
            operation,
            slots: std::mem::take(&mut self.slots),
        })
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        if let Some(folder) = &self.folder {
            // If this fails, the next owner does it.
            let _ = discard(folder);
        }
    }
}

pub(crate) fn is_idle(profile: &Profile) -> io::Result<bool> {
    Ok(unfinished(profile)?.is_empty())
}

/// Whether a change is in the log, and its checkouts may not be in place.
pub(crate) fn has_swaps_due(profile: &Profile, store: &Store) -> Result<bool> {
    let mut sealed = unfinished(profile)?.into_iter().filter_map(|(_, id)| id);
    sealed.try_fold(false, |any, id| Ok(any || store.position(id)?.is_some()))
}

/// Each folder in `staging/`, with its operation if it was sealed.
fn unfinished(profile: &Profile) -> io::Result<Vec<(PathBuf, Option<OperationId>)>> {
    let folders = disk::children(&profile.staging())?.into_iter().filter_map(|folder| {
        let name = folder.file_name()?.to_str()?;
        let id = if name == UNFINISHED { None } else { Some(name.parse().ok()?) };
        Some((folder, id))
    });
    Ok(folders.collect())
}

/// Clears away what was never committed, and returns the swaps that are still due, in order,
/// each with its operation's position.
pub(crate) fn triage(mover: &mut Mover<'_>, store: &Store) -> Result<Vec<(u64, Swaps)>> {
    let mut due = vec![];
    let mut folders = unfinished(mover.profile)?;
    // `next` goes first, because discarding any other folder uses its name.
    folders.sort_by_key(|(_, id)| id.is_some());
    for (folder, id) in folders {
        match id {
            Some(id) if let Some(position) = store.position(id)? => {
                due.push((position, Swaps::interrupted(mover.profile, store, folder, id)?));
            }
            // Only a damaged log can have lost an operation whose swaps had begun.
            Some(id) if may_have_begun(&folder, id)? => {
                let kept = moves::keep(mover.profile, "_interrupted", mover.now, &folder)?;
                mover.notices.push(Notice::interrupted(&kept));
            }
            _ => discard(&folder)?,
        }
    }
    due.sort_by_key(|(position, _)| *position);
    Ok(due)
}

fn may_have_begun(folder: &Path, operation: OperationId) -> io::Result<bool> {
    Slot::all_in(folder)?
        .iter()
        .try_fold(false, |any, slot| Ok(any || slot.is_displaced(folder, operation)?))
}

/// Under its sealed name, a half-deleted folder could pass for a half-swapped one.
fn discard(folder: &Path) -> io::Result<()> {
    let unsealed = folder.with_file_name(UNFINISHED);
    fs_err::rename(folder, &unsealed)?;
    fs_err::remove_dir_all(unsealed)
}

fn write(path: &Path, bytes: &[u8], executable: bool) -> io::Result<fs_err::File> {
    let mode = if executable { 0o755 } else { 0o644 };
    let mut file = fs_err::OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?;
    file.write_all(bytes)?;
    disk::start_writing(&file);
    // The umask may take away any bit but the one that history records.
    if executable {
        file.set_permissions(PermissionsExt::from_mode(
            file.metadata()?.permissions().mode() | 0o100,
        ))?;
    }
    Ok(file)
}

/// File times advance in ticks of up to two seconds, so an edit in the same tick would leave the
/// stamp as it was. It cannot, once the file's time lies a tick in the past.
fn backdate(file: &fs_err::File) -> io::Result<Stamp> {
    file.set_modified(file.metadata()?.modified()? - Duration::from_secs(2))?;
    Ok(Stamp::of(&file.metadata()?))
}

fn require_writable(folder: &Path) -> Result<()> {
    // One that has just gone stands in no change's way.
    match disk::may_write(folder) || !folder.exists() {
        true => Ok(()),
        false => Err(Error::ReadOnlyFolder(folder.to_owned())),
    }
}
