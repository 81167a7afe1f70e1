use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use anyy_names::SkillName;
use anyy_store::{OperationId, Time};

use crate::some_of;

/// A file that is wrong throughout is described by its first few faults.
const MAX_FAULTS_KEPT: usize = 20;

/// Why an export could not be written, believed or imported.
#[derive(Debug, thiserror::Error)]
pub enum AuditError {
    #[error("this profile has no history to export")]
    NoHistory,
    #[error("this profile's history begins after {0}")]
    BeforeHistory(Time),
    #[error("this profile has no operation {0}")]
    NoSuchOperation(String),
    #[error("more than one operation starts with {0}")]
    AmbiguousOperation(String),
    #[error("the log is damaged, and this backup would lack {0}")]
    MayBeDamaged(String),
    #[error("that export can no longer be made, since {0} was purged afterwards")]
    PurgedSince(String),
    #[error("this profile's history is not sound: {0}")]
    UnsoundHistory(Fault),
    #[error("{} cannot be the export's file: {why}", path.display())]
    BadOutput { path: PathBuf, why: &'static str },

    #[error("there is no file {}", .0.display())]
    NoSuchExport(PathBuf),
    #[error("{} is not an audit export: {cause}", file.display())]
    NotAnExport { file: PathBuf, cause: String },
    #[error("{} fails verification{faults}", file.display())]
    Invalid { file: PathBuf, faults: Faults },
    #[error("{} does not hold {what}", file.display())]
    NotInExport { file: PathBuf, what: String },
    #[error("{0:?} is not an operation's whole ID")]
    BadOperationId(String),
    #[error("{} does not extend {id}: its history has no such operation", file.display())]
    DoesNotExtend { file: PathBuf, id: OperationId },

    #[error("{} cannot be used to sign: {cause}", path.display())]
    BadKey { path: PathBuf, cause: String },
    #[error("{} is protected by a passphrase", .0.display())]
    NeedsPassphrase(PathBuf),
    #[error("that is not the passphrase of {}", .0.display())]
    WrongPassphrase(PathBuf),
    #[error("there is no signature at {}", .0.display())]
    NoSignature(PathBuf),
    #[error("{} {why}", path.display())]
    BadSignature { path: PathBuf, why: String },
    #[error("{}{why}", path.display())]
    BadSigners { path: PathBuf, why: String },
    #[error("the export is signed by the key {key}, which {} {why}", path.display())]
    UnknownSigner { path: PathBuf, key: String, why: String },

    #[error("the history in {} and this profile's have diverged: they share {shared} of this profile's {}", file.display(), operations(*ours))]
    Diverged { file: PathBuf, shared: u64, ours: u64 },
    #[error("{} is older than this profile, which has its {} and {} more", file.display(), operations(*theirs), ours - theirs)]
    Older { file: PathBuf, theirs: u64, ours: u64 },
    #[error("this import would replace hand edits to {}", some_of(.0))]
    WouldReplaceEdits(Vec<SkillName>),
    #[error("{} is in the way, and is not a managed skill", .0.display())]
    InTheWay(PathBuf),
    #[error("this import would erase {0} from this profile, as its history records a purge")]
    WouldPurge(String),
}

fn operations(count: u64) -> String {
    crate::phrases::count(count as usize, "operation")
}

/// What is wrong with one entry of an export.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{entry} {why}")]
pub struct Fault {
    entry: String,
    why: String,
}

#[derive(Clone, Debug, Default)]
pub struct Faults {
    first: Vec<Fault>,
    more: usize,
}

impl AuditError {
    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::NoHistory | Self::BeforeHistory(_) => "no_history",
            Self::NoSuchOperation(_) => "no_such_operation",
            Self::AmbiguousOperation(_) => "ambiguous_operation",
            Self::MayBeDamaged(_) => "needs_repair",
            Self::PurgedSince(_) => "purged_since",
            Self::UnsoundHistory(_) => "unsound_history",
            Self::BadOutput { .. } => "invalid_output",
            Self::NoSuchExport(_) => "no_such_file",
            Self::NotAnExport { .. } => "not_an_export",
            Self::Invalid { .. } => "invalid_export",
            Self::NotInExport { .. } => "not_in_export",
            Self::BadOperationId(_) => "invalid_operation",
            Self::DoesNotExtend { .. } => "does_not_extend",
            Self::BadKey { .. } => "invalid_key",
            Self::NeedsPassphrase(_) => "needs_passphrase",
            Self::WrongPassphrase(_) => "wrong_passphrase",
            Self::NoSignature(_) => "no_signature",
            Self::BadSignature { .. } => "invalid_signature",
            Self::BadSigners { .. } => "invalid_signers",
            Self::UnknownSigner { .. } => "unknown_signer",
            Self::Diverged { .. } => "diverged",
            Self::Older { .. } => "older_export",
            Self::WouldReplaceEdits(_) => "has_edits",
            Self::InTheWay(_) => "folder_in_the_way",
            Self::WouldPurge(_) => "needs_confirmation",
        }
    }

    pub(crate) fn hint(&self) -> &'static str {
        match self {
            Self::NoHistory => "install a skill first, or choose a profile with `--profile`",
            Self::BeforeHistory(_) | Self::NoSuchOperation(_) => {
                "`anyy audit log` lists its operations"
            }
            Self::AmbiguousOperation(_) => "give more digits; `anyy --json audit log` has them all",
            Self::MayBeDamaged(_) => "run `anyy store repair`, then try again",
            Self::PurgedSince(_) => {
                "export without `--at`; `audit verify --extends ID` then proves that it holds the earlier history"
            }
            Self::UnsoundHistory(_) => "`anyy store check` names the damage, and its cure",
            Self::BadOutput { .. } => {
                "name a new file in a folder that exists, outside the profile, as in `-o audit.zip`"
            }
            Self::NoSuchExport(_) | Self::NotAnExport { .. } => {
                "give a ZIP that `anyy audit export` wrote"
            }
            Self::Invalid { .. } => {
                "it was damaged or changed after it was made; do not rely on it, and get another copy"
            }
            Self::NotInExport { .. } => {
                "`unzip -p FILE REPORT.txt` lists its skills and their revisions, and `--revision` chooses one"
            }
            Self::BadOperationId(_) => {
                "give all 64 digits of the head that the earlier export printed; `anyy audit verify FILE` prints it again"
            }
            Self::DoesNotExtend { .. } => {
                "ask for a newer export of the same profile; if that fails too, the history was rewritten or cut short"
            }
            Self::BadKey { .. } => {
                "give an Ed25519, ECDSA or RSA private key in OpenSSH's format, or sign the export with `ssh-keygen -Y sign -n file -f KEY FILE`"
            }
            Self::NeedsPassphrase(_) => {
                "run this in a terminal, or export first and sign with `ssh-keygen -Y sign -n file -f KEY FILE`"
            }
            Self::WrongPassphrase(_) => "run the command again",
            Self::NoSignature(_) => "put the signature beside the export, under that name",
            Self::BadSignature { .. } => {
                "a signature holds for the exact file that was signed; get both again from the signer"
            }
            Self::BadSigners { .. } => {
                "write one signer on each line, as in `signer@example.com ssh-ed25519 AAAA...`"
            }
            Self::UnknownSigner { .. } => "do not rely on the export unless you trust that key",
            Self::Diverged { .. } | Self::Older { .. } => {
                "histories are never merged or rewound; import it into a new profile with `--profile NAME`, or take only its skills with `anyy skills sync LOCKFILE --from FILE`"
            }
            Self::WouldReplaceEdits(_) => {
                "`anyy skills diff NAME` shows them; move them elsewhere and undo them by hand, since a change recorded here would make the histories diverge"
            }
            Self::InTheWay(_) => "move it elsewhere, then import again",
            Self::WouldPurge(_) => "add `--yes` to erase it",
        }
    }
}

