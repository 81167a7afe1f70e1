//! Validating packages, and judging what installing one would do.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use anyy_names::SkillName;
use anyy_package::Package;
use anyy_store::{Action, Store, Tree, TreeId};

use crate::checkout::{Checkout, Presence};
use crate::{Client, Error, Label, Notice, Result, news, parallel, source};

/// Past this much content, packages are read a second time rather than held in memory.
const HELD_BYTES: u64 = 20 << 20;
/// Opening a package is about as much work as reading so many files.
const FILES_LIKE_A_PACKAGE: usize = 16;
/// Each may hold a package of the largest size, both packed and unpacked.
const MAX_CHECKING_THREADS: usize = 2;

/// A package that has passed validation.
pub(crate) struct Checked<'a> {
    pub(super) path: &'a Path,
    pub(crate) name: SkillName,
    pub(super) tree: Tree,
    pub(super) tree_id: TreeId,
    pub(super) sha256: [u8; 32],
    notices: Vec<Notice>,
    held: Option<Package>,
}

/// Validates every package before anything is touched, and names each one that is refused.
pub(super) fn check_all<'a>(client: &Client, paths: &'a [PathBuf]) -> Result<Vec<Checked<'a>>> {
    let (done, total_bytes) = (AtomicUsize::new(0), AtomicU64::new(0));
    let threads = parallel::threads_for(paths.len() * FILES_LIKE_A_PACKAGE);
    // What is no package at all ends the search, which might next wait on a pipe.
    let has_ended = AtomicBool::new(false);
    let wanted = paths.iter().take_while(|_| !has_ended.load(Relaxed));
    let opened = parallel::map(wanted, threads.min(MAX_CHECKING_THREADS), |path| {
        client.progress("Checking", done.fetch_add(1, Relaxed), paths.len());
        let mut package = Checked::open(client, path).inspect_err(|error| {
            has_ended.fetch_or(!matches!(error, Error::Package { .. }), Relaxed);
        })?;
        let bytes = package.tree.size();
        // A pipe cannot be read twice.
        if total_bytes.fetch_add(bytes, Relaxed) + bytes > HELD_BYTES
            && client.locate(path).is_file()
        {
            package.held = None;
        }
        Ok(package)
    });
    let mut checked: Vec<Checked<'a>> = vec![];
    let mut by_name = HashMap::new();
    let mut refusals = vec![];
    for (path, opened) in paths.iter().zip(opened) {
        let package = match opened {
            Ok(package) => package,
            Err(refusal @ Error::Package { .. }) => {
                refusals.push(refusal);
                continue;
            }
            Err(error) => return Err(error),
        };
        let first = *by_name.entry(package.name.clone()).or_insert(checked.len());
        match checked.get(first) {
            None => checked.push(package),
            Some(first) if first.tree_id == package.tree_id => {}
            Some(first) => {
                let (first, second) = (first.path.to_owned(), path.clone());
                refusals.push(Error::SameNameTwice { name: package.name, first, second });
            }
        }
    }
    let mut refusals = refusals.into_iter();
    match refusals.next() {
        None => Ok(checked),
        Some(Error::Package { path, source, .. }) => {
            Err(Error::Package { path, source, others: refusals.collect() })
        }
        Some(error) => Err(error),
    }
}

impl<'a> Checked<'a> {
    pub(crate) fn open(client: &Client, path: &'a Path) -> Result<Self> {
        let package = source::open(client, path)?;
        let tree = source::tree(&package);
        let notices = package.notices.iter();
        let notices = notices.map(|it| Notice::new(it.code(), format!("{}: {it}", path.display())));
        Ok(Self {
            path,
            name: package.frontmatter.name.clone(),
            tree_id: tree.id(),
            tree,
            sha256: package.sha256,
            notices: notices.collect(),
            held: Some(package),
        })
    }

    /// Reads the package again, unless it is held.
    pub(super) fn take_package(&mut self, client: &Client) -> Result<Package> {
        let package = self.held.take().map_or_else(|| source::open(client, self.path), Ok)?;
        if package.sha256 != self.sha256 {
            return Err(Error::PackageChanged(self.path.to_owned()));
        }
        Ok(package)
    }

    /// What to tell of doing what [`Self::decide`] gave.
    pub(super) fn take_notices(
        &mut self,
        client: &Client,
        store: &Store,
        action: Option<Action>,
        old: &Checkout,
    ) -> Result<Vec<Notice>> {
        let mut notices = std::mem::take(&mut self.notices);
        notices.extend(Notice::if_disabled(&self.name, store.skill(&self.name)?.state));
        if action == Some(Action::Replaced) {
            let package = self.take_package(client)?;
            notices.extend(news::notices(store, old, &self.name, &package.files, &self.tree));
            self.held = Some(package);
        }
        Ok(notices)
    }

    /// What installing would do, if anything, and the checkout that it would do it to.
    pub(super) fn decide(
        &self,
        client: &Client,
        store: &Store,
        force: bool,
    ) -> Result<(Option<Action>, Checkout)> {
        let name = self.name.clone();
        let old = Checkout::survey(&client.profile, store, &name)?;
        let Some(id) = store.skill(&name)?.state.in_force() else {
            if old.presence != Presence::Absent && !force {
                return Err(Error::InTheWay { name, folder: old.root });
            }
            return Ok((Some(Action::Installed), old));
        };
        let current = store.revision(id)?;
        let action = if current.tree != self.tree_id {
            if !force {
                let current = Label { id, number: current.number };
                return Err(Error::AlreadyInstalled {
                    name,
                    current,
                    package: self.path.to_owned(),
                });
            }
            Some(Action::Replaced)
        } else if old.has_edits() && !force {
            return Err(Error::WouldReplaceEdits(name));
        } else {
            let is_intact = || self.tree.files.values().all(|file| store.blob(file.blob).is_ok());
            (!old.is_pristine() || !is_intact()).then_some(Action::Reset)
        };
        Ok((action, old))
    }
}
