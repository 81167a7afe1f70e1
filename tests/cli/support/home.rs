use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyy_library::{Actor, Caller, Channel, Client, Profile};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use tempfile::TempDir;

use super::{Gateway, PackageBuilder, Run};

/// Each plain file's bytes and executable bit, by path.
pub(crate) type Files = BTreeMap<String, (Vec<u8>, bool)>;

/// A home folder of its own, with a clock that moves only when the test says so.
///
/// With `ANYY_TEST_GATEWAY` set, its commands go through a Gateway, which starts with the first.
pub(crate) struct TestHome {
    gateway: RefCell<Option<Gateway>>,
    pub(crate) is_resident: bool,
    root: TempDir,
    clock: Cell<Timestamp>,
}

impl TestHome {
    pub(crate) fn new() -> Self {
        Self { is_resident: std::env::var_os("ANYY_TEST_GATEWAY").is_some(), ..Self::offline() }
    }

    /// For a test of what happens with no Gateway, or one that starts its own.
    pub(crate) fn offline() -> Self {
        Self::inside(&std::env::temp_dir())
    }

    /// [`Self::offline`], below a folder of the test's choice.
    pub(crate) fn inside(parent: &Path) -> Self {
        let clock = Cell::new("2027-01-05T09:00:00Z".parse().unwrap());
        let root = TempDir::new_in(parent).unwrap();
        let home = Self { gateway: RefCell::default(), is_resident: false, root, clock };
        fs_err::create_dir(home.work()).unwrap();
        home
    }

    /// Starts a Gateway on a free port. It is killed when the answer is dropped.
    pub(crate) fn gateway(&self) -> Gateway {
        Gateway::start(self.program(env!("CARGO_BIN_EXE_anyy")))
    }

    /// Makes sure that the Gateway is there, and has seen what was done by hand.
    fn prepare_gateway(&self, arguments: &[&str]) {
        let mut gateway = self.gateway.borrow_mut();
        if gateway.is_none() {
            *gateway = Some(self.gateway());
        } else if arguments.contains(&"list") || arguments.contains(&"catalog") {
            let mut reload = self.program(env!("CARGO_BIN_EXE_anyy"));
            Run::from(reload.args(["skills", "reload"]).output().unwrap()).success();
        }
    }

    /// `$HOME`.
    pub(crate) fn path(&self) -> PathBuf {
        fs_err::canonicalize(self.root.path()).unwrap()
    }

    /// The folder that commands run in, and packages are written to.
    pub(crate) fn work(&self) -> PathBuf {
        self.path().join("work")
    }

    pub(crate) fn profile(&self) -> PathBuf {
        self.path().join(".anyy/profiles/default")
    }

    pub(crate) fn checkout(&self, name: &str) -> PathBuf {
        self.profile().join("skills").join(name)
    }

    pub(crate) fn wait(&self, seconds: i64) {
        self.clock.set(self.clock.get() + SignedDuration::from_secs(seconds));
    }

    /// Waits in real time, until no later write can leave a file's times as they are.
    pub(crate) fn let_files_settle(&self) {
        let keeps_whole_seconds = fs_err::metadata(self.work()).unwrap().ctime_nsec() == 0;
        std::thread::sleep(Duration::from_millis(if keeps_whole_seconds { 2200 } else { 120 }));
    }

    /// Makes a named pipe, at a path that starts in the folder that commands run in.
    pub(crate) fn named_pipe(&self, path: impl AsRef<std::ffi::OsStr>) {
        assert!(self.program("mkfifo").arg(path).status().unwrap().success());
    }

    pub(crate) fn package(&self, name: &str) -> PackageBuilder {
        PackageBuilder::new(self.work(), name)
    }

    /// The library, for a test that needs what no command line can say.
    pub(crate) fn client(&self) -> Client {
        let actor = Actor { user: "u".into(), host: "h".into(), channel: Channel::Cli, via: None };
        let profile = Profile::new(&self.path().join(".anyy"), "default").unwrap();
        Client::new(profile, Caller::new(actor, self.work()))
    }

