//! `skills sync --from`, with packages and exports as the source.

use serde_json::{Value, json};

use crate::support::{TestHome, noise, skill_md};

fn sync(home: &TestHome, lock: &str, source: &str) -> Value {
    let outcome = home.json(["skills", "sync", lock, "--from", source]);
    home.run(["skills", "sync", lock, "--check"]).success();
    outcome
}

fn actions(outcome: &Value) -> Vec<String> {
    let changes = outcome["changes"].as_array().unwrap().iter();
    changes.map(|it| format!("{} {}", it["name"], it["action"]).replace('"', "")).collect()
}

#[test]
fn a_sync_is_one_operation_that_sets_trees_and_switches_and_is_then_unchanged() {
    let (team, laptop) = (TestHome::new(), TestHome::new());
    let notes = team.package("notes").saying("second").script("bin/run.sh", "#!/bin/sh\n");
    for package in [&notes, &team.package("audit"), &team.package("old"), &team.package("unheard")]
    {
        team.install(package);
    }
    team.protect_by_lock("audit");
    for (command, name) in [("disable", "audit"), ("uninstall", "old"), ("uninstall", "unheard")] {
        team.run(["skills", command, name]).success();
    }
    for name in ["notes", "old", "personal"] {
        laptop.install(&laptop.package(name));
    }
    laptop.run(["skills", "disable", "notes"]).success();
    let (lock, before) = (team.lock(), laptop.operations().len());

    let first = sync(&laptop, &lock, &team.at(""));
    let second = sync(&laptop, &lock, &team.at(""));

    let expected = [
        "audit synced",
        "audit disabled",
        "audit protected",
        "notes synced",
        "notes enabled",
        "old uninstalled",
        "unheard unchanged",
    ];
    assert_eq!(actions(&first), expected);
    let script = json!({"code": "new_script", "message": "notes has a new script: bin/run.sh"});
    let notice =
        json!({"code": "not_in_lock", "message": "not in the lock, and left alone: personal"});
    assert_eq!(first["notices"], json!([script, notice]));
    assert_eq!(laptop.files("notes"), notes.files);
    assert!(!laptop.checkout("old").exists() && laptop.checkout("personal").exists());
    let revision = &laptop.revisions("notes")[0];
    assert_eq!(revision["kind"], "sync");
    assert_eq!(revision["origin"], team.revisions("notes")[0]["origin"]);
    assert!(actions(&second).iter().all(|it| it.ends_with(" unchanged")));
    assert_eq!((&second["operation"], laptop.operations().len()), (&Value::Null, before + 1));
}

#[test]
fn one_missing_tree_changes_nothing_and_is_named_with_what_was_passed_over() {
    let (team, laptop) = (TestHome::new(), TestHome::new());
    team.install(&team.package("audit"));
    team.install(&team.package("notes"));
    team.write("notes-1.zip", "cut short");
    team.package("notes").saying("another version").zip();

    let error =
        laptop.refuses("tree_not_found", ["skills", "sync", &team.lock(), "--from", &team.at("")]);

    assert!(
        error.contains("does not hold notes at tree") && !error.contains("audit at"),
        "{error}"
    );
    assert!(error.contains("passed over notes-1.zip"), "{error}");
    laptop.refuses("unreadable_source", ["skills", "sync", &team.lock(), "--from", "absent"]);
    laptop.refuses("url_source", ["skills", "sync", &team.lock(), "--from", "git@example.com:a/b"]);
}

#[test]
fn packages_are_found_by_content_and_a_bad_one_blocks_nothing() {
    let (team, laptop) = (TestHome::new(), TestHome::new());
    let notes = team.package("notes");
    team.install(&notes);
    fs_err::create_dir_all(team.at("packages/2027")).unwrap();
    fs_err::rename(team.at("notes-1.zip"), team.at("packages/2027/Download.SKILL")).unwrap();
    team.write("notes.zip", "not a ZIP");
    team.package("notes").saying("another version").zip();

    sync(&laptop, &team.lock(), &team.at(""));
    sync(&TestHome::new(), &team.lock(), &team.at("packages/2027/Download.SKILL"));

    assert_eq!(laptop.files("notes"), notes.files);
}

#[test]
fn trees_that_the_store_has_need_no_source() {
    let home = TestHome::new();
    let first = home.package("notes");
    home.install(&first);
    home.install(&home.package("audit"));
    let lock = home.lock();
    home.install(&home.package("notes").saying("second"));
    home.run(["skills", "uninstall", "audit"]).success();
    fs_err::create_dir(home.at("empty")).unwrap();

    let outcome = sync(&home, &lock, "empty");

    assert_eq!(actions(&outcome), ["audit restored", "notes synced"]);
    assert_eq!(home.files("notes"), first.files);
    assert_eq!(home.revisions("notes")[0]["origin"]["file"], "notes-1.zip");
}

