//! The lock file: which tree each skill has, and its switches. `docs/teams.md` specifies it.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyy_names::{NameError, SkillName};
use anyy_store::{SkillState, TreeId};
use serde::{Deserialize, Serialize};

use crate::{Client, Result};

/// Every commit of a Git export holds a lock file, so the text that is written may never change.
pub const LOCK_HEADER: &str = "anyy lock 1";

/// Room for some 100,000 skills.
const MAX_BYTES: u64 = 16 << 20;

/// One line of a lock file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Locked {
    pub name: SkillName,
    /// Only a removed skill may have none.
    pub tree: Option<TreeId>,
    pub enabled: bool,
    pub protected: bool,
    pub removed: bool,
}

/// Why a file is not a lock file.
#[derive(Debug, thiserror::Error)]
pub enum LockError {
    #[error(transparent)]
    Unreadable(io::Error),
    #[error("{} is larger than 16 MiB, which no lock file is", .0.display())]
    TooLarge(PathBuf),
    #[error("{} is not UTF-8 text", .0.display())]
    NotText(PathBuf),
    #[error("{} is empty", .0.display())]
    Empty(PathBuf),
    #[error("{}, line {line}: {fault}", path.display())]
    Line { path: PathBuf, line: usize, fault: LineFault },
}

/// What is wrong with one line of a lock file.
#[derive(Debug, thiserror::Error)]
pub enum LineFault {
    #[error("this marks a merge conflict")]
    Conflict,
    #[error("a lock file starts with `{LOCK_HEADER}`")]
    NoHeader,
    #[error("format {0:?} is not one that this version of anyy knows")]
    OtherFormat(String),
    #[error("the name {0:?} {1}")]
    Name(String, NameError),
    #[error("{0} needs a tree ID of 64 hex digits after its name")]
    NoTree(SkillName),
    #[error("{0:?} is none of `enabled`, `disabled`, `protected` and `removed`")]
    Word(String),
    #[error("{0} is both enabled and disabled")]
    BothSwitches(SkillName),
    #[error("{0} is locked differently on line {1}")]
    Twice(SkillName, usize),
}

impl Locked {
    pub(crate) fn new(name: SkillName, tree: TreeId, state: SkillState) -> Self {
        let SkillState { disabled, protected, removed, .. } = state;
        Self { name, tree: Some(tree), enabled: !disabled, protected, removed }
    }

    /// The tree that is to be checked out, unless the skill is removed.
    pub(crate) fn in_force(&self) -> Option<TreeId> {
        self.tree.filter(|_| !self.removed)
    }

    fn parse(name: &str, words: &[&str]) -> Result<Self, LineFault> {
        let name: SkillName = name.parse().map_err(|why| LineFault::Name(excerpt(name), why))?;
        let tree = words.first().and_then(|word| word.parse().ok());
        let words = &words[usize::from(tree.is_some())..];
        let has = |switch: &str| words.iter().any(|word| word.eq_ignore_ascii_case(switch));
        let is_known = |word: &str| {
            matches!(&*word.to_lowercase(), "enabled" | "disabled" | "protected" | "removed")
        };
        if tree.is_none() && !(has("removed") && is_known(words[0])) {
            return Err(LineFault::NoTree(name));
        } else if let Some(word) = words.iter().find(|word| !is_known(word)) {
            return Err(LineFault::Word(excerpt(word)));
        } else if has("enabled") && has("disabled") {
            return Err(LineFault::BothSwitches(name));
        }
        let (enabled, protected, removed) = (!has("disabled"), has("protected"), has("removed"));
        Ok(Self { name, tree, enabled, protected, removed })
    }
}

impl fmt::Display for Locked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.name)?;
        if let Some(tree) = self.tree {
            write!(f, " {tree}")?;
        }
        f.write_str(if self.enabled { " enabled" } else { " disabled" })?;
        f.write_str(if self.protected { " protected" } else { "" })?;
        f.write_str(if self.removed { " removed" } else { "" })
    }
}

/// The skills that the lock file at `path` names, sorted by name.
pub(crate) fn read(client: &Client, path: &Path) -> Result<Vec<Locked>, LockError> {
    let mut bytes = vec![];
    fs_err::File::open(client.locate_input(path))
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(LockError::Unreadable)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(LockError::TooLarge(path.to_owned()));
    }
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.ok_or_else(|| LockError::NotText(path.to_owned()))?;
    let skills = parse(&text).map_err(|(line, fault)| LockError::Line {
        path: path.to_owned(),
        line,
        fault,
    })?;
    skills.ok_or_else(|| LockError::Empty(path.to_owned()))
}

/// `None` if the text has only blank lines and comments. The header is what tells a lock of no
/// skills from the empty file that a failed `anyy skills lock > FILE` leaves.
fn parse(text: &str) -> Result<Option<Vec<Locked>>, (usize, LineFault)> {
    let mut skills = BTreeMap::<SkillName, (usize, Locked)>::new();
    let mut has_header = false;
    let lines = text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'));
    for (number, line) in (1..).zip(lines) {
        // Not only on the first line: files that are joined keep their marks and their headers.
        let line = line.trim_start_matches('\u{feff}');
        let line = line.split_once('#').map_or(line, |(before, _)| before);
        let fault = match line.split_whitespace().take(8).collect::<Vec<_>>()[..] {
            [] => continue,
            ["anyy", "lock", "1"] => {
                has_header = true;
                continue;
            }
            ["anyy", "lock", format] => LineFault::OtherFormat(excerpt(format)),
            ["<<<<<<<" | "|||||||" | "=======" | ">>>>>>>", ..] => LineFault::Conflict,
            _ if !has_header => LineFault::NoHeader,
            [name, ref words @ ..] => {
                let locked = Locked::parse(name, words).map_err(|fault| (number, fault))?;
                let first = skills.entry(locked.name.clone()).or_insert((number, locked.clone()));
                if first.1 == locked {
                    continue;
                }
                LineFault::Twice(locked.name, first.0)
            }
        };
        return Err((number, fault));
    }
    Ok(has_header.then(|| skills.into_values().map(|(_, locked)| locked).collect()))
}

fn excerpt(word: &str) -> String {
    word.chars().take(80).collect()
}

impl LockError {
    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::Unreadable(_) => "unreadable_lock",
            _ => "invalid_lock",
        }
    }

    pub(crate) fn hint(&self) -> String {
        let hint = match self {
            Self::NotText(_) => "give the file that `anyy skills lock` wrote, saved as UTF-8",
            Self::Unreadable(_)
            | Self::TooLarge(_)
            | Self::Empty(_)
            | Self::Line { fault: LineFault::NoHeader, .. } => {
                "check the path; `anyy skills lock > skills.lock` writes a lock file"
            }
            Self::Line { fault: LineFault::OtherFormat(_), .. } => "upgrade anyy",
            Self::Line { fault: LineFault::Conflict | LineFault::Twice(..), .. } => {
                "keep one line for each skill, and delete the others and any markers"
            }
            Self::Line { .. } => "a line reads `NAME TREE enabled|disabled [protected] [removed]`",
        };
        hint.into()
    }
}
