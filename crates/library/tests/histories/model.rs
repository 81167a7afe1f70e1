//! What the manual says that each command does, with no store, index or disk.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anyy_library::{Action, Kind, Rev, Time};

use crate::files::{self, ENTRY, ENV, File, Files, IGNORE, Name, description};
use crate::skill::{Change, Skill, State};
use crate::steps::{Command, LockLine, NAMES};

/// The error is a refusal's code.
pub(crate) type Answer<T> = Result<T, &'static str>;

#[derive(Clone)]
pub(crate) struct Model {
    pub(crate) now: Time,
    pub(crate) skills: BTreeMap<Name, Skill>,
    pub(crate) operations: Vec<(Time, Rc<[Change]>)>,
    pub(crate) is_linked: bool,
    /// Every content that history has had, marked as the store format says.
    marks: BTreeMap<Rc<str>, Mark>,
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Required,
    SnapshotOnly,
    Purged,
}

impl Model {
    pub(crate) fn new() -> Self {
        Self {
            now: "2027-01-05T09:00:00Z".parse().unwrap(),
            skills: NAMES.map(|name| (name, Skill { name, ..Skill::default() })).into(),
            operations: vec![],
            is_linked: false,
            marks: BTreeMap::new(),
        }
    }

    pub(crate) fn skill(&mut self, name: Name) -> &mut Skill {
        self.skills.get_mut(name).unwrap()
    }

    /// The model after a command, and the changes that it made. A refusal makes none.
    pub(crate) fn after(&self, command: &Command) -> Answer<(Self, Vec<Change>)> {
        let (mut next, mut changes) = (self.clone(), vec![]);
        match command {
            Command::Install { packages, force, .. } => {
                for (name, files) in packages {
                    changes.extend(next.install(name, files, *force)?);
                }
            }
            Command::Rollback(name, rev) => changes.extend(next.roll_back(name, rev.as_ref())?),
            Command::Uninstall(name) => {
                self.managed(name)?.state.in_force().ok_or("uninstalled")?;
                changes.push(next.skill(name).uninstall());
            }
            Command::Save(Some(name)) => changes.extend(next.save(name)?),
            Command::Save(None) => {
                let installed = self.skills.values().filter(|it| it.state.in_force().is_some());
                changes.extend(installed.filter_map(|it| next.save(it.name).ok()?));
            }
            Command::Enable(name, on) => changes.extend(next.known(name)?.set_enabled(*on)),
            Command::Protect(name, on) => changes.extend(next.known(name)?.set_protected(*on)),
            Command::Sync(lock) => {
                for line in lock {
                    self.require_source(line)?;
                    changes.extend(next.sync(line));
                }
            }
            Command::Edit(name, path, file) => changes = next.edit(name, path, file.as_ref())?,
            Command::Purge(name, path, rev) => {
                changes.extend(next.purge(name, path, rev.as_ref())?);
            }
        }
        next.log(&changes);
        Ok((next, changes))
    }

    pub(crate) fn log(&mut self, changes: &[Change]) {
        for Change { name, state, snapshot, .. } in changes {
            let made = [(*snapshot, Mark::SnapshotOnly), (state.in_force(), Mark::Required)];
            for (number, mark) in made.into_iter().filter_map(|it| Some((it.0?, it.1))) {
                for file in self.skills[name].revision(number).files.values() {
                    let known = self.marks.entry(file.text.clone()).or_insert(mark);
                    *known = if *known == Mark::Required { *known } else { mark };
                }
            }
        }
        self.operations.extend((!changes.is_empty()).then(|| (self.now, changes.into())));
    }

    pub(crate) fn is_stored(&self, text: &str) -> bool {
        self.marks.get(text).is_some_and(|it| *it != Mark::Purged)
    }

    /// The contents that an export holds.
    pub(crate) fn exported(&self, with_snapshots: bool) -> BTreeSet<Rc<str>> {
        let is_held = |it| it == Mark::Required || it == Mark::SnapshotOnly && with_snapshots;
        self.marks.iter().filter(|(_, mark)| is_held(**mark)).map(|it| it.0.clone()).collect()
    }

    /// How many operations count at `time`.
    pub(crate) fn position_at(&self, time: Time) -> usize {
        self.operations.iter().rposition(|(then, _)| *then <= time).map_or(0, |it| it + 1)
    }

