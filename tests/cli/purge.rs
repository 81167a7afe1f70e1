use std::path::PathBuf;

use anyy_library::{PlanPurge, Purge};
use serde_json::{Value, json};

use crate::support::damage::records;
use crate::support::{PackageBuilder, TestHome, files_in};

const SECRET: &str = "sk-live-4f9a1c77e02b85d3a6";

/// Text that compresses, so that a search of the log's plain bytes would prove nothing.
fn config(key: &str) -> String {
    let lines: String = (0..200).map(|line| format!("setting_{line} = {}\n", line * 31)).collect();
    format!("{lines}key = {key}\n")
}

fn with_key(home: &TestHome, name: &str, key: &str) -> PackageBuilder {
    home.package(name).file("config", config(key))
}

/// v1 of `deploy` has the secret, and v2, which is stored as a delta on it, has not.
fn leak(home: &TestHome) {
    home.install(&with_key(home, "deploy", SECRET));
    home.install(&with_key(home, "deploy", "revoked"));
    assert!(holders(home).contains(&"store/log".into()));
}

/// The profile's files that hold the secret, with every object of the log decoded.
fn holders(home: &TestHome) -> Vec<String> {
    let holds = |bytes: &[u8]| bytes.windows(SECRET.len()).any(|it| it == SECRET.as_bytes());
    let (log, mut objects) = (home.log(), std::collections::HashMap::<&[u8], Vec<u8>>::new());
    for range in records(&log, b'O') {
        let (key, rest) = log[range.start + 13..range.end].split_at(16);
        let unpack = |frame, base: &[u8]| {
            let mut decoder = zstd::Decoder::with_ref_prefix(frame, base).unwrap();
            let mut bytes = vec![];
            std::io::copy(&mut decoder, &mut bytes).unwrap();
            bytes
        };
        let bytes = match rest[0] {
            0 => rest[1..].to_vec(),
            1 => unpack(&rest[1..], &[]),
            _ => unpack(&rest[17..], &objects[&rest[1..17]]),
        };
        objects.insert(key, bytes);
    }
    let is_in_log = objects.values().any(|bytes| holds(bytes));
    let files = files_in(&home.profile()).into_iter();
    let files = files.filter(|(name, (bytes, _))| holds(bytes) || name == "store/log" && is_in_log);
    files.map(|(name, _)| name).collect()
}

fn purge(home: &TestHome, path: &str) -> Value {
    home.json(["store", "purge", "deploy", path, "--yes"])
}

fn view(home: &TestHome, path: &str, revision: &str) -> String {
    home.run(["skills", "view", "deploy", path, "--revision", revision]).success().stdout.clone()
}

fn displaced_checkout(home: &TestHome) -> PathBuf {
    let displaced = home.profile().join("displaced");
    let entry = files_in(&displaced).into_keys().find(|it| it.ends_with("SKILL.md")).unwrap();
    displaced.join(entry).parent().unwrap().to_owned()
}

#[test]
fn a_purge_erases_the_content_keeps_every_id_and_is_logged() {
    let home = TestHome::new();
    leak(&home);
    let revisions = home.revisions("deploy");

    let outcome = home.json(["store", "purge", "deploy", "config", "--yes", "-m", "leaked"]);

    assert_eq!(holders(&home), [""; 0]);
    assert_eq!(view(&home, "config", "v2"), config("revoked"));
    assert_eq!(home.revisions("deploy"), revisions);
    let logged = &home.operations()[0];
    assert_eq!((&logged["id"], &logged["message"]), (&outcome["operation"], &json!("leaked")));
    assert!(home.run(["audit", "log"]).stdout.contains("deploy purged config"));
    assert_eq!(home.json(["store", "check"])["purged"], 1);
    home.run(["audit", "export", "-o", "audit.zip"]).success();
    home.run(["audit", "verify", "audit.zip"]).success();
    assert_eq!(purge(&home, "config")["operation"], Value::Null);
}

