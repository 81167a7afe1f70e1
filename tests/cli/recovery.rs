//! Each moment at which a change can be cut short.

use serde_json::json;

use crate::support::damage::delete_index;
use crate::support::{Interrupted, TestHome, files_in};

#[test]
fn a_change_whose_append_was_cut_anywhere_is_wholly_absent() {
    for share in [0.0, 0.01, 0.4, 0.9] {
        let it = Interrupted::before_the_exchange();
        let (log, start) = (it.home.log(), it.log_before.len());
        let cut = start + ((log.len() - 45 - start) as f64 * share) as usize;
        it.home.set_log(&log[..cut]);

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
    it.home.set_log(&log[..log.len() - 45]);
    delete_index(&it.home);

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
    it.home.set_log(&it.log_before);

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