    pub(crate) fn state_at(&self, name: Name, time: Time) -> State {
        let mut changes = self.operations[..self.position_at(time)].iter().flat_map(|it| &*it.1);
        changes.rfind(|it| it.name == name).map(|it| it.state).unwrap_or_default()
    }

    pub(crate) fn managed(&self, name: Name) -> Answer<&Skill> {
        match &self.skills[name] {
            skill if skill.state.revision.is_some() => Ok(skill),
            skill if skill.folder.is_some() => Err("not_managed"),
            _ => Err("no_such_skill"),
        }
    }

    pub(crate) fn resolve(&self, name: Name, rev: &Rev) -> Answer<u64> {
        let skill = self.managed(name)?;
        let number = match *rev {
            Rev::Current => return skill.state.in_force().ok_or("uninstalled"),
            Rev::Number(number) => Some(number).filter(|it| *it <= skill.revisions.len() as u64),
            Rev::At(time) => self.state_at(name, time).in_force(),
            Rev::Prefix(_) => unreachable!("the model has no IDs"),
        };
        number.ok_or("no_such_revision")
    }

    fn known(&mut self, name: Name) -> Answer<&mut Skill> {
        let was_named = self.operations.iter().flat_map(|it| &*it.1).any(|it| it.name == name);
        Some(self.skill(name)).filter(|it| was_named || it.folder.is_some()).ok_or("no_such_skill")
    }

    fn install(&mut self, name: Name, files: &Files, force: bool) -> Answer<Option<Change>> {
        let skill = self.skill(name);
        Ok(Some(match skill.state.in_force() {
            None if skill.folder.is_some() && !force => return Err("folder_in_the_way"),
            None => skill.put_new(Action::Installed, Kind::Install, files),
            Some(_) if skill.current() != files && !force => return Err("already_installed"),
            Some(_) if skill.current() != files => {
                skill.put_new(Action::Replaced, Kind::Install, files)
            }
            Some(_) if skill.is_pristine() => return Ok(None),
            Some(_) if skill.has_edits() && !force => return Err("has_edits"),
            Some(current) => skill.put_stored(Action::Reset, current),
        }))
    }

    fn roll_back(&mut self, name: Name, rev: Option<&Rev>) -> Answer<Option<Change>> {
        let skill = self.managed(name)?;
        let last = skill.state.revision.unwrap();
        let number = match rev {
            None | Some(Rev::Current) if skill.state.removed => last,
            None => skill.revision(last).parent.ok_or("no_previous_revision")?,
            Some(rev) => self.resolve(name, rev)?,
        };
        let action = match skill.state.in_force() {
            None => Action::Restored,
            Some(current) if current != number => Action::RolledBack,
            Some(_) if skill.is_pristine() => return Ok(None),
            Some(_) => Action::Reset,
        };
        let (files, on_disk) = (&skill.revision(number).files, skill.sorted().files);
        // The snapshot stores a purged file again if the user has written it again.
        if !files.iter().all(|(path, it)| self.is_stored(&it.text) || on_disk.get(path) == Some(it))
        {
            return Err("purged_content");
        }
        description(files).ok_or("unusable_revision")?;
        Ok(Some(self.skill(name).put_stored(action, number)))
    }

    fn save(&mut self, name: Name) -> Answer<Option<Change>> {
        if self.skills[name].folder.is_none() {
            return Err(if self.managed(name)?.state.removed {
                "uninstalled"
            } else {
                "no_checkout"
            });
        }
        let skill = self.skill(name);
        let files = skill.sorted().files;
        description(&files).ok_or("unusable_edits")?;
        Ok((files != *skill.current()).then(|| skill.save()))
    }

