use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use tempfile::TempDir;

use crate::measure::run;
use crate::skill::{Size, Skill};

/// Whether Git is spared the process that it starts after each commit to see if upkeep is due.
pub(crate) static LEAN_GIT: AtomicBool = AtomicBool::new(false);

/// Whether the folders stay, for a profiler.
pub(crate) static KEEP: AtomicBool = AtomicBool::new(false);

/// A throwaway home with a profile, and beside it a Git repository that is just as durable.
pub(crate) struct Workspace {
    root: TempDir,
    clock: Cell<Timestamp>,
}

impl Workspace {
    pub(crate) fn new() -> Self {
        // Not the system's temporary folder, which may be in memory, where a sync costs nothing.
        let mut root = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        root.disable_cleanup(KEEP.load(Ordering::Relaxed));
        let workspace = Self { root, clock: Cell::new(Timestamp::now()) };
        // A repack in the background would disturb both sides.
        let settings = "[core]\nfsync = all\n[user]\nname = bench\nemail = bench@example.com\n\
                        [gc]\nauto = 0\n";
        let lean =
            if LEAN_GIT.load(Ordering::Relaxed) { "[maintenance]\nauto = false\n" } else { "" };
        fs_err::write(workspace.path(".gitconfig"), [settings, lean].concat()).unwrap();
        fs_err::create_dir(workspace.repository()).unwrap();
        run(workspace.git(["init", "-q"]));
        workspace
    }

    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.path().join(name)
    }

    pub(crate) fn repository(&self) -> PathBuf {
        self.path("repository")
    }

    pub(crate) fn profile(&self) -> PathBuf {
        self.path(".anyy/profiles/default")
    }

    pub(crate) fn checkout(&self, name: &str) -> PathBuf {
        self.profile().join("skills").join(name)
    }

    /// Writes `skill` as a package called `label`, and returns the path.
    pub(crate) fn package(&self, skill: &Skill, label: impl std::fmt::Display) -> String {
        let path = self.path(format!("{label}.zip"));
        skill.write_zip(&path);
        path.to_str().unwrap().to_owned()
    }

    /// Any program, with this as its home.
    pub(crate) fn program<'a>(
        &self,
        program: &str,
        arguments: impl IntoIterator<Item = &'a str>,
    ) -> Command {
        let path = std::env::var_os("PATH").unwrap();
        // Searching here keeps the search off the clock.
        let found =
            std::env::split_paths(&path).map(|folder| folder.join(program)).find(|it| it.is_file());
        let mut command =
            Command::new(found.unwrap_or_else(|| panic!("{program} is not installed")));
        command.args(arguments).env_clear().env("PATH", path).env("HOME", self.root.path());
        command.env("DO_NOT_TRACK", "1").current_dir(self.root.path());
        command
    }

    /// Each command finds a minute gone since the last, so that it pays for deleting the folder
    /// that the last one displaced, as it would in real use.
    pub(crate) fn anyy<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> Command {
        self.clock.set(self.clock.get() + SignedDuration::from_mins(1));
        let mut command = self.program(env!("CARGO_BIN_EXE_anyy"), arguments);
        command.env("ANYY_CLOCK", self.clock.get().to_string());
        command
    }

    /// [`Self::anyy`], started by a program that watches it.
    pub(crate) fn anyy_under<'a>(
        &self,
        program: &str,
        options: &[&'a str],
        arguments: impl IntoIterator<Item = &'a str>,
    ) -> Command {
        let anyy = self.anyy(arguments);
        let mut command = self.program(program, options.iter().copied());
        command.arg(anyy.get_program()).args(anyy.get_args());
        command.env("ANYY_CLOCK", self.clock.get().to_string());
        command
    }

    pub(crate) fn git<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> Command {
        let mut command = self.program("git", arguments);
        command.env("GIT_CONFIG_NOSYSTEM", "1").current_dir(self.repository());
        command
    }

    /// What installing a package takes with Git.
    pub(crate) fn git_install(&self, package: &str) -> Vec<Command> {
        vec![
            self.program("unzip", ["-qo", package, "-d", "repository"]),
            self.git(["add", "-A"]),
            self.git(["commit", "-qm", "install"]),
        ]
    }

    /// Installs `count` skills, called `skill-0` and so on, of `size(number)`.
    pub(crate) fn fill(&self, rng: &mut Rng, count: usize, size: fn(usize) -> Size) -> Vec<Skill> {
        let skills = (0..count).map(|it| Skill::new(rng, &format!("skill-{it}"), size(it)));
        let skills = Vec::from_iter(skills);
        for batch in skills.chunks(1000) {
            let packages = Vec::from_iter(batch.iter().map(|it| self.package(it, &it.name)));
            run(self.anyy(["skills", "install"].into_iter().chain(packages.iter().map(|it| &**it))));
        }
        skills
    }

    /// Installs a package on both sides, off the clock.
    pub(crate) fn install_in_both(&self, package: &str) {
        run(self.anyy(["skills", "install", "--force", package]));
        self.git_install(package).into_iter().for_each(run);
    }

    pub(crate) fn assert_both_have(&self, skill: &Skill) {
        skill.assert_is_in(&self.checkout(&skill.name));
        skill.assert_is_in(&self.repository().join(&skill.name));
        run(self.git(["diff", "--quiet", "HEAD"]));
    }
}
