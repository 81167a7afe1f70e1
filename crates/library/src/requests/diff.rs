use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyy_names::{SkillName, SkillPath};
use anyy_store::{Store, StoreError, Time, Tree, TreeEntry};
use serde::{Deserialize, Serialize};

use crate::checkout::Checkout;
use crate::line_diff::as_text;
use crate::select::Managed;
use crate::{Client, Hunk, Request, Result, Rev, line_diff, source};

/// Compares two states of a skill.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Diff {
    pub name: String,
    pub from: Side,
    pub to: Side,
    /// Also finds the changed words within changed lines.
    pub mark_words: bool,
    /// Only this file.
    pub path: Option<SkillPath>,
    /// Leaves off the hunks' lines past this many in all. They are still counted.
    pub max_lines: Option<usize>,
}

/// One state of a skill.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Revision(Rev),
    Package(#[serde(with = "crate::rpc::paths")] PathBuf),
    /// The checkout, with its hand edits.
    Disk,
}

impl Side {
    /// The word for [`Self::Disk`].
    pub const DISK: &str = "disk";

    /// Reads that word, or what [`Rev::parse`] does.
    pub fn parse(text: &str, time: impl FnOnce(&str) -> Result<Time>) -> Result<Self> {
        if text == Self::DISK { Ok(Self::Disk) } else { Rev::parse(text, time).map(Self::Revision) }
    }
}

/// The answer to [`Diff`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Diffed {
    pub name: SkillName,
    /// Each side as people know it: a revision's label, a package's path, or `disk`.
    pub from: String,
    pub to: String,
    pub files: Vec<FileDiff>,
}

/// How one file differs between two states.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileDiff {
    pub path: SkillPath,
    /// `None` for an added file.
    pub old: Option<TreeEntry>,
    /// `None` for a removed file.
    pub new: Option<TreeEntry>,
    /// A binary file has no hunks.
    pub binary: bool,
    /// Why one side's content is not in the store. Such a file has no hunks either.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub absent: Option<Absence>,
    pub insertions: usize,
    pub deletions: usize,
    pub hunks: Vec<Hunk>,
}

/// Why the store lacks a file's content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Absence {
    Purged,
    Withheld,
}

/// A tree, and those of its files that are not to be read from the store.
#[derive(Default)]
pub(super) struct Files {
    tree: Tree,
    loose: BTreeMap<SkillPath, Vec<u8>>,
}

impl Request for Diff {
    type Response = Diffed;

    fn serve(self, client: &Client) -> Result<Diffed> {
        // A package may be a pipe that never ends, and must not keep every change waiting.
        let [from, to] = [&self.from, &self.to].map(|side| match side {
            Side::Package(path) => Some(in_package(client, path)),
            _ => None,
        });
        client.read(|store| {
            let skill = Managed::find(&client.profile, store, &self.name)?;
            let (from, old) = from.unwrap_or_else(|| load(client, store, &skill, &self.from))?;
            let (to, new) = to.unwrap_or_else(|| load(client, store, &skill, &self.to))?;
            let files =
                compare(store, &old, &new, self.path.as_ref(), self.mark_words, self.max_lines)?;
            Ok(Diffed { name: skill.name, from, to, files })
        })
    }
}

fn in_package(client: &Client, path: &Path) -> Result<(String, Files)> {
    let package = source::open(client, path)?;
    let tree = source::tree(&package);
    let loose = package.files.into_iter().map(|(path, file)| (path, file.bytes)).collect();
    Ok((path.display().to_string(), Files { tree, loose }))
}

fn load(client: &Client, store: &Store, skill: &Managed, side: &Side) -> Result<(String, Files)> {
    Ok(match side {
        Side::Revision(rev) => {
            let (label, revision) = skill.resolve_for(client, store, rev)?;
            (label.to_string(), Files::stored(store.tree(revision.tree)?))
        }
        Side::Package(path) => in_package(client, path)?,
        Side::Disk => {
            let checkout = Checkout::scan(&client.profile, store, &skill.name)?;
            let loose = checkout.files.into_iter().map(|(path, file)| (path, file.bytes)).collect();
            (Side::DISK.to_owned(), Files { tree: checkout.tree, loose })
        }
    })
}

/// The files that differ, or `only` that one if it does.
pub(super) fn compare(
    store: &Store,
    old: &Files,
    new: &Files,
    only: Option<&SkillPath>,
    mark_words: bool,
    max_lines: Option<usize>,
) -> Result<Vec<FileDiff>> {
    let mut room = max_lines.unwrap_or(usize::MAX);
    let differences = old.tree.differences(&new.tree);
    let diffs = differences.filter(|it| only.is_none_or(|only| only == it.path)).map(|it| {
        let sides = old.bytes(store, it.path).and_then(|old| Ok((old, new.bytes(store, it.path)?)));
        let ((before, after), absent) = match sides {
            Err(StoreError::Purged(_)) => (Default::default(), Some(Absence::Purged)),
            Err(StoreError::Withheld(_)) => (Default::default(), Some(Absence::Withheld)),
            sides => (sides?, None),
        };
        let texts = as_text(&before).zip(as_text(&after));
        // Half, so that one huge file leaves some for the rest.
        let compared = texts.map(|(old, new)| line_diff::compare(old, new, mark_words, room / 2));
        let line_diff::Compared { hunks, insertions, deletions } = compared.unwrap_or_default();
        room -= hunks.iter().map(|hunk| hunk.lines.len()).sum::<usize>();
        Ok(FileDiff {
            path: it.path.clone(),
            old: it.old.copied(),
            new: it.new.copied(),
            binary: texts.is_none(),
            absent,
            insertions,
            deletions,
            hunks,
        })
    });
    diffs.collect()
}

impl Files {
    pub(super) fn stored(tree: Tree) -> Self {
        Self { tree, loose: BTreeMap::new() }
    }

    fn bytes(&self, store: &Store, path: &SkillPath) -> Result<Cow<'_, [u8]>, StoreError> {
        Ok(match (self.loose.get(path), self.tree.files.get(path)) {
            (Some(bytes), _) => bytes.into(),
            (None, Some(entry)) => store.blob(entry.blob)?.into(),
            (None, None) => Cow::default(),
        })
    }
}
