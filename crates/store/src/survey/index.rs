//! Comparing the index with a sound log.

use std::collections::BTreeMap;

use super::chain::Chain;
use super::inventory::Inventory;
use crate::index::{IndexError, IndexResult, Reader};
use crate::log::commit::CommitText;
use crate::{Store, StoreError};

/// The first difference, if there is one.
pub(super) fn compare(
    store: &Store,
    inventory: &Inventory<'_>,
    chain: &Chain,
) -> Result<Option<String>, StoreError> {
    let reader = store.verified_index()?;
    let (mut position, mut states) = (0, BTreeMap::new());
    let mut verdict = objects(&reader, inventory);
    chain.for_each(inventory.log, |commit| {
        position += 1;
        let changes = &commit.operation.value.changes;
        states.extend(changes.iter().map(|change| (change.name.clone(), change.state)));
        if verdict.is_ok() {
            verdict = rows_of(&reader, position, commit);
        }
        Ok(())
    })?;
    let verdict = verdict.and_then(|()| {
        let progress = reader.progress()?;
        let is_level = (progress.head, progress.operations) == (chain.head(), position);
        require(is_level, || "it ends at another operation".into())?;
        let refs = reader.skills()?.into_iter().map(|(name, it)| (name, it.state));
        require(refs.collect::<BTreeMap<_, _>>() == states, || "its refs differ".into())
    });
    Ok(verdict.err().map(|IndexError(cause)| cause))
}

fn objects(reader: &Reader, inventory: &Inventory<'_>) -> IndexResult<()> {
    let mut count = 0;
    let mut agree = true;
    reader.for_each_location(|key, range| {
        count += 1;
        agree &= inventory.objects.get(key).is_some_and(|placed| placed.range() == range);
    })?;
    require(agree && count == inventory.objects.len(), || "it misplaces an object".into())
}

fn rows_of(reader: &Reader, position: u64, commit: &CommitText) -> IndexResult<()> {
    let operation = &commit.operation;
    let agree = reader.operation_text(position)? == operation.text
        && reader.position(operation.id)? == Some(position);
    require(agree, || format!("it misplaces operation {}", operation.id.short()))?;
    commit.revisions.iter().try_for_each(|revision| {
        let agree = reader.revision_text(revision.id)?.is_some();
        require(agree, || format!("it lacks revision {}", revision.id.short()))
    })
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> IndexResult<()> {
    if holds { Ok(()) } else { Err(IndexError(otherwise())) }
}
