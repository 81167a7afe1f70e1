//! The rarer things that a change meets in a checkout, in a displaced one, or in an agent's copy.

use std::os::unix::fs::MetadataExt;

use serde_json::json;

use crate::support::{Run, TestHome, files_in, notice_codes};

/// Runs a script in which `$N` is the checkout of `notes`.
#[track_caller]
fn by_hand(home: &TestHome, script: &str) {
    let mut shell = home.program("sh");
    shell.args(["-ec", script]).env("N", home.checkout("notes"));
    Run::from(shell.output().unwrap()).success();
}

fn installed() -> TestHome {
    let home = TestHome::offline();
    home.install(&home.package("notes").file("docs/a.md", "a\n"));
    home
}

#[test]
fn each_kind_of_late_edit_is_saved_or_moved_aside_even_if_it_is_the_only_one() {
    for (edit, notices) in [
        ("echo late >docs/a.md", &["late_edits_saved"][..]),
        ("chmod +x docs/a.md", &["late_edits_saved"]),
        ("rm -r docs; echo late >>SKILL.md", &["late_edits_saved"]),
        ("echo late >docs/new.md", &["late_edits_saved"]),
        ("echo late >.env", &["moved_aside"]),
        ("ln -sf elsewhere docs/a.md", &["moved_aside"]),
        ("rm docs/a.md; mkfifo docs/a.md", &["moved_aside"]),
        ("rm docs/a.md; echo litter >.DS_Store", &[]),
    ] {
        let home = installed();
        home.install(&home.package("notes").saying("second"));
        by_hand(&home, &format!("cd $N/../../displaced/*/*/notes.*; {edit}"));
        home.wait(11);

        assert_eq!(notice_codes(&home.json(["skills", "disable", "notes"])), notices, "{edit}");

        assert!(files_in(&home.profile().join("displaced")).is_empty(), "{edit}");
    }
}

#[test]
fn a_folder_that_its_files_could_not_leave_is_refused_before_the_commit() {
    let home = installed();
    let package = home.package("notes").saying("second").zip();
    let is_root = rustix::process::geteuid().is_root();
    by_hand(&home, "mkdir $N/.venv $N/closed; : >$N/docs/.env; ln -s ../closed $N/docs/venv");
    by_hand(&home, if is_root { "chown -R 65534 ~" } else { ":" });
    let install_despite = |folder: &str| {
        by_hand(&home, &format!("chmod u-w $N/{folder}"));
        let output =
            home.unprivileged().args(["--json", "skills", "install", "--force", &package]).output();
        by_hand(&home, "chmod -R u+w ~");
        Run::from(output.unwrap())
    };

    for folder in ["..", ".", "docs", ".venv"] {
        let refusal = install_despite(folder).exits(1).json();
        assert_eq!(refusal["error"]["code"], "read_only_folder", "{folder}");
    }
    install_despite("closed").success();
}

#[test]
fn a_copy_is_adopted_only_if_nothing_of_the_users_would_go_out_of_sight() {
    for (scene, objection) in [
        ("cp -R $N $COPY; echo mine >$N/mine.md", None),
        ("echo mine >$N/mine.md; cp -R $N $COPY", None),
        ("cp -R $N $COPY; ln -s elsewhere $COPY/link", Some("link (a link)")),
        ("cp -R $N ~/mine; ln -s ~/mine $COPY", None),
        ("cp -R $N ~/mine; ln -s ~/mine $COPY; : >~/mine/.env", Some("has local files")),
        ("cp -R $N ~/mine; ln -s ~/mine $COPY; : >~/mine/more", Some("differs")),
        (": >$N/.env; ln -s $N ~/mine; ln -s ~/mine $COPY", None),
        ("mv $N ~/mine; ln -s ~/mine $N; ln -s ~/mine $COPY", Some("not a plain folder")),
    ] {
        let home = installed();
        by_hand(&home, &format!("mkdir -p ~/.claude/skills; COPY=~/.claude/skills/notes; {scene}"));
        let files = home.files("notes");

        let linked = home.json(["skills", "link", "claude", "--adopt"]);

        match objection {
            Some(why) => assert!(linked.to_string().contains(why), "{scene}: {linked}"),
            None => assert_eq!(linked["blocked"], json!([]), "{scene}"),
        }
        assert_eq!(home.files("notes"), files, "{scene}");
    }
}

