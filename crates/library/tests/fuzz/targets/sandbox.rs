//! A folder in which anyy may write only to its profiles.

use std::path::{Path, PathBuf};

use anyy_library::{Actor, Caller, Channel, Client, Profile};
use tempfile::TempDir;

pub(super) struct Sandbox(TempDir);

impl Sandbox {
    pub(super) fn new() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        fs_err::create_dir_all(sandbox.0.path().join("profiles")).unwrap();
        sandbox
    }

    pub(super) fn client(&self, profile: &str) -> Client {
        let actor = Actor { user: "u".into(), host: "h".into(), channel: Channel::Cli, via: None };
        let clock = "2027-02-01T00:00:00Z".parse().ok();
        let caller = Caller { clock, ..Caller::new(actor, self.0.path().into()) };
        Client::new(Profile::new(self.0.path(), profile).unwrap(), caller)
    }

    /// The one file that may be outside the profiles.
    pub(super) fn file(&self) -> PathBuf {
        self.0.path().join("file")
    }

    pub(super) fn put(&self, bytes: impl AsRef<[u8]>) -> PathBuf {
        fs_err::write(self.file(), bytes).unwrap();
        self.file()
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        let assert_only = |folder: &Path, names: &[&str]| {
            for entry in fs_err::read_dir(folder).unwrap().map(Result::unwrap) {
                assert!(names.iter().any(|it| entry.file_name() == *it), "{entry:?} was written");
            }
        };
        if !std::thread::panicking() {
            assert_only(self.0.path(), &["file", "profiles"]);
            assert_only(&self.0.path().join("profiles"), &["first", "second"]);
        }
    }
}
