//! Each moment at which a change can be cut short, rebuilt by hand from `store-format.md`.

use std::path::PathBuf;

use serde_json::json;

use crate::support::{PackageBuilder, TestHome, files_in};

/// A replacement that is in the log, and whose later steps have been undone.
pub(crate) struct Interrupted {
    pub(crate) home: TestHome,
    old: PackageBuilder,
    new: PackageBuilder,
    log_before: Vec<u8>,
    /// The entry of the staging folder.
    pub(crate) slot: PathBuf,
    marker: String,
}

impl Interrupted {
    /// The folders are exchanged, but the marker and the local files are where they were.
    fn after_the_exchange() -> Self {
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

    fn before_the_exchange() -> Self {
        let it = Self::after_the_exchange();
        let (live, spare) = (it.home.checkout("notes"), it.home.work().join("spare"));
        for (from, to) in [(&live, &spare), (&it.slot, &live), (&spare, &it.slot)] {
            fs_err::rename(from, to).unwrap();
        }
        it
    }

    /// Has a reader recover, and checks that the checkout is then `expected` and its `.env`.
    #[track_caller]
    fn assert_recovers_to(&self, home: &TestHome, expected: &PackageBuilder) {
        home.run(["skills", "list"]).success();
        assert_eq!(home.files("notes"), expected.clone().file(".env", "local").files);
        assert!(!home.checkout("notes").join(&self.marker).exists());
        assert_eq!(fs_err::read_dir(home.profile().join("staging")).unwrap().count(), 0);
    }
}

#[test]
fn a_change_whose_append_was_cut_anywhere_is_wholly_absent() {
    for share in [0.0, 0.01, 0.4, 0.9] {
        let it = Interrupted::before_the_exchange();
        let (log, start) = (it.home.log(), it.log_before.len());
        let cut = start + ((log.len() - 45 - start) as f64 * share) as usize;
        fs_err::write(it.home.profile().join("store/log"), &log[..cut]).unwrap();

        it.assert_recovers_to(&it.home, &it.old);

        assert_eq!(it.home.log(), it.log_before);
        assert!(!it.home.profile().join("kept").exists());
        assert_eq!(it.home.revisions("notes").len(), 1);
    }
}

#[test]
fn a_committed_change_is_finished_even_without_its_seal_or_the_index() {
    let it = Interrupted::before_the_exchange();
    let log = it.home.log();
    fs_err::write(it.home.profile().join("store/log"), &log[..log.len() - 45]).unwrap();
    fs_err::remove_file(it.home.profile().join("store/index.redb")).unwrap();

    it.assert_recovers_to(&it.home, &it.new);

    assert_eq!(it.home.log(), log);
}

#[test]
fn an_edit_to_a_checkout_that_was_not_yet_swapped_is_saved_at_recovery() {
    let it = Interrupted::before_the_exchange();
    it.home.edit("notes", "old.md", "edited since");

    it.assert_recovers_to(&it.home, &it.new);

    let view = it.home.run(["skills", "view", "notes", "old.md", "--revision", "v3"]);
    assert_eq!(view.success().stdout, "edited since");
    it.home.wait(60);
    it.home.run(["skills", "disable", "notes"]).success();
    assert_eq!(it.home.revisions("notes").len(), 3);
}

#[test]
fn an_exchange_is_not_done_twice_even_if_the_user_has_put_the_old_files_back() {
    let it = Interrupted::after_the_exchange();
    fs_err::remove_file(it.home.checkout("notes").join("new.md")).unwrap();
    for (path, (bytes, _)) in &it.old.files {
        it.home.edit("notes", path, bytes);
    }

    it.assert_recovers_to(&it.home, &it.old);

    assert_eq!(it.home.json(["skills", "status"])["skills"][0]["added"], json!(["old.md"]));
}

#[test]
fn a_copy_of_an_interrupted_profile_recovers_as_the_original_does() {
    for it in [Interrupted::before_the_exchange(), Interrupted::after_the_exchange()] {
        let copy = TestHome::new();
        let mut cp = copy.program("cp");
        assert!(
            cp.arg("-R")
                .arg(it.home.path().join(".anyy"))
                .arg(copy.path())
                .status()
                .unwrap()
                .success()
        );

        it.assert_recovers_to(&copy, &it.new);

        assert_eq!(copy.revisions("notes").len(), 2);
        assert!(files_in(&copy.profile().join("kept")).is_empty());
    }
}

#[test]
fn the_old_checkout_of_a_change_that_the_log_has_lost_is_kept() {
    let it = Interrupted::after_the_exchange();
    fs_err::write(it.home.profile().join("store/log"), &it.log_before).unwrap();

    it.home.run(["skills", "list"]).success();

    let kept = files_in(&it.home.profile().join("kept/_interrupted"));
    assert!(kept.iter().any(|(path, file)| path.ends_with("/.env") && file.0 == b"local"));
}

#[test]
fn a_recovery_brings_no_parked_file_into_a_folder_that_is_not_an_installed_skill() {
    let it = Interrupted::before_the_exchange();
    it.home.edit("other", "mine.md", "mine");
    let parked = it.home.profile().join("local/other");
    fs_err::create_dir_all(&parked).unwrap();
    fs_err::write(parked.join(".env"), "parked").unwrap();

    it.assert_recovers_to(&it.home, &it.new);

    assert_eq!(files_in(&parked)[".env"].0, b"parked");
}
