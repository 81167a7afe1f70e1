//! Putting staged checkouts in place, after the commit. Every step can be done twice, so a
//! change and the recovery of one run the same code.

use std::io;
use std::path::{Path, PathBuf};

use anyy_names::SkillName;
use anyy_store::{OperationId, Store, disk};

use super::displaced::Displaced;
use super::leftovers::{Leftovers, Mover};
use super::moves;
use super::slot::{Role, Slot, marker};
use crate::{Profile, Result};

/// The swaps that are due because an operation is in the log.
pub(crate) struct Swaps {
    pub(super) folder: PathBuf,
    pub(super) operation: OperationId,
    /// In a recovery the leftovers are not known until the old folder is scanned again.
    pub(super) slots: Vec<(Slot, Option<Leftovers>)>,
}

impl Swaps {
    /// What is left to do of a staging folder whose owner died.
    pub(super) fn interrupted(
        profile: &Profile,
        store: &Store,
        folder: PathBuf,
        operation: OperationId,
    ) -> Result<Self> {
        let mut slots = Slot::all_in(&folder)?;
        // A checkout that was moved in has left no entry, but may have parked files to collect.
        for name in parked_names(profile)? {
            if store.skill(&name)?.state.in_force().is_some()
                && disk::exists(&profile.checkout(&name))?
            {
                slots.push(Slot { name, held_as: None, role: Role::New });
            }
        }
        slots.sort_by(|a, b| (&a.name, a.role == Role::Old).cmp(&(&b.name, b.role == Role::Old)));
        slots.dedup_by(|later, first| later.name == first.name);
        Ok(Self { folder, operation, slots: slots.into_iter().map(|slot| (slot, None)).collect() })
    }

    /// Swaps every checkout, brings its local files along, and returns what was displaced.
    /// `position` is that of the operation.
    pub(crate) fn finish(
        self,
        mover: &mut Mover<'_>,
        store: &Store,
        position: u64,
    ) -> Result<Option<Displaced>> {
        self.finish_with(mover, store, position, |_| Ok(()))
    }

    /// [`Self::finish`], with a `last_step` on the folder of displaced checkouts. Until that has
    /// succeeded, the change is one that the next owner has to finish.
    pub(crate) fn finish_with(
        self,
        mover: &mut Mover<'_>,
        store: &Store,
        position: u64,
        last_step: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<Option<Displaced>> {
        let Self { folder, operation, slots } = self;
        let profile = mover.profile;
        for (slot, _) in &slots {
            swap_in(mover, &folder, operation, slot)?;
        }
        // Before any marker goes, or a power cut could keep that and undo the exchange.
        disk::sync_path(&profile.skills())?;
        for (slot, mut leftovers) in slots {
            let (name, live) = (&slot.name, profile.checkout(&slot.name));
            if slot.role == Role::Swap {
                // A marker that stays is only litter.
                let _ = fs_err::remove_dir(marker(&live, operation));
            }
            for old in [slot.with_role(Role::Swap), slot.with_role(Role::Old)] {
                if old.is_displaced(&folder, operation)? {
                    let leftovers = match leftovers.take() {
                        Some(leftovers) => leftovers,
                        None => Leftovers::of(&old.scan(profile, store, &folder)?),
                    };
                    match slot.role {
                        Role::Drop => mover.park(name, &old.path(&folder), &leftovers)?,
                        _ => mover.clear_out(name, &old.path(&folder), &leftovers, Some(&live))?,
                    }
                }
            }
            if slot.role != Role::Drop {
                mover.unpark(name)?;
            }
        }
        last_step(&folder)?;
        Ok(Displaced::retire(profile, &folder, position, mover.now)?)
    }
}

fn swap_in(
    mover: &mut Mover<'_>,
    folder: &Path,
    operation: OperationId,
    slot: &Slot,
) -> io::Result<()> {
    let live = mover.profile.checkout(&slot.name);
    let (staged, old) = (slot.path(folder), slot.with_role(Role::Old).path(folder));
    let must_move_in = match slot.role {
        Role::Swap => {
            disk::exists(&marker(&staged, operation))? && !moves::exchange(&staged, &live)?
        }
        Role::New => disk::exists(&staged)?,
        Role::Drop if disk::exists(&live)? => return moves::rename_if_free(&live, &old).map(drop),
        Role::Drop | Role::Old => false,
    };
    // A folder has appeared since the scan, or this file system has no exchange.
    while must_move_in && !moves::rename_if_free(&staged, &live)? {
        if !moves::rename_if_free(&live, &old)? {
            mover.keep_whole(&slot.name, &live, "a folder that was in the way")?;
        }
    }
    Ok(())
}

fn parked_names(profile: &Profile) -> io::Result<Vec<SkillName>> {
    let paths = disk::children(&profile.local())?;
    Ok(paths.iter().filter_map(|path| path.file_name()?.to_str()?.parse().ok()).collect())
}
