use std::io::Write;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{TestHome, files_in, skill_md};

fn installed() -> TestHome {
    let home = TestHome::new();
    home.install(&home.package("notes").file("a.md", "a\n").file("b.md", "b\n"));
    home
}

#[test]
fn an_edit_takes_effect_at_once_and_records_nothing() {
    let home = installed();
    let log = home.log();
    home.edit("notes", "SKILL.md", skill_md("notes", "mine!"));
    home.edit("notes", "new/c.md", "c\n");
    fs_err::remove_file(home.checkout("notes").join("a.md")).unwrap();
    fs_err::set_permissions(home.checkout("notes").join("b.md"), PermissionsExt::from_mode(0o755))
        .unwrap();

    assert_eq!(home.skill("notes")["description"], "mine!");
    assert_eq!(home.run(["skills", "view", "notes", "new/c.md"]).success().stdout, "c\n");
    let status = &home.json(["skills", "status"])["skills"][0];
    assert_eq!(
        [&status["added"], &status["changed"], &status["removed"]],
        [&json!(["new/c.md"]), &json!(["SKILL.md", "b.md"]), &json!(["a.md"])]
    );
    assert_eq!(home.log(), log);
}

#[test]
fn every_command_that_replaces_edits_saves_them_first() {
    for command in ["install", "reinstall", "rollback", "reset", "uninstall"] {
        let home = installed();
        let second = home.package("notes").saying("second");
        let current = home.install(&second)["changes"][0]["revision"].clone();
        home.edit("notes", "mine.md", "mine\n");
        let edited = home.files("notes");

        let outcome = match command {
            "install" => home.install(&home.package("notes").saying("third")),
            "reinstall" => home.install(&second),
            "reset" => home.json(["skills", "rollback", "--revision", "current", "notes"]),
            _ => home.json(["skills", command, "notes"]),
        };

        assert!(!home.checkout("notes").join("mine.md").exists(), "{command}");
        let id = &outcome["changes"][0]["snapshot"];
        let snapshot = home.revisions("notes").into_iter().find(|it| it["id"] == *id).unwrap();
        assert_eq!((&snapshot["kind"], &snapshot["parent"]), (&json!("snapshot"), &current));
        assert_eq!((&snapshot["current"], &snapshot["author"]), (&json!(false), &json!("unknown")));
        assert!(snapshot["modified"]["mine.md"].is_string());
        home.run(["skills", "rollback", "--revision", id.as_str().unwrap(), "notes"]).success();
        assert_eq!(home.files("notes"), edited, "{command}");
    }
}

#[test]
fn reinstalling_over_edits_takes_force() {
    let home = TestHome::new();
    let package = home.package("notes");
    home.install(&package);
    home.edit("notes", "mine.md", "mine\n");

    home.refuses("has_edits", ["skills", "install", &package.zip()]);
    let refusal = home.refuses("no_previous_revision", ["skills", "rollback", "notes"]);
    assert!(refusal.contains("--revision current"), "{refusal}");
}

#[test]
fn an_edit_that_keeps_size_and_time_is_still_seen() {
    let home = installed();
    let path = home.checkout("notes").join("SKILL.md");
    let modified = fs_err::metadata(&path).unwrap().modified().unwrap();
    home.edit("notes", "SKILL.md", skill_md("notes", "fir5t"));
    fs_err::File::open(&path).unwrap().set_modified(modified).unwrap();

    assert!(home.json(["skills", "uninstall", "notes"])["changes"][0]["snapshot"].is_string());
}

#[test]
fn a_half_written_entry_file_is_kept_but_cannot_become_current() {
    let home = installed();
    home.edit("notes", "SKILL.md", "---\nname: not");

    assert!(home.skill("notes")["problem"].is_string());
    home.refuses("unusable_edits", ["skills", "save", "notes"]);
    let reset = home.run(["skills", "rollback", "--revision", "current", "notes"]);

    assert!(reset.success().stdout.ends_with("was saved: anyy skills history --patch notes\n"));
    assert_eq!(
        home.run(["skills", "view", "notes", "--revision", "v2"]).success().stdout,
        "---\nname: not"
    );
    home.refuses("unusable_revision", ["skills", "rollback", "--revision", "v2", "notes"]);
}

#[test]
fn save_makes_a_revision_that_can_be_rolled_back() {
    let home = installed();
    let before = home.files("notes");
    home.edit("notes", "a.md", "mine\n");

    home.run(["skills", "save", "notes", "-m", "better"]).success();

    let saved = &home.revisions("notes")[0];
    assert_eq!(
        [&saved["kind"], &saved["message"], &saved["current"]],
        [&json!("save"), &json!("better"), &json!(true)]
    );
    assert_eq!(home.json(["skills", "status"]), json!({"skills": []}));
    assert_eq!(home.json(["skills", "save", "notes"])["changes"][0]["action"], "unchanged");
    home.run(["skills", "rollback", "notes"]).success();
    assert_eq!(home.files("notes"), before);
}

