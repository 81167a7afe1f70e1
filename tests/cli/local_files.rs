//! What lies in a checkout and does not belong in history.

use std::path::PathBuf;

use fs_err::os::unix::fs::symlink;
use serde_json::{Value, json};

use crate::support::{TestHome, files_in, skill_md};

const LOCAL: [&str; 8] = [
    ".env",
    ".env.production",
    "scripts/.env",
    ".venv/bin/python",
    "venv/pyvenv.cfg",
    "node_modules/left-pad/index.js",
    ".git/HEAD",
    "cache/today.json",
];

fn with_local_files() -> TestHome {
    let home = TestHome::new();
    home.install(&home.package("notes").file(".gitignore", "\u{feff}cache/ \r\n*.log\r\n"));
    for path in LOCAL {
        home.edit("notes", path, "secret");
    }
    home
}

#[track_caller]
fn assert_local_files_are_in_place(home: &TestHome) {
    let files = home.files("notes");
    for path in LOCAL {
        assert_eq!(files.get(path).map(|file| &file.0[..]), Some(&b"secret"[..]), "{path}");
    }
}

#[track_caller]
fn assert_no_edits(home: &TestHome) {
    assert_eq!(home.json(["skills", "status"]), json!({"skills": []}));
}

#[track_caller]
fn assert_history_has_no_secret(home: &TestHome) {
    let history = home.run(["skills", "history", "notes", "--patch"]);
    assert!(!history.success().stdout.contains("secret"), "{}", history.stdout);
}

/// The folder that a `moved_aside` notice names.
#[track_caller]
fn moved_to(outcome: &Value) -> PathBuf {
    let notices = outcome["notices"].as_array().unwrap();
    let notice = notices.iter().find(|it| it["code"] == "moved_aside").unwrap();
    notice["message"].as_str().unwrap().rsplit_once(" to ").unwrap().1.into()
}

#[test]
fn litter_is_no_edit() {
    let home = TestHome::new();
    let package = home.package("notes");
    home.install(&package);
    for path in [".DS_Store", "._SKILL.md", "docs/Thumbs.db", "__pycache__/a.pyc"] {
        home.edit("notes", path, "litter");
    }

    assert_no_edits(&home);
    assert_eq!(
        home.json(["skills", "install", &package.zip()])["changes"][0]["action"],
        "unchanged"
    );
    assert_eq!(home.json(["skills", "uninstall", "notes"])["changes"][0]["snapshot"], json!(null));
}

#[test]
fn local_files_stay_in_place_and_out_of_history_through_every_change() {
    let home = with_local_files();
    assert_no_edits(&home);

    home.edit("notes", ".env.example", "KEY=");
    home.run(["skills", "save", "notes"]).success();
    assert!(home.run(["skills", "view", "notes", ".env.example", "-r", "v2"]).stdout == "KEY=");
    home.edit("notes", "mine.md", "mine");
    // This revision has no `.gitignore` to name the cache.
    home.install(&home.package("notes").saying("second"));
    assert_local_files_are_in_place(&home);
    assert_no_edits(&home);
    home.wait(60);
    home.install(&home.package("notes").saying("third"));
    home.run(["skills", "rollback", "notes"]).success();

    assert_local_files_are_in_place(&home);
    assert_history_has_no_secret(&home);
    home.refuses("local_file", ["skills", "view", "notes", "cache/today.json"]);
    assert!(!home.profile().join("kept").exists());
}

#[test]
fn an_uninstall_keeps_local_files_and_a_restore_or_reinstall_brings_them_back() {
    let home = with_local_files();

    let outcome = home.json(["skills", "uninstall", "notes"]);
    assert_eq!(outcome["notices"][0]["code"], "local_files_kept");
    assert!(!home.checkout("notes").exists());
    home.wait(60);
    home.run(["skills", "rollback", "notes"]).success();
    assert_local_files_are_in_place(&home);

    home.run(["skills", "uninstall", "notes"]).success();
    home.install(&home.package("notes").saying("second"));
    assert_local_files_are_in_place(&home);
    assert_no_edits(&home);
}

#[test]
fn an_edited_env_file_that_was_shipped_stays_and_history_keeps_the_shipped_text() {
    let home = TestHome::new();
    home.install(&home.package("notes").file(".env", "KEY="));
    home.edit("notes", ".env", "KEY=secret");
    assert_no_edits(&home);

    home.edit("notes", "mine.md", "mine");
    home.run(["skills", "save", "notes"]).success();
    home.install(&home.package("notes").file(".env", "KEY=\nOTHER="));
    home.run(["skills", "uninstall", "notes"]).success();
    home.run(["skills", "rollback", "notes"]).success();

    assert_eq!(home.files("notes")[".env"].0, b"KEY=secret");
    assert_eq!(home.run(["skills", "view", "notes", ".env", "-r", "v2"]).stdout, "KEY=");
    home.refuses("local_file", ["skills", "view", "notes", ".env"]);
    assert_history_has_no_secret(&home);
}

#[test]
fn a_revision_wins_over_a_local_file_which_is_moved_aside() {
    let home = with_local_files();
    let package = home.package("notes").file(".env", "KEY=").file("scripts", "now a file");
    let package = package.file("node_modules/shipped/index.js", "shipped");

    let kept = files_in(&moved_to(&home.install(&package)));

    assert_eq!(kept.keys().collect::<Vec<_>>(), [".env", "scripts/.env"]);
    let files = home.files("notes");
    assert_eq!(files[".env"].0, b"KEY=");
    assert_eq!(files["node_modules/left-pad/index.js"].0, b"secret");
    assert_no_edits(&home);
    home.edit("notes", "node_modules/shipped/index.js", "edited");
    let status = home.json(["skills", "status"]);
    assert_eq!(status["skills"][0]["changed"], json!(["node_modules/shipped/index.js"]));
}

