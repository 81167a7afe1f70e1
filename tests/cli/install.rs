use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{TestHome, files_in, noise, skill_md};

const LIMIT: usize = 10 * 1024 * 1024;

#[test]
fn an_install_checks_out_every_byte_and_executable_bit() {
    let home = TestHome::new();
    let package = home.package("notes").script("bin/run.sh", "#!/bin/sh\n");
    let package = package.file("données/图.bin", noise(1, 3000)).file("empty", "");

    let outcome = home.json(["skills", "install", &package.zip(), "-m", "why"]);

    assert_eq!(home.files("notes"), package.files);
    let revision = &home.revisions("notes")[0];
    let change = &outcome["changes"][0];
    assert_eq!((&change["name"], &change["action"]), (&json!("notes"), &json!("installed")));
    assert_eq!((&change["revision"], &change["tree"]), (&revision["id"], &revision["tree"]));
    assert_eq!(outcome["operation"], home.operations()[0]["id"]);
    assert_eq!(outcome["reload"], if home.is_resident { "done" } else { "offline" });
    assert_eq!(revision["origin"]["file"], "notes-1.zip");
    assert_eq!(
        (&revision["message"], &revision["actor"]["channel"]),
        (&json!("why"), &json!("cli"))
    );
    assert_eq!(home.skill("notes")["location"], json!(home.checkout("notes").join("SKILL.md")));
}

#[test]
fn a_profile_is_private_and_apart_from_the_others() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    home.run(["--profile", "work", "skills", "install", &home.package("other").zip()]).success();

    assert_eq!(fs_err::metadata(home.profile()).unwrap().permissions().mode() & 0o777, 0o700);
    let listed = home.command(["--json", "skills", "list"]).env("ANYY_PROFILE", "work").output();
    let listed = crate::support::Run::from(listed.unwrap()).json();
    assert_eq!(listed["skills"].as_array().unwrap().len(), 2);
    assert_eq!(listed["skills"][0]["name"], "other");
    assert_eq!(listed["skills"][1]["source"], "bundled");
    home.refuses("invalid_profile", ["--profile", "../default", "skills", "list"]);
}

#[test]
fn replacing_takes_force() {
    let home = TestHome::new();
    home.install(&home.package("notes").file("old.md", "old"));
    let newer = home.package("notes").saying("second");

    let refusal = home.refuses("already_installed", ["skills", "install", &newer.zip()]);
    assert!(refusal.contains("--force"), "{refusal}");

    assert_eq!(home.install(&newer)["changes"][0]["action"], "replaced");
    assert_eq!(home.files("notes"), newer.files);
}

#[test]
fn the_tree_that_is_current_installs_as_unchanged() {
    let home = TestHome::new();
    let package = home.package("notes");
    home.install(&package);
    let log = home.log();

    for outcome in [home.json(["skills", "install", &package.zip()]), home.install(&package)] {
        assert_eq!(outcome["changes"][0]["action"], "unchanged");
        assert_eq!(outcome["operation"], json!(null));
    }
    assert_eq!(home.log(), log);
}

#[test]
fn a_bad_package_is_refused_before_the_installed_skill_is_touched() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    let broken = home.package("notes").file("second/SKILL.md", skill_md("second", "x")).zip();

    let refusal = home.refuses("several_skills", ["skills", "install", "--force", &broken]);

    assert!(refusal.starts_with(&broken), "{refusal}");
}

#[test]
fn a_refusal_does_not_create_the_profile() {
    let home = TestHome::offline();
    let bad_name = home.package("notes").file("SKILL.md", skill_md("../escape", "x")).zip();

    home.refuses("invalid_name", ["skills", "install", &bad_name]);
    home.refuses("no_such_skill", ["skills", "rollback", "notes"]);
    assert!(home.names().is_empty());
    assert!(!home.path().join(".anyy").exists());
}

#[test]
fn each_unsupported_source_gets_its_own_message() {
    let home = TestHome::new();
    fs_err::create_dir(home.work().join("folder")).unwrap();

    for (code, source) in [
        ("url_source", "https://example.com/skill.zip"),
        ("url_source", "git@example.com:owner/repo.git"),
        ("github_source", "owner/repo"),
        ("github_source", "github:owner/repo"),
        ("folder_source", "folder"),
        ("all_unsupported", "--all"),
    ] {
        assert!(home.refuses(code, ["skills", "install", source]).contains(source));
    }
    let mistyped = home.run(["skills", "install", "downloads/notes.zip"]);
    assert!(!mistyped.exits(1).stderr.contains("GitHub"));
}

#[test]
fn several_packages_are_one_operation_or_none() {
    let home = TestHome::new();
    home.install(&home.package("taken"));
    let (a, b) = (home.package("a").zip(), home.package("b").zip());
    let taken = home.package("taken").saying("second").zip();
    let other_a = home.package("a").saying("second").zip();

    home.refuses("already_installed", ["skills", "install", &a, &b, &taken]);
    home.refuses("same_name_twice", ["skills", "install", "--force", &a, &other_a]);
    home.run(["skills", "install", &a, &b, &a]).success();

    assert_eq!(home.operations().len(), 2);
    assert_eq!(home.operations()[0]["changes"].as_array().unwrap().len(), 2);
}

