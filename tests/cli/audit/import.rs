use super::{DRAFT, entry_of, export, history, put, rezip, unzip};
use crate::support::{TestHome, files_in};

/// Exports `from`, and returns the name of that file in the working folder of `to`.
fn carry(from: &TestHome, to: &TestHome, options: &[&str]) -> &'static str {
    put(to, "carried.zip", export(from, "a.zip", options))
}

/// A new profile with the history of `home`.
fn copy_of(home: &TestHome) -> TestHome {
    let copy = TestHome::new();
    copy.json(["audit", "import", carry(home, &copy, &[])]);
    copy
}

#[test]
fn a_backup_restores_every_revision_and_checkout_and_exports_to_the_same_bytes() {
    let (home, other) = (history(), TestHome::new());
    let backup = export(&home, "a.zip", &["--with-snapshots"]);

    let mut import = other.command(["audit", "import", put(&other, "a.zip", &backup)]);
    assert!(import.env("TZ", "NPT-5:45").output().unwrap().status.success());

    assert!(export(&other, "b.zip", &["--with-snapshots"]) == backup);
    assert_eq!(other.operations(), home.operations());
    let mut notes = home.files("notes");
    notes.remove(".env").unwrap();
    assert_eq!((other.files("notes"), other.files("tasks")), (notes, home.files("tasks")));
    assert!(!other.checkout("old").exists());
    assert_eq!(other.skill("tasks")["enabled"], false);
    other.json(["skills", "rollback", "--revision", "v3", "notes"]);
    assert_eq!(other.files("notes")["draft.md"].0, DRAFT.as_bytes());
}

#[test]
fn a_profile_that_lacks_withheld_content_says_so_and_takes_it_from_a_later_backup() {
    let home = history();
    let copy = copy_of(&home);

    let exported = copy.json(["audit", "export", "-o", "b.zip", "--with-snapshots"]);
    assert_eq!(exported["notices"][0]["code"], "snapshots_missing");
    assert!(fs_err::read(copy.work().join("b.zip")).unwrap() == export(&home, "a.zip", &[]));
    copy.run(["skills", "rollback", "--revision", "v3", "notes"]).exits(1);

    let imported = copy.json(["audit", "import", carry(&home, &copy, &["--with-snapshots"])]);
    assert_eq!([&imported["added"], &imported["recovered"]], [0, 1]);
    assert!(unzip(&export(&copy, "b.zip", &["--with-snapshots"])).contains_key(&entry_of(DRAFT)));
}

#[test]
fn importing_the_same_history_changes_nothing() {
    let home = history();
    home.edit("notes", "SKILL.md", "half-written");
    let file = carry(&home, &home, &[]);
    let before = files_in(&home.profile());

    assert_eq!(home.json(["audit", "import", file])["added"], 0);

    assert!(files_in(&home.profile()) == before);
}

#[test]
fn an_export_that_extends_the_history_moves_the_checkouts_and_keeps_local_files() {
    let home = history();
    let copy = copy_of(&home);
    copy.edit("notes", ".env", "KEY=notes");
    copy.edit("tasks", ".env", "KEY=tasks");
    home.json(["skills", "rollback", "--revision", "v3", "notes"]);
    home.json(["skills", "uninstall", "tasks"]);
    home.json(["skills", "rollback", "old"]);

    let imported = copy.json(["audit", "import", carry(&home, &copy, &[])]);

    assert_eq!(imported["added"], 3);
    let actions: Vec<_> =
        imported["changes"].as_array().unwrap().iter().map(|it| &it["action"]).collect();
    assert_eq!(actions, ["replaced", "installed", "uninstalled"]);
    assert_eq!(copy.files("notes")["draft.md"].0, DRAFT.as_bytes());
    assert_eq!(copy.files("notes")[".env"].0, b"KEY=notes");
    assert_eq!(copy.files("old"), home.files("old"));
    assert!(!copy.checkout("tasks").exists());
    assert_eq!(copy.operations(), home.operations());
    copy.wait(60);
    copy.json(["skills", "rollback", "tasks"]);
    assert_eq!(copy.files("tasks")[".env"].0, b"KEY=tasks");
    assert_eq!(copy.operations()[0]["changes"].as_array().unwrap().len(), 1);
}

#[test]
fn a_diverged_or_older_history_is_refused() {
    let home = history();
    let copy = copy_of(&home);
    copy.json(["skills", "enable", "tasks"]);
    copy.refuses("older_export", ["audit", "import", "carried.zip"]);

    home.json(["skills", "disable", "notes"]);
    let refusal = copy.refuses("diverged", ["audit", "import", carry(&home, &copy, &[])]);
    assert!(refusal.contains("share 7 of this profile's 8"), "{refusal}");
}

#[test]
fn only_hand_edits_that_would_be_replaced_are_a_reason_to_refuse() {
    let home = history();
    let copy = copy_of(&home);
    home.json(["skills", "rollback", "old"]);
    home.json(["skills", "uninstall", "tasks"]);
    copy.edit("notes", "mine.md", "stays");
    copy.edit("tasks", "mine.md", "would go");

    let refusal = copy.refuses("has_edits", ["audit", "import", carry(&home, &copy, &[])]);
    assert!(refusal.contains("hand edits to tasks\n"), "{refusal}");

    fs_err::remove_file(copy.checkout("tasks").join("mine.md")).unwrap();
    copy.json(["audit", "import", "carried.zip"]);
    assert_eq!(copy.files("notes")["mine.md"].0, b"stays");
}

#[test]
fn an_unmanaged_folder_in_the_way_is_refused() {
    let home = history();
    let copy = copy_of(&home);
    home.install(&home.package("new"));
    copy.edit("new", "SKILL.md", "mine");

    copy.refuses("folder_in_the_way", ["audit", "import", carry(&home, &copy, &[])]);
}

#[test]
fn a_lost_store_is_restored_around_the_checkouts_that_are_left() {
    let home = history();
    let (file, before) = (carry(&home, &home, &[]), home.files("notes"));
    fs_err::remove_dir_all(home.profile().join("store")).unwrap();

    home.json(["audit", "import", file]);

    assert_eq!(home.files("notes"), before);
    assert_eq!(home.operations().len(), 7);
}

#[test]
fn an_export_that_fails_verification_creates_no_profile() {
    let (mut entries, other) = (unzip(&export(&history(), "a.zip", &[])), TestHome::offline());
    entries.remove(&entry_of("saved by hand"));

    other.refuses("invalid_export", ["audit", "import", put(&other, "a.zip", rezip(&entries))]);

    assert!(!other.path().join(".anyy").exists());
}

#[test]
fn checkouts_that_an_import_had_staged_follow_the_log_after_a_crash() {
    let home = history();
    let head = home.operations()[0]["id"].as_str().unwrap().to_owned();
    let (committed, uncommitted) = (copy_of(&home), copy_of(&home));
    let expected = committed.files("notes");
    for copy in [&committed, &uncommitted] {
        let staged = copy.profile().join("staging").join(&head);
        fs_err::create_dir(&staged).unwrap();
        fs_err::rename(copy.checkout("notes"), staged.join("notes.new")).unwrap();
    }
    fs_err::remove_dir_all(uncommitted.profile().join("store")).unwrap();

    assert_eq!([committed.operations().len(), uncommitted.operations().len()], [7, 0]);

    assert_eq!(committed.files("notes"), expected);
    assert!(!uncommitted.checkout("notes").exists());
}
