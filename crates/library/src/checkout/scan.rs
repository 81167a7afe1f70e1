//! What a checkout holds, beside what its revision does.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use anyy_names::{ENTRY_FILE, SkillName, SkillPath};
use anyy_store::{RevisionId, Store, Tree, TreeEntry};

use super::file::{DiskFile, read_entry};
use super::linked::{FileId, Linked};
use super::local::LocalRules;
use super::walk::Walk;
use crate::Profile;

/// What is in a skill's folder. Every file was read and hashed: sizes and times prove nothing.
#[derive(Debug)]
pub(crate) struct Checkout {
    pub(crate) root: PathBuf,
    pub(crate) presence: Presence,
    /// The revision's files, which the folder was compared with.
    pub(crate) expected: Tree,
    /// The folder as a revision would record it. An edited `.env` has its shipped entry.
    pub(crate) tree: Tree,
    /// The files of `tree`, but for an edited `.env` and those in `unedited`.
    pub(crate) files: BTreeMap<SkillPath, DiskFile>,
    /// The files that a [`Checkout::survey`] found as expected, and did not keep the bytes of.
    pub(crate) unedited: BTreeMap<SkillPath, FileId>,
    pub(crate) local: Vec<PathBuf>,
    /// What a tree cannot hold, and why.
    pub(crate) unstorable: Vec<(PathBuf, String)>,
    /// The folders that were listed, and the files of rules that were read in them.
    pub(super) consulted: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    Absent,
    Folder,
    /// A link or a file stands where the folder should be.
    Other,
}

impl Checkout {
    /// Compares the checkout of `name` with its current revision, if it has one.
    pub(crate) fn scan(profile: &Profile, store: &Store, name: &SkillName) -> crate::Result<Self> {
        Self::scan_only(profile, store, name, None)
    }

    /// [`Self::scan`], keeping the bytes of only the entry file and the edited ones. Holding the
    /// rest takes longer than hashing them, and a change seldom needs them.
    pub(crate) fn survey(
        profile: &Profile,
        store: &Store,
        name: &SkillName,
    ) -> crate::Result<Self> {
        let current = store.skill(name)?.state.in_force();
        let mut walk = Walk::of_skill(profile, store, name, profile.checkout(name), current)?;
        walk.keeps_unedited = false;
        Ok(walk.run(|_| ())?)
    }

    /// [`Self::scan`], looking at no path but `only` if that is given.
    pub(crate) fn scan_only(
        profile: &Profile,
        store: &Store,
        name: &SkillName,
        only: Option<&Path>,
    ) -> crate::Result<Self> {
        let current = store.skill(name)?.state.in_force();
        Self::scan_folder(profile, store, name, profile.checkout(name), current, only)
    }

    /// Compares `root` with `revision`, by the rules for `name`.
    pub(crate) fn scan_folder(
        profile: &Profile,
        store: &Store,
        name: &SkillName,
        root: PathBuf,
        revision: Option<RevisionId>,
        only: Option<&Path>,
    ) -> crate::Result<Self> {
        let mut walk = Walk::of_skill(profile, store, name, root, revision)?;
        walk.only = only;
        Ok(walk.run(|_| ())?)
    }

    /// Reads a folder that is no checkout. `sift` may drop files before they take up room.
    pub(crate) fn scan_loose(
        root: PathBuf,
        sift: impl FnOnce(&mut Vec<SkillPath>),
    ) -> io::Result<Self> {
        Walk::new(root, Presence::Folder, Tree::default(), LocalRules::default()).run(sift)
    }

    /// Refuses the skill `name` if its folder is missing, or is not a plain one.
    pub(crate) fn require_folder(self, name: &SkillName) -> crate::Result<Self> {
        match self.presence {
            Presence::Folder => Ok(self),
            _ => Err(crate::Error::NoCheckout { name: name.clone(), folder: self.root }),
        }
    }