    /// Any program, in this home and with no other environment.
    pub(crate) fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("HOME", self.path()).env("TZ", "UTC").current_dir(self.work());
        command.env("ANYY_CLOCK", self.clock.get().to_string());
        command
    }

    /// Runs a script that must succeed, in which `$0` is anyy.
    pub(crate) fn shell(&self, script: &str) {
        let output = self.program("sh").args(["-c", script, env!("CARGO_BIN_EXE_anyy")]).output();
        Run::from(output.unwrap()).success();
    }

    /// anyy, as a user whom permissions bind. It takes no input.
    pub(crate) fn unprivileged(&self) -> Command {
        let anyy = env!("CARGO_BIN_EXE_anyy");
        if !rustix::process::geteuid().is_root() {
            return self.program(anyy);
        }
        // Another user may not reach the program where it was built.
        let mut command = self.program("/proc/self/fd/0");
        command.uid(65534).gid(65534).stdin(fs_err::File::open(anyy).unwrap().into_file());
        command
    }

    /// Runs [`Self::unprivileged`], once the script `modes` has set permissions in the home.
    pub(crate) fn run_unprivileged(&self, modes: &str, arguments: &[&str]) -> Run {
        self.shell(&format!("cd; chmod -R a+rwX .; {modes}"));
        let run = Run::from(self.unprivileged().args(arguments).output().unwrap());
        self.shell("cd; chmod -R u+rwX .");
        run
    }

    pub(crate) fn command<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> Command {
        let arguments = Vec::from_iter(arguments);
        if self.is_resident {
            self.prepare_gateway(&arguments);
        }
        let mut command = self.program(env!("CARGO_BIN_EXE_anyy"));
        command.args(arguments);
        command
    }

    pub(crate) fn run<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> Run {
        self.command(arguments).output().unwrap().into()
    }

    /// The answer of a command that must succeed.
    #[track_caller]
    pub(crate) fn json<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> Value {
        self.run(["--json"].into_iter().chain(arguments)).success().json()
    }

    /// Checks that a command fails with `code` and leaves the profile as it was, and returns the
    /// error's message and hint.
    #[track_caller]
    pub(crate) fn refuses<'a>(
        &self,
        code: &str,
        arguments: impl IntoIterator<Item = &'a str>,
    ) -> String {
        let state = || (self.profile().exists(), files_in(&self.profile()));
        let mut command = self.command(["--json"].into_iter().chain(arguments));
        let before = state();
        let error = &Run::from(command.output().unwrap()).exits(1).json()["error"];
        assert_eq!(error["code"], code, "{error}");
        assert!(state() == before, "a refused command changed the profile");
        format!("{}\n{}", error["message"].as_str().unwrap(), error["hint"].as_str().unwrap())
    }

    /// Installs a package, replacing whatever is there, and returns the outcome.
    #[track_caller]
    pub(crate) fn install(&self, package: &PackageBuilder) -> Value {
        self.json(["skills", "install", "--force", &package.zip()])
    }

    /// Writes a file in a checkout, by hand.
    pub(crate) fn edit(&self, name: &str, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.checkout(name).join(path);
        fs_err::create_dir_all(path.parent().unwrap()).unwrap();
        fs_err::write(path, bytes).unwrap();
    }

    /// The files in a checkout.
    pub(crate) fn files(&self, name: &str) -> Files {
        files_in(&self.checkout(name))
    }

    /// A skill's row in `skills list`.
    #[track_caller]
    pub(crate) fn skill(&self, name: &str) -> Value {
        let skills = self.json(["skills", "list"])["skills"].take();
        let skill = skills.as_array().unwrap().iter().find(|skill| skill["name"] == name);
        skill.unwrap_or_else(|| panic!("{name} is not listed")).clone()
    }

    /// The names in `skills list`, but for the bundled skill's.
    #[track_caller]
    pub(crate) fn names(&self) -> Vec<String> {
        let skills = self.json(["skills", "list"])["skills"].take();
        let skills = skills.as_array().unwrap().iter().filter(|it| it["source"] != "bundled");
        skills.map(|it| it["name"].as_str().unwrap().to_owned()).collect()
    }

    /// A skill's revisions, newest first.
    #[track_caller]
    pub(crate) fn revisions(&self, name: &str) -> Vec<Value> {
        self.json(["skills", "history", name])["revisions"].as_array().unwrap().clone()
    }

    /// Every operation, newest first.
    #[track_caller]
    pub(crate) fn operations(&self) -> Vec<Value> {
        self.json(["audit", "log"])["operations"].as_array().unwrap().clone()
    }

    /// The store's log.
    pub(crate) fn log(&self) -> Vec<u8> {
        fs_err::read(self.profile().join("store/log")).unwrap()
    }

    pub(crate) fn set_log(&self, bytes: impl AsRef<[u8]>) {
        fs_err::write(self.profile().join("store/log"), bytes).unwrap();
    }
}

/// The plain files below `root`, which need not exist.
pub(crate) fn files_in(root: &Path) -> Files {
    let mut files = Files::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs_err::read_dir(folder).into_iter().flatten() {
            let path = entry.unwrap().path();
            let metadata = fs_err::symlink_metadata(&path).unwrap();
            if metadata.is_dir() {
                folders.push(path);
            } else if metadata.is_file() {
                let name = path.strip_prefix(root).unwrap().to_string_lossy().into_owned();
                let executable = metadata.permissions().mode() & 0o100 != 0;
                files.insert(name, (fs_err::read(&path).unwrap(), executable));
            }
        }
    }
    files
}
