//! Reading a checkout, and sorting what is in it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{FileType, Metadata};
use std::io::{self, Read};
use std::ops::Bound;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyy_names::{
    ENTRY_FILE, Layout, LayoutError, MAX_CONTENT_BYTES, SkillName, SkillPath, is_litter,
};
use anyy_store::{RevisionId, Store, StoreError, Time, Tree, TreeEntry, disk};
use fs_err::os::unix::fs::OpenOptionsExt;
use rustix::fs::OFlags;

use super::linked::{FileId, Linked};
use super::local::{IGNORE_FILE, LocalRules, is_env_file};
use crate::{Profile, parallel};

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

#[derive(Debug)]
pub(crate) struct DiskFile {
    pub(crate) bytes: Vec<u8>,
    pub(crate) modified: Time,
    id: FileId,
}

struct Walk<'a> {
    checkout: Checkout,
    rules: LocalRules,
    only: Option<&'a Path>,
    keeps_unedited: bool,
    candidates: Vec<SkillPath>,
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
        let walk = Walk::of_skill(profile, store, name, profile.checkout(name), current)?;
        Ok(Walk { keeps_unedited: false, ..walk }.run(|_| ())?)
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
        Ok(Walk { only, ..Walk::of_skill(profile, store, name, root, revision)? }.run(|_| ())?)
    }

    /// Reads a folder that is no checkout. `sift` may drop files before they take up room.
    pub(crate) fn scan_loose(
        root: PathBuf,
        sift: impl FnOnce(&mut Vec<SkillPath>),
    ) -> io::Result<Self> {
        Walk::new(root, Presence::Folder, Tree::default(), LocalRules::default()).run(sift)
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

    /// Why history cannot hold `path`, if that is so.
    pub(crate) fn why_unstorable(&self, path: &SkillPath) -> Option<&str> {
        let found = self.unstorable.iter().find(|(it, _)| Path::new(path.as_str()).starts_with(it));
        found.map(|(_, why)| why.as_str())
    }

    pub(crate) fn describe_unstorable(&self) -> Vec<String> {
        self.unstorable.iter().map(|(path, why)| format!("{} ({why})", path.display())).collect()
    }
}

