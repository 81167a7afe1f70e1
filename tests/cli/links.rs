//! Links in other agents' folders.

use std::path::{Path, PathBuf};

use fs_err::os::unix::fs::symlink;
use serde_json::json;

use crate::support::{Run, TestHome, files_in, skill_md, write_skill};

fn claude(home: &TestHome) -> PathBuf {
    home.path().join(".claude/skills")
}

/// `NAME: DESCRIPTION` for each entry of a folder, as an agent would read it.
fn seen_in(folder: &Path) -> Vec<String> {
    let entries = fs_err::read_dir(folder).unwrap().map(|entry| {
        let entry = entry.unwrap();
        let text = fs_err::read_to_string(entry.path().join("SKILL.md")).unwrap();
        format!("{}: {}", entry.file_name().display(), text.lines().last().unwrap())
    });
    let mut seen: Vec<String> = entries.collect();
    seen.sort();
    seen
}

#[test]
fn links_follow_every_change() {
    let home = TestHome::new();
    write_skill(&home.path().join("root/any-name"), "pdf", "external");
    home.json(["skills", "link", "claude"]);
    let after = |arguments: &[&str]| {
        assert_eq!(home.json(arguments.iter().copied())["notices"], json!([]));
        seen_in(&claude(&home)).join(", ")
    };
    let second = home.package("pdf").saying("second").zip();

    assert_eq!(after(&["skills", "roots", "add", "../root"]), "pdf: external");
    assert_eq!(after(&["skills", "install", &home.package("pdf").zip()]), "pdf: first");
    assert_eq!(after(&["skills", "install", "--force", &second]), "pdf: second");
    assert_eq!(after(&["skills", "rollback", "pdf"]), "pdf: first");
    assert_eq!(after(&["skills", "disable", "pdf"]), "");
    assert_eq!(after(&["skills", "enable", "pdf"]), "pdf: first");
    assert_eq!(after(&["skills", "uninstall", "pdf"]), "pdf: external");
    assert_eq!(after(&["skills", "roots", "remove", "../root"]), "");
    assert_eq!(after(&["skills", "rollback", "pdf"]), "pdf: first");
    assert_eq!(after(&["skills", "unlink", "claude"]), "");
    assert_eq!(after(&["skills", "install", &home.package("other").zip()]), "");
}

#[test]
fn each_agent_has_its_own_folder_and_its_own_variable() {
    let home = TestHome::new();
    for (agent, usual, variable, moved) in [
        ("claude", ".claude/skills", "CLAUDE_CONFIG_DIR", "x/skills"),
        ("codex", ".agents/skills", "CODEX_HOME", ".agents/skills"),
        ("gemini", ".gemini/skills", "GEMINI_CLI_HOME", "x/.gemini/skills"),
        ("opencode", ".config/opencode/skills", "XDG_CONFIG_HOME", "x/opencode/skills"),
        ("pi", ".pi/agent/skills", "PI_CODING_AGENT_DIR", "x/skills"),
    ] {
        assert_eq!(home.json(["skills", "link", agent])["folder"], json!(home.path().join(usual)));
        let mut command = home.command(["--json", "skills", "link", agent]);
        let run = Run::from(command.env(variable, home.path().join("x")).output().unwrap());
        assert_eq!(run.json()["folder"], json!(home.path().join(moved)));
    }
    home.refuses("inside_profile", ["skills", "link", "--dir", "~/.anyy/profiles/default/skills"]);
    home.refuses("inside_profile", ["skills", "link", "--dir", "~/no/../.anyy/profiles/default/a"]);
    home.run(["skills", "link"]).exits(2);
}

#[test]
fn what_anyy_did_not_make_is_reported_and_never_touched() {
    let home = TestHome::new();
    write_skill(&claude(&home).join("folder"), "folder", "theirs");
    home.install(&home.package("by-hand"));
    symlink(home.checkout("by-hand"), claude(&home).join("by-hand")).unwrap();
    home.install(&home.package("repointed"));
    home.json(["skills", "link", "claude"]);
    fs_err::remove_file(claude(&home).join("repointed")).unwrap();
    symlink("folder", claude(&home).join("repointed")).unwrap();

    assert_eq!(home.install(&home.package("folder"))["notices"][0]["code"], "link_blocked");
    assert_eq!(home.json(["skills", "link", "claude"])["blocked"].as_array().unwrap().len(), 2);
    assert_eq!(home.json(["skills", "disable", "by-hand"])["notices"][0]["code"], "not_unlinked");
    home.json(["skills", "uninstall", "repointed"]);
    home.json(["skills", "unlink", "claude"]);

    assert_eq!(seen_in(&claude(&home)), ["by-hand: first", "folder: theirs", "repointed: theirs"]);
}

