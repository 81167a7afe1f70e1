use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use std::sync::OnceLock;

use anyy_names::SkillName;
use redb::{ReadOnlyTable, ReadTransaction, ReadableTable, TableDefinition};

use super::{
    Bytes, Id, IndexError, IndexResult, MEMOS, MOVES, NUMBERS, OBJECTS, OPERATIONS, POSITIONS,
    PROGRESS, Progress, REFS, REQUESTS, REVISIONS, Ref, RefRow, decode,
};
use crate::log::object::Key;
use crate::{Operation, OperationId, RequestId, Revision, RevisionId, SkillState};

/// One consistent view of the index. Opening a table costs more than a look-up in it, so those
/// that are asked most stay open.
pub(crate) struct Reader {
    transaction: ReadTransaction,
    objects: Opened<&'static Key, (u64, u64)>,
    revisions: Opened<Id, Bytes>,
    operations: Opened<u64, Bytes>,
    positions: Opened<Id, u64>,
    refs: Opened<&'static str, Bytes>,
}

type Opened<K, V> = OnceLock<ReadOnlyTable<K, V>>;

impl Reader {
    pub(super) fn new(transaction: ReadTransaction) -> Self {
        let (objects, revisions, operations, positions, refs) = Default::default();
        Self { transaction, objects, revisions, operations, positions, refs }
    }

    fn table<'a, K: redb::Key, V: redb::Value>(
        &self,
        opened: &'a Opened<K, V>,
        definition: TableDefinition<K, V>,
    ) -> IndexResult<&'a ReadOnlyTable<K, V>> {
        if let Some(table) = opened.get() {
            return Ok(table);
        }
        let table = self.transaction.open_table(definition)?;
        Ok(opened.get_or_init(|| table))
    }

    pub(crate) fn progress(&self) -> IndexResult<Progress> {
        decode(self.transaction.open_table(PROGRESS)?.get(())?.ok_or_else(no_row)?.value())
    }

    pub(crate) fn location(&self, key: &Key) -> IndexResult<Option<Range<u64>>> {
        Ok(self.table(&self.objects, OBJECTS)?.get(key)?.map(|row| row.value().0..row.value().1))
    }

    pub(crate) fn for_each_location(
        &self,
        mut visit: impl FnMut(&Key, Range<u64>),
    ) -> IndexResult<()> {
        for row in self.table(&self.objects, OBJECTS)?.iter()? {
            let (key, range) = row?;
            visit(key.value(), range.value().0..range.value().1);
        }
        Ok(())
    }

    pub(crate) fn skill(&self, name: &SkillName) -> IndexResult<Ref> {
        let refs = self.table(&self.refs, REFS)?;
        refs.get(name.as_str())?.map_or(Ok(Ref::default()), |row| decode_ref(row.value()))
    }

    pub(crate) fn skills(&self) -> IndexResult<Vec<(SkillName, Ref)>> {
        let refs = self.table(&self.refs, REFS)?;
        let rows = refs.iter()?.map(|row| {
            let (name, row) = row?;
            Ok((name.value().parse()?, decode_ref(row.value())?))
        });
        rows.collect()
    }

    pub(crate) fn memos(&self) -> IndexResult<HashMap<SkillName, Vec<u8>>> {
        let memos = self.transaction.open_table(MEMOS)?;
        let rows = memos.iter()?.map(|row| {
            let (name, memo) = row?;
            Ok((name.value().parse()?, memo.value().to_vec()))
        });
        rows.collect()
    }

    pub(crate) fn revision(&self, id: RevisionId) -> IndexResult<Option<Revision>> {
        Ok(self.revision_text(id)?.map(|text| Revision::from_text(&text)).transpose()?)
    }

    pub(crate) fn revision_text(&self, id: RevisionId) -> IndexResult<Option<Vec<u8>>> {
        let revisions = self.table(&self.revisions, REVISIONS)?;
        let Some(text) = revisions.get(&id.0)? else { return Ok(None) };
        if RevisionId::of(text.value()) != id {
            return Err(IndexError(format!("revision {id} does not match its text")));
        }
        Ok(Some(text.value().to_vec()))
    }

    /// Newest first.
    pub(crate) fn revision_ids(
        &self,
        name: &SkillName,
        numbers: RangeInclusive<u64>,
        limit: usize,
    ) -> IndexResult<Vec<(u64, RevisionId)>> {
        let table = self.transaction.open_table(NUMBERS)?;
        let keys = (name.as_str(), *numbers.start())..=(name.as_str(), *numbers.end());
        let rows = table.range(keys)?.rev().take(limit).map(|row| {
            let (key, id) = row?;
            Ok((key.value().1, RevisionId(*id.value())))
        });
        rows.collect()
    }

    pub(crate) fn operation(&self, position: u64) -> IndexResult<(OperationId, Operation)> {
        let text = self.operation_text(position)?;
        Ok((OperationId::of(&text), Operation::from_text(&text)?))
    }

    pub(crate) fn operation_text(&self, position: u64) -> IndexResult<Vec<u8>> {
        Ok(self
            .table(&self.operations, OPERATIONS)?
            .get(position)?
            .ok_or_else(no_row)?
            .value()
            .to_vec())
    }

    pub(crate) fn position(&self, id: OperationId) -> IndexResult<Option<u64>> {
        Ok(self.table(&self.positions, POSITIONS)?.get(&id.0)?.map(|row| row.value()))
    }

    pub(crate) fn position_of_request(&self, request: &RequestId) -> IndexResult<Option<u64>> {
        Ok(self.transaction.open_table(REQUESTS)?.get(request.0.as_str())?.map(|row| row.value()))
    }

    pub(crate) fn positions_of_skill(&self, name: &SkillName) -> IndexResult<Vec<u64>> {
        let moves = self.transaction.open_table(MOVES)?;
        let rows = moves.range((name.as_str(), 0)..=(name.as_str(), u64::MAX))?;
        rows.map(|row| Ok(row?.0.value().1)).collect()
    }
}

fn decode_ref(row: &[u8]) -> IndexResult<Ref> {
    let (revision, number, [removed, disabled, protected]): RefRow = decode(row)?;
    Ok(Ref { state: SkillState { revision, removed, disabled, protected }, number })
}

fn no_row() -> IndexError {
    IndexError("a row is missing".to_owned())
}