impl Walk<'_> {
    fn new(root: PathBuf, presence: Presence, expected: Tree, rules: LocalRules) -> Self {
        let (tree, files, unedited, local, unstorable, consulted) = Default::default();
        let checkout = Checkout {
            root,
            presence,
            expected,
            tree,
            files,
            unedited,
            local,
            unstorable,
            consulted,
        };
        Self { checkout, rules, only: None, keeps_unedited: true, candidates: vec![] }
    }

    fn of_skill(
        profile: &Profile,
        store: &Store,
        name: &SkillName,
        root: PathBuf,
        revision: Option<RevisionId>,
    ) -> crate::Result<Self> {
        let expected = match revision.map(|id| store.tree_of(id)) {
            // With its tree lost, all of the checkout counts as edits, and so is saved.
            None | Some(Err(StoreError::Missing(_) | StoreError::Damaged(_))) => Tree::default(),
            Some(tree) => tree?,
        };
        let presence = match disk::if_found(fs_err::symlink_metadata(&root))? {
            None => Presence::Absent,
            Some(metadata) if metadata.is_dir() => Presence::Folder,
            Some(_) => Presence::Other,
        };
        let rules = LocalRules::load(profile, store, name, &expected)?;
        Ok(Self::new(root, presence, expected, rules))
    }

    fn run(mut self, sift: impl FnOnce(&mut Vec<SkillPath>)) -> io::Result<Checkout> {
        if self.checkout.presence == Presence::Folder {
            self.folder(Path::new(""), false)?;
            sift(&mut self.candidates);
            self.read_candidates()?;
        }
        Ok(self.checkout)
    }

    /// With `is_local`, all in the folder is local but for the paths of the revision.
    fn folder(&mut self, folder: &Path, is_local: bool) -> io::Result<()> {
        let mut entries = vec![];
        let listing = disk::if_found(fs_err::read_dir(self.checkout.root.join(folder)))?;
        for entry in listing.into_iter().flatten() {
            let entry = entry?;
            entries
                .extend(disk::if_found(entry.file_type())?.map(|kind| (entry.file_name(), kind)));
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        let has_rules = entries.iter().any(|(name, kind)| name == IGNORE_FILE && kind.is_file());
        self.checkout.consulted.push(folder.to_owned());
        self.checkout.consulted.extend(has_rules.then(|| folder.join(IGNORE_FILE)));
        let rules = self.checkout.root.join(folder).join(IGNORE_FILE);
        let rules = if has_rules { read(&rules)? } else { None };
        self.rules.enter(folder, rules.as_ref().map(|(bytes, _)| &bytes[..]))?;
        for (name, kind) in entries {
            let path = folder.join(name);
            if self.only.is_none_or(|only| only.starts_with(&path)) {
                self.entry(path, kind, is_local)?;
            }
        }
        self.rules.leave();
        Ok(())
    }

    fn entry(&mut self, path: PathBuf, kind: FileType, in_local: bool) -> io::Result<()> {
        let parsed = match path.to_str().map(str::parse::<SkillPath>) {
            Some(parsed) => parsed.map_err(|why| format!("its path {why}")),
            None => Err("its name is not UTF-8".to_owned()),
        };
        let shipped = &self.checkout.expected.files;
        if let Ok(parsed) = &parsed {
            if let Some(&entry) = shipped.get(parsed)
                && is_env_file(parsed.file_name())
            {
                self.shipped_env_file(parsed.clone(), entry);
                return Ok(());
            } else if kind.is_file() && (parsed.is_entry_file() || shipped.contains_key(parsed)) {
                self.candidates.push(parsed.clone());
                return Ok(());
            }
        }
        let holds_shipped = kind.is_dir() && parsed.as_ref().is_ok_and(|it| self.holds_shipped(it));
        if !holds_shipped && is_litter(&path.file_name().unwrap_or_default().to_string_lossy()) {
            return Ok(());
        }
        let is_local = self.rules.is_local(&path, kind.is_dir(), in_local);
        match parsed {
            _ if holds_shipped => self.folder(&path, is_local)?,
            _ if is_local => self.checkout.local.push(path),
            Err(why) => self.checkout.unstorable.push((path, why)),
            Ok(_) if kind.is_dir() => self.folder(&path, false)?,
            Ok(parsed) if kind.is_file() => self.candidates.push(parsed),
            Ok(_) if kind.is_symlink() => self.checkout.unstorable.push((path, "a link".into())),
            Ok(_) => self.checkout.unstorable.push((path, "a special file".into())),
        }
        Ok(())
    }

    fn holds_shipped(&self, folder: &SkillPath) -> bool {
        let prefix = format!("{folder}/");
        let from = (Bound::Included(prefix.as_str()), Bound::Unbounded);
        let mut below = self.checkout.expected.files.range::<str, _>(from);
        below.next().is_some_and(|(path, _)| path.as_str().starts_with(&prefix))
    }

    /// The tree keeps the shipped text either way, so that an edit never reaches history. This
    /// one read decides both, or an edit made between two reads could slip in.
    fn shipped_env_file(&mut self, path: SkillPath, shipped: TreeEntry) {
        let location = self.checkout.root.join(&path);
        let is_file = fs_err::symlink_metadata(&location).is_ok_and(|it| it.is_file());
        match is_file.then(|| read_entry(&location).ok()?).flatten() {
            Some((entry, file)) if entry == shipped => {
                drop(self.checkout.files.insert(path.clone(), file))
            }
            _ => self.checkout.local.push(path.as_str().into()),
        }
        self.checkout.tree.files.insert(path, shipped);
    }

    /// Where not all fit the limits, the entry file goes first, then the revision's own paths,
    /// then the smallest. A file that cannot fit is not read.
    fn read_candidates(&mut self) -> io::Result<()> {
        let checkout = &mut self.checkout;
        let mut layout = Layout::default();
        for (path, entry) in &checkout.tree.files {
            let _ = layout.add(path, entry.size);
        }
        let mut queue = vec![];
        for path in self.candidates.drain(..) {
            if let Some(found) =
                disk::if_found(fs_err::symlink_metadata(checkout.root.join(&path)))?
            {
                let rank = (!path.is_entry_file(), !checkout.expected.files.contains_key(&path));
                queue.push((rank, found.len(), path));
            }
        }
        queue.sort_unstable();
        let mut room = layout.room();
        let mut fitting = vec![];
        for (_, size, path) in queue {
            match room.checked_sub(size) {
                Some(rest) => {
                    room = rest;
                    fitting.push((path, size));
                }
                None => checkout
                    .unstorable
                    .push((path.as_str().into(), LayoutError::TooLarge.to_string())),
            }
        }
        let threads = parallel::threads_for_files(fitting.iter().map(|(_, size)| *size));
        let found = parallel::map(&fitting, threads, |(path, _)| {
            Ok::<_, io::Error>(read_entry(&checkout.root.join(path))?.map(|(entry, file)| {
                let is_needed = self.keeps_unedited
                    || path.is_entry_file()
                    || checkout.expected.files.get(path) != Some(&entry);
                (entry, file.id, is_needed.then_some(file))
            }))
        });
        for ((path, _), found) in fitting.into_iter().zip(found) {
            let Some((entry, id, file)) = found? else { continue };
            // Not the size that it was chosen by: a file that is being written may have grown.
            match layout.add(&path, entry.size) {
                Ok(()) => {
                    checkout.tree.files.insert(path.clone(), entry);
                    match file {
                        Some(file) => drop(checkout.files.insert(path, file)),
                        None => drop(checkout.unedited.insert(path, id)),
                    }
                }
                Err(why) => checkout.unstorable.push((path.as_str().into(), why.to_string())),
            }
        }
        Ok(())
    }
}

/// At most one byte more than any skill may hold. `None` if the file has just gone.
fn read(path: &Path) -> io::Result<Option<(Vec<u8>, Metadata)>> {
    // It was a plain file a moment ago. If it no longer is, neither follow it nor wait on it.
    let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
    let file = fs_err::OpenOptions::new().read(true).custom_flags(flags).open(path);
    let Some(file) = disk::if_found(file)? else { return Ok(None) };
    let metadata = file.metadata()?;
    let mut bytes = Vec::with_capacity(metadata.len().min(MAX_CONTENT_BYTES) as usize + 1);
    // One call that has room for more and yields just that length has met the end.
    let first = rustix::io::read(&file, rustix::buffer::spare_capacity(&mut bytes));
    if first.map(|len| len as u64) != Ok(metadata.len()) {
        file.take((MAX_CONTENT_BYTES + 1).saturating_sub(bytes.len() as u64))
            .read_to_end(&mut bytes)?;
    }
    Ok(Some((bytes, metadata)))
}

/// A file as a tree would record it. `None` if it has just gone.
pub(super) fn read_entry(path: &Path) -> io::Result<Option<(TreeEntry, DiskFile)>> {
    let Some((bytes, metadata)) = read(path)? else { return Ok(None) };
    let modified = jiff::Timestamp::new(metadata.mtime(), metadata.mtime_nsec() as i32);
    let modified = modified.unwrap_or_default().into();
    let entry = TreeEntry::of(&bytes, metadata.mode() & 0o100 != 0);
    Ok(Some((entry, DiskFile { bytes, modified, id: FileId::of(&metadata) })))
}