#[test]
fn reading_purged_content_says_so_and_the_rest_still_shows() {
    let home = TestHome::new();
    home.install(&with_key(&home, "deploy", SECRET));
    home.install(&with_key(&home, "deploy", "revoked").saying("second"));
    purge(&home, "config");

    home.refuses("purged_content", ["skills", "view", "deploy", "config", "--revision", "v1"]);
    home.refuses("purged_content", ["skills", "rollback", "deploy"]);
    assert!(view(&home, "SKILL.md", "v1").contains("first"));
    for command in [vec!["diff", "deploy", "v1", "v2"], vec!["history", "deploy", "--patch"]] {
        let shown = home.run(["skills"].into_iter().chain(command)).success().stdout.clone();
        assert!(shown.contains("+second") && shown.contains("was purged"), "{shown}");
    }
}

#[test]
fn every_old_version_goes_by_default_and_only_one_with_a_revision() {
    let home = TestHome::new();
    for key in [SECRET, "second", &format!("{SECRET} again"), "current"] {
        home.install(&with_key(&home, "deploy", key));
    }

    let one = home.json(["store", "purge", "deploy", "config", "--revision", "v1", "--yes"]);
    assert_eq!(one["erased"]["spared"].as_array().unwrap().len(), 3);
    assert_eq!(view(&home, "config", "v2"), config("second"));

    assert_eq!(purge(&home, "config")["erased"]["versions"].as_array().unwrap().len(), 2);
    assert_eq!(holders(&home), [""; 0]);
    assert_eq!(view(&home, "config", "v4"), config("current"));
}

#[test]
fn a_purge_is_refused_while_any_current_revision_has_the_content_and_then_covers_them_all() {
    let home = TestHome::new();
    home.install(&with_key(&home, "deploy", SECRET));
    home.refuses("content_in_use", ["store", "purge", "deploy", "config", "--yes"]);
    home.install(&home.package("deploy"));
    home.install(&home.package("other").file("copy/of.it", config(SECRET)));
    let refusal = home.refuses("content_in_use", ["store", "purge", "deploy", "config", "--yes"]);
    assert!(refusal.contains("copy/of.it of other v1"), "{refusal}");
    home.run(["skills", "uninstall", "other"]).success();

    let shown = home.run(["store", "purge", "deploy", "config", "--yes"]).success().stdout.clone();

    assert!(shown.contains("other v1: copy/of.it"), "{shown}");
    assert_eq!(holders(&home), [""; 0]);
    home.refuses("purged_content", ["skills", "rollback", "other"]);
    home.run(["store", "check"]).success();
}

#[test]
fn a_purge_that_cannot_ask_or_names_nothing_changes_nothing() {
    let home = TestHome::new();
    home.refuses("no_such_skill", ["store", "purge", "deploy", "config", "--yes"]);
    leak(&home);
    let refusal = home.refuses("needs_confirmation", ["store", "purge", "deploy", "config"]);
    assert!(refusal.contains("config of deploy v1") && refusal.contains("--yes"), "{refusal}");
    let refusal = home.refuses("no_such_file", ["store", "purge", "deploy", "confg", "--yes"]);
    assert!(refusal.contains("did you mean config?"), "{refusal}");
}

#[test]
fn a_description_leaves_the_index_and_a_torn_tail_goes_too() {
    let home = TestHome::new();
    home.install(&home.package("deploy").saying(SECRET));
    home.run(["skills", "uninstall", "deploy"]).success();
    let torn = [home.log(), SECRET.into()].concat();
    home.set_log(torn);
    home.run(["store", "check"]).success();
    fs_err::write(home.profile().join("store/log.unfinished"), SECRET).unwrap();
    let before = holders(&home).join(" ");
    assert!(before.contains("index.redb") && before.contains("set-aside"), "{before}");

    assert_eq!(purge(&home, "SKILL.md")["erased"]["set_aside"].as_array().unwrap().len(), 1);

    assert_eq!(holders(&home), [""; 0]);
}

#[test]
fn late_edits_in_a_displaced_folder_are_saved_and_do_not_bring_the_secret_back() {
    let home = TestHome::new();
    leak(&home);
    fs_err::write(displaced_checkout(&home).join("late.md"), "written late").unwrap();

    purge(&home, "config");
    assert_eq!(holders(&home), [""; 0]);

    home.wait(60);
    assert_eq!(home.install(&home.package("other"))["notices"][0]["code"], "late_edits_saved");
    assert_eq!(view(&home, "late.md", "v3"), "written late");
    assert_eq!(holders(&home), [""; 0]);
    home.run(["store", "check"]).success();
}