#[test]
fn save_all_is_one_operation_and_a_broken_skill_does_not_stop_it() {
    let home = installed();
    for name in ["broken", "clean", "other"] {
        home.install(&home.package(name));
    }
    home.edit("broken", "SKILL.md", skill_md("renamed", "x"));
    home.edit("notes", "a.md", "mine\n");
    home.edit("other", "a.md", "mine\n");

    let outcome = home.json(["skills", "save", "--all"]);

    let names: Vec<_> =
        outcome["changes"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(names, ["notes", "other"]);
    assert_eq!(outcome["notices"][0]["code"], "not_saved");
    assert_eq!(home.operations().len(), 5);
}

#[test]
fn save_takes_over_a_dropped_folder() {
    let home = TestHome::new();
    home.edit("dropped", "SKILL.md", skill_md("dropped", "mine"));

    home.run(["skills", "save", "dropped"]).success();

    assert_eq!(home.skill("dropped")["source"], "managed");
    assert_eq!(home.revisions("dropped")[0]["parent"], json!(null));
}

#[test]
fn an_unmanaged_folder_in_the_way_takes_force_and_becomes_a_snapshot() {
    let home = installed();
    home.edit("other", "draft.md", "mine\n");
    let package = home.package("other");

    home.refuses("folder_in_the_way", ["skills", "install", &package.zip()]);
    home.install(&package);

    let snapshot = &home.revisions("other")[1];
    assert_eq!((&snapshot["kind"], &snapshot["parent"]), (&json!("snapshot"), &json!(null)));
    assert_eq!(
        home.run(["skills", "view", "other", "draft.md", "--revision", "v1"]).stdout,
        "mine\n"
    );
    assert_eq!(home.files("other"), package.files);
}

#[test]
fn a_write_to_a_file_that_was_open_during_the_swap_is_saved_later() {
    let home = installed();
    let open = |path| {
        fs_err::OpenOptions::new().append(true).open(home.checkout("notes").join(path)).unwrap()
    };
    // `b.md` is linked into the second checkout, and so is in two displaced folders.
    let mut files = [open("a.md"), open("b.md")];
    home.install(&home.package("notes").file("b.md", "b\n"));
    home.install(&home.package("notes"));
    for file in &mut files {
        file.write_all(b"late\n").unwrap();
    }

    home.wait(11);
    let outcome = home.json(["skills", "disable", "notes"]);

    assert_eq!(outcome["notices"][0]["code"], "late_edits_saved");
    for (path, rev, text) in [("a.md", "v4", "a\nlate\n"), ("b.md", "v5", "b\nlate\n")] {
        assert_eq!(home.run(["skills", "view", "notes", path, "--revision", rev]).stdout, text);
    }
    assert_eq!(home.skill("notes")["number"], 3);
    assert!(files_in(&home.profile().join("displaced")).is_empty());
}

#[test]
fn a_displaced_folder_outlives_its_grace_and_no_longer() {
    let home = installed();
    home.install(&home.package("notes").saying("second").file("a.md", "a\n"));
    // In place, and so also in the displaced folder, which is left with the only link to that.
    home.edit("notes", "a.md", "undone\n");
    fs_err::remove_file(home.checkout("notes").join("a.md")).unwrap();
    home.edit("notes", "a.md", "edited\n");

    home.wait(10);
    home.run(["skills", "disable", "notes"]).success();
    assert!(files_in(&home.profile().join("displaced")).keys().any(|it| it.ends_with("/b.md")));
    home.wait(1);
    home.run(["skills", "enable", "notes"]).success();

    assert!(files_in(&home.profile().join("displaced")).is_empty());
    assert_eq!(home.revisions("notes").len(), 2);
    assert_eq!(home.files("notes")["a.md"].0, b"edited\n");
}

#[test]
fn status_finds_every_kind_of_edit_after_it_has_cached_a_clean_checkout() {
    type Edit = fn(&std::path::Path) -> std::io::Result<()>;
    let edits: [(&str, Edit); 7] = [
        ("same-size-and-time", |it| {
            let time = fs_err::metadata(it.join("a/b.md"))?.modified()?;
            fs_err::write(it.join("a/b.md"), "two")?;
            fs_err::File::open(it.join("a/b.md"))?.set_modified(time)
        }),
        ("added", |it| fs_err::write(it.join("a/new.md"), "")),
        ("added-to-an-empty-folder", |it| fs_err::write(it.join("empty/new.md"), "")),
        ("removed", |it| fs_err::remove_file(it.join("a/b.md"))),
        ("mode", |it| fs_err::set_permissions(it.join("a/b.md"), PermissionsExt::from_mode(0o755))),
        ("no-longer-ignored", |it| fs_err::write(it.join("ignored/.gitignore"), ".gitignore")),
        ("linked", |it| {
            fs_err::rename(it, it.with_file_name(".moved"))?;
            fs_err::os::unix::fs::symlink(".moved", it)
        }),
    ];
    let home = TestHome::new();
    for (name, _) in edits {
        home.install(&home.package(name).file("a/b.md", "one"));
        home.edit(name, "ignored/.gitignore", "*");
        home.edit(name, "ignored/file", "");
        fs_err::create_dir(home.checkout(name).join("empty")).unwrap();
    }
    let edited = || home.json(["skills", "status"])["skills"].as_array().unwrap().len();
    home.let_files_settle();
    assert_eq!(edited(), 0);
    let cache = home.profile().join("cache/stamps-1");
    assert!(cache.exists());

    edits.iter().for_each(|(name, edit)| edit(&home.checkout(name)).unwrap());

    assert_eq!(edited(), edits.len());
    fs_err::write(cache, crate::support::noise(1, 300)).unwrap();
    assert_eq!(edited(), edits.len());
}
