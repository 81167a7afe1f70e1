use std::io;
use std::path::PathBuf;

use crate::{BlobId, OperationId};

/// Why the store could not do what was asked.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the profile is in use by {owner}")]
    Busy { owner: String, is_resident: bool },
    #[error("{} was written by a newer version of anyy", path.display())]
    NewerFormat { path: PathBuf },
    #[error("{} is not an anyy log, or both copies of its header are damaged", path.display())]
    NotALog { path: PathBuf },
    /// An object's ID, or more of what is known about it.
    #[error("this needs {0}, which the store has lost")]
    Missing(String),
    #[error("object {0} is damaged in the store")]
    Damaged(String),
    #[error("this needs a file whose content ({}) was purged", .0.short())]
    Purged(BlobId),
    #[error(
        "this needs a snapshot's file whose content ({}) was withheld from an import, or lost to damage",
        .0.short()
    )]
    Withheld(BlobId),
    #[error("the log is damaged at byte {offset}, and cannot be rewritten until it is repaired")]
    NeedsRepair { offset: u64 },
    #[error("operation {} is damaged, so what it changed is not known", .0.short())]
    UnknownState(OperationId),
    #[error("an operation cannot be added to the log: {0}")]
    BadCommit(String),
    #[error("the change is too large to record as one operation")]
    CommitTooLarge,
    #[error("the index could not be rebuilt: {0}")]
    Index(String),
    #[error("{cause}, and the unfinished change could not be taken back out of the log")]
    InDoubt { cause: io::Error },
}

impl StoreError {
    /// Whether it says that the store should have something, and cannot give it back.
    pub fn is_lost(&self) -> bool {
        matches!(self, Self::Missing(_) | Self::Damaged(_))
    }

    /// A stable name for the kind of error.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Io(error) if error.kind() == io::ErrorKind::Unsupported => {
                "unsupported_file_system"
            }
            Self::Io(_) => "io",
            Self::Busy { .. } => "busy",
            Self::NewerFormat { .. } => "newer_format",
            Self::NotALog { .. } => "not_a_log",
            Self::Missing(_) => "missing_content",
            Self::Damaged(_) => "damaged_content",
            Self::Purged(_) => "purged_content",
            Self::Withheld(_) => "withheld_content",
            Self::NeedsRepair { .. } | Self::UnknownState(_) => "needs_repair",
            Self::BadCommit(_) => "bad_operation",
            Self::CommitTooLarge => "change_too_large",
            Self::Index(_) => "index",
            Self::InDoubt { .. } => "in_doubt",
        }
    }
}
