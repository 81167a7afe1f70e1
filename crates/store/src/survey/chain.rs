//! The chain of operations as the log holds it, with its gaps filled where a copy exists.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::inventory::{Inventory, Mark};
use crate::log::Log;
use crate::log::commit::CommitText;
use crate::log::record::FRAME_BYTES;
use crate::{Operation, OperationId, RevisionId, StoreError, TreeId};

type Result<T> = std::result::Result<T, StoreError>;

/// Finds the text of an operation or a revision by its ID. Its answers are verified.
pub type Spare<'a> = &'a mut dyn FnMut(&str) -> Option<Vec<u8>>;

#[derive(Default)]
pub(crate) struct Chain {
    pub(crate) links: Vec<Link>,
    /// The tree of each revision that the chain has made.
    pub(super) trees: HashMap<RevisionId, TreeId>,
    /// Operations whose parent is not the one before them.
    pub(super) strays: Vec<OperationId>,
    seen: HashSet<OperationId>,
}

pub(crate) struct Link {
    pub(crate) id: OperationId,
    /// Where in the log it lies, or belongs.
    pub(crate) offset: u64,
    pub(crate) text: Whereabouts,
}

pub(crate) enum Whereabouts {
    Intact(Range<u64>),
    /// Mended, or copied from elsewhere.
    Recovered(Box<CommitText>),
    /// Known only by a seal, or as a parent.
    Lost,
}

impl Chain {
    pub(crate) fn follow(inventory: &Inventory<'_>, spare: Spare<'_>) -> Result<Self> {
        let (log, mut chain) = (inventory.log, Self::default());
        let mut marks = inventory.marks.iter().peekable();
        while let Some((range, mark)) = marks.next() {
            match (*mark, marks.peek()) {
                (Mark::Commit, _) => {
                    let commit = read(log, range)?;
                    chain.reach(commit.operation.value.parent, range.start, spare);
                    chain.note(&commit);
                    chain.push(
                        commit.operation.id,
                        range.start,
                        Whereabouts::Intact(range.clone()),
                    );
                }
                (Mark::Bad, Some((_, Mark::Seal(sealed)))) => {
                    if let Some(commit) = log.mend_commit(range, Some(*sealed))? {
                        chain.reach(commit.operation.value.parent, range.start, spare);
                        chain.recover(commit, range.start);
                    }
                }
                (Mark::Seal(id), _) => chain.reach(Some(id), range.start, spare),
                (Mark::Bad, _) => {}
            }
        }
        Ok(chain)
    }

    pub(super) fn head(&self) -> Option<OperationId> {
        self.links.last().map(|link| link.id)
    }

    /// Extends the chain up to the operation `target`, which the log speaks of at `offset`.
    fn reach(&mut self, target: Option<OperationId>, offset: u64, spare: Spare<'_>) {
        let mut newest_first = vec![];
        let mut next = target;
        while let Some(id) = next.filter(|id| !self.seen.contains(id)) {
            let text = spare(&id.to_string()).filter(|text| OperationId::of(text) == id);
            let found = text.and_then(|text| Some((Operation::from_text(&text).ok()?, text)));
            next = found.as_ref().and_then(|(operation, _)| operation.parent);
            newest_first.push((id, found));
        }
        for (id, found) in newest_first.into_iter().rev() {
            match found.and_then(|(operation, text)| self.assemble(&operation, &text, spare)) {
                Some(commit) => self.recover(commit.into(), offset),
                None => self.push(id, offset, Whereabouts::Lost),
            }
        }
    }

    /// A commit holds the revisions that its operation is the first to name.
    fn assemble(&self, operation: &Operation, text: &[u8], spare: Spare<'_>) -> Option<CommitText> {
        let mut named = HashSet::new();
        let new =
            operation.revisions().filter(|id| !self.trees.contains_key(id) && named.insert(*id));
        let texts = new.map(|id| spare(&id.to_string()).filter(|text| RevisionId::of(text) == id));
        CommitText::from_texts(text, &texts.collect::<Option<Vec<_>>>()?).ok()
    }

    fn recover(&mut self, commit: Box<CommitText>, offset: u64) {
        self.note(&commit);
        self.push(commit.operation.id, offset, Whereabouts::Recovered(commit));
    }

    fn note(&mut self, commit: &CommitText) {
        if commit.operation.value.parent != self.head() {
            self.strays.push(commit.operation.id);
        }
        self.trees.extend(commit.revisions.iter().map(|it| (it.id, it.value.tree)));
    }

    fn push(&mut self, id: OperationId, offset: u64, text: Whereabouts) {
        self.seen.insert(id);
        self.links.push(Link { id, offset, text });
    }

    /// Visits each commit that is not lost, oldest first.
    pub(super) fn for_each(
        &self,
        log: &Log,
        mut visit: impl FnMut(&CommitText) -> Result<()>,
    ) -> Result<()> {
        self.links.iter().try_for_each(|link| link.with_commit(log, &mut visit).unwrap_or(Ok(())))
    }
}

impl Link {
    /// `None` if the commit is lost.
    pub(crate) fn with_commit(
        &self,
        log: &Log,
        job: impl FnOnce(&CommitText) -> Result<()>,
    ) -> Option<Result<()>> {
        match &self.text {
            Whereabouts::Intact(range) => Some(read(log, range).and_then(|commit| job(&commit))),
            Whereabouts::Recovered(commit) => Some(job(commit)),
            Whereabouts::Lost => None,
        }
    }
}

fn read(log: &Log, range: &Range<u64>) -> Result<CommitText> {
    let record = log.read(range.clone())?;
    let commit = record.get(FRAME_BYTES..).and_then(CommitText::parse);
    commit.ok_or_else(|| log.newer_format())
}
