//! Going through a checkout, and sorting what is in it.

use std::fs::FileType;
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use anyy_names::{Layout, LayoutError, SkillName, SkillPath, is_litter};
use anyy_store::{RevisionId, Store, Tree, TreeEntry, disk};

use super::file::{read, read_entry};
use super::local::{IGNORE_FILE, LocalRules, is_env_file};
use super::{Checkout, Presence};
use crate::{Profile, parallel};

pub(super) struct Walk<'a> {
    checkout: Checkout,
    rules: LocalRules,
    /// If given, no other path is looked at.
    pub(super) only: Option<&'a Path>,
    pub(super) keeps_unedited: bool,
    candidates: Vec<SkillPath>,
}

impl Walk<'_> {
    pub(super) fn new(
        root: PathBuf,
        presence: Presence,
        expected: Tree,
        rules: LocalRules,
    ) -> Self {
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

    pub(super) fn of_skill(
        profile: &Profile,
        store: &Store,
        name: &SkillName,
        root: PathBuf,
        revision: Option<RevisionId>,
    ) -> crate::Result<Self> {
        let expected = match revision.map(|id| store.tree_of(id)) {
            // With its tree lost, all of the checkout counts as edits, and so is saved.
            Some(Err(error)) if error.is_lost() => Tree::default(),
            None => Tree::default(),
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

    pub(super) fn run(mut self, sift: impl FnOnce(&mut Vec<SkillPath>)) -> io::Result<Checkout> {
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