#[test]
fn our_own_links_are_not_discovered_again() {
    let home = TestHome::new();
    home.install(&home.package("managed"));
    write_skill(&claude(&home).join("Native"), "native", "theirs");
    write_skill(&home.path().join("root/team"), "team", "theirs");
    for root in ["~/.claude/skills", "~/root", "~/.anyy"] {
        home.json(["skills", "roots", "add", root]);
    }
    assert_eq!(home.json(["skills", "link", "claude"])["blocked"], json!([]));
    home.json(["skills", "link", "--dir", ".agents/skills"]);

    assert_eq!(home.names(), ["managed", "native", "team"]);
    home.json(["skills", "roots", "remove", "~/root"]);
    assert_eq!(home.names(), ["managed", "native"]);
    assert_eq!(seen_in(&claude(&home)), ["Native: theirs", "managed: first"]);
}

#[test]
fn adopting_moves_an_equal_folder_aside_and_brings_its_local_files() {
    let home = TestHome::new();
    home.install(&home.package("same").file("config/.env", "KEY=").file(".gitignore", "*.db"));
    home.install(&home.package("edited"));
    write_skill(&claude(&home).join("edited"), "edited", "my changes");
    let copy = claude(&home).join("same");
    write_skill(&copy, "same", "first");
    fs_err::create_dir(copy.join("config")).unwrap();
    let local = [(".env", "A=1"), ("config/.env", "KEY=2"), ("notes.db", "3")];
    for (path, text) in local.into_iter().chain([(".gitignore", "*.db")]) {
        fs_err::write(copy.join(path), text).unwrap();
    }

    let linked = home.json(["skills", "link", "claude", "--adopt"]);

    assert_eq!(linked["adopted"], json!(["same"]));
    assert_eq!(linked["blocked"][0]["reason"], "it differs from the installed skill in SKILL.md");
    assert_eq!(fs_err::read_link(&copy).unwrap(), home.checkout("same"));
    assert_eq!(seen_in(&claude(&home)), ["edited: my changes", "same: first"]);
    for (path, text) in local {
        assert_eq!(fs_err::read_to_string(copy.join(path)).unwrap(), text);
    }
    assert_eq!(home.json(["skills", "status"])["skills"], json!([]));
    let kept = files_in(&home.profile().join("kept"));
    assert!(kept.values().any(|file| file.0 == skill_md("same", "first").as_bytes()));
}

#[test]
fn a_moved_profile_takes_its_links_along_and_a_copy_leaves_them_alone() {
    let home = TestHome::offline();
    home.install(&home.package("pdf"));
    home.json(["skills", "link", "claude"]);
    let (copy, moved) =
        (home.profile().with_file_name("copy"), home.profile().with_file_name("moved"));
    assert!(
        home.program("cp").arg("-a").args([&home.profile(), &copy]).status().unwrap().success()
    );

    let outcome = home.json(["--profile", "copy", "skills", "disable", "pdf"]);
    assert_eq!(outcome["notices"][0]["code"], "links_not_updated");
    home.json(["--profile", "copy", "skills", "unlink", "claude"]);
    assert_eq!(fs_err::read_link(claude(&home).join("pdf")).unwrap(), home.checkout("pdf"));

    fs_err::rename(home.profile(), &moved).unwrap();
    home.json(["--profile", "moved", "skills", "list"]);
    assert_eq!(fs_err::read_link(claude(&home).join("pdf")).unwrap(), moved.join("skills/pdf"));
}

#[test]
fn links_that_missed_a_change_are_mended_by_the_next_command() {
    let home = TestHome::new();
    home.install(&home.package("pdf"));
    home.json(["skills", "link", "claude"]);
    let away = home.path().join("away");
    fs_err::rename(claude(&home), &away).unwrap();
    assert_eq!(home.json(["skills", "disable", "pdf"])["notices"][0]["code"], "links_not_updated");
    home.install(&home.package("new"));
    fs_err::rename(&away, claude(&home)).unwrap();

    home.json(["skills", "status"]);

    assert_eq!(seen_in(&claude(&home)), ["new: first"]);
}

#[test]
fn a_mistake_in_the_config_neither_removes_links_nor_keeps_a_disabled_one() {
    let home = TestHome::new();
    home.install(&home.package("pdf"));
    write_skill(&home.work().join("team"), "team", "theirs");
    home.json(["skills", "roots", "add", "."]);
    home.json(["skills", "link", "claude"]);
    fs_err::write(home.profile().join("config.toml"), "[skills").unwrap();

    assert_eq!(home.json(["skills", "disable", "pdf"])["notices"][0]["code"], "invalid_config");

    assert_eq!(seen_in(&claude(&home)), ["team: theirs"]);
    let mended = "[skills]\nlinks = ['~/.claude/skills']";
    fs_err::write(home.profile().join("config.toml"), mended).unwrap();
    home.json(["skills", "list"]);
    assert!(seen_in(&claude(&home)).is_empty(), "the mended file has no roots");
}

