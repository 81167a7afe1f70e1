use super::{DRAFT, entry_of, export, history, put, report, unzip};
use crate::support::{TestHome, files_in};

#[test]
fn an_export_holds_its_head_a_report_and_objects_named_by_their_hashes() {
    let home = history();
    let run = home.run(["audit", "export", "-o", "a.zip"]);
    let mut entries = unzip(&fs_err::read(home.work().join("a.zip")).unwrap());

    let head = home.operations()[0]["id"].as_str().unwrap().to_owned();
    assert!(run.success().stdout.contains(&format!("Head: {head}\n")), "{}", run.stdout);
    assert_eq!(entries.remove("HEAD").unwrap(), format!("{head}\n").as_bytes());
    entries.remove("REPORT.txt").unwrap();
    // Operations, revisions, trees and blobs.
    assert_eq!(entries.len(), 7 + 6 + 6 + 7);
    assert!(entries.iter().all(|(name, bytes)| *name == entry_of(bytes)));
}

#[test]
fn the_clock_the_zone_the_locale_and_the_path_do_not_change_the_bytes() {
    let home = history();
    let first = export(&home, "a.zip", &[]);
    home.wait(86_400);
    let moved = home.path().join("elsewhere");
    fs_err::rename(home.path().join(".anyy"), &moved).unwrap();
    fs_err::remove_file(moved.join("profiles/default/store/index.redb")).unwrap();

    let mut command = home.command(["audit", "export", "-o", "../b.zip"]);
    command.env("ANYY_HOME", moved).env("TZ", "NPT-5:45").env("LC_ALL", "tr_TR.UTF-8");
    assert!(command.output().unwrap().status.success());

    assert!(fs_err::read(home.path().join("b.zip")).unwrap() == first);
}

#[test]
fn content_that_only_snapshots_hold_is_withheld_unless_it_is_asked_for() {
    let home = history();
    let run = home.run(["audit", "export", "-o", "a.zip"]);
    assert!(run.success().stdout.contains("draft.md of notes v3"), "{}", run.stdout);
    assert!(!unzip(&export(&home, "a.zip", &[])).contains_key(&entry_of(DRAFT)));

    let backup = unzip(&export(&home, "b.zip", &["--with-snapshots"]));
    assert_eq!(backup[&entry_of(DRAFT)], DRAFT.as_bytes());
    assert!(report(&backup).contains("== Withheld ==\n\nNone.\n"));
    assert!(!backup.contains_key(&entry_of("TOKEN=local")));
}

#[test]
fn a_snapshot_that_was_once_made_current_is_no_longer_withheld() {
    let home = history();
    home.json(["skills", "rollback", "--revision", "v3", "notes"]);
    home.json(["skills", "rollback", "notes"]);

    assert!(unzip(&export(&home, "a.zip", &[])).contains_key(&entry_of(DRAFT)));
}

#[test]
fn at_reproduces_an_earlier_export_exactly() {
    let home = history();
    let earlier = export(&home, "a.zip", &[]);
    let head = home.operations()[0]["id"].as_str().unwrap().to_owned();
    home.wait(3600);
    home.json(["skills", "rollback", "--revision", "v3", "notes"]);

    assert!(export(&home, "b.zip", &[]) != earlier);
    assert!(export(&home, "b.zip", &["--at", "30 minutes ago"]) == earlier);
    assert!(export(&home, "b.zip", &["--at", &head]) == earlier);
    home.refuses("no_history", ["audit", "export", "-o", "c.zip", "--at", "2020-01-01"]);
    home.refuses("no_such_operation", ["audit", "export", "-o", "c.zip", "--at", &"0".repeat(64)]);
}

#[test]
fn unrecorded_hand_edits_are_warned_of_and_change_no_byte() {
    let home = history();
    assert_eq!(home.json(["audit", "export", "-o", "a.zip"])["notices"], serde_json::json!([]));
    home.edit("tasks", "list.md", "edited again");

    let run = home.run(["audit", "export", "-o", "b.zip"]);

    assert!(run.success().stderr.contains("does not hold the hand edits to tasks"));
    let files = files_in(&home.work());
    assert!(files["a.zip"] == files["b.zip"]);
}

#[test]
fn what_users_wrote_cannot_pass_for_a_line_of_the_report() {
    let home = TestHome::new();
    let message = "a\"\\\n== Purged ==\u{1b}[2J\u{202e}\u{e0041}é";
    home.json(["skills", "install", &home.package("notes").zip(), "-m", message]);

    let entries = unzip(&export(&home, "a.zip", &[]));

    let expected = r#"  message "a\"\\\u{a}== Purged ==\u{1b}[2J\u{202e}\u{e0041}é""#;
    assert!(report(&entries).lines().any(|line| line == expected), "{}", report(&entries));
}

