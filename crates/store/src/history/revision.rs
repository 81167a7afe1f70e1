use std::collections::BTreeMap;

use anyy_names::{SkillName, SkillPath};
use serde::{Deserialize, Serialize};

use super::{RevisionId, TextError, Time, TreeId, text};

const HEADER: &str = "anyy revision 1\n";

/// One version of one skill. The order of the fields is part of the format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Revision {
    pub name: SkillName,
    /// Counts this skill's revisions from 1, snapshots included.
    pub number: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<RevisionId>,
    pub tree: TreeId,
    pub kind: Kind,
    pub time: Time,
    /// For hand edits, who recorded them: their author is not known.
    pub actor: Actor,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// For hand edits, the modification time of each added or changed file.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub modified: BTreeMap<SkillPath, Time>,
}

/// How a revision came about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// From a package.
    Install,
    /// Hand edits, recorded on request.
    Save,
    /// Hand edits, recorded because they were about to be replaced.
    Snapshot,
    /// Written by an agent through the management tool.
    Edit,
    /// Brought in to match a lock file.
    Sync,
}

/// Who asked for a change, and through what.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Actor {
    pub user: String,
    pub host: String,
    pub channel: Channel,
    /// The MCP client's name, or the ID of the conversation or review.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<String>,
}

/// The interface that a change came through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    Cli,
    Dashboard,
    Mcp,
    Conversation,
    Review,
}

/// Where a revision's files came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Origin {
    /// The source's own name, never its path.
    pub file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    /// The commit, when the source is a Git repository.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
}

impl Revision {
    /// The hash of its text.
    pub fn id(&self) -> RevisionId {
        RevisionId::of(&self.to_text())
    }

    /// Its canonical text.
    pub fn to_text(&self) -> Vec<u8> {
        text::write(HEADER, self)
    }

    /// Reads what [`Self::to_text`] writes.
    pub fn from_text(text: &[u8]) -> Result<Self, TextError> {
        text::read(HEADER, text)
    }
}

impl Kind {
    /// Whether the files were found on disk, so that nobody is known to have written them.
    pub fn is_hand_edit(self) -> bool {
        matches!(self, Self::Save | Self::Snapshot)
    }
}