    /// The entry file of `tree`, which is the one here unless it is `new`.
    pub(crate) fn entry_file_of<'a>(
        &'a self,
        tree: &Tree,
        new: Option<&'a [u8]>,
    ) -> Option<&'a [u8]> {
        new.or(self.entry_file()).filter(|_| tree.files.contains_key(ENTRY_FILE))
    }

    /// Whether a swap would have something of the user's to save or move aside.
    pub(crate) fn has_edits(&self) -> bool {
        self.presence == Presence::Other || self.needs_snapshot() || !self.unstorable.is_empty()
    }

    pub(crate) fn needs_snapshot(&self) -> bool {
        !self.tree.files.is_empty() && self.tree != self.expected
    }

    /// Whether the folder is there, and is exactly its revision.
    pub(crate) fn is_pristine(&self) -> bool {
        !self.tree.files.is_empty() && !self.has_edits()
    }

    /// The files that were added or changed.
    pub(crate) fn edited(&self) -> impl Iterator<Item = (&SkillPath, &DiskFile)> {
        self.files
            .iter()
            .filter(|(path, _)| self.tree.files.get(*path) != self.expected.files.get(*path))
    }

    /// Whether the folder has exactly this file.
    pub(crate) fn has(&self, path: &SkillPath, entry: &TreeEntry) -> bool {
        self.id_of(path).is_some() && self.tree.files.get(path) == Some(entry)
    }

    pub(super) fn id_of(&self, path: &SkillPath) -> Option<FileId> {
        self.files.get(path).map(|file| file.id).or_else(|| self.unedited.get(path).copied())
    }

    /// Takes the files that live on in another checkout to be as the revision has them.
    pub(super) fn disown(&mut self, linked: &Linked) {
        for (path, entry) in &self.expected.files {
            if self.id_of(path).is_some_and(|id| linked.contains(id)) {
                self.files.remove(path);
                self.tree.files.insert(path.clone(), *entry);
            }
        }
        // A shipped `.env` that has been edited since.
        self.local.retain(|path| {
            let file = fs_err::symlink_metadata(self.root.join(path));
            !file.is_ok_and(|it| linked.contains(FileId::of(&it)))
        });
    }

    /// The bytes of one of the folder's files. `None` if it must be read again, and has changed.
    pub(crate) fn bytes(&self, path: &SkillPath) -> io::Result<Option<Cow<'_, [u8]>>> {
        if !self.unedited.contains_key(path) {
            return Ok(self.files.get(path).map(|file| Cow::from(&file.bytes)));
        }
        let found = read_entry(&self.root.join(path))?;
        Ok(found.filter(|(entry, _)| self.has(path, entry)).map(|(_, file)| file.bytes.into()))
    }

    pub(crate) fn entry_file(&self) -> Option<&[u8]> {
        self.files.get(ENTRY_FILE).map(|file| &file.bytes[..])
    }

    /// The folders that must be writable for what no revision holds to be moved out.
    pub(super) fn folders_left(&self) -> BTreeSet<PathBuf> {
        let leaving = self.local.iter().chain(self.unstorable.iter().map(|(path, _)| path));
        let leaving = leaving.map(|path| self.root.join(path));
        let parents = leaving.clone().filter_map(|path| Some(path.parent()?.to_owned()));
        let folders = leaving.filter(|it| !it.is_symlink() && it.is_dir());
        folders.chain(parents).chain([self.root.clone()]).collect()
    }

    /// Why history cannot hold `path`, if that is so.
    pub(crate) fn why_unstorable(&self, path: &SkillPath) -> Option<&str> {
        let found = self.unstorable.iter().find(|(it, _)| Path::new(path.as_str()).starts_with(it));
        found.map(|(_, why)| why.as_str())
    }

    pub(crate) fn describe_unstorable(&self) -> Vec<String> {
        self.unstorable.iter().map(|(path, why)| format!("{} ({why})", path.display())).collect()
    }
}