#[test]
fn a_late_edit_of_the_purged_file_itself_is_shown_and_erased() {
    let home = TestHome::new();
    leak(&home);
    fs_err::write(displaced_checkout(&home).join("config"), config(SECRET) + "late").unwrap();

    let shown = home.run(["store", "purge", "deploy", "config", "--yes"]).success().stdout.clone();

    assert!(shown.contains("2 versions") && shown.contains("a late edit"), "{shown}");
    assert_eq!(holders(&home), [""; 0]);
}

#[test]
fn the_users_own_copies_are_named_and_left() {
    let home = TestHome::new();
    leak(&home);
    home.edit("deploy", "config", config(SECRET) + "edited");
    home.edit("deploy", ".env", config(SECRET));
    fs_err::create_dir_all(home.profile().join("kept/deploy")).unwrap();
    fs_err::write(home.profile().join("kept/deploy/old"), config(SECRET)).unwrap();

    let named = purge(&home, "config")["erased"]["not_cleaned"].take();

    let left: Vec<_> = holders(&home).iter().map(|it| home.profile().join(it)).collect();
    assert_eq!((left.len(), named), (3, json!(left)));
}

#[test]
fn a_file_with_the_bytes_of_a_tree_is_not_erased() {
    let home = TestHome::new();
    let other = home.package("other");
    let entry = &other.files["SKILL.md"].0;
    let tree = format!("anyy tree 1\n644 {} {} SKILL.md\n", entry.len(), blake3::hash(entry));
    home.install(&other);
    home.install(&home.package("deploy").file("config", &tree));
    leak(&home);
    home.refuses(
        "content_is_history",
        ["store", "purge", "deploy", "config", "--revision", "v1", "--yes"],
    );

    purge(&home, "config");

    assert_eq!(holders(&home), [""; 0]);
    assert_eq!(view(&home, "config", "v1"), tree);
    home.run(["store", "check"]).success();
}

#[test]
fn a_damaged_log_is_repaired_before_a_purge_and_what_that_set_aside_goes() {
    let home = TestHome::new();
    leak(&home);
    let mut log = home.log();
    let largest = records(&log, b'O').into_iter().max_by_key(ExactSizeIterator::len).unwrap();
    log[largest.start] ^= 1;
    home.set_log(log);
    home.refuses("needs_repair", ["store", "purge", "deploy", "config", "--yes"]);
    home.run(["store", "repair"]).success();

    purge(&home, "config");

    assert_eq!(holders(&home), [""; 0]);
    assert!(!home.profile().join("store/set-aside").exists());
}

#[test]
fn a_repair_does_not_bring_purged_content_back_and_an_install_does() {
    let home = TestHome::new();
    leak(&home);
    purge(&home, "config");

    home.run(["store", "repair", "--from", "deploy-1.zip"]).success();
    assert_eq!(holders(&home), [""; 0]);

    home.run(["skills", "install", "--force", "deploy-1.zip"]).success();
    assert_eq!(view(&home, "config", "v1"), config(SECRET));
    assert_eq!(home.json(["store", "check"])["purged"], 0);
}

#[test]
fn an_imported_purge_leaves_no_copy_either() {
    let (home, elsewhere) = (TestHome::new(), TestHome::new());
    let export = elsewhere.work().join("export.zip");
    let carry_across = || {
        home.run(["audit", "export", "-o", export.to_str().unwrap()]).success();
        elsewhere.run(["audit", "import", "export.zip", "--yes"]).success();
    };
    home.install(&with_key(&home, "deploy", SECRET));
    carry_across();
    home.install(&with_key(&home, "deploy", "revoked"));
    purge(&home, "config");

    carry_across();

    assert_eq!(holders(&elsewhere), [""; 0]);
    assert_eq!(elsewhere.operations(), home.operations());
}