#[test]
fn adopting_leaves_a_folder_that_the_checkout_is_only_a_link_to() {
    let home = TestHome::new();
    home.install(&home.package("pdf"));
    write_skill(&claude(&home).join("pdf"), "pdf", "my changes");
    fs_err::remove_dir_all(home.checkout("pdf")).unwrap();
    symlink(claude(&home).join("pdf"), home.checkout("pdf")).unwrap();

    let linked = home.json(["skills", "link", "claude", "--adopt"]);

    assert_eq!((&linked["adopted"], &linked["blocked"][0]["name"]), (&json!([]), &json!("pdf")));
    assert_eq!(seen_in(&claude(&home)), ["pdf: my changes"]);
}

#[test]
fn adopting_leaves_the_link_of_another_profile() {
    let home = TestHome::new();
    home.install(&home.package("pdf"));
    home.json(["skills", "link", "claude"]);
    home.json(["--profile", "other", "skills", "install", &home.package("pdf").zip()]);

    let linked = home.json(["--profile", "other", "skills", "link", "claude", "--adopt"]);

    assert!(linked["blocked"][0]["reason"].as_str().unwrap().contains("profiles/default"));
    assert_eq!(fs_err::read_link(claude(&home).join("pdf")).unwrap(), home.checkout("pdf"));
}

#[test]
fn a_copy_is_known_by_its_name_whatever_its_folder_is_called() {
    let home = TestHome::new();
    write_skill(&claude(&home).join("PDF-Tools"), "pdf", "first");
    home.install(&home.package("pdf"));

    let linked = home.json(["skills", "link", "claude"]);
    assert_eq!(linked["blocked"][0]["path"], json!(claude(&home).join("PDF-Tools")));
    assert_eq!(home.json(["skills", "disable", "pdf"])["notices"][0]["code"], "not_unlinked");
    assert_eq!(home.json(["skills", "enable", "pdf"])["notices"][0]["code"], "link_blocked");
    assert_eq!(seen_in(&claude(&home)), ["PDF-Tools: first"]);

    assert_eq!(home.json(["skills", "link", "claude", "--adopt"])["adopted"], json!(["pdf"]));
    assert_eq!(seen_in(&claude(&home)), ["pdf: first"]);

    write_skill(&claude(&home).join("Later"), "pdf", "theirs");
    let linked = home.json(["skills", "link", "claude", "--adopt"]);
    assert_eq!(linked["notices"][0]["code"], "seen_twice");
    assert_eq!(seen_in(&claude(&home)), ["Later: theirs", "pdf: first"]);
}

#[test]
fn adopting_moves_nothing_out_of_a_folder_that_is_only_linked_in() {
    let home = TestHome::new();
    let entry = write_skill(&home.work().join("repo/pdf"), "pdf", "first");
    fs_err::create_dir_all(claude(&home)).unwrap();
    symlink(home.work().join("repo"), claude(&home).join("team")).unwrap();
    home.install(&home.package("pdf"));

    assert_eq!(home.json(["skills", "link", "claude", "--adopt"])["blocked"][0]["name"], "pdf");
    assert!(entry.exists());
}

#[test]
fn a_link_that_fails_is_told_once_and_holds_up_no_other() {
    let home = TestHome::new();
    home.install(&home.package("a"));
    home.json(["skills", "link", "claude"]);
    // A folder in place of the link's record cannot be removed or written, even by root.
    let links = home.profile().join("links");
    let record = links.join(files_in(&links).keys().find(|it| it.contains("/a.")).unwrap());
    fs_err::remove_file(&record).unwrap();
    fs_err::create_dir(&record).unwrap();

    let package = home.package("b").zip();
    for [verb, what] in [["disable", "a"], ["enable", "a"], ["enable", "a"], ["install", &package]]
    {
        let run = home.run(["skills", verb, what]);
        assert_eq!(run.exits(3).stderr.matches("out of date").count(), 1, "{}", run.stderr);
    }
    let run = home.run(["skills", "roots", "add", "."]);
    assert_eq!(run.exits(3).stderr.matches("out of date").count(), 1, "{}", run.stderr);

    assert_eq!(seen_in(&claude(&home)), ["b: first"]);
    fs_err::remove_dir(&record).unwrap();
    home.json(["skills", "list"]);
    assert_eq!(seen_in(&claude(&home)), ["a: first", "b: first"]);
}

