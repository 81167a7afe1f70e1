//! How a request gets at the store. Alone, it takes the profile's lock. In a Gateway, which holds
//! that lock for life, it takes its turn among the threads. All else is the same.

use std::io::ErrorKind;
use std::ops::Deref;
use std::time::Duration;

use anyy_store::{Ownership, ReadLock, Store, StoreError};
use parking_lot::{RwLockReadGuard, RwLockWriteGuard};

use super::{Client, PATIENCE};
use crate::change::{self, Transaction};
use crate::checkout::staging;
use crate::{Error, Notice, Outcome, Reload, Result, discovery, links};

/// The right to use `L`, which is a lock on the profile.
enum Held<'a, L, Turn> {
    Alone(L),
    InTurn { lock: &'a L, _turn: Turn },
}

type Reading<'a> = Held<'a, ReadLock, RwLockReadGuard<'a, ()>>;
type Owning<'a> = Held<'a, Ownership, RwLockWriteGuard<'a, ()>>;

impl<L, Turn> Deref for Held<'_, L, Turn> {
    type Target = L;

    fn deref(&self) -> &L {
        match self {
            Self::Alone(lock) => lock,
            Self::InTurn { lock, .. } => lock,
        }
    }
}

impl Client {
    /// Runs `job` on a store that nobody is changing and no crash has left unfinished.
    pub(crate) fn read<T>(&self, job: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
        let folder = self.profile.store();
        if !self.profile.exists()? {
            return job(&Store::empty(&folder)?);
        }
        if let Some(lock) = self.lock_to_read()?
            && let Some(store) = Store::open_if_settled(&folder, &lock)?
            && staging::is_idle(&self.profile)?
            && links::are_true(self, &store)
        {
            self.report_damage(&store)?;
            return job(&store);
        }
        match self.own("recovering") {
            Ok((_owner, store)) => {
                self.mend_links(&store);
                let answer = job(&store);
                store.close();
                answer
            }
            // A profile that is read-only, or on a full disk, can still be looked at.
            Err(Error::Store(StoreError::Io(cause))) => {
                let _lock = self.lock_to_read()?;
                let store = Store::open_read_only(&folder)?;
                let is_read_only = matches!(
                    cause.kind(),
                    ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem
                );
                if !is_read_only || staging::has_swaps_due(&self.profile, &store)? {
                    self.notify(Notice::unfinished(&cause));
                }
                self.report_damage(&store)?;
                job(&store)
            }
            Err(error) => Err(error),
        }
    }

    /// The answer to a request that the log has seen. One that reads any input before its
    /// [`Self::change`] asks this first, since the input may be gone by now.
    pub(crate) fn first_outcome(&self, reload: Reload) -> Result<Option<Outcome>> {
        let Some(request) = &self.caller.request else { return Ok(None) };
        let first = self.read(|store| Outcome::first_of(store, Some(request)))?;
        Ok(first.map(|first| {
            let mut outcome = Outcome { reload, ..first };
            self.reload_after(&mut outcome);
            outcome
        }))
    }