#[test]
fn a_purge_that_is_killed_is_wholly_done_or_not_done() {
    let leaked = || {
        let home = TestHome::offline();
        leak(&home);
        home
    };
    let (timed, start) = (leaked(), std::time::Instant::now());
    purge(&timed, "config");
    let lifetime = start.elapsed();
    for moment in 0..30 {
        let home = leaked();
        let mut command = home.command(["store", "purge", "deploy", "config", "--yes"]);
        let mut child = command
            .stdout(std::process::Stdio::null())
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(lifetime * moment / 30);
        child.kill().unwrap();
        child.wait().unwrap();
        let left = holders(&home);

        match home.operations().len() {
            3 => assert_eq!(left, [""; 0]),
            _ => assert_eq!(view(&home, "config", "v1"), config(SECRET)),
        }
        home.run(["store", "check"]).success();
        purge(&home, "config");
        assert_eq!(holders(&home), [""; 0]);
    }
}

#[test]
fn a_late_edit_brings_along_neither_a_purged_file_nor_a_copy_of_the_live_env() {
    let home = TestHome::new();
    let package = home.package("notes").file("key", "leaked").file(".env", "shipped");
    home.install(&package);
    home.install(&package.saying("second"));
    let displaced = crate::support::files_in(&home.profile().join("displaced"));
    let old_entry = displaced.keys().find(|path| path.ends_with("SKILL.md")).unwrap();
    let old_entry = home.profile().join("displaced").join(old_entry);
    fs_err::write(old_entry.with_file_name("late.md"), "late").unwrap();
    // Both are hard links, so the displaced folder has these edits too.
    home.edit("notes", "key", "removed");
    home.edit("notes", ".env", "mine");
    home.json(["skills", "save", "notes"]);
    home.json(["store", "purge", "notes", "key", "--yes"]);

    home.wait(60);
    home.json(["skills", "disable", "notes"]);

    assert_eq!(home.json(["skills", "view", "notes", "late.md", "-r", "v4"])["content"], "late");
    home.refuses("no_such_file", ["skills", "view", "notes", "key", "-r", "v4"]);
    home.refuses("purged_content", ["skills", "view", "notes", "key", "-r", "v1"]);
    assert!(!home.profile().join("kept").exists());
    assert_eq!(home.files("notes")[".env"].0, b"mine");
}

#[test]
fn what_needs_purged_content_names_the_file_and_the_revision() {
    let home = TestHome::new();
    leak(&home);
    purge(&home, "config");

    for typed in ["view deploy config", "rollback deploy", "pack deploy -o a.zip"] {
        let refusal = home.refuses("purged_content", format!("skills {typed} -r v1").split(' '));
        assert!(refusal.starts_with("config in v1 (") && refusal.contains("of deploy was purged"));
    }
}

#[test]
fn a_purge_erases_no_more_than_was_shown() {
    let home = TestHome::new();
    leak(&home);
    let of = PlanPurge { name: "deploy".into(), path: "config".into(), revision: None };
    let approved = home.client().send(of.clone()).unwrap().blobs();
    home.install(&with_key(&home, "deploy", "a third"));

    let error = home.client().send(Purge { of, approved, message: None }).unwrap_err();

    assert_eq!(error.code(), "purge_outdated");
    assert_eq!(view(&home, "config", "v1"), config(SECRET));
}

#[test]
#[cfg(target_os = "linux")]
fn a_yes_that_was_typed_before_the_question_erases_nothing() {
    use std::io::Write;
    let home = TestHome::offline();
    leak(&home);
    let (anyy, screen) = (env!("CARGO_BIN_EXE_anyy"), home.path().join("screen"));
    let (input, mut keyboard) = std::io::pipe().unwrap();
    // The shell takes the first line, and so the second is waiting when anyy starts.
    keyboard.write_all(b"go\ny\n").unwrap();
    let line = format!("read line; exec '{anyy}' store purge deploy config");
    let mut terminal = home.program("script");
    terminal.args(["-qfec", &line]).arg(&screen).stdin(input).stdout(std::process::Stdio::null());
    let mut child = terminal.spawn().unwrap();
    let is_asking = || fs_err::read_to_string(&screen).is_ok_and(|it| it.contains("[y/N]"));
    while !is_asking() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }

    // This fails only if the command has ended, on the earlier answer.
    let _ = keyboard.write_all(b"n\n");

    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!(view(&home, "config", "v1"), config(SECRET));
}