impl Fault {
    pub(super) fn new(entry: impl fmt::Display, why: impl fmt::Display) -> Self {
        Self { entry: entry.to_string(), why: why.to_string() }
    }

    pub(super) fn unreadable(entry: impl fmt::Display, cause: &io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::UnexpectedEof => Self::new(entry, "is damaged: it is cut short"),
            _ => Self::new(entry, format!("is damaged: {cause}")),
        }
    }

    pub(super) fn in_file(self, file: &Path) -> AuditError {
        AuditError::Invalid { file: file.to_owned(), faults: Faults { first: vec![self], more: 0 } }
    }
}

impl Faults {
    pub(super) fn push(&mut self, fault: Fault) {
        if self.first.len() < MAX_FAULTS_KEPT {
            self.first.push(fault);
        } else {
            self.more += 1;
        }
    }

    pub(super) fn and(mut self, other: Self) -> Self {
        self.more += other.more;
        other.first.into_iter().for_each(|fault| self.push(fault));
        self
    }

    pub(super) fn into_result(self, file: &Path) -> Result<(), AuditError> {
        if self.first.is_empty() {
            return Ok(());
        }
        Err(AuditError::Invalid { file: file.to_owned(), faults: self })
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.first.iter().try_for_each(|fault| write!(f, "\n{fault}"))?;
        if self.more > 0 { write!(f, "\nand {} more", self.more) } else { Ok(()) }
    }
}
