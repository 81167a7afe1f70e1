//! What can happen to a profile, and how it is drawn at random. Names, paths and contents are
//! few, so that they meet often.

use anyy_library::{Rev, Time};
use fastrand::Rng;
use jiff::SignedDuration;

use crate::files::{self, ENTRY, ENV, File, Files, IGNORE, LINK, LITTER, Name, description};
use crate::model::Model;
use crate::skill::Skill;

pub(crate) const NAMES: [Name; 3] = ["a", "a-b", "c"];
const PLAIN_PATHS: [&str; 6] = [ENTRY, "run.sh", "docs", "docs/é.md", "docs/x/y z", IGNORE];
/// These are the user's own, unless a revision ships them or nothing ignores them.
const LOCAL_PATHS: [&str; 5] = [ENV, "1.log", "2.log", "node_modules/a", "node_modules/b"];

#[derive(Debug)]
pub(crate) enum Step {
    Run(Command),
    /// The request is sent twice with one ID, as after a dropped connection.
    Repeat(Command),
    /// A program opens a file before the command, and writes to it afterwards.
    Overtake(Command, Name, String, File),
    Write {
        name: Name,
        path: String,
        file: File,
        in_place: bool,
    },
    /// With no path, the whole folder.
    Delete(Name, Option<String>),
    Wait {
        seconds: i64,
    },
    Restart {
        index: Index,
        moves: bool,
        resident: bool,
    },
    /// Perhaps after one byte of the log goes wrong, at this fraction of its length.
    Repair {
        damage: Option<f64>,
    },
    Export,
    /// Links another agent's folder, or unlinks it.
    Link(bool),
}

#[derive(Debug)]
pub(crate) enum Command {
    Install {
        packages: Vec<(Name, Files)>,
        force: bool,
        dry_run: bool,
    },
    Rollback(Name, Option<Rev>),
    Uninstall(Name),
    Save(Option<Name>),
    Enable(Name, bool),
    Protect(Name, bool),
    Sync(Vec<LockLine>),
    Purge(Name, String, Option<Rev>),
    /// `skill_manage` writes one file, or removes it.
    Edit(Name, &'static str, Option<File>),
}

#[derive(Debug)]
pub(crate) struct LockLine {
    pub(crate) name: Name,
    /// `None` for a removed skill.
    pub(crate) files: Option<Files>,
    /// Whether the source has a package of them.
    pub(crate) is_supplied: bool,
    pub(crate) enabled: bool,
    pub(crate) protected: bool,
}

/// What a restart finds of the index.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Index {
    Intact,
    Deleted,
    /// As it was at the restart before.
    Stale,
}

