use std::path::PathBuf;

use anyy_names::{LayoutError, SkillName, SkillPath};

use super::ManageAction;
use crate::entry::EntryProblem;
use crate::{DiscoveryError, Error, Label, some_of};

const TELL_THE_USER: &str = "only the user can do that; tell them what you would change";

/// Why `skill_manage` refused. Each hint is written for a model that will try again.
#[derive(Debug, thiserror::Error)]
pub enum ManageError {
    #[error("{problem}")]
    Arguments { problem: String, hint: String },
    /// An error that the CLI has too, where its hint is a command.
    #[error("{cause}")]
    Shared { cause: Box<Error>, hint: String },
    #[error("{0} is protected, so `skill_manage` cannot change it")]
    Protected(SkillName),
    #[error("{name} is {}, not at {expected}", current.map_or("not installed".into(), |it| format!("at {it}")))]
    Stale { name: SkillName, expected: String, current: Option<Label> },
    #[error("{0} already exists")]
    Exists(SkillName),
    #[error("a review cannot {0} a skill")]
    NotInReview(ManageAction),
    #[error("{0} has unsaved hand edits, so a review leaves it alone")]
    HandEdited(SkillName),
    #[error("{0} sets `disable-model-invocation`, and this change would lift that")]
    WouldEnable(SkillName),
    #[error("v{number} of {name} is a snapshot of hand edits that were set aside")]
    Snapshot { name: SkillName, number: u64 },
    #[error("{} is not a plain file", .0.display())]
    NotAFile(PathBuf),
    #[error("{0} is a local file or in the place of one, and those are the user's alone")]
    LocalFile(SkillPath),
    #[error("{0} decides which files are local, and those are the user's alone")]
    IgnoreFile(SkillPath),
    #[error("{path} cannot be part of the skill: {why}")]
    Unstorable { path: SkillPath, why: String },
    #[error("the skill would not fit the rules for packages: {0}")]
    Layout(#[from] LayoutError),
    #[error("the skill would not be usable: {0}")]
    Unusable(#[from] EntryProblem),
    #[error("a skill has only one SKILL.md, and hand edits have added {}", some_of(.0))]
    SeveralEntryFiles(Vec<String>),
    #[error("{0} is not UTF-8 text")]
    Binary(SkillPath),
    #[error("`old_string` is not in {path}")]
    NoMatch { path: SkillPath, hint: String },
    #[error("`old_string` occurs {count} times in {path}, at {lines}")]
    SeveralMatches { path: SkillPath, count: usize, lines: String },
    #[error("this would drop most of {path}, from {old} bytes to {new}")]
    DropsMost { path: SkillPath, old: usize, new: usize },
}

impl ManageError {
    pub(crate) fn code(&self) -> &str {
        match self {
            Self::Arguments { .. } => "invalid_arguments",
            Self::Shared { cause, .. } => cause.code(),
            Self::Protected(_) => "protected",
            Self::Stale { .. } => "stale_revision",
            Self::Exists(_) => "already_installed",
            Self::NotInReview(_) => "not_in_review",
            Self::HandEdited(_) => "has_edits",
            Self::WouldEnable(_) => "would_enable",
            Self::Snapshot { .. } => "snapshot_revision",
            Self::NotAFile(_) => "not_a_file",
            Self::LocalFile(_) | Self::IgnoreFile(_) => "local_file",
            Self::Unstorable { .. } => "unstorable",
            Self::Layout(LayoutError::TooLarge | LayoutError::TooManyFiles) => "too_large",
            Self::Layout(_) => "paths_collide",
            Self::Unusable(EntryProblem::Frontmatter(error)) => error.code(),
            Self::Unusable(EntryProblem::OtherName(_)) => "other_name",
            Self::Unusable(EntryProblem::Missing) => "no_entry_file",
            Self::SeveralEntryFiles(_) => "nested_skill",
            Self::Binary(_) => "binary_file",
            Self::NoMatch { .. } => "no_match",
            Self::SeveralMatches { .. } => "several_matches",
            Self::DropsMost { .. } => "drops_most",
        }
    }

    pub(crate) fn hint(&self) -> String {
        let hint = match self {
            Self::Arguments { hint, .. }
            | Self::Shared { hint, .. }
            | Self::NoMatch { hint, .. } => hint,
            Self::Stale { current: Some(current), .. } => {
                let number = current.number;
                return format!(
                    "read the skill again, then retry with `expected_revision`: \"v{number}\""
                );
            }
            Self::Stale { .. } => "leave out `expected_revision`",
            Self::Exists(_) => "change it with `patch`, or choose another name",
            Self::NotInReview(_) => "use `patch` or `create`, or end with no change",
            Self::HandEdited(_) => "make no change to this skill",
            Self::Protected(_)
            | Self::WouldEnable(_)
            | Self::Snapshot { .. }
            | Self::LocalFile(_)
            | Self::IgnoreFile(_) => TELL_THE_USER,
            Self::NotAFile(_) => "give the `path` of a ZIP file",
            Self::Layout(LayoutError::TooLarge | LayoutError::TooManyFiles) => {
                "write less, or remove a file first"
            }
            Self::Unstorable { .. } | Self::Layout(_) => "choose another `file_path`",
            Self::Unusable(EntryProblem::OtherName(_)) => {
                "`name` in SKILL.md must be the skill's name; a skill cannot be renamed"
            }
            Self::Unusable(EntryProblem::Missing) => {
                "keep SKILL.md, and change it with `patch` or `write_file`"
            }
            Self::Unusable(problem) => return problem.hint(),
            Self::SeveralEntryFiles(_) => "ask the user to move or rename the others",
            Self::Binary(_) => "it cannot be patched; `write_file` with `force`: true replaces it",
            Self::SeveralMatches { .. } => {
                "put more of the text around it in `old_string`, or set `replace_all`: true"
            }
            Self::DropsMost { .. } => {
                "`content` is the whole file: use `patch` to change a part, or set `force`: true if \
                 the rest is meant to go"
            }
        };
        hint.to_owned()
    }
}

/// Gives an error a next step that a model can take with the tool.
pub(crate) fn for_a_model(error: Error) -> Error {
    let hint = match &error {
        Error::AlreadyInstalled { .. } => "set `force`: true to replace it",
        Error::WouldReplaceEdits(_) => "ask the user; `force`: true first saves them in history",
        Error::Uninstalled(_) => "`rollback` restores it",
        Error::NoCheckout { .. } => "`rollback` with `revision`: \"current\" puts it back",
        Error::FolderSource(_) => "give the `path` of a ZIP file, or use `create` and `write_file`",
        Error::UrlSource(_) | Error::GitHubSource(_) => {
            "ask the user to download it, and give the `path` of the ZIP file"
        }
        Error::NoSuchSkill { similar: None, .. } => "check the name; `create` makes a new skill",
        Error::NoSuchRevision { .. }
        | Error::NoPreviousRevision { .. }
        | Error::UnusableRevision { .. } => {
            "`history` lists its revisions, and `revision` chooses one"
        }
        Error::InTheWay { .. }
        | Error::NotManaged(_)
        | Error::Discovery(DiscoveryError::ReadOnly { .. } | DiscoveryError::LinkedIn { .. }) => {
            "tell the user what you would change, or `create` a skill with another name"
        }
        _ => return error,
    };
    ManageError::Shared { cause: error.into(), hint: hint.into() }.into()
}
