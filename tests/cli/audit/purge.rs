use serde_json::json;

use super::{entry_of, export, put, unzip};
use crate::support::{TestHome, files_in};

const KEY: &str = "a key that leaked";

/// A profile whose skill has a key, and then, an hour later, has it purged.
fn leak_and_purge(before_the_purge: impl FnOnce(&TestHome)) -> TestHome {
    let home = TestHome::new();
    home.install(&home.package("deploy").file("key.txt", KEY));
    before_the_purge(&home);
    home.wait(3600);
    home.install(&home.package("deploy"));
    home.json(["store", "purge", "deploy", "key.txt", "--yes"]);
    home
}

#[test]
fn after_a_purge_an_earlier_export_is_extended_but_cannot_be_made_again() {
    let home = leak_and_purge(|_| ());
    let earlier = home.operations()[2]["id"].as_str().unwrap().to_owned();

    assert!(!unzip(&export(&home, "a.zip", &["--with-snapshots"])).contains_key(&entry_of(KEY)));

    let verified = home.json(["audit", "verify", "a.zip", "--extends", &earlier]);
    assert_eq!(verified["purged"][0]["path"], "key.txt");
    let refusal =
        home.refuses("purged_since", ["audit", "export", "-o", "b.zip", "--at", &earlier]);
    assert!(refusal.contains("key.txt of deploy v1"), "{refusal}");
}

#[test]
fn content_that_is_installed_again_after_its_purge_is_exported_only_from_then_on() {
    let home = leak_and_purge(|_| ());
    let purged = export(&home, "a.zip", &[]);
    home.wait(3600);
    home.install(&home.package("deploy").file("key.txt", KEY));

    assert!(unzip(&export(&home, "b.zip", &[])).contains_key(&entry_of(KEY)));
    assert!(export(&home, "b.zip", &["--at", "1 minute ago"]) == purged);
}

#[test]
fn an_import_applies_a_purge_only_with_consent_and_then_leaves_no_copy() {
    let copy = TestHome::new();
    let home = leak_and_purge(|home| {
        copy.json(["audit", "import", put(&copy, "a.zip", export(home, "a.zip", &[]))]);
    });
    let bytes = export(&home, "a.zip", &[]);

    let refusal =
        copy.refuses("needs_confirmation", ["audit", "import", put(&copy, "a.zip", &bytes)]);
    assert!(refusal.contains("key.txt of deploy v1"), "{refusal}");
    copy.json(["audit", "import", "a.zip", "--yes"]);

    let has_key = |bytes: &[u8]| bytes.windows(KEY.len()).any(|it| it == KEY.as_bytes());
    assert!(!files_in(&copy.profile()).values().any(|(bytes, _)| has_key(bytes)));
    assert!(export(&copy, "b.zip", &[]) == bytes);
}

#[test]
fn purged_content_that_a_snapshot_has_again_is_withheld_only_as_that_snapshots() {
    let home = leak_and_purge(|_| ());
    home.edit("deploy", "again.txt", KEY);
    home.json(["skills", "rollback", "deploy", "--revision", "current"]);

    let exported = home.json(["audit", "export", "-o", "a.zip"]);

    for answer in [exported, home.json(["audit", "verify", "a.zip"])] {
        let place = |list: &str| json!([answer[list][0]["path"], answer[list][0]["number"]]);
        assert_eq!(place("purged"), json!(["key.txt", 1]));
        assert_eq!(place("withheld"), json!(["again.txt", 3]));
    }
}

/// A profile that has the key in force, and `a.zip`, an export that purges it.
fn behind_a_purge() -> TestHome {
    let copy = TestHome::new();
    let home = leak_and_purge(|home| {
        copy.json(["audit", "import", put(&copy, "a.zip", export(home, "a.zip", &[]))]);
    });
    put(&copy, "a.zip", export(&home, "b.zip", &[]));
    copy
}

#[test]
fn an_imported_purge_says_what_else_it_erases_and_what_it_cannot_clean() {
    let home = behind_a_purge();
    home.edit("deploy", ".env", KEY);
    home.set_log([home.log(), b"torn".into()].concat());
    home.json(["store", "check"]);
    let refusal = home.refuses("needs_confirmation", ["audit", "import", "a.zip"]);
    assert!(refusal.contains("set-aside, which may hold it"), "{refusal}");

    let shown = home.run(["audit", "import", "a.zip", "--yes"]).success().stdout.clone();

    let own = format!("your own file {}", home.checkout("deploy").join(".env").display());
    assert!(shown.contains(&own) && shown.contains("set-aside/tail-"), "{shown}");
}

#[test]
fn an_imported_purge_that_was_interrupted_is_finished_by_recovery_or_by_a_retry() {
    let retries: [&[&str]; 3] = [
        &["skills", "list"],
        &["audit", "import", "a.zip", "--yes"],
        &["store", "purge", "deploy", "key.txt", "--yes"],
    ];
    for retry in retries {
        let home = behind_a_purge();
        let head = home.json(["audit", "import", "a.zip", "--yes"])["head"].take();
        // As it was before the import's last steps.
        let displaced = home.profile().join("displaced");
        let entry = files_in(&displaced).into_keys().find(|it| it.ends_with("SKILL.md")).unwrap();
        let checkout = displaced.join(entry).parent().unwrap().to_owned();
        fs_err::write(checkout.join("key.txt"), KEY).unwrap();
        if retry[0] == "skills" {
            let staged = home.profile().join("staging").join(head.as_str().unwrap());
            fs_err::create_dir_all(staged.parent().unwrap()).unwrap();
            fs_err::rename(checkout.parent().unwrap(), staged).unwrap();
        }

        home.json(retry.iter().copied());

        let files = files_in(&home.profile());
        assert!(!files.values().any(|(bytes, _)| bytes == KEY.as_bytes()), "{retry:?}");
    }
}

#[test]
fn exporting_over_an_export_from_before_a_purge_leaves_no_copy_of_the_content() {
    let home = leak_and_purge(|home| drop(export(home, "a.zip", &[])));

    home.run(["audit", "export", "-o", "a.zip"]).success();

    let files = files_in(&home.work());
    assert!(!files.contains_key("a.earlier-1.zip"));
    assert!(!unzip(&files["a.zip"].0).contains_key(&entry_of(KEY)));
}

#[test]
fn an_earlier_export_is_not_kept_for_what_was_purged_after_the_new_ones_end() {
    let home = TestHome::new();
    let first = home.install(&home.package("notes"))["operation"].take();
    home.install(&home.package("notes").file("key", "leaked"));
    home.install(&home.package("notes").saying("third"));
    home.json(["audit", "export", "-o", "a.zip"]);
    home.json(["store", "purge", "--yes", "notes", "key"]);

    let exported = home.json(["audit", "export", "--at", first.as_str().unwrap(), "-o", "a.zip"]);

    assert!(exported["kept"].is_null() && !home.work().join("a.earlier-1.zip").exists());
}
