//! How any change is made. Requests differ only in what they put into the [`Transaction`].

mod edit;
mod outcome;
mod put;
mod rescue;
mod transaction;

use std::path::Path;

use anyy_names::SkillName;
use anyy_store::{Ownership, Store, disk};

pub use outcome::{ChangeView, Effect, Outcome, Reload, Undo};
pub(crate) use put::{Put, Target, TargetRevision};
pub(crate) use transaction::Transaction;

use crate::checkout::leftovers::Mover;
use crate::checkout::staging;
use crate::checkout::sweep::Sweep;
use crate::upkeep::copies::Sought;
use crate::{Client, Error, Notice, Result, parallel};

const MAX_MESSAGE_BYTES: usize = 4096;

/// What to keep in the index of each entry file that a change wrote.
pub(crate) type Memos = Vec<(SkillName, Vec<u8>)>;

pub(crate) fn run(
    client: &Client,
    owner: &Ownership,
    store: &mut Store,
    message: Option<String>,
    plan: impl FnOnce(&mut Transaction<'_>) -> Result<()>,
) -> Result<Outcome> {
    if let Some(first) = Outcome::first_of(store, client.caller.request.as_ref())? {
        return Ok(first);
    }
    store.require_known_state()?;
    if let Some(expected) = &client.caller.expects {
        expected.require_still_true(client, store)?;
    }
    let request = client.caller.request.clone();
    let mut transaction = Transaction::new(client, store.batch(owner), message, request);
    plan(&mut transaction)?;
    if transaction.is_empty() {
        return Ok(transaction.outcome);
    }
    transaction.start_sweep(0);
    let mut sweep = transaction.sweep.take();
    let position = transaction.store().operation_count()? + 1;
    // The commit point: after a crash, the next owner finishes what follows.
    let (mut outcome, swaps, memos) = transaction.commit()?;

    let mut mover = Mover::new(client, &mut outcome.notices);
    // The index is the longer job, and this thread has the memory for it at hand.
    let ((), swapped) = parallel::join(
        swaps.is_some(),
        || store.update_index(&memos),
        || swaps.map(|swaps| swaps.finish(&mut mover, store, position)),
    );
    if let Some(Err(cause)) = swapped {
        mover.notices.push(Notice::unfinished(&cause));
        outcome.unfinished = true;
    }
    for touched in sweep.iter_mut().flat_map(Sweep::finish) {
        // What cannot be saved or deleted now waits for a later change.
        if let Ok(checkouts) = rescue::late_edits(client, owner, store, &touched, mover.notices) {
            let _ = touched.delete(&mut mover, checkouts);
        }
    }
    Ok(outcome)
}

/// Finishes the swaps of any operation that was committed and then interrupted.
pub(crate) fn recover(
    client: &Client,
    owner: &Ownership,
    store: &mut Store,
) -> Result<Vec<Notice>> {
    let mut notices = vec![];
    let mut mover = Mover::new(client, &mut notices);
    for (position, swaps) in staging::triage(&mut mover, store)? {
        // What the last owner wrote or moved is not done again, but may not have been synced.
        let sync_local = || disk::if_found(disk::sync_path(&client.profile.local()));
        sync_local()?;
        let last_step = |folder: &Path| {
            Sought::purged(store)?.delete_below(folder, owner)?;
            sync_local()?;
            Ok(disk::sync_folders(folder)?)
        };
        // The old checkout may have been live, and edited, for days since the crash.
        if let Some(displaced) = swaps.finish_with(&mut mover, store, position, last_step)? {
            // Otherwise they wait for a change after the repair.
            if store.require_known_state().is_ok() {
                rescue::late_edits(client, owner, store, &displaced, mover.notices)?;
            }
        }
    }
    Ok(notices)
}

/// A blank message is none.
pub(crate) fn check_message(message: Option<String>) -> Result<Option<String>> {
    match message.as_deref().map(str::trim) {
        None | Some("") => Ok(None),
        Some(text) if text.len() > MAX_MESSAGE_BYTES => Err(Error::MessageTooLong(text.len())),
        Some(text) => Ok(Some(text.to_owned())),
    }
}