#[test]
fn hand_edits_become_snapshots_that_the_printed_commands_bring_back() {
    let (team, laptop) = (TestHome::new(), TestHome::new());
    for name in ["dropped", "moved", "retired", "same"] {
        team.install(&team.package(name));
    }
    team.install(&team.package("moved").saying("second"));
    team.run(["skills", "uninstall", "retired"]).success();
    for name in ["moved", "retired", "same"] {
        laptop.install(&laptop.package(name));
    }
    let names = ["dropped", "moved", "retired", "same"];
    for name in names {
        laptop.edit(name, "SKILL.md", skill_md(name, "by hand"));
        laptop.edit(name, ".env", "KEY=local");
    }
    let before = names.map(|name| laptop.files(name));

    let run = laptop.run(["skills", "sync", &team.lock(), "--from", &team.at("")]);

    laptop.run(["skills", "sync", &team.lock(), "--check"]).success();
    assert!(laptop.files("moved").contains_key(".env"));
    for undo in run.success().stdout.lines().filter_map(|it| it.strip_prefix("To undo: anyy ")) {
        laptop.run(undo.split(' ')).success();
    }
    assert_eq!(names.map(|name| laptop.files(name)), before, "{}", run.stdout);
}

#[test]
fn an_unmanaged_folder_under_a_removed_name_is_left_and_reported() {
    let home = TestHome::new();
    home.install(&home.package("audit"));
    home.edit("notes", "SKILL.md", skill_md("notes", "mine"));
    let lock = home.write("skills.lock", "anyy lock 1\nnotes removed\n");

    let outcome = home.json(["skills", "sync", &lock, "--from", "."]);

    assert_eq!(outcome["notices"][0]["code"], "not_managed");
    assert!(home.checkout("notes").exists());
    home.run(["skills", "sync", &lock, "--check"]).exits(1);
}

#[test]
fn a_tree_is_not_installed_under_another_skills_name() {
    let (team, laptop) = (TestHome::new(), TestHome::new());
    team.install(&team.package("notes"));
    let text = fs_err::read_to_string(team.lock()).unwrap();
    let lock = team.write("renamed.lock", text.replace("notes", "other"));

    for home in [&team, &laptop] {
        let error =
            home.refuses("unusable_tree", ["skills", "sync", &lock, "--from", &team.at("")]);
        assert!(error.contains("its SKILL.md has the name notes"), "{error}");
    }
}

#[test]
fn more_content_than_is_held_in_memory_is_read_again() {
    let (team, laptop) = (TestHome::new(), TestHome::new());
    let large = noise(1, 1000).repeat(9000);
    let packages = ["a", "b", "c"].map(|name| team.package(name).file("large.bin", &large));
    for package in &packages {
        team.install(package);
    }

    sync(&laptop, &team.lock(), &team.at(""));

    assert!(laptop.files("c") == packages[2].files);
}

#[test]
fn an_export_supplies_any_tree_of_its_history_unless_it_fails_verification() {
    let (team, laptop) = (TestHome::new(), TestHome::new());
    let first = team.package("notes").script("run.sh", "#!/bin/sh\n").file("data", noise(1, 500));
    team.install(&first);
    let lock = team.lock();
    team.install(&team.package("notes").saying("second"));
    team.run(["audit", "export", "-o", "audit.zip"]).success();
    let mut bytes = fs_err::read(team.at("audit.zip")).unwrap();
    let place = bytes.windows(16).position(|it| it == &noise(1, 500)[..16]).unwrap();
    bytes[place] ^= 1;
    let altered = team.write("altered.zip", bytes);

    let error = laptop.run(["skills", "sync", &lock, "--from", &altered]);
    sync(&laptop, &lock, &team.at("audit.zip"));

    assert!(error.exits(1).stderr.contains("fails verification"), "{}", error.stderr);
    assert_eq!(laptop.files("notes"), first.files);
    assert_eq!(laptop.revisions("notes")[0]["origin"]["file"], "audit.zip");
}

#[test]
fn a_sync_tells_of_its_changes_and_then_counts_the_rest() {
    let home = TestHome::new();
    home.install(&home.package("kept"));
    home.install(&home.package("old"));
    home.json(["skills", "uninstall", "old"]);
    home.write("a.lock", &home.run(["skills", "lock"]).stdout);
    home.edit("old", "stray.md", "a folder that came back");

    let shown = home.run(["skills", "sync", "a.lock", "--from", "."]).success().stdout.clone();

    assert!(
        shown.contains("Uninstalled old\n") && shown.ends_with("\n1 skill unchanged\n"),
        "{shown}"
    );
}

#[test]
fn a_faulty_package_as_the_source_is_named_with_its_fault() {
    let (source, home) = (TestHome::new(), TestHome::new());
    source.install(&source.package("notes"));
    let lock = source.lock();
    let faulty = home.package("notes").file("SKILL.md", "no frontmatter").zip();

    let run = home.run(["skills", "sync", &lock, "--from", &faulty]);

    assert!(run.exits(1).stderr.contains("there is no frontmatter"), "{}", run.stderr);
}

#[test]
fn a_sync_folds_its_notices_of_blocked_links() {
    let (source, home) = (TestHome::new(), TestHome::new());
    for name in ["a", "b", "c", "d", "e"] {
        source.install(&source.package(name));
        home.write(&format!("agent/{name}/mine.md"), "");
    }
    let lock = source.lock();
    home.json(["skills", "link", "--dir", "agent"]);

    let run = home.run(["skills", "sync", &lock, "--from", &source.at(".")]);

    assert_eq!(run.success().stderr.lines().count(), 2, "{}", run.stderr);
}
