//! One name in the model: its history and its folder, as `docs/hand-edits.md` describes them.

use std::collections::BTreeSet;
use std::rc::Rc;

use anyy_library::{Action, Kind};

use crate::files::{ENV, File, Files, IGNORE, LINK, Name};

#[derive(Clone, Default)]
pub(crate) struct Skill {
    pub(crate) name: Name,
    pub(crate) state: State,
    pub(crate) revisions: Vec<Rc<Revision>>,
    pub(crate) folder: Option<Files>,
    /// The local files that wait in `local/`.
    pub(crate) parked: Files,
    /// What was moved to `kept/`.
    pub(crate) kept: Vec<(String, File)>,
    /// The files that a change found to be ignored, or to be an edit of a shipped `.env`.
    pub(crate) stays_local: BTreeSet<String>,
    /// Replaced folders with a late edit, as the snapshots that they are to become.
    pub(crate) late: Vec<(File, Revision)>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct State {
    pub(crate) revision: Option<u64>,
    pub(crate) removed: bool,
    pub(crate) disabled: bool,
    pub(crate) protected: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Revision {
    pub(crate) files: Files,
    pub(crate) parent: Option<u64>,
    pub(crate) kind: Kind,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    pub(crate) name: Name,
    pub(crate) action: Action,
    pub(crate) state: State,
    pub(crate) snapshot: Option<u64>,
}

/// What is in a folder.
#[derive(Default)]
pub(crate) struct Sorted {
    /// As a revision would record them.
    pub(crate) files: Files,
    pub(crate) local: Files,
    pub(crate) links: Files,
}

impl State {
    pub(crate) fn in_force(self) -> Option<u64> {
        self.revision.filter(|_| !self.removed)
    }
}

impl Skill {
    pub(crate) fn revision(&self, number: u64) -> &Revision {
        &self.revisions[number as usize - 1]
    }

    /// The files of the revision in force, if any.
    pub(crate) fn current(&self) -> &Files {
        self.state.in_force().map_or(const { &Files::new() }, |it| &self.revision(it).files)
    }

    /// Whether a file at `path` is local, unless the revision ships it.
    pub(crate) fn is_local(&self, path: &str) -> bool {
        let ignores_logs = |files: &Files| files.get(IGNORE).is_some_and(|it| &*it.text == "*.log");
        path == ENV
            || path.starts_with("node_modules/")
            || path.ends_with(".log")
                && self.folder.iter().chain([self.current()]).any(ignores_logs)
            || self.stays_local.contains(path)
    }

    pub(crate) fn sorted(&self) -> Sorted {
        let (mut sorted, current) = (Sorted::default(), self.current());
        for (path, file) in self.folder.iter().flatten() {
            let place = match current.get(path) {
                _ if path == LINK => &mut sorted.links,
                Some(shipped) if path == ENV && shipped != file => {
                    sorted.files.insert(path.clone(), shipped.clone());
                    &mut sorted.local
                }
                None if self.is_local(path) => &mut sorted.local,
                _ => &mut sorted.files,
            };
            place.insert(path.clone(), file.clone());
        }
        sorted
    }

    /// Whether a replacement would have something to save or move aside.
    pub(crate) fn has_edits(&self) -> bool {
        let Sorted { files, links, .. } = self.sorted();
        !links.is_empty() || !files.is_empty() && files != *self.current()
    }

    pub(crate) fn is_pristine(&self) -> bool {
        !self.has_edits() && !self.sorted().files.is_empty()
    }

    pub(crate) fn change(&self, action: Action) -> Change {
        Change { name: self.name, action, state: self.state, snapshot: None }
    }

    pub(crate) fn add(&mut self, revision: Revision) -> u64 {
        self.revisions.push(revision.into());
        self.revisions.len() as u64
    }

    /// Replaces the folder with a new revision.
    pub(crate) fn put_new(&mut self, action: Action, kind: Kind, files: &Files) -> Change {
        let (snapshot, local) = self.take_folder();
        let number = self.add(Revision { files: files.clone(), parent: self.state.revision, kind });
        self.check_out(number, local);
        Change { snapshot, ..self.change(action) }
    }

    /// Replaces the folder with a revision that the skill has.
    pub(crate) fn put_stored(&mut self, action: Action, number: u64) -> Change {
        let (snapshot, local) = self.take_folder();
        self.check_out(number, local);
        Change { snapshot, ..self.change(action) }
    }

    pub(crate) fn uninstall(&mut self) -> Change {
        let (snapshot, local) = self.take_folder();
        carry(local, &mut self.parked, &mut self.kept);
        self.state.removed = true;
        Change { snapshot, ..self.change(Action::Uninstalled) }
    }

    pub(crate) fn save(&mut self) -> Change {
        let Sorted { files, local, .. } = self.sorted();
        self.remember(&local);
        let number = self.add(Revision { files, parent: self.state.revision, kind: Kind::Save });
        self.state = State { revision: Some(number), removed: false, ..self.state };
        self.unpark();
        self.change(Action::Saved)
    }

    /// Returns the snapshot of its edits, and its local files.
    fn take_folder(&mut self) -> (Option<u64>, Files) {
        let Sorted { files, local, links } = self.sorted();
        self.remember(&local);
        self.kept.extend(links);
        self.folder = None;
        let is_edited = !files.is_empty() && files != *self.current();
        let snapshot = Revision { files, parent: self.state.in_force(), kind: Kind::Snapshot };
        (is_edited.then(|| self.add(snapshot)), local)
    }

    fn remember(&mut self, local: &Files) {
        let ships_env = self.current().contains_key(ENV);
        let lasting = local.keys().filter(|it| it.ends_with(".log") || *it == ENV && ships_env);
        self.stays_local.extend(lasting.cloned());
    }

    fn check_out(&mut self, number: u64, local: Files) {
        self.state = State { revision: Some(number), removed: false, ..self.state };
        let mut folder = self.current().clone();
        let has_own_env = local.contains_key(ENV) || self.parked.contains_key(ENV);
        if has_own_env && self.stays_local.contains(ENV) {
            folder.remove(ENV);
        }
        carry(local, &mut folder, &mut self.kept);
        self.folder = Some(folder);
        self.unpark();
    }

    fn unpark(&mut self) {
        carry(std::mem::take(&mut self.parked), self.folder.as_mut().unwrap(), &mut self.kept);
    }
}

/// Moves local files, and keeps those whose place is taken.
fn carry(local: Files, to: &mut Files, kept: &mut Vec<(String, File)>) {
    for (path, file) in local {
        match to.contains_key(&path) {
            true => kept.push((path, file)),
            false => drop(to.insert(path, file)),
        }
    }
}