#[test]
fn adopting_leaves_the_installed_skill_its_own_local_files_and_says_which_came_along() {
    let home = installed();
    by_hand(
        &home,
        "mkdir -p ~/.claude/skills; cp -R $N ~/.claude/skills; cd ~/.claude/skills/notes
        mkdir venv; for it in .env docs/.env venv/lib; do echo theirs >$it; done
        echo ours >$N/.env; ln -s nowhere $N/venv",
    );

    let linked = home.json(["skills", "link", "claude", "--adopt"]);

    assert_eq!(notice_codes(&linked), ["local_files_brought", "moved_aside", "local_files_left"]);
    let files = home.files("notes");
    assert_eq!([&files[".env"].0[..], &files["docs/.env"].0], [&b"ours\n"[..], b"theirs\n"]);
    let kept = files_in(&home.profile().join("kept"));
    assert_eq!(kept.values().filter(|it| it.0 == b"theirs\n").count(), 2);
}

#[test]
fn a_local_file_whose_folder_is_now_a_dead_link_is_moved_aside_when_its_skill_comes_back() {
    let home = installed();
    home.edit("notes", "docs/.env", "secret");
    by_hand(&home, "cp -R $N ~/mine; rm -r ~/mine/docs");
    home.json(["skills", "uninstall", "notes"]);
    by_hand(&home, "mv ~/mine $N; ln -s nowhere $N/docs");

    home.json(["skills", "save", "notes"]);

    assert!(files_in(&home.profile().join("kept")).values().any(|it| it.0 == b"secret"));
}

#[test]
fn a_message_of_4096_bytes_is_kept_and_a_longer_one_is_refused() {
    let home = installed();
    home.edit("notes", "mine.md", "mine");

    home.refuses("message_too_long", ["skills", "save", "notes", "-m", &"m".repeat(4097)]);
    home.json(["skills", "save", "notes", "-m", &"m".repeat(4096)]);

    assert_eq!(home.revisions("notes")[0]["message"], "m".repeat(4096));
}

#[test]
fn a_local_file_makes_way_for_a_shipped_folder_of_its_name() {
    for is_uninstalled in [false, true] {
        let home = TestHome::new();
        home.install(&home.package("notes").file(".gitignore", "config"));
        home.edit("notes", "config", "secret");
        if is_uninstalled {
            home.json(["skills", "uninstall", "notes"]);
        }
        let package = home.package("notes").file("config/.env", "KEY=");

        assert!(notice_codes(&home.install(&package)).contains(&"moved_aside"));

        assert_eq!(home.files("notes"), package.files);
        assert!(files_in(&home.profile().join("kept")).values().any(|it| it.0 == b"secret"));
    }
}

#[test]
fn a_gitignore_has_no_say_in_the_folder_beside_its_own() {
    let home = installed();
    by_hand(&home, "cd $N; mkdir a b; echo '*.md' >a/.gitignore; : >a/new.md; : >b/new.md");

    let status = home.json(["skills", "status"]);

    assert_eq!(status["skills"][0]["added"], json!(["a/.gitignore", "b/new.md"]));
}

#[test]
fn status_does_not_take_an_edited_copy_for_the_checkout_that_it_has_cached() {
    let home = installed();
    home.let_files_settle();
    assert_eq!(home.json(["skills", "status"])["skills"], json!([]));

    by_hand(&home, "cp -R $N copy; echo b >copy/docs/a.md; mv $N old; mv copy $N");

    assert_eq!(home.json(["skills", "status"])["skills"][0]["changed"], json!(["docs/a.md"]));
}

