use std::io;
use std::path::PathBuf;

use anyy_names::{PathError, SkillName, SkillPath};
use anyy_package::PackageError;
use anyy_store::StoreError;
use serde::{Deserialize, Serialize};

use crate::entry::EntryProblem;
use crate::phrases::{folder_argument, shell_word};
use crate::{Label, Rev};

/// An [`Error`] as it is told to a person, a model or another process.
#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub code: String,
    pub message: String,
    pub hint: String,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { code: error.code().into(), message: error.to_string(), hint: error.hint() }
    }
}

/// Why a request was refused or failed. It changed nothing, unless [`Self::may_have_changed`].
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Audit(#[from] crate::AuditError),
    #[error(transparent)]
    Discovery(#[from] crate::DiscoveryError),
    #[error(transparent)]
    Gateway(#[from] crate::GatewayError),
    /// Any other variant, when it comes through a Gateway. So match on [`Self::code`].
    #[error(transparent)]
    Relayed(Refusal),
    #[error("the change is saved, but then this failed: {0}")]
    AfterSaving(Box<Error>),
    #[error("{0:?} is not a profile name")]
    BadProfileName(String),
    #[error("the message is {0} bytes long, and the limit is 4,096")]
    MessageTooLong(usize),
    #[error("{0:?} is not a time")]
    BadTime(String),
    #[error("{0:?} does not name a revision")]
    BadRev(String),
    #[error("the path {path:?} {why}")]
    BadPath { path: String, why: PathError },

    #[error(transparent)]
    Lock(#[from] crate::LockError),
    #[error(transparent)]
    Sync(#[from] crate::SyncError),
    #[error(transparent)]
    Git(#[from] crate::GitError),

    #[error("{0} is a URL, and only a local ZIP installs")]
    UrlSource(String),
    #[error("{0} looks like a GitHub repository, and only a local ZIP installs")]
    GitHubSource(String),
    #[error("{} is a folder, and only a ZIP installs", .0.display())]
    FolderSource(PathBuf),
    #[error("{} is an audit export, and not a skill's package", .0.display())]
    ExportSource(PathBuf),
    #[error("{}: {source}{}", path.display(), others.iter().map(|it| format!("\n{it}")).collect::<String>())]
    Package { path: PathBuf, source: Box<PackageError>, others: Vec<Error> },
    #[error("{} changed while it was being installed", .0.display())]
    PackageChanged(PathBuf),
    #[error("{} and {} hold different versions of {name}", first.display(), second.display())]
    SameNameTwice { name: SkillName, first: PathBuf, second: PathBuf },
    #[error("{name} is already installed, at {current}, and {} differs from it", package.display())]
    AlreadyInstalled { name: SkillName, current: Label, package: PathBuf },
    #[error("{0} has hand edits, which this install would replace")]
    WouldReplaceEdits(SkillName),
    #[error("{} is in the way, and is not a managed skill", folder.display())]
    InTheWay { name: SkillName, folder: PathBuf },

    #[error("there is no skill named {name:?}")]
    NoSuchSkill { name: String, similar: Option<SkillName> },
    #[error("{0} is a folder that anyy does not manage")]
    NotManaged(SkillName),
    #[error("{0} is uninstalled")]
    Uninstalled(SkillName),
    #[error("{name} {}", match rev {
        Rev::At(time) => format!("was not installed at {time}"),
        rev => format!("has no revision {rev}"),
    })]
    NoSuchRevision { name: SkillName, rev: Rev },
    #[error("{name} has {count} revisions that start with {prefix}")]
    AmbiguousRevision { name: SkillName, prefix: String, count: usize },
    #[error("{name} is at {current}, which has no previous revision")]
    NoPreviousRevision { name: SkillName, current: Label, has_edits: bool },
    #[error("{revision} of {name} cannot be made current: {problem}")]
    UnusableRevision { name: SkillName, revision: Label, problem: EntryProblem },
    #[error("{revision} of {name} cannot be reverted: {why}")]
    CannotRevert { name: SkillName, revision: Label, why: String },
    #[error("{name} cannot be saved: {problem}")]
    UnusableEdits { name: SkillName, problem: EntryProblem },
    #[error("the folder of {name} is missing, or is not a plain folder: {}", folder.display())]
    NoCheckout { name: SkillName, folder: PathBuf },
    #[error("{} is not writable, so it cannot be replaced", .0.display())]
    ReadOnlyFolder(PathBuf),
    #[error("{} was edited while it was being copied", .0.display())]
    BeingEdited(PathBuf),
    #[error("{0} has changed since you looked at it, so nothing was done")]
    ChangedSince(SkillName),

    #[error(transparent)]
    Upkeep(#[from] crate::UpkeepError),

    #[error("{place} has no file {path}")]
    NoSuchFile { place: String, path: SkillPath, choices: Vec<SkillPath> },
    #[error("{path} in {place} {}", match cause {
        StoreError::Purged(_) => "was purged",
        StoreError::Withheld(_) => "was withheld from an import, or lost to damage",
        StoreError::Missing(_) => "is lost from the store",
        _ => "is damaged in the store",
    })]
    NoContent { place: String, path: SkillPath, cause: StoreError },
    #[error("{0} is a local file, which anyy never reads out")]
    LocalFile(SkillPath),
    #[error("{0} is a link that leaves the skill")]
    LeavesSkill(SkillPath),
    #[error("{path} cannot be part of the skill: {why}")]
    Unstorable { path: SkillPath, why: String },
    #[error("a package has no revisions")]
    RevisionOfPackage,
    #[error(transparent)]
    Pack(#[from] crate::PackError),
    #[error(transparent)]
    Manage(#[from] crate::ManageError),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Store(error.into())
    }
}

impl Error {
    /// Whether the change was saved, or may have been, before things went wrong.
    pub fn may_have_changed(&self) -> bool {
        matches!(self.code(), "in_doubt" | "saved_unconfirmed")
    }

    /// This error, in a request that `has_saved` a change by now.
    pub(crate) fn after_saving(self, has_saved: bool) -> Self {
        if has_saved { Self::AfterSaving(self.into()) } else { self }
    }

    /// Says which file `cause` is about, since the store knows only its hash.
    pub(crate) fn of_file(cause: StoreError, place: &str, path: &SkillPath) -> Self {
        use StoreError::{Damaged, Missing, Purged, Withheld};
        match cause {
            Purged(_) | Withheld(_) | Missing(_) | Damaged(_) => {
                Self::NoContent { place: place.to_owned(), path: path.clone(), cause }
            }
            _ => cause.into(),
        }
    }

    /// A stable name for the kind of error.
    pub fn code(&self) -> &str {
        match self {
            Self::Gateway(error) => error.code(),
            Self::Relayed(refusal) => &refusal.code,
            Self::AfterSaving(_) => "saved_unconfirmed",
            Self::Store(cause) | Self::NoContent { cause, .. } => cause.code(),
            Self::Audit(error) => error.code(),
            Self::Discovery(error) => error.code(),
            Self::BadProfileName(_) => "invalid_profile",
            Self::MessageTooLong(_) => "message_too_long",
            Self::BadTime(_) => "invalid_time",
            Self::BadRev(_) | Self::RevisionOfPackage => "invalid_revision",
            Self::BadPath { .. } => "invalid_path",
            Self::Pack(error) => error.code(),
            Self::Manage(error) => error.code(),
            Self::Lock(error) => error.code(),
            Self::Sync(error) => error.code(),
            Self::Git(error) => error.code(),
            Self::UrlSource(_) => "url_source",
            Self::GitHubSource(_) => "github_source",
            Self::FolderSource(_) => "folder_source",
            Self::ExportSource(_) => "export_source",
            Self::Package { source, .. } => source.code(),
            Self::PackageChanged(_) => "package_changed",
            Self::SameNameTwice { .. } => "same_name_twice",
            Self::AlreadyInstalled { .. } => "already_installed",
            Self::WouldReplaceEdits(_) => "has_edits",
            Self::InTheWay { .. } => "folder_in_the_way",
            Self::NoSuchSkill { .. } => "no_such_skill",
            Self::NotManaged(_) => "not_managed",
            Self::Uninstalled(_) => "uninstalled",
            Self::NoSuchRevision { .. } => "no_such_revision",
            Self::AmbiguousRevision { .. } => "ambiguous_revision",
            Self::NoPreviousRevision { .. } => "no_previous_revision",
            Self::UnusableRevision { .. } => "unusable_revision",
            Self::CannotRevert { .. } => "cannot_revert",
            Self::UnusableEdits { .. } => "unusable_edits",
            Self::NoCheckout { .. } => "no_checkout",
            Self::ReadOnlyFolder(_) => "read_only_folder",
            Self::BeingEdited(_) => "being_edited",
            Self::ChangedSince(_) => "changed_since",
            Self::Upkeep(error) => error.code(),
            Self::NoSuchFile { .. } => "no_such_file",
            Self::LocalFile(_) => "local_file",
            Self::LeavesSkill(_) => "leaves_skill",
            Self::Unstorable { .. } => "unstorable",
        }
    }

    /// The next step.
    pub fn hint(&self) -> String {
        let reset = |name| format!("`anyy skills rollback --revision current {name}`");
        let history = |name| format!("`anyy skills history {name}` lists its revisions");
        match self {
            Self::Gateway(error) => error.hint(),
            Self::Relayed(refusal) => refusal.hint.clone(),
            Self::AfterSaving(error) => error.hint(),
            Self::Store(cause) | Self::NoContent { cause, .. } => store_hint(cause).into(),
            Self::Audit(error) => error.hint().into(),
            Self::Discovery(error) => error.hint(),
            Self::BadProfileName(_) => {
                "use up to 64 letters, digits, `-`, `_` and `.`, starting with a letter or digit".into()
            }
            Self::MessageTooLong(_) => "shorten the message".into(),
            Self::BadTime(_) => {
                "write it like 2027-01-31, \"2027-01-31 14:00\", 2027-01-31T13:00:00Z or \"3 days ago\"".into()
            }
            Self::BadRev(text) if text.parse::<u64>().is_ok() => format!("did you mean v{text}?"),
            Self::BadRev(text) if text.contains("..") => {
                "name each revision on its own, as in `anyy skills diff NAME v1 v3`".into()
            }
            Self::BadRev(_) => {
                "use a number such as v3, four or more digits of an ID, `current`, or @TIME".into()
            }
            Self::BadPath { .. } => "give a path inside the skill, such as references/api.md".into(),
            Self::Lock(error) => error.hint(),
            Self::Sync(error) => error.hint(),
            Self::Git(error) => error.hint(),
            Self::UrlSource(_) => {
                "download the ZIP, read it with `anyy skills view FILE.zip`, then install that file".into()
            }
            Self::GitHubSource(_) => {
                "download the repository, run `anyy skills pack DIR -o skill.zip` on the one skill's folder, then install that file".into()
            }
            Self::FolderSource(folder) => format!(
                "run `anyy skills pack {} -o skill.zip`, then install that file",
                folder_argument(folder)
            ),
            Self::Pack(error) => error.hint(),
            Self::Manage(error) => error.hint(),
            Self::ExportSource(_) => {
                "`anyy audit view FILE NAME` reads a skill in it, and `anyy audit import FILE` restores it".into()
            }
            Self::Package { source, .. } => source.hint(),
            Self::PackageChanged(_) => "wait until the file is complete, then install it again".into(),
            Self::SameNameTwice { .. } => "install one, then the other with `--force`".into(),
            Self::AlreadyInstalled { name, package, .. } => format!(
                "add `--force` to replace it; `anyy skills diff {name} current {}` shows what would change",
                shell_word(package)
            ),
            Self::WouldReplaceEdits(name) => format!(
                "add `--force`, which first saves them in history; `anyy skills diff {name}` shows them"
            ),
            Self::InTheWay { name, .. } => format!(
                "add `--force`, which first saves it in history, or take it over with `anyy skills save {name}`"
            ),
            Self::NoSuchSkill { similar: Some(name), .. } => format!("did you mean {name}?"),
            Self::NoSuchSkill { .. } => "`anyy skills list` shows what is installed".into(),
            Self::NotManaged(name) => format!("take it over with `anyy skills save {name}`"),
            Self::Uninstalled(name) => {
                format!("`anyy skills rollback {name}` restores it, and {}", history(name))
            }
            Self::NoSuchRevision { name, rev: Rev::At(_) } => {
                format!("`anyy audit log {name}` shows when it was")
            }
            Self::NoSuchRevision { name, .. } => history(name),
            Self::AmbiguousRevision { .. } => "give more digits, or the revision's number".into(),
            Self::NoPreviousRevision { name, has_edits: true, .. } => {
                format!("to set your hand edits aside, run {}", reset(name))
            }
            Self::NoPreviousRevision { name, .. } => {
                format!("{}, and `--revision` chooses one", history(name))
            }
            Self::UnusableRevision { name, revision, .. } => format!(
                "its files can still be read, with `anyy skills view {name} FILE_PATH --revision v{}`",
                revision.number
            ),
            Self::CannotRevert { name, .. } => format!(
                "`anyy skills history {name} --patch` shows what each revision did; edit by hand and save, or roll back to a whole one"
            ),
            Self::UnusableEdits { problem, .. } => problem.hint(),
            Self::NoCheckout { name, .. } => format!("{} puts it back", reset(name)),
            Self::ReadOnlyFolder(_) => "make it writable with `chmod u+w`, then try again".into(),
            Self::BeingEdited(_) => "try again".into(),
            Self::ChangedSince(_) => "look at it again, then confirm".into(),
            Self::Upkeep(error) => error.hint(),
            Self::NoSuchFile { choices, .. } => match &choices[..] {
                [only] => format!("did you mean {only}?"),
                _ => format!("its files include {}", crate::some_of(choices)),
            },
            Self::LocalFile(_) | Self::LeavesSkill(_) | Self::Unstorable { .. } => "open it with your own editor".into(),
            Self::RevisionOfPackage => "leave out `--revision`, or name an installed skill".into(),
        }
    }
}

fn store_hint(error: &StoreError) -> &'static str {
    match error {
        StoreError::Io(error) if error.kind() == io::ErrorKind::StorageFull => {
            "free some disk space, then try again"
        }
        StoreError::Io(error) if error.kind() == io::ErrorKind::Unsupported => {
            "anyy needs a file system that can lock and sync; choose a folder on a local disk, with ANYY_HOME for a profile"
        }
        StoreError::Io(error) if error.kind() == io::ErrorKind::WouldBlock => {
            "end some processes, or raise the limit on them, then try again"
        }
        StoreError::Io(_) | StoreError::Index(_) => {
            "check the path and its permissions, then try again"
        }
        StoreError::Busy { is_resident: true, .. } => {
            "it cannot be reached at its socket; end that process, then try again"
        }
        StoreError::Busy { .. } => "wait for it to finish, or stop it, then try again",
        StoreError::NewerFormat { .. } => "upgrade anyy; the profile has not been touched",
        StoreError::NotALog { .. } => {
            "restore the file from a backup, or import an export into a new profile"
        }
        StoreError::Missing(_) | StoreError::Damaged(_) => {
            "`anyy store check` says what is affected, and `anyy store repair` heals it, with `--from FILE` if that takes an export or a package"
        }
        StoreError::Purged(_) => {
            "`anyy audit log` shows the purge; the revision's other files can still be viewed"
        }
        StoreError::Withheld(_) => {
            "`anyy store repair --from FILE` brings it back from an export that was made with `--with-snapshots`"
        }
        StoreError::UnknownState(_) => {
            "run `anyy store repair`, with `--from FILE` if you have an export; changes are taken again after it, even if it finds no copy"
        }
        StoreError::NeedsRepair { .. } => "run `anyy store repair`, then try again",
        StoreError::BadCommit(_) => "`anyy audit verify FILE` shows what is wrong with an export",
        StoreError::CommitTooLarge => "change fewer skills at a time",
        StoreError::InDoubt { .. } => {
            "mend the disk, then see in `anyy audit log` whether the change was made"
        }
    }
}