    fn edit(&mut self, name: Name, path: &str, file: Option<&File>) -> Answer<Vec<Change>> {
        let skill = &self.skills[name];
        let is_created = skill.state.in_force().is_none() && path == ENTRY && file.is_some();
        if skill.state.protected {
            return Err("protected");
        } else if skill.state.in_force().is_none() && skill.folder.is_some() {
            return Err("not_managed");
        } else if !is_created {
            self.managed(name)?.state.in_force().ok_or("uninstalled")?;
            skill.folder.as_ref().ok_or("no_checkout")?;
        }
        let before = skill.sorted().files;
        // A shipped file that was deleted by hand is shipped no longer, once that is saved.
        if [ENV, IGNORE].contains(&path) || !before.contains_key(path) && skill.is_local(path) {
            return Err("local_file");
        }
        let mut files = before.clone();
        match file {
            Some(file) => files::put(&mut files, path, file.clone()),
            None => drop(files.remove(path).ok_or("no_such_file")?),
        }
        if before.keys().any(|it| it != path && !files.contains_key(it)) {
            return Err("paths_collide");
        }
        files.get(ENTRY).ok_or("no_entry_file")?;
        description(&files).ok_or("unclosed_frontmatter")?;
        let saved = self.save(name).ok().flatten();
        let edited = self.skill(name).put_new(Action::Edited, Kind::Edit, &files);
        Ok(saved.into_iter().chain([edited]).collect())
    }

    fn require_source(&self, line: &LockLine) -> Answer<()> {
        let Some(files) = line.files.as_ref().filter(|_| !line.is_supplied) else { return Ok(()) };
        let is_stored = self.skills[line.name].revisions.iter().any(|it| it.files == *files)
            && files.values().all(|it| self.is_stored(&it.text));
        is_stored.then_some(()).ok_or("tree_not_found")
    }

    fn sync(&mut self, line: &LockLine) -> Vec<Change> {
        let skill = self.skill(line.name);
        let State { revision, removed, .. } = skill.state;
        let same = revision.filter(|it| Some(&skill.revision(*it).files) == line.files.as_ref());
        let change = match (&line.files, same) {
            (None, _) if revision.is_none() => return vec![],
            (None, _) => (!removed || skill.folder.is_some()).then(|| skill.uninstall()),
            (Some(files), None) => Some(skill.put_new(Action::Synced, Kind::Sync, files)),
            (_, Some(last)) if removed => Some(skill.put_stored(Action::Restored, last)),
            (_, Some(last)) => {
                (!skill.is_pristine()).then(|| skill.put_stored(Action::Reset, last))
            }
        };
        let switches = [skill.set_enabled(line.enabled), skill.set_protected(line.protected)];
        change.into_iter().chain(switches.into_iter().flatten()).collect()
    }

    fn purge(&mut self, name: Name, path: &str, rev: Option<&Rev>) -> Answer<Option<Change>> {
        let skill = self.managed(name)?;
        let version = |files: &Files| files.get(path).map(|it| it.text.clone());
        let current = version(skill.current());
        let mut chosen: BTreeSet<Rc<str>> = match rev {
            Some(rev) => {
                version(&skill.revision(self.resolve(name, rev)?).files).into_iter().collect()
            }
            None => {
                let all = skill.revisions.iter().map(|it| &**it);
                let all = all.chain(skill.late.iter().map(|it| &it.1));
                all.filter_map(|it| version(&it.files))
                    .filter(|it| current.as_ref() != Some(it))
                    .collect()
            }
        };
        if chosen.is_empty() {
            chosen.insert(current.filter(|_| rev.is_none()).ok_or("no_such_file")?);
        }
        chosen.retain(|text| self.marks.get(text) != Some(&Mark::Purged));
        let is_chosen = |file: &File| chosen.contains(&file.text);
        if self.skills.values().flat_map(|it| it.current().values()).any(is_chosen) {
            return Err("content_in_use");
        }
        for (_, mark) in self.marks.iter_mut().filter(|(text, _)| chosen.contains(*text)) {
            *mark = Mark::Purged;
        }
        for skill in self.skills.values_mut() {
            skill.late.retain(|(edit, _)| !is_chosen(edit));
        }
        Ok((!chosen.is_empty()).then(|| self.skills[name].change(Action::Purged)))
    }
}

impl Skill {
    fn set_enabled(&mut self, on: bool) -> Option<Change> {
        let was_on = !std::mem::replace(&mut self.state.disabled, !on);
        (was_on != on).then(|| self.change(if on { Action::Enabled } else { Action::Disabled }))
    }

    fn set_protected(&mut self, on: bool) -> Option<Change> {
        let was_on = std::mem::replace(&mut self.state.protected, on);
        (was_on != on)
            .then(|| self.change(if on { Action::Protected } else { Action::Unprotected }))
    }
}
