use super::{DRAFT, export, history, put, rezip, unzip};
use crate::support::{TestHome, skill_md};

/// A home with no profile, which has been given an export of [`history`] as `a.zip`.
fn auditor(options: &[&str]) -> TestHome {
    let home = TestHome::offline();
    put(&home, "a.zip", export(&history(), "a.zip", options));
    home
}

#[test]
fn an_export_gives_any_file_of_any_revision_and_needs_no_profile() {
    let home = auditor(&["--with-snapshots"]);
    for (typed, text) in [
        ("notes", &*skill_md("notes", "first")),
        ("notes -r v2", &skill_md("notes", "second")),
        ("notes draft.md -r v3", DRAFT),
        ("tasks list.md", "saved by hand"),
        ("old -r 1", &skill_md("old", "first")),
    ] {
        let run = home.run(format!("audit view a.zip {typed}").split(' '));
        assert_eq!(run.success().stdout, text, "{typed}");
    }
    assert!(!home.profile().exists());
}

#[test]
fn what_an_export_lacks_is_named() {
    let home = auditor(&[]);
    for (typed, code, words) in [
        ("old", "not_in_export", "does not hold an installed skill named \"old\""),
        ("notes -r v9", "not_in_export", "does not hold v9 of"),
        ("notes draft.md -r v3", "not_in_export", "of notes, which was withheld"),
        ("notes .env -r v3", "no_such_file", "has no file .env"),
    ] {
        let refusal = home.refuses(code, format!("audit view a.zip {typed}").split(' '));
        assert!(refusal.contains(words), "{refusal}");
    }
    assert!(home.refuses("export_source", ["skills", "view", "a.zip"]).contains("audit view"));
}

#[test]
fn nothing_is_shown_from_an_export_that_was_altered_anywhere() {
    let home = TestHome::offline();
    let mut entries = unzip(&export(&history(), "a.zip", &[]));
    entries.insert(super::entry_of("saved by hand"), "saved by foot".into());

    home.refuses(
        "invalid_export",
        ["audit", "view", put(&home, "a.zip", rezip(&entries)), "notes"],
    );
}
