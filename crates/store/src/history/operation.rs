use anyy_names::{SkillName, SkillPath};
use serde::{Deserialize, Serialize};

use super::text;
use super::{Actor, BlobId, OperationId, Revision, RevisionId, TextError, Time};

const HEADER: &str = "anyy operation 1\n";

/// One link of the profile's hash chain. The order of the fields is part of the format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Operation {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<OperationId>,
    /// The clock as it was. The chain decides the order.
    pub time: Time,
    pub actor: Actor,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<RequestId>,
    pub changes: Vec<Change>,
}

/// The caller's own name for a request, by which a repeat of it is recognised.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RequestId(pub String);

/// What an operation did to one name.
///
/// It states the name's whole state afterwards, so replay needs no earlier change and gives
/// `action` no meaning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Change {
    pub name: SkillName,
    pub action: Action,
    /// The revision that was in force before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous: Option<RevisionId>,
    pub state: SkillState,
    /// Hand edits that were recorded without the ref moving to them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<RevisionId>,
    /// The file whose content was erased.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<SkillPath>,
    /// The blobs that were erased.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub purged: Vec<BlobId>,
}

/// All that the store knows of a name at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SkillState {
    /// Where the ref points, or last pointed if it is a tombstone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<RevisionId>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub removed: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub disabled: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub protected: bool,
}

/// A change in one word, for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Installed,
    Replaced,
    RolledBack,
    /// Brought back after an uninstall.
    Restored,
    /// The checkout was made to match the current revision again.
    Reset,
    Uninstalled,
    Saved,
    /// Edits were found in a folder that an earlier change had displaced.
    Rescued,
    Edited,
    Synced,
    Enabled,
    Disabled,
    Protected,
    Unprotected,
    Purged,
}

/// An operation together with the revisions that it made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    pub operation: Operation,
    pub revisions: Vec<Revision>,
}

impl Operation {
    /// The hash of its text.
    pub fn id(&self) -> OperationId {
        OperationId::of(&self.to_text())
    }

    /// Its canonical text.
    pub fn to_text(&self) -> Vec<u8> {
        text::write(HEADER, self)
    }

    /// Reads what [`Self::to_text`] writes.
    pub fn from_text(text: &[u8]) -> Result<Self, TextError> {
        text::read(HEADER, text)
    }

    /// The revisions that its changes name as a snapshot or as a state, in order.
    pub fn revisions(&self) -> impl Iterator<Item = RevisionId> {
        self.changes.iter().flat_map(|change| [change.snapshot, change.state.revision]).flatten()
    }
}

impl Change {
    /// A change from `before` that as yet alters nothing.
    pub fn new(name: SkillName, action: Action, before: SkillState) -> Self {
        let previous = before.in_force();
        Self { name, action, previous, state: before, snapshot: None, path: None, purged: vec![] }
    }
}

impl SkillState {
    /// The current revision, unless the skill is uninstalled or was never managed.
    pub fn in_force(&self) -> Option<RevisionId> {
        self.revision.filter(|_| !self.removed)
    }
}