#[test]
fn a_gitignore_cannot_hide_the_files_of_the_revision() {
    let home = TestHome::new();
    home.install(&home.package("notes").file(".gitignore", "*\n").file("docs/a.md", "a"));
    home.edit("notes", "SKILL.md", skill_md("notes", "mine"));
    home.edit("notes", "docs/a.md", "mine");
    home.edit("notes", "docs/b.md", "secret");

    let status = &home.json(["skills", "status"])["skills"][0];

    assert_eq!(
        (&status["changed"], &status["added"]),
        (&json!(["SKILL.md", "docs/a.md"]), &json!([]))
    );
}

#[test]
fn what_a_tree_cannot_hold_is_moved_aside_and_the_rest_is_saved() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    let root = home.checkout("notes");
    home.write("outside", "secret");
    symlink(home.work().join("outside"), root.join("link")).unwrap();
    std::os::unix::net::UnixListener::bind(root.join("socket")).unwrap();
    home.edit("notes", "back\\slash", "odd");
    home.edit("notes", "data/huge", vec![1; 11 << 20]);
    home.edit("notes", "data/small", "small");
    home.refuses("leaves_skill", ["skills", "view", "notes", "link"]);
    assert_eq!(
        home.json(["skills", "status"])["skills"][0]["unstorable"].as_array().unwrap().len(),
        4
    );

    let kept = moved_to(&home.install(&home.package("notes").saying("second")));

    assert!(kept.starts_with(home.profile()) && !kept.starts_with(home.profile().join("skills")));
    assert!(kept.join("link").is_symlink() && kept.join("socket").exists());
    assert_eq!(files_in(&kept).keys().collect::<Vec<_>>(), ["back\\slash", "data/huge"]);
    assert_eq!(home.run(["skills", "view", "notes", "data/small", "-r", "v2"]).stdout, "small");
    assert_history_has_no_secret(&home);
}

#[test]
fn a_link_in_place_of_a_checkout_is_moved_aside_and_never_followed() {
    let home = TestHome::new();
    let package = home.package("notes");
    home.install(&package);
    let mine = home.work().join("mine");
    fs_err::rename(home.checkout("notes"), &mine).unwrap();
    symlink(&mine, home.checkout("notes")).unwrap();

    let kept = moved_to(&home.install(&package));
    home.wait(60);
    home.run(["skills", "disable", "notes"]).success();

    assert_eq!(fs_err::read_link(kept).unwrap(), mine);
    assert!(!home.checkout("notes").is_symlink());
    assert_eq!(files_in(&mine), package.files);
}

#[test]
fn a_file_stays_local_when_its_gitignore_is_deleted_by_hand() {
    for command in
        [&["skills", "save", "notes"][..], &["skills", "rollback", "-r", "current", "notes"]]
    {
        let home = with_local_files();
        fs_err::remove_file(home.checkout("notes").join(".gitignore")).unwrap();

        home.run(command.iter().copied()).success();

        assert_local_files_are_in_place(&home);
        assert_no_edits(&home);
        assert_history_has_no_secret(&home);
    }
}

#[test]
fn only_the_users_own_exception_releases_a_carried_file() {
    let home = with_local_files();
    home.edit("notes", "run.log", "secret");
    let rules = "*\n!*/\n!*.log\n!*.json\n";
    home.install(&home.package("notes").file(".gitignore", rules).file("cache/shipped.json", ""));
    assert_no_edits(&home);

    home.edit("notes", ".gitignore", format!("{rules}!run.log\n"));
    home.edit("notes", "cache/new.json", "mine");

    let status = home.json(["skills", "status"]);
    assert_eq!(status["skills"][0]["added"], json!(["cache/new.json", "run.log"]));
}

#[test]
fn braces_in_a_gitignore_are_plain_text_and_an_editors_copy_of_env_is_local() {
    let home = TestHome::new();
    home.install(&home.package("notes").file(".gitignore", "{a,b}.md\n{{x}}\nopen\\{\n"));
    for path in ["{a,b}.md", "{{x}}", "open{", "a.md", ".env~", "#.env#"] {
        home.edit("notes", path, "mine");
    }

    assert_eq!(home.json(["skills", "status"])["skills"][0]["added"], json!(["a.md"]));
}

#[test]
fn an_edited_env_file_outlives_a_revision_that_ships_none() {
    let home = TestHome::new();
    home.install(&home.package("notes").file(".env", "KEY="));
    home.edit("notes", ".env", "KEY=secret");

    home.install(&home.package("notes"));
    home.run(["skills", "rollback", "notes"]).success();

    assert_eq!(home.files("notes")[".env"].0, b"KEY=secret");
}

#[test]
fn taking_over_a_folder_brings_back_the_local_files_of_the_uninstalled_skill() {
    let home = with_local_files();
    home.run(["skills", "uninstall", "notes"]).success();
    home.edit("notes", "SKILL.md", skill_md("notes", "mine"));

    home.run(["skills", "save", "notes"]).success();

    assert_eq!(home.skill("notes")["source"], "managed");
    assert_local_files_are_in_place(&home);
    assert_no_edits(&home);
}

#[test]
fn a_file_that_has_outgrown_the_limit_is_not_called_missing() {
    let home = TestHome::new();
    home.install(&home.package("notes").file("big", ""));
    home.edit("notes", "big", vec![0; 11 << 20]);

    assert_eq!(home.json(["skills", "status"])["skills"][0]["changed"], json!(["big"]));
    home.refuses("unstorable", ["skills", "view", "notes", "big"]);
}