#[test]
fn the_links_into_a_missing_root_stay_until_the_root_is_removed() {
    let home = TestHome::new();
    write_skill(&home.work().join("root/team"), "team", "theirs");
    home.json(["skills", "roots", "add", "root"]);
    home.json(["skills", "link", "claude"]);
    fs_err::rename(home.work().join("root"), home.work().join("away")).unwrap();

    let linked = home.json(["skills", "link", "claude"]);

    assert!(linked["notices"][0]["message"].as_str().unwrap().contains("work/root"));
    assert!(claude(&home).join("team").is_symlink());
    home.json(["skills", "roots", "remove", "root"]);
    assert!(!claude(&home).join("team").is_symlink());
}

#[test]
fn a_folder_that_was_made_again_gets_all_its_links() {
    let home = TestHome::new();
    home.install(&home.package("a"));
    home.json(["skills", "link", "claude"]);
    fs_err::rename(claude(&home), home.path().join("old")).unwrap();
    fs_err::create_dir(claude(&home)).unwrap();

    home.install(&home.package("b"));

    assert_eq!(seen_in(&claude(&home)), ["a: first", "b: first"]);
}

#[test]
fn a_skill_nested_in_the_agents_own_folder_gets_no_link() {
    let home = TestHome::new();
    write_skill(&claude(&home).join("group/nested"), "nested", "theirs");
    home.json(["skills", "roots", "add", "~/.claude/skills"]);

    let linked = home.json(["skills", "link", "claude"]);

    assert_eq!((&linked["skills"], &linked["added"]), (&json!(["nested"]), &json!([])));
}

#[test]
fn disabling_a_renamed_external_skill_removes_its_old_link() {
    let home = TestHome::new();
    write_skill(&home.work().join("root/x"), "old", "theirs");
    home.json(["skills", "roots", "add", "root"]);
    home.json(["skills", "link", "claude"]);
    write_skill(&home.work().join("root/x"), "new", "theirs");

    home.json(["skills", "disable", "new"]);
    assert!(seen_in(&claude(&home)).is_empty());
    home.json(["skills", "enable", "new"]);
    assert_eq!(seen_in(&claude(&home)), ["new: theirs"]);
}

#[test]
fn moving_many_skills_in_says_once_what_holds_for_them_all() {
    let home = TestHome::new();
    let names = ["a", "b", "c", "d", "e"];
    for name in names {
        write_skill(&claude(&home).join(name), name, "first");
    }
    fs_err::write(claude(&home).join("d/.env"), "A=1").unwrap();
    let (adopt, zips) =
        (["skills", "link", "claude", "--adopt"], names.map(|it| home.package(it).zip()));
    assert!(home.run(adopt).success().stderr.contains("first run `anyy skills pack"));

    let installed = home.run(["skills", "install"].into_iter().chain(zips.iter().map(|it| &**it)));
    let adopted = home.run(adopt);

    let printed = Vec::from_iter(installed.success().stdout.lines());
    assert_eq!(printed[5..], ["To undo any of the 5 that are new: anyy skills uninstall NAME"]);
    let notes = Vec::from_iter(installed.stderr.lines());
    assert!(notes.len() == 2 && notes[1].contains("4 more are not linked"), "{notes:?}");
    let notes = Vec::from_iter(adopted.success().stderr.lines());
    assert_eq!((notes.len(), notes[0]), (3, "note: d: brought .env along"));
    assert!(notes[2].contains("4 more folders were moved"), "{notes:?}");
}

#[test]
fn a_copy_that_cannot_give_up_all_its_local_files_keeps_them_all() {
    let home = TestHome::offline();
    home.install(&home.package("notes"));
    let copy = claude(&home).join("notes");
    write_skill(&copy, "notes", "first");
    fs_err::write(copy.join(".env"), "A=1").unwrap();
    fs_err::create_dir(copy.join("node_modules")).unwrap();

    let modes = "chmod a-w .claude/skills/notes/node_modules";
    let run = home.run_unprivileged(modes, &["skills", "link", "claude", "--adopt"]);

    assert!(run.stderr.contains("it is read-only"), "{}", run.stderr);
    assert_eq!(fs_err::read(copy.join(".env")).unwrap(), b"A=1");
}

#[test]
fn many_skills_that_are_blocked_for_one_reason_get_two_lines() {
    let home = TestHome::new();
    for name in ["a", "b", "c", "d", "e"] {
        home.install(&home.package(name));
        home.write(&format!("agent/{name}/mine.md"), "");
    }

    let run = home.run(["skills", "link", "--dir", "agent"]);

    let notes = Vec::from_iter(run.success().stderr.lines());
    assert_eq!(notes[1..], ["note: 4 more are not linked, for the same reason"]);
}
