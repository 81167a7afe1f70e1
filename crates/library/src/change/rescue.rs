//! Saving edits that landed in a checkout after it was scanned, or after it was replaced.

use anyy_store::{Action, Change, Kind, Ownership, Store};

use super::Transaction;
use crate::checkout::Checkout;
use crate::checkout::displaced::{Displaced, Revisited};
use crate::checkout::leftovers::Leftovers;
use crate::checkout::slot::Slot;
use crate::{Client, Notice, Result};

/// Commits the late edits in `displaced`, if there are any, as an operation of their own.
pub(crate) fn late_edits(
    client: &Client,
    owner: &Ownership,
    store: &mut Store,
    displaced: &Displaced,
    notices: &mut Vec<Notice>,
) -> Result<Revisited> {
    // This is not the caller's change, so it is not the operation that the caller gives leave for.
    let client = &Client { far_caller: None, ..client.clone() };
    let mut transaction = Transaction::new(client, store.batch(owner), None, None);
    let mut revisited = vec![];
    for slot in displaced.slots()? {
        let checkout = displaced.scan(&client.profile, transaction.store(), &slot).ok();
        if let Some(checkout) = &checkout {
            save(&mut transaction, &slot, checkout)?;
        }
        revisited.push((slot, checkout.as_ref().map(Leftovers::of)));
    }
    if !transaction.is_empty() {
        notices.extend(transaction.commit()?.0.notices);
    }
    Ok(revisited)
}

fn save(transaction: &mut Transaction<'_>, old: &Slot, checkout: &Checkout) -> Result<()> {
    // A missing file may only be half of an earlier deletion, and has no bytes to lose.
    if checkout.edited().next().is_none() {
        return Ok(());
    }
    let store = transaction.store();
    let tree = checkout.tree.id();
    for (_, id) in store.revision_ids(&old.name, usize::MAX)? {
        if store.revision(id)?.tree == tree {
            return Ok(());
        }
    }
    let snapshot = transaction.record_edits(&old.name, checkout, old.held_as, Kind::Snapshot)?;
    let mut change = Change::new(old.name.clone(), Action::Rescued, transaction.state(&old.name)?);
    change.snapshot = Some(snapshot.id);
    transaction.push(change, None)?;
    transaction.outcome.notices.push(Notice::rescued(&old.name, snapshot));
    Ok(())
}
