//! Takes each step on a real profile and on the model, and compares what came of it.

use std::collections::BTreeSet;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::Arc;

use anyy_library::*;
use jiff::SignedDuration;
use tempfile::TempDir;

use crate::exports::Earlier;
use crate::files::{self, File, LINK, LITTER, Name, read_folder};
use crate::model::Model;
use crate::skill::{Change, Revision};
use crate::steps::{Command, Dice, Index, Step};

pub(crate) struct World {
    pub(crate) model: Model,
    pub(crate) dice: Dice,
    /// The ID of each of the model's operations.
    pub(crate) ids: Vec<OperationId>,
    pub(crate) exports: Vec<Earlier>,
    /// Each action and refusal that there has been.
    pub(crate) seen: BTreeSet<String>,
    resident: Option<Arc<Resident>>,
    old_index: [Vec<u8>; 2],
    moves: u32,
    root: TempDir,
}

impl World {
    pub(crate) fn new(seed: u64) -> Self {
        let (ids, exports, seen, resident, old_index, moves) = Default::default();
        let (model, dice, root) = (Model::new(), Dice::new(seed), TempDir::new().unwrap());
        Self { model, dice, ids, exports, seen, resident, old_index, moves, root }
    }

    /// A file beside the profiles.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub(crate) fn client_of(&self, profile: &str) -> Client {
        let actor = Actor { user: "u".into(), host: "h".into(), channel: Channel::Cli, via: None };
        let caller = Caller { clock: Some(self.model.now), ..Caller::new(actor, self.path("")) };
        Client::new(Profile::new(self.root.path(), profile).unwrap(), caller)
    }

    pub(crate) fn client(&self) -> Client {
        let alone = self.client_of(&format!("main-{}", self.moves));
        self.resident.as_ref().map_or(alone.clone(), |it| it.client(alone.caller().clone()))
    }

    pub(crate) fn in_profile(&self, path: &str) -> PathBuf {
        self.client().profile().root().join(path)
    }

    pub(crate) fn take(&mut self, step: &Step) {
        let operations = self.ids.len();
        match step {
            Step::Run(command) => self.run(command, false),
            Step::Repeat(command) => self.run(command, true),
            Step::Overtake(command, name, path, file) => self.overtake(command, name, path, file),
            Step::Write { name, path, file, in_place } => self.write(name, path, file, *in_place),
            Step::Delete(name, Some(path)) => {
                self.model.skill(name).folder.as_mut().unwrap().remove(path);
                fs_err::remove_file(self.in_profile(&format!("skills/{name}/{path}"))).unwrap();
            }
            Step::Delete(name, None) => {
                if self.model.skill(name).folder.take().is_some() {
                    fs_err::remove_dir_all(self.in_profile(&format!("skills/{name}"))).unwrap();
                }
            }
            Step::Wait { seconds } => {
                let now = self.model.now.timestamp() + SignedDuration::from_secs(*seconds);
                self.model.now = now.into();
                return;
            }
            &Step::Restart { index, moves, resident } => self.restart(index, moves, resident),
            Step::Repair { damage } => self.repair(*damage),
            Step::Export => self.check_exports(),
            &Step::Link(on) => {
                let (client, folder) = (self.client(), self.path("agent"));
                let linked = match on {
                    true => client.send(Link { folder, adopt: false }),
                    false => client.send(Unlink { folder }),
                };
                assert!(!linked.unwrap().unfinished);
                self.model.is_linked = on;
            }
        }
        // A change reloads by itself.
        if self.resident.is_some()
            && (self.ids.len() == operations || matches!(step, Step::Overtake(..)))
        {
            self.client().send(ReloadCatalog).unwrap();
        }
        // After a hand edit, that would only test the test.
        if !matches!(step, Step::Write { .. } | Step::Delete(..)) {
            self.check_folders();
        }
    }

    fn run(&mut self, command: &Command, is_repeated: bool) {
        let request = is_repeated.then(|| RequestId(format!("request {}", self.ids.len())));
        let client = self.client();
        let client = client.for_caller(Caller { request, ..client.caller().clone() });
        let send = self.prepare(&client, command);
        match (send(), self.model.after(command)) {
            (Err(error), Err(code)) => {
                assert_eq!(error.code(), code, "{error}");
                self.seen.insert(code.into());
            }
            (Ok(outcome), Ok((_, changes))) if command.is_dry_run() => {
                let actions = outcome.changes.iter().filter(|it| it.action != Effect::Unchanged);
                assert!(
                    actions.map(|it| it.action).eq(changes.iter().map(|it| Effect::Did(it.action)))
                );
            }
            (Ok(outcome), Ok((next, changes))) => {
                assert!(outcome.is_complete(), "{outcome:?}");
                assert_changes(&outcome.changes, &changes);
                assert_eq!(outcome.operation.is_some(), !changes.is_empty());
                self.ids.extend(outcome.operation);
                self.model = next;
                if is_repeated && outcome.operation.is_some() {
                    self.delete_inputs();
                    let again = send().unwrap();
                    assert_eq!(again.operation, outcome.operation);
                    assert_changes(&again.changes, &changes);
                }
            }
            (real, model) => panic!("anyy: {real:?}\nmodel: {:?}", model.map(|it| it.1)),
        }
        if self.model.skills.values().any(|it| !it.late.is_empty()) {
            self.take_in_rescues();
        }
    }

    /// The manual leaves open which later change saves a late edit, so the model is told.
    fn take_in_rescues(&mut self) {
        let known = self.ids.last().copied();
        let newest = |limit| self.client().send(AuditLog { limit, ..AuditLog::default() }).unwrap();
        if newest(Some(1)).operations.first().map(|it| it.id) == known {
            return;
        }
        for operation in newest(None).operations.iter().rev().skip(self.ids.len()) {
            let changes = Vec::from_iter(operation.changes.iter().map(|it| self.rescue(it)));
            assert_changes(&operation.changes, &changes);
            self.model.log(&changes);
            self.ids.push(operation.id);
        }
    }

    fn rescue(&mut self, change: &ChangeView) -> Change {
        let (client, target) = (self.client(), change.name.to_string());
        let number = change.snapshot_number.unwrap_or_else(|| panic!("unasked for: {change:?}"));
        let skill = self.model.skills.get_mut(target.as_str()).unwrap();
        let found = skill.late.iter().enumerate().find_map(|(index, (edit, folder))| {
            let path = folder.files.iter().find(|it| it.1 == edit).map(|it| it.0.clone());
            let revision = Some(Rev::Number(number));
            let viewed =
                client.send(View { target: target.clone(), path, revision, list_files: true });
            let viewed =
                viewed.ok().filter(|it| it.content.clone().into_bytes() == edit.bytes())?;
            Some((index, viewed.files))
        });
        let (index, paths) = found.unwrap_or_else(|| panic!("nobody edited: {change:?}"));
        let (_, mut snapshot) = skill.late.remove(index);
        // The folder has since lost its local files, and any that were purged.
        snapshot.files.retain(|path, _| paths.iter().any(|it| it.as_str() == path));
        Change { snapshot: Some(skill.add(snapshot)), ..skill.change(Action::Rescued) }
    }

    fn overtake(&mut self, command: &Command, name: Name, path: &str, file: &File) {
        let location = self.in_profile(&format!("skills/{name}/{path}"));
        let mut open = fs_err::OpenOptions::new().write(true).open(&location).unwrap();
        let (before, operations) = (self.model.skills[name].clone(), self.ids.len());
        self.run(command, false);
        open.set_len(0).and_then(|()| open.write_all(&file.bytes())).unwrap();

        if fs_err::read(location).is_ok_and(|it| it == file.bytes()) {
            self.model.skill(name).folder.as_mut().unwrap().insert(path.into(), file.clone());
        } else {
            let change = self.model.operations[operations].1.iter().find(|it| it.name == name);
            let change = change.unwrap();
            let (mut files, parent) = (before.sorted().files, before.state.in_force());
            files.insert(path.into(), file.clone());
            let saved = change.state.revision.filter(|_| change.action == Action::Saved);
            let parent = change.snapshot.or(saved).or(parent);
            let snapshot = Revision { files, parent, kind: Kind::Snapshot };
            self.model.skill(name).late.push((file.clone(), snapshot));
        }
    }

    fn write(&mut self, name: Name, path: &str, file: &File, in_place: bool) {
        let root = self.in_profile(&format!("skills/{name}"));
        let folder = self.model.skill(name).folder.get_or_insert_default();
        let (location, was_there) = (root.join(path), folder.contains_key(path));
        if path != LITTER {
            files::put(folder, path, file.clone());
        }
        if path == LINK || !(was_there && in_place) {
            let _ = fs_err::remove_dir_all(&location);
            location
                .ancestors()
                .for_each(|it| drop(it.starts_with(&root).then(|| fs_err::remove_file(it))));
            fs_err::create_dir_all(location.parent().unwrap()).unwrap();
        }
        if path == LINK {
            return fs_err::os::unix::fs::symlink("nowhere", location).unwrap();
        }
        fs_err::write(&location, file.bytes()).unwrap();
        let mode = if file.executable { 0o700 } else { 0o664 };
        fs_err::set_permissions(location, PermissionsExt::from_mode(mode)).unwrap();
    }

    fn restart(&mut self, index: Index, moves: bool, resident: bool) {
        self.resident = None;
        let paths = ["store/index.redb", "store/index.sums"].map(|it| self.in_profile(it));
        for (path, old) in paths.iter().zip(&mut self.old_index) {
            let Ok(new) = fs_err::read(path) else { continue };
            match index {
                Index::Intact => {}
                Index::Deleted => fs_err::remove_file(path).unwrap(),
                Index::Stale => fs_err::write(path, &old).unwrap(),
            }
            *old = new;
        }
        let from = self.in_profile("");
        if moves && from.exists() {
            self.moves += 1;
            fs_err::rename(from, self.in_profile("")).unwrap();
        }
        self.resident = resident.then(|| Resident::open(&self.client(), || ()).unwrap());
    }

    fn repair(&mut self, damage: Option<f64>) {
        let path = self.in_profile("store/log");
        if let (Some(fraction), Ok(mut log)) = (damage, fs_err::read(&path)) {
            let at = (log.len() as f64 * fraction) as usize;
            log[at] ^= (at % 255) as u8 + 1;
            fs_err::write(path, log).unwrap();
        }
        let faults = self.client().send(Repair::default()).unwrap().after.faults;
        assert!(faults.is_empty(), "{faults:?}");
        for skill in self.model.skills.values_mut().filter(|it| it.state.in_force().is_some()) {
            skill.folder = skill.folder.take().or_else(|| Some(skill.current().clone()));
        }
    }

    /// Every file is where the model has it: in a checkout, parked or kept.
    fn check_folders(&self) {
        let root = self.in_profile("");
        for (name, skill) in &self.model.skills {
            let [folder, parked, kept] =
                ["skills", "local", "kept"].map(|it| read_folder(&root.join(it).join(name)));
            assert_eq!(folder, skill.folder, "skills/{name}");
            assert_eq!(parked.unwrap_or_default(), skill.parked, "local/{name}");
            let kept = kept.into_iter().flatten();
            let kept = kept.map(|(path, file)| (path.split_once('/').unwrap().1.to_owned(), file));
            let mut both = [kept.collect(), skill.kept.clone()];
            both.iter_mut().for_each(|it| it.sort());
            assert_eq!(both[0], both[1], "kept/{name}");
        }
    }
}

impl Command {
    fn is_dry_run(&self) -> bool {
        matches!(self, Self::Install { dry_run: true, .. })
    }
}

#[track_caller]
pub(crate) fn assert_changes(real: &[ChangeView], model: &[Change]) {
    let real = real.iter().filter(|it| it.action != Effect::Unchanged);
    let real =
        real.map(|it| (it.name.as_str(), it.action, it.number, it.snapshot_number, it.enabled));
    let model = model.iter().map(|Change { name, action, state, snapshot }| {
        (*name, Effect::Did(*action), state.in_force(), *snapshot, !state.disabled)
    });
    assert_eq!(Vec::from_iter(real), Vec::from_iter(model));
}
