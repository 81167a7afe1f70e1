use serde_json::json;

use crate::support::{PackageBuilder, TestHome, noise};

/// A skill at v3.
fn three_revisions(home: &TestHome) -> [PackageBuilder; 3] {
    let first = home.package("notes").script("run.sh", "echo 1\n").file("a/b", "file");
    let second = home.package("notes").saying("second").file("run.sh", "echo 1\n").file("a", "x");
    let third = second.clone().saying("third").file("data", noise(3, 5000));
    [first, second, third].map(|package| {
        home.install(&package);
        package
    })
}

#[test]
fn a_bare_rollback_walks_back_and_never_toggles() {
    let home = TestHome::new();
    let [first, second, _] = three_revisions(&home);

    home.run(["skills", "rollback", "notes"]).success();
    assert_eq!(home.files("notes"), second.files);
    home.run(["skills", "rollback", "notes"]).success();
    assert_eq!(home.files("notes"), first.files);

    home.refuses("no_previous_revision", ["skills", "rollback", "notes"]);
    assert_eq!(home.revisions("notes").len(), 3);
    assert_eq!(home.operations().len(), 5);
}

#[test]
fn a_revision_is_named_by_number_id_prefix_or_time() {
    let home = TestHome::new();
    let first = home.package("notes");
    let id = home.install(&first)["changes"][0]["revision"].as_str().unwrap().to_owned();
    home.wait(3600);
    home.install(&home.package("notes").saying("second"));

    for rev in
        ["v1", "V1", &id, &id[..4], &id[..8].to_uppercase(), "@2027-01-05 09:30", "@30 minutes ago"]
    {
        home.run(["skills", "rollback", "--revision", rev, "notes"]).success();
        assert_eq!(home.files("notes"), first.files, "{rev}");
        home.run(["skills", "rollback", "--revision", "v2", "notes"]).success();
    }
    home.refuses("invalid_revision", ["skills", "rollback", "--revision", &id[..3], "notes"]);
    home.refuses("no_such_revision", ["skills", "rollback", "--revision", "v9", "notes"]);
    home.refuses("no_such_revision", ["skills", "rollback", "--revision", "@2026-01-01", "notes"]);
    home.install(&home.package("other"));
    home.refuses("no_such_revision", ["skills", "rollback", "--revision", &id, "other"]);
}

#[test]
fn naming_the_current_revision_moves_nothing() {
    let home = TestHome::new();
    three_revisions(&home);

    for rev in ["current", "v3"] {
        let outcome = home.json(["skills", "rollback", "--revision", rev, "notes"]);
        assert_eq!(outcome["changes"][0]["action"], "unchanged");
    }
    assert_eq!(home.operations().len(), 3);
}

#[test]
fn rollback_and_uninstall_store_no_content_again() {
    let home = TestHome::new();
    home.install(&home.package("notes").file("data", noise(1, 100_000)));
    home.install(&home.package("notes").file("data", noise(2, 100_000)));
    let before = home.log().len();

    for command in ["rollback", "uninstall", "rollback"] {
        home.run(["skills", command, "notes"]).success();
    }

    assert!(home.log().len() < before + 1500);
}

#[test]
fn an_uninstalled_skill_keeps_its_history_and_comes_back() {
    let home = TestHome::new();
    let [.., third] = three_revisions(&home);

    home.run(["skills", "uninstall", "notes"]).success();

    assert!(!home.checkout("notes").exists());
    assert!(!home.run(["skills", "list"]).success().stdout.contains("notes "));
    let removed = &home.json(["skills", "list", "--removed"])["skills"];
    assert_eq!(
        (&removed[0]["name"], &removed[0]["description"]),
        (&json!("notes"), &json!("third"))
    );
    assert!(home.revisions("notes").iter().all(|revision| revision["current"] == false));
    home.refuses("uninstalled", ["skills", "uninstall", "notes"]);
    home.refuses("uninstalled", ["skills", "view", "notes"]);

    assert_eq!(home.json(["skills", "rollback", "notes"])["changes"][0]["action"], "restored");
    assert_eq!(home.files("notes"), third.files);
    assert_eq!(home.names(), ["notes"]);
}

#[test]
fn a_deleted_checkout_is_reported_and_put_back() {
    let home = TestHome::new();
    let [.., third] = three_revisions(&home);
    fs_err::remove_dir_all(home.checkout("notes")).unwrap();

    assert_eq!(home.skill("notes")["problem"], "it has no SKILL.md");
    let refusal = home.refuses("no_checkout", ["skills", "view", "notes"]);
    assert!(refusal.contains("rollback --revision current notes"), "{refusal}");
    home.run(["skills", "rollback", "--revision", "current", "notes"]).success();

    assert_eq!(home.files("notes"), third.files);
    assert_eq!(home.revisions("notes").len(), 3);
}

#[test]
fn every_revision_of_a_long_history_comes_back_exactly() {
    let home = TestHome::new();
    let mut rng = fastrand::Rng::with_seed(7);
    // It starts as a zstd dictionary does, and must still be taken as plain bytes.
    let mut text = [&[0x37, 0xa4, 0x30, 0xec][..], &noise(0, 4000)].concat();
    let mut packages: Vec<_> = (1..=60)
        .map(|number| {
            let at = rng.usize(4..text.len());
            text.splice(at..at, noise(number, 20));
            let package = home.package("notes").file("a", &text).file("b", &text[1..]);
            home.install(&package);
            (number, package)
        })
        .collect();
    assert!(home.log().len() < 80_000, "revisions are not stored as deltas");

    rng.shuffle(&mut packages);
    for (number, package) in packages {
        home.run(["skills", "rollback", "--revision", &format!("v{number}"), "notes"]).success();
        assert!(home.files("notes") == package.files, "v{number}");
    }
}

#[test]
fn a_profile_works_after_it_is_moved() {
    let home = TestHome::new();
    let [_, second, _] = three_revisions(&home);
    let elsewhere = TestHome::new();
    fs_err::rename(home.path().join(".anyy"), elsewhere.path().join(".anyy")).unwrap();

    elsewhere.run(["skills", "rollback", "notes"]).success();

    assert_eq!(elsewhere.files("notes"), second.files);
}