#[test]
fn where_not_all_fit_the_entry_file_is_recorded_first_and_then_the_revisions_own_files() {
    for [larger, smaller] in [["SKILL.md", "docs/a.md"], ["docs/a.md", "new.md"]] {
        let home = installed();
        home.edit("notes", larger, vec![b'\n'; 6 << 20]);
        home.edit("notes", smaller, vec![b'\n'; 5 << 20]);

        let left_out = home.json(["skills", "status"])["skills"][0]["unstorable"].to_string();

        assert!(left_out.contains(smaller) && !left_out.contains(larger), "{left_out}");
    }
}

#[test]
fn a_displaced_checkout_with_a_read_only_folder_is_cleared_away_like_any_other() {
    let home = installed();
    home.install(&home.package("notes").saying("second"));
    home.wait(11);
    let modes = "[ $(id -u) != 0 ] || chown -R 65534 .; chmod a-w .anyy/*/*/displaced/*/*/*/docs";

    let run = home.run_unprivileged(modes, &["--json", "skills", "disable", "notes"]);

    assert_eq!(run.success().json()["notices"], json!([]));
    assert!(files_in(&home.profile().join("displaced")).is_empty());
}

#[test]
fn a_late_edit_is_saved_even_if_it_has_the_inode_number_of_a_file_that_was_linked() {
    let home = installed();
    home.install(&home.package("notes").saying("second").file("docs/a.md", "a\n"));
    home.let_files_settle();
    by_hand(
        &home,
        "ln -s $N/../../displaced/*/* old; cd old/notes.*; echo late >b; mv b docs/a.md",
    );
    let old = home.work().join("old");
    let late = files_in(&old).into_keys().find(|it| it.ends_with("a.md")).unwrap();
    let late = fs_err::metadata(old.join(late)).unwrap();
    let mut list = fs_err::read(old.join("linked")).unwrap();
    // Only a birth time tells two files of one number apart.
    if late.created().is_ok() {
        list[..8].copy_from_slice(&late.ino().to_le_bytes());
    }
    fs_err::write(old.join("linked"), list).unwrap();
    home.wait(11);

    assert_eq!(notice_codes(&home.json(["skills", "disable", "notes"])), ["late_edits_saved"]);
}

#[test]
fn an_entry_file_is_dated_back_so_that_an_edit_in_the_same_tick_changes_its_time() {
    let file = fs_err::metadata(installed().checkout("notes").join("SKILL.md")).unwrap();

    assert!(file.mtime() + 2 <= file.ctime());
}

#[test]
fn adopting_keeps_the_installed_skills_own_edit_of_a_shipped_env_file() {
    let home = TestHome::offline();
    home.install(&home.package("notes").file(".env", "KEY="));
    by_hand(&home, "mkdir -p ~/.claude/skills; cp -R $N ~/.claude/skills; echo ours >$N/.env");
    by_hand(&home, "echo theirs >~/.claude/skills/notes/.env");

    let linked = home.json(["skills", "link", "claude", "--adopt"]);

    assert_eq!(notice_codes(&linked), ["moved_aside", "local_files_left"]);
    assert_eq!(home.files("notes")[".env"].0, b"ours\n");
}

#[test]
fn adopting_leaves_behind_a_local_file_whose_folder_is_a_dead_link_in_the_installed_skill() {
    let home = installed();
    by_hand(&home, "mkdir -p ~/.claude/skills; cp -R $N ~/.claude/skills; rm -r $N/docs");
    by_hand(&home, "ln -s nowhere $N/docs; echo theirs >~/.claude/skills/notes/docs/.env");

    let linked = home.json(["skills", "link", "claude", "--adopt"]);

    assert_eq!(notice_codes(&linked), ["moved_aside", "local_files_left"]);
}

#[test]
fn a_gitignore_counts_if_it_is_alone_in_its_folder_and_not_if_it_is_a_link() {
    let home = installed();
    by_hand(&home, "cd $N; mkdir -p a/keys; echo keys >a/.gitignore; : >a/keys/secret");
    by_hand(&home, "cd $N; ln -s ../a/.gitignore docs/.gitignore; : >docs/keys");

    let status = home.json(["skills", "status"]);

    assert_eq!(status["skills"][0]["added"], json!(["a/.gitignore", "docs/keys"]));
}