    /// Makes one operation of what `job` plans, or changes nothing if it fails.
    pub(crate) fn change(
        &self,
        purpose: &str,
        message: Option<String>,
        job: impl FnOnce(&mut Transaction<'_>) -> Result<()>,
    ) -> Result<Outcome> {
        let message = change::check_message(message)?;
        let mut outcome = self.as_owner(purpose, |owner, store| {
            let result = change::run(self, owner, store, message, job);
            let mut outcome = result.inspect_err(|_| self.mend_links(store))?;
            if outcome.operation.is_some() || !links::are_true(self, store) {
                outcome.unfinished |= links::refresh(self, store, &mut outcome.notices);
            }
            if outcome.operation.is_some() {
                // Whoever needs the file tries again, and says why it failed.
                let _ = discovery::bundled::unpack(self);
            }
            Ok(outcome)
        })?;
        self.reload_after(&mut outcome);
        Ok(outcome)
    }

    /// [`Self::change`] to a skill that must already be there, so that a refusal does not leave
    /// a new profile behind.
    pub(crate) fn change_existing(
        &self,
        name: &str,
        purpose: &str,
        message: Option<String>,
        job: impl FnOnce(&mut Transaction<'_>) -> Result<()>,
    ) -> Result<Outcome> {
        self.require_profile_with(name)?;
        self.change(purpose, message, job)
    }

    /// Refuses to look for the skill `name` in a profile that would first have to be created.
    pub(crate) fn require_profile_with(&self, name: &str) -> Result<()> {
        let lacking = || Error::NoSuchSkill { name: name.to_owned(), similar: None };
        self.profile.exists()?.then_some(()).ok_or_else(lacking)
    }

    /// Runs `job` as the owner, to change something that is not in the log.
    pub(crate) fn configure<T>(
        &self,
        purpose: &str,
        job: impl FnOnce(&Ownership, &Store) -> Result<T>,
    ) -> Result<T> {
        let answer = self.as_owner(purpose, |owner, store| {
            self.about_to_commit(None)?;
            job(owner, store)
        });
        answer.inspect(|_| self.reload_or_notify())
    }

    /// Keeps what a reader has learned of entry files, if the profile is free and writable.
    pub(crate) fn remember(&self, memos: &change::Memos) {
        if !memos.is_empty()
            && let Ok(owner) = self.lock_to_change("indexing", Duration::ZERO)
            && let Ok(store) = Store::open(&self.profile.store(), &owner)
        {
            store.update_index(memos);
            store.close();
        }
    }

    /// Runs `job` as the owner, for work on the store that is no ordinary change.
    pub(crate) fn maintain<T>(
        &self,
        purpose: &str,
        job: impl FnOnce(&Ownership, &mut Store) -> Result<T>,
    ) -> Result<T> {
        self.as_owner(purpose, |owner, store| {
            self.mend_links(store);
            job(owner, store)
        })
    }

    /// Runs `job` on the recovered store, and then lets go of the profile. The links are left to
    /// `job`, so that a failure of theirs is told once.
    pub(crate) fn as_owner<T>(
        &self,
        purpose: &str,
        job: impl FnOnce(&Ownership, &mut Store) -> Result<T>,
    ) -> Result<T> {
        let (owner, mut store) = self.own(purpose)?;
        let answer = job(&owner, &mut store);
        store.close();
        answer
    }

    fn mend_links(&self, store: &Store) {
        if !links::are_true(self, store) {
            let mut notices = vec![];
            links::refresh(self, store, &mut notices);
            notices.into_iter().for_each(|notice| self.notify(notice));
        }
    }

    fn own(&self, purpose: &str) -> Result<(Owning<'_>, Store)> {
        self.profile.create_unless_used()?;
        let owner = self.lock_to_change(purpose, PATIENCE)?;
        let mut store = Store::open(&self.profile.store(), &owner)?;
        self.report_damage(&store)?;
        for notice in change::recover(self, &owner, &mut store)? {
            self.notify(notice);
        }
        Ok((owner, store))
    }

    /// `None` if the profile has no lock file.
    fn lock_to_read(&self) -> Result<Option<Reading<'_>>> {
        Ok(match &self.resident {
            None => ReadLock::acquire(&self.profile.lock(), PATIENCE)?.map(Held::Alone),
            Some(resident) => {
                let (owner, _turn) = resident.take_turn(|it| it.try_read_for(PATIENCE))?;
                Some(Held::InTurn { lock: owner.as_read_lock(), _turn })
            }
        })
    }

    fn lock_to_change(&self, purpose: &str, patience: Duration) -> Result<Owning<'_>> {
        Ok(match &self.resident {
            None => Held::Alone(Ownership::acquire(&self.profile.lock(), purpose, patience)?),
            Some(resident) => {
                let (lock, _turn) = resident.take_turn(|it| it.try_write_for(patience))?;
                Held::InTurn { lock, _turn }
            }
        })
    }

    fn report_damage(&self, store: &Store) -> Result<()> {
        if let Some(first) = store.known_damage()?.first() {
            self.notify(Notice::damaged_log(&self.profile.store(), first.start));
        }
        if let Some(note) = store.lost_operations()?.first() {
            self.notify(Notice::shortened_log(note));
        }
        Ok(())
    }
}