pub(crate) struct Dice {
    rng: Rng,
    texts: u32,
}

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), texts: 0 }
    }

    pub(crate) fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    pub(crate) fn pick<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        self.rng.choice(Vec::from_iter(choices))
    }

    pub(crate) fn name(&mut self) -> Name {
        self.pick(NAMES).unwrap()
    }

    /// The time of some operation, or the instant before.
    pub(crate) fn time(&mut self, model: &Model) -> Time {
        let time = self.pick(&model.operations).map_or(model.now, |it| it.0);
        (time.timestamp() - SignedDuration::from_micros(self.rng.i64(0..=1))).into()
    }

    pub(crate) fn rev(&mut self, model: &Model, name: Name) -> Rev {
        match self.rng.u8(..6) {
            0 => Rev::Current,
            1 => Rev::At(self.time(model)),
            _ => Rev::Number(self.rng.u64(1..=model.skills[name].revisions.len() as u64 + 1)),
        }
    }

    pub(crate) fn step(&mut self, model: &Model) -> Step {
        let name = self.name();
        let skill = &model.skills[name];
        let on_disk = skill.folder.iter().flatten();
        match self.rng.u8(..100) {
            0..40 => Step::Run(self.command(model, name)),
            40..43 => Step::Repeat(self.command(model, name)),
            43..49 => {
                let command = self.command(model, name);
                let plain = on_disk.filter(|it| PLAIN_PATHS[..5].contains(&it.0.as_str()));
                let Some((path, old)) = self.pick(plain) else { return Step::Run(command) };
                let file = File { executable: old.executable, ..self.new_file(name, path) };
                Step::Overtake(command, name, path.clone(), file)
            }
            49..76 => {
                let path = self.path(skill, &[ENTRY, LINK, LITTER]);
                let file = match path {
                    ENTRY if self.one_in(5) => File::new("---\nname: half"),
                    _ if LOCAL_PATHS.contains(&path) => self.new_file(name, path),
                    _ => self.file(name, path),
                };
                Step::Write { name, path: path.into(), file, in_place: self.rng.bool() }
            }
            76..81 => Step::Delete(
                name,
                self.pick(on_disk).filter(|_| !self.one_in(6)).map(|it| it.0.clone()),
            ),
            81 => Step::Link(!model.is_linked),
            82..92 => {
                Step::Wait { seconds: self.pick([1, 1, 9, 11, 60, 86_400, -5, -4000]).unwrap() }
            }
            92..96 => Step::Restart {
                index: self.pick([Index::Intact, Index::Deleted, Index::Stale]).unwrap(),
                moves: self.one_in(4),
                resident: self.one_in(3),
            },
            96..98 => Step::Repair { damage: self.rng.bool().then(|| self.rng.f64()) },
            98 => Step::Repeat(self.command(model, name)),
            _ => Step::Export,
        }
    }

    fn command(&mut self, model: &Model, name: Name) -> Command {
        let names = Vec::from_iter(NAMES.into_iter().filter(|it| *it == name || self.one_in(5)));
        match self.rng.u8(..24) {
            0..6 => Command::Install {
                packages: names.iter().map(|&it| (it, self.package(model, it))).collect(),
                force: !self.one_in(4),
                dry_run: self.one_in(12),
            },
            6..10 => Command::Rollback(name, self.rng.bool().then(|| self.rev(model, name))),
            10 | 11 => Command::Uninstall(name),
            12 | 13 => Command::Save(Some(name).filter(|_| !self.one_in(4))),
            14 => Command::Enable(name, self.rng.bool()),
            15 => Command::Protect(name, self.one_in(3)),
            16 | 17 => Command::Sync(names.iter().map(|it| self.lock_line(model, it)).collect()),
            18..22 => {
                let path = self.path(&model.skills[name], &[ENTRY; 3]);
                let executable = path != ENTRY && self.one_in(4);
                let file = File { executable, ..self.new_file(name, path) };
                Command::Edit(name, path, Some(file).filter(|_| !self.one_in(4)))
            }
            _ => {
                let revision = self.pick(&model.skills[name].revisions);
                let path = revision.and_then(|it| self.pick(it.files.keys()));
                let path = path.map_or(ENTRY, String::as_str).into();
                Command::Purge(name, path, self.rng.bool().then(|| self.rev(model, name)))
            }
        }
    }

    /// Somewhere to write. The manual leaves open whether a new file is local where a local one
    /// once was, so that is never asked.
    fn path(&mut self, skill: &Skill, more: &[&'static str]) -> &'static str {
        let is_there = |path: &str| skill.folder.iter().any(|it| it.contains_key(path));
        let paths = PLAIN_PATHS.iter().chain(&LOCAL_PATHS).chain(more).copied();
        self.pick(paths.filter(|it| is_there(it) || !skill.stays_local.contains(*it))).unwrap()
    }

    fn lock_line(&mut self, model: &Model, name: Name) -> LockLine {
        LockLine {
            name,
            files: (!self.one_in(4)).then(|| self.package(model, name)),
            is_supplied: !self.one_in(4),
            enabled: !self.one_in(4),
            protected: self.one_in(6),
        }
    }

    /// The current or an earlier revision, often with some files changed.
    fn package(&mut self, model: &Model, name: Name) -> Files {
        let skill = &model.skills[name];
        let earlier = self.pick(&skill.revisions).filter(|_| self.rng.bool());
        let mut files = earlier.map_or(skill.current(), |it| &it.files).clone();
        for _ in 0..self.rng.u8(..4) {
            let path = self.pick(PLAIN_PATHS.into_iter().chain(LOCAL_PATHS)).unwrap();
            match self.one_in(3) {
                true => drop(files.remove(path)),
                false => files::put(&mut files, path, self.file(name, path)),
            }
        }
        if description(&files).is_none() {
            files.insert(ENTRY.into(), self.new_file(name, ENTRY));
        }
        files
    }

    fn file(&mut self, name: Name, path: &str) -> File {
        let file = match (path, self.rng.bool()) {
            (LINK, _) => return File::new(LINK),
            (IGNORE, _) => File::new(self.pick(["*.log", "*.log", "*.tmp"]).unwrap()),
            (_, true) => self.new_file(name, path),
            (ENTRY, _) => File::entry(name, self.pick(["one", "two"]).unwrap()),
            _ => File::new(self.pick(["one", "two", "three\r\n", "", "\u{ff}\0"]).unwrap()),
        };
        File { executable: self.one_in(4), ..file }
    }

    /// A file whose content is like no other.
    fn new_file(&mut self, name: Name, path: &str) -> File {
        self.texts += 1;
        let text = format!("text {}", self.texts);
        if path == ENTRY { File::entry(name, &text) } else { File::new(&text) }
    }
}
