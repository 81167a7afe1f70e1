use anyy_names::{SkillName, SkillPath};
use anyy_store::{
    Action, Change, OperationId, RequestId, Revision, RevisionId, SkillState, Store, StoreError,
    Tree, TreeId,
};
use serde::{Deserialize, Serialize};

use crate::checkout::Checkout;
use crate::{Label, Notice, Result};

/// The answer to any request for a change.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub changes: Vec<ChangeView>,
    /// `None` if nothing needed to change, and in a dry run.
    pub operation: Option<OperationId>,
    pub notices: Vec<Notice>,
    pub reload: Reload,
    pub reload_error: Option<String>,
    /// The change is saved, but a later step failed. A notice says which.
    pub unfinished: bool,
}

/// Whether a running catalog has heard of a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reload {
    /// Nothing is running; the change is found at the next start.
    #[default]
    Offline,
    Done,
    /// The request asked for none, or was a dry run.
    Skipped,
    /// `reload_error` says why.
    Failed,
}

/// What happened to one skill.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChangeView {
    pub name: SkillName,
    pub action: Effect,
    /// The revision in force afterwards.
    pub revision: Option<RevisionId>,
    pub number: Option<u64>,
    pub tree: Option<TreeId>,
    /// The revision in force before.
    pub previous: Option<RevisionId>,
    pub previous_number: Option<u64>,
    /// The revision that holds the hand edits that were replaced.
    pub snapshot: Option<RevisionId>,
    pub snapshot_number: Option<u64>,
    pub enabled: bool,
    pub protected: bool,
    /// The file whose content was purged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<SkillPath>,
    /// The paths that had been edited by hand. Not in the audit log.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edited: Vec<SkillPath>,
    /// The hand edits have no usable `SKILL.md`, so their snapshot can be viewed but not made
    /// current. Not in the audit log.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub snapshot_unusable: bool,
    /// How many paths differ between the two revisions. Not in the audit log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub files_changed: Option<usize>,
}

/// An [`Action`], or that none was needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Unchanged,
    #[serde(untagged)]
    Did(Action),
}

/// The `skills` command that takes a change back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Undo {
    pub command: &'static str,
    /// The number of the revision to roll back to.
    pub revision: Option<u64>,
}

impl Outcome {
    /// Whether every step after the commit went well too.
    pub fn is_complete(&self) -> bool {
        !self.unfinished && self.reload != Reload::Failed
    }

    pub(crate) fn record_reload(&mut self, result: Result<()>) {
        self.reload = if result.is_ok() { Reload::Done } else { Reload::Failed };
        self.reload_error = result.err().map(|cause| cause.to_string());
    }

    /// What came of `request` the first time, if it is one that the log has seen.
    pub(crate) fn first_of(store: &Store, request: Option<&RequestId>) -> Result<Option<Self>> {
        let Some(request) = request else { return Ok(None) };
        store.position_of_request(request)?.map(|it| Self::recorded(store, it)).transpose()
    }

    /// The outcome of an operation that is already in the log.
    pub(crate) fn recorded(store: &Store, position: u64) -> Result<Self> {
        let (id, operation) = store.operation(position)?;
        let changes = operation.changes.iter().map(|change| ChangeView::stored(store, change));
        Ok(Self {
            changes: changes.collect::<Result<_>>()?,
            operation: Some(id),
            ..Self::default()
        })
    }
}

impl ChangeView {
    pub(crate) fn stored(store: &Store, change: &Change) -> Result<Self> {
        Self::new(change, |id| store.revision(id))
    }

    pub(crate) fn unchanged(store: &Store, name: SkillName, state: SkillState) -> Result<Self> {
        let view = Self::stored(store, &Change::new(name, Action::Reset, state))?;
        Ok(Self { action: Effect::Unchanged, ..view })
    }

    pub(super) fn new(
        change: &Change,
        find: impl Fn(RevisionId) -> Result<Revision, StoreError>,
    ) -> Result<Self> {
        // A revision that a damaged log has lost still has its ID.
        let find = |id: Option<RevisionId>| match id.map(&find) {
            Some(Err(StoreError::Missing(_))) => Ok(None),
            other => other.transpose(),
        };
        let revision = find(change.state.in_force())?;
        Ok(Self {
            name: change.name.clone(),
            action: Effect::Did(change.action),
            revision: change.state.in_force(),
            number: revision.as_ref().map(|it| it.number),
            tree: revision.map(|it| it.tree),
            previous: change.previous,
            previous_number: find(change.previous)?.map(|it| it.number),
            snapshot: change.snapshot,
            snapshot_number: find(change.snapshot)?.map(|it| it.number),
            enabled: !change.state.disabled,
            protected: change.state.protected,
            path: change.path.clone(),
            edited: vec![],
            snapshot_unusable: false,
            files_changed: None,
        })
    }

    /// Counts the files, given the checkout that the change found and the tree that it leaves.
    pub(crate) fn describe_files(&mut self, old: &Checkout, new: &Tree) {
        if old.needs_snapshot() {
            self.snapshot_unusable = crate::entry::read(&self.name, old.entry_file()).is_err();
            self.edited = old.expected.differences(&old.tree).map(|it| it.path.clone()).collect();
        }
        self.files_changed = Some(old.expected.differences(new).count());
    }

    /// `None` if there is nothing to take back. A save replaces nothing.
    pub fn undo(&self) -> Option<Undo> {
        let Effect::Did(action) = self.action else { return None };
        let (command, revision) = match (action, self.usable_snapshot(), self.previous_number) {
            (Action::Enabled, ..) => ("disable", None),
            (Action::Disabled, ..) => ("enable", None),
            (Action::Protected, ..) => ("unprotect", None),
            (Action::Unprotected, ..) => ("protect", None),
            (Action::Saved, ..) | (Action::Reset, None, _) => return None,
            (Action::Uninstalled, None, _) => ("rollback", None),
            (_, Some(number), _) | (_, None, Some(number)) => ("rollback", Some(number)),
            // The revision before it is lost.
            (_, None, None) if self.previous.is_some() => return None,
            (_, None, None) => ("uninstall", None),
        };
        Some(Undo { command, revision })
    }

    /// The number of the snapshot, if it can be made current.
    pub fn usable_snapshot(&self) -> Option<u64> {
        self.snapshot_number.filter(|_| !self.snapshot_unusable)
    }

    /// The revision in force afterwards.
    pub fn label(&self) -> Option<Label> {
        label(self.revision, self.number)
    }

    /// The revision in force before.
    pub fn previous_label(&self) -> Option<Label> {
        label(self.previous, self.previous_number)
    }

    /// The revision that holds the hand edits that were replaced.
    pub fn snapshot_label(&self) -> Option<Label> {
        label(self.snapshot, self.snapshot_number)
    }
}

fn label(id: Option<RevisionId>, number: Option<u64>) -> Option<Label> {
    Some(Label { id: id?, number: number? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replacing_a_revision_that_is_lost_is_not_undone_by_uninstalling() {
        let undo = |previous| {
            let mut change =
                Change::new("notes".parse().unwrap(), Action::Replaced, SkillState::default());
            change.previous = previous;
            let lost = |_| Err(StoreError::Missing("a revision".into()));
            ChangeView::new(&change, lost).unwrap().undo().map(|it| it.command)
        };

        assert_eq!(undo(Some(RevisionId::of(b"lost"))), None);
        assert_eq!(undo(None), Some("uninstall"));
    }
}
