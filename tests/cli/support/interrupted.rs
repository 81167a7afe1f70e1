//! A change that was cut short, rebuilt by hand from `store-format.md`.

use std::path::PathBuf;

use super::{PackageBuilder, TestHome};

/// A replacement that is in the log, and whose later steps have been undone.
pub(crate) struct Interrupted {
    pub(crate) home: TestHome,
    pub(crate) old: PackageBuilder,
    pub(crate) new: PackageBuilder,
    pub(crate) log_before: Vec<u8>,
    /// The entry of the staging folder.
    pub(crate) slot: PathBuf,
    marker: String,
}

impl Interrupted {
    /// The folders are exchanged, but the marker and the local files are where they were.
    pub(crate) fn after_the_exchange() -> Self {
        Self::in_home(TestHome::new())
    }

    pub(crate) fn in_home(home: TestHome) -> Self {
        let old = home.package("notes").file("old.md", "old");
        let new = home.package("notes").saying("second").file("new.md", "new");
        home.install(&old);
        let log_before = home.log();
        let operation = home.install(&new)["operation"].as_str().unwrap().to_owned();
        let only_child =
            |path: PathBuf| fs_err::read_dir(path).unwrap().next().unwrap().unwrap().path();
        let staged = home.profile().join("staging").join(&operation);
        fs_err::rename(only_child(only_child(home.profile().join("displaced"))), &staged).unwrap();
        let (slot, marker) = (only_child(staged), format!("._{operation}"));
        fs_err::create_dir(home.checkout("notes").join(&marker)).unwrap();
        fs_err::write(slot.join(".env"), "local").unwrap();
        Self { home, old, new, log_before, slot, marker }
    }

    pub(crate) fn before_the_exchange() -> Self {
        let it = Self::after_the_exchange();
        let (live, spare) = (it.home.checkout("notes"), it.home.work().join("spare"));
        for (from, to) in [(&live, &spare), (&it.slot, &live), (&spare, &it.slot)] {
            fs_err::rename(from, to).unwrap();
        }
        it
    }

    /// Has a reader recover, and checks that the checkout is then `expected` and its `.env`.
    #[track_caller]
    pub(crate) fn assert_recovers_to(&self, home: &TestHome, expected: &PackageBuilder) {
        home.run(["skills", "list"]).success();
        assert_eq!(home.files("notes"), expected.clone().file(".env", "local").files);
        assert!(!home.checkout("notes").join(&self.marker).exists());
        assert_eq!(fs_err::read_dir(home.profile().join("staging")).unwrap().count(), 0);
    }
}
