//! Deleting displaced checkouts that nobody has touched. That is nearly all of them, and it
//! needs no store, so it can go on while a change waits for its syncs.

use std::io;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use anyy_names::is_litter;
use anyy_store::{Store, Time, Tree};

use super::displaced::Displaced;
use super::file::read_entry;
use super::linked::{FileId, Linked};
use crate::Profile;

/// A change clears away this many files more than its first skill displaces, and at least all of
/// one operation's. So the backlog shrinks, and no small change pays for all of it.
const EXTRA_FILES: usize = 64;
/// What a folder costs to clear away, counted in files.
const FOLDER_COST: usize = 4;

/// A sweep under way. Dropping it waits for it, since the profile is about to be let go.
pub(crate) struct Sweep(Option<JoinHandle<Vec<Displaced>>>);

/// A folder, and the files that it had when it was displaced.
type Held = (PathBuf, Tree);

impl Sweep {
    /// Starts on the share of the backlog that falls to a change which displaces so many files.
    pub(crate) fn start(
        profile: &Profile,
        store: &Store,
        now: Time,
        files_displaced: usize,
    ) -> Self {
        let mut budget = EXTRA_FILES + files_displaced;
        let mut due = vec![];
        for displaced in Displaced::expired(profile, now) {
            let held = displaced.held(store).ok();
            let files = held.iter().flatten().map(|(_, tree)| tree.files.len()).sum::<usize>();
            due.push((displaced, held));
            budget = budget.saturating_sub(files + FOLDER_COST);
            if budget == 0 {
                break;
            }
        }
        // Without a thread, they wait for a later change.
        Self((!due.is_empty()).then(|| thread::Builder::new().spawn(|| run(due)).ok()).flatten())
    }

    /// Returns those that need a closer look.
    pub(crate) fn finish(&mut self) -> Vec<Displaced> {
        self.0.take().and_then(|thread| thread.join().ok()).unwrap_or_default()
    }
}

impl Drop for Sweep {
    fn drop(&mut self) {
        self.finish();
    }
}

/// Each comes with what history holds of it, if that could be read.
fn run(due: Vec<(Displaced, Option<Vec<Held>>)>) -> Vec<Displaced> {
    let touched = due.into_iter().filter(|(displaced, held)| {
        let linked = displaced.linked();
        let is_clean = |(root, tree): &Held| is_held(root, "", tree, &linked).unwrap_or(false);
        !(held.as_ref().is_some_and(|held| held.iter().all(is_clean)) && displaced.remove().is_ok())
    });
    touched.map(|(displaced, _)| displaced).collect()
}

/// Whether every file in `folder` is litter, is as `tree` has it, or lives on elsewhere.
fn is_held(folder: &Path, prefix: &str, tree: &Tree, linked: &Linked) -> io::Result<bool> {
    if prefix.is_empty() && !fs_err::symlink_metadata(folder)?.is_dir() {
        return Ok(false);
    }
    for entry in fs_err::read_dir(folder)? {
        let entry = entry?;
        let (name, metadata) = (entry.file_name(), entry.metadata()?);
        let name = name.to_string_lossy();
        let path = format!("{prefix}{name}");
        let is_held = match tree.files.get(&*path) {
            None if is_litter(&name) => true,
            _ if metadata.is_dir() => is_held(&entry.path(), &format!("{path}/"), tree, linked)?,
            Some(held) if metadata.is_file() => {
                linked.contains(FileId::of(&metadata))
                    || read_entry(&entry.path())?.is_some_and(|(it, _)| it == *held)
            }
            _ => false,
        };
        if !is_held {
            return Ok(false);
        }
    }
    Ok(true)
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_sweep_does_not_outlive_the_change_that_started_it() {
        let (done, news) = mpsc::channel();
        let sweep = Sweep(Some(thread::spawn(move || {
            thread::sleep(Duration::from_millis(100));
            done.send(()).map(|()| vec![]).unwrap()
        })));

        drop(sweep);

        assert_eq!(news.try_recv(), Ok(()));
    }
}
