use std::ops::Range;

use anyy_names::{SkillName, SkillPath};

use crate::{BlobId, OperationId, Revision, RevisionId, TreeId};

/// What reading the whole store found.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    pub bytes: u64,
    pub operations: usize,
    pub revisions: usize,
    pub objects: usize,
    /// The blobs that are absent, and may be.
    pub purged: usize,
    pub withheld: Vec<BlobId>,
    pub damage: Vec<Damage>,
    pub gaps: Vec<Gap>,
    pub losses: Vec<Loss>,
    /// How the index differs from a log that is itself sound.
    pub index_fault: Option<String>,
}

/// A stretch of the log that is not as it was written.
#[derive(Clone, Debug)]
pub struct Damage {
    pub range: Range<u64>,
    pub held: Held,
}

/// What a damaged stretch held.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Held {
    Header,
    Seal(OperationId),
    Operation(OperationId),
    /// With the first digits of its ID.
    Object(String),
    Unknown,
}

/// A fault in the chain of operations.
#[derive(Clone, Debug)]
pub struct Gap {
    pub operation: OperationId,
    pub kind: GapKind,
    /// The revisions that it made, where they are known.
    pub uses: Vec<Use>,
}

/// What is wrong with the operation of a [`Gap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GapKind {
    /// Its record is damaged or gone, but can be mended, or the index has a copy.
    Recoverable,
    Lost,
    /// Its parent is not the operation before it.
    Stray,
}

/// Something that history needs, and that cannot be read.
#[derive(Clone, Debug)]
pub struct Loss {
    pub object: Lost,
    /// Whether mending a single byte of the log brings it back.
    pub is_mendable: bool,
    pub uses: Vec<Use>,
}

/// The object of a [`Loss`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Lost {
    Revision(RevisionId),
    Tree(TreeId),
    Blob(BlobId),
}

/// A revision that depends on something, through one of its files if `path` is given.
#[derive(Clone, Debug)]
pub struct Use {
    pub name: SkillName,
    pub revision: RevisionId,
    /// `None` if the revision itself is lost.
    pub number: Option<u64>,
    pub path: Option<SkillPath>,
    /// The name of the package that the revision came from.
    pub origin: Option<String>,
}

impl Use {
    pub(super) fn new(id: RevisionId, revision: &Revision, path: Option<&SkillPath>) -> Self {
        Self {
            name: revision.name.clone(),
            revision: id,
            number: Some(revision.number),
            path: path.cloned(),
            origin: revision.origin.as_ref().map(|origin| origin.file.clone()),
        }
    }
}

impl std::fmt::Display for Lost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Revision(id) => id.fmt(f),
            Self::Tree(id) => id.fmt(f),
            Self::Blob(id) => id.fmt(f),
        }
    }
}