#[test]
fn every_bad_package_of_several_is_named() {
    let home = TestHome::offline();
    home.write("empty.zip", "");

    let run = home.run(["skills", "install", "empty.zip", &home.package("a").zip(), "gone.zip"]);

    assert!(run.exits(1).stderr.contains("empty.zip") && run.stderr.contains("gone.zip"));
    assert!(!home.profile().exists());
}

#[test]
fn more_packages_than_are_held_in_memory_still_install_exactly() {
    let home = TestHome::new();
    let packages = ["a", "b", "c"].map(|name| home.package(name).file("big", name.repeat(8 << 20)));
    let zips = packages.each_ref().map(|package| package.zip());

    home.run(["skills", "install", &zips[0], &zips[1], &zips[2]]).success();

    assert!(home.files("c") == packages[2].files);
}

#[test]
fn a_dry_run_says_what_would_happen_and_changes_nothing() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    home.edit("notes", "mine.md", "mine");
    let newer = home.package("notes").saying("second").zip();
    let before = files_in(&home.profile());

    let run = home.run(["skills", "install", "--dry-run", "--force", &newer]);

    assert!(
        run.success()
            .stdout
            .starts_with("Would save your edits to mine.md in history\nWould replace notes")
    );
    assert_eq!(files_in(&home.profile()), before);
    home.refuses("already_installed", ["skills", "install", "--dry-run", &newer]);
}

#[test]
fn exactly_ten_mebibytes_installs_and_one_byte_more_is_refused() {
    let home = TestHome::new();
    let rest = LIMIT - skill_md("big", "first").len();
    let over = home.package("big").file("data", vec![7; rest + 1]).zip();
    let exact = home.package("big").file("data", vec![7; rest]);

    assert!(home.run(["skills", "install", &over]).exits(1).stderr.contains("10 MiB"));
    home.install(&exact);

    assert!(home.files("big") == exact.files);
    assert_eq!(home.json(["skills", "status"]), json!({"skills": []}));
}

#[test]
fn a_disabled_skill_stays_disabled_through_every_change() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    home.run(["skills", "disable", "notes"]).success();

    let replaced = home.install(&home.package("notes").saying("second"));
    assert_eq!(replaced["notices"][0]["code"], "still_disabled");
    home.run(["skills", "rollback", "notes"]).success();
    home.run(["skills", "uninstall", "notes"]).success();
    home.install(&home.package("notes").saying("third"));

    assert_eq!(home.skill("notes")["enabled"], false);
    assert!(home.checkout("notes").join("SKILL.md").exists());
    assert_eq!(home.json(["skills", "disable", "notes"])["changes"][0]["action"], "unchanged");
    home.run(["skills", "enable", "notes"]).success();
    assert_eq!(home.skill("notes")["enabled"], true);
}

#[test]
fn a_package_notice_names_its_file() {
    let home = TestHome::new();
    let zip = home.package("wrapper").file("SKILL.md", skill_md("real-name", "x")).zip();

    let run = home.run(["skills", "install", &zip]);

    assert!(run.success().stderr.starts_with("note: wrapper-1.zip: "), "{}", run.stderr);
    assert!(home.checkout("real-name").exists());
}

#[test]
fn a_stray_space_before_the_name_does_not_hide_it() {
    let home = TestHome::new();

    home.install(
        &home.package("notes").file("SKILL.md", "---\ndescription: d\n name: notes\n---\n"),
    );

    assert_eq!(home.skill("notes")["description"], "d");
}

#[test]
fn many_packages_of_any_size_are_one_operation_in_the_order_given() {
    let home = TestHome::new();
    let names = Vec::from_iter((0..12).rev().map(|number| format!("skill-{number}")));
    let data = |at: usize| noise(at as u64, [10, 10, 1_200_000][at % 3]);
    let packages = names.iter().enumerate().map(|(at, it)| home.package(it).file("data", data(at)));
    let packages = Vec::from_iter(packages);
    home.install(&packages[4]);
    let zips = Vec::from_iter(packages.iter().map(|it| it.zip()));

    let outcome = home.json(["skills", "install"].into_iter().chain(zips.iter().map(|it| &**it)));

    let changes = outcome["changes"].as_array().unwrap();
    assert_eq!((changes.len(), home.operations().len()), (names.len(), 2));
    for (at, (change, name)) in changes.iter().zip(&names).enumerate() {
        let action = if at == 4 { "unchanged" } else { "installed" };
        assert_eq!((&change["name"], &change["action"]), (&json!(name), &json!(action)));
        assert!(fs_err::read(home.checkout(name).join("data")).unwrap() == data(at));
    }
    home.run(["store", "check"]).success();
}