#[test]
fn a_file_with_the_very_bytes_of_a_tree_is_exported_once() {
    let home = history();
    let entries = unzip(&export(&home, "a.zip", &[]));
    let tree = entries.values().find(|bytes| bytes.starts_with(b"anyy tree")).unwrap();
    home.install(&home.package("mirror").file("tree.txt", tree));

    let again = unzip(&export(&home, "b.zip", &[]));

    assert_eq!(again.values().filter(|bytes| *bytes == tree).count(), 1);
    home.json(["audit", "verify", "b.zip"]);
}

#[test]
fn an_export_is_never_written_into_a_profile() {
    let home = history();
    fs_err::os::unix::fs::symlink(home.profile().join("store/log"), home.work().join("link"))
        .unwrap();
    let in_profile = ["default/store/log", "default/skills/notes/a.zip"];
    let in_profile = in_profile.map(|path| format!("../.anyy/profiles/{path}"));
    for path in [&in_profile[0], &in_profile[1], "link", ".", "-", "absent/a.zip", "absent/"] {
        home.refuses("invalid_output", ["audit", "export", "-o", path]);
    }
    home.refuses("invalid_output", ["--profile", "other", "audit", "export", "-o", "link"]);
}

#[test]
fn an_export_replaces_an_export_or_an_empty_file_and_no_other() {
    let home = history();
    let bytes = export(&home, put(&home, "a.zip", ""), &[]);
    assert!(export(&home, "a.zip", &[]) == bytes);

    for file in [put(&home, "notes.txt", "mine"), &home.package("notes").zip()] {
        home.refuses("invalid_output", ["audit", "export", "-o", file]);
    }
}

#[test]
fn a_failed_export_leaves_the_earlier_file_and_nothing_else() {
    let home = TestHome::new();
    put(&home, "a.zip", export(&history(), "a.zip", &[]));
    let before = files_in(&home.work());

    home.refuses("no_history", ["audit", "export", "-o", "a.zip"]);

    assert_eq!(files_in(&home.work()), before);
}

#[test]
fn exporting_writes_nothing_in_the_profile() {
    let home = history();
    let before = files_in(&home.profile());

    export(&home, "a.zip", &[]);

    assert!(files_in(&home.profile()) == before);
}

#[test]
fn an_earlier_file_that_the_profile_can_make_again_is_replaced_with_a_word_if_it_held_more() {
    let home = history();
    let notices = |options: &[&str]| {
        let exported = home.json([&["audit", "export", "-o", "a.zip"], options].concat());
        crate::support::notice_codes(&exported).join(" ")
    };

    assert_eq!([notices(&[]), notices(&["--with-snapshots"])], ["", ""]);
    assert_eq!(notices(&[]), "replaced_export");
    assert_eq!(
        notices(&["--at", "2027-01-05 09:02"]),
        "unrecorded_edits unrecorded_edits ends_before_evidence replaced_export"
    );
    assert!(!home.work().join("a.earlier-1.zip").exists());
}

#[test]
fn an_earlier_file_that_holds_what_the_profile_lacks_is_kept_with_its_signature() {
    let (source, home, unrelated) = (history(), TestHome::new(), TestHome::new());
    unrelated.install(&unrelated.package("other"));
    let withholding = export(&source, "a.zip", &[]);
    home.json(["audit", "import", put(&home, "a.zip", &withholding)]);
    let backup = export(&source, "b.zip", &["--with-snapshots"]);
    source.json(["skills", "enable", "tasks"]);
    let (longer, cut) = (export(&source, "a.zip", &[]), backup[..backup.len() / 2].to_vec());

    for (number, old) in (1..).zip([backup, longer, export(&unrelated, "a.zip", &[]), cut]) {
        put(&home, "a.zip.sig", number.to_string());
        let exported = home.json(["audit", "export", "-o", put(&home, "a.zip", &old)]);

        let (files, kept) = (files_in(&home.work()), format!("a.earlier-{number}.zip"));
        assert!(files["a.zip"].0 == withholding && files[&kept].0 == old);
        assert_eq!(files[&format!("{kept}.sig")].0, number.to_string().as_bytes());
        assert_eq!(exported["kept"], home.work().join(kept).to_str().unwrap());
        assert!(exported["notices"].to_string().contains("kept_export"));
    }
}

#[test]
fn at_takes_the_short_id_that_the_log_prints() {
    let home = history();
    for operation in home.operations() {
        let id = operation["id"].as_str().unwrap();
        assert!(home.run(["audit", "log"]).stdout.contains(&id[..8]));
        assert_eq!(home.json(["audit", "export", "-o", "a.zip", "--at", &id[..8]])["head"], id);
    }
    home.refuses("no_such_operation", ["audit", "export", "-o", "a.zip", "--at", "abcdefabcdef"]);
}
