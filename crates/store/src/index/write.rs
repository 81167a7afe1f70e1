use std::collections::HashMap;
use std::ops::Range;

use anyy_names::SkillName;
use redb::{ReadableTable, Table, WriteTransaction};

use super::{
    Bytes, Id, IndexResult, MEMOS, MOVES, NUMBERS, OBJECTS, OPERATIONS, POSITIONS, PROGRESS,
    Progress, REFS, REQUESTS, REVISIONS, RefRow, encode,
};
use crate::log::commit::{CommitText, Text};
use crate::log::object::Key;
use crate::{Revision, RevisionId, SkillState};

/// The index's tables, in one transaction. Opening them creates them, which a reader cannot.
pub(crate) struct Writer<'t> {
    progress: Table<'t, (), Bytes>,
    objects: Table<'t, &'static Key, (u64, u64)>,
    revisions: Table<'t, Id, Bytes>,
    numbers: Table<'t, (&'static str, u64), Id>,
    operations: Table<'t, u64, Bytes>,
    positions: Table<'t, Id, u64>,
    requests: Table<'t, &'static str, u64>,
    moves: Table<'t, (&'static str, u64), ()>,
    refs: Table<'t, &'static str, Bytes>,
    memos: Table<'t, &'static str, Bytes>,
}

impl<'t> Writer<'t> {
    pub(super) fn new(transaction: &'t WriteTransaction) -> IndexResult<Self> {
        Ok(Self {
            progress: transaction.open_table(PROGRESS)?,
            objects: transaction.open_table(OBJECTS)?,
            revisions: transaction.open_table(REVISIONS)?,
            numbers: transaction.open_table(NUMBERS)?,
            operations: transaction.open_table(OPERATIONS)?,
            positions: transaction.open_table(POSITIONS)?,
            requests: transaction.open_table(REQUESTS)?,
            moves: transaction.open_table(MOVES)?,
            refs: transaction.open_table(REFS)?,
            memos: transaction.open_table(MEMOS)?,
        })
    }

    pub(crate) fn set_progress(&mut self, progress: &Progress) -> IndexResult<()> {
        self.progress.insert((), &encode(progress)?[..])?;
        Ok(())
    }

    pub(crate) fn add_object(&mut self, key: &Key, record: &Range<u64>) -> IndexResult<()> {
        self.objects.insert(key, (record.start, record.end))?;
        Ok(())
    }

    pub(crate) fn add_commit(&mut self, position: u64, commit: &CommitText) -> IndexResult<()> {
        let mut numbers = HashMap::new();
        for Text { id, value, text } in &commit.revisions {
            self.revisions.insert(&id.0, &text[..])?;
            self.numbers.insert((value.name.as_str(), value.number), &id.0)?;
            numbers.insert(*id, value.number);
        }
        let operation = &commit.operation;
        self.operations.insert(position, &operation.text[..])?;
        self.positions.insert(&operation.id.0, position)?;
        if let Some(request) = &operation.value.request {
            self.requests.insert(request.0.as_str(), position)?;
        }
        for change in &operation.value.changes {
            let SkillState { revision, removed, disabled, protected } = change.state;
            let number = match revision {
                Some(id) if !numbers.contains_key(&id) => self.number_of(id)?,
                _ => revision.map(|id| numbers[&id]),
            };
            let row: RefRow = (revision, number, [removed, disabled, protected]);
            self.moves.insert((change.name.as_str(), position), ())?;
            self.refs.insert(change.name.as_str(), &encode(&row)?[..])?;
        }
        Ok(())
    }

    fn number_of(&self, id: RevisionId) -> IndexResult<Option<u64>> {
        let revision = self.revisions.get(&id.0)?.map(|text| Revision::from_text(text.value()));
        Ok(revision.transpose()?.map(|it| it.number))
    }

    pub(crate) fn set_memo(&mut self, name: &SkillName, memo: &[u8]) -> IndexResult<()> {
        self.memos.insert(name.as_str(), memo)?;
        Ok(())
    }
}
