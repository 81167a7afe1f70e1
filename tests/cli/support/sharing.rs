//! Files that one home hands to another.

use super::TestHome;

impl TestHome {
    /// Writes a lock file of every skill, and returns its full path.
    #[track_caller]
    pub(crate) fn lock(&self) -> String {
        self.write("skills.lock", &self.run(["skills", "lock"]).success().stdout)
    }

    /// Writes a file in the folder that commands run in, and returns its full path.
    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> String {
        let path = self.work().join(name);
        fs_err::create_dir_all(path.parent().unwrap()).unwrap();
        fs_err::write(path, bytes).unwrap();
        self.at(name)
    }

    /// The full path of something in that folder, for another home to use.
    pub(crate) fn at(&self, name: &str) -> String {
        self.work().join(name).to_str().unwrap().to_owned()
    }

    /// Protects an enabled skill, as a lock file does.
    #[track_caller]
    pub(crate) fn protect_by_lock(&self, name: &str) {
        let text = self.run(["skills", "lock", name]).stdout.replace(" enabled", " protected");
        self.run(["skills", "sync", &self.write("protect.lock", text), "--from", "."]).success();
    }
}
