use crate::support::{PackageBuilder, TestHome, noise};

/// Installs a version of `notes` for each text of `rules.md`.
fn with_rules(texts: &[&str]) -> TestHome {
    let home = TestHome::new();
    for text in texts {
        home.install(&home.package("notes").file("rules.md", text));
    }
    home
}

fn rules(home: &TestHome) -> String {
    fs_err::read_to_string(home.checkout("notes").join("rules.md")).unwrap()
}

#[test]
fn a_line_is_taken_back_from_between_an_earlier_and_a_later_one() {
    for end in ["\n", "\r\n"] {
        let texts = ["one\n", "one\nbad\n", "one\nbad\nthree\n"].map(|it| it.replace('\n', end));
        let home = with_rules(&texts.each_ref().map(String::as_str));

        let run = home.run(["skills", "revert", "notes", "v2"]);

        assert!(
            run.success().stdout.ends_with("To undo: anyy skills rollback --revision v3 notes\n")
        );
        assert_eq!(rules(&home), format!("one{end}three{end}"));
        let newest = &home.revisions("notes")[0];
        assert_eq!((&newest["kind"], &newest["message"]), (&"edit".into(), &"revert v2".into()));
        home.json(["audit", "export", "-o", "audit.zip"]);
        home.json(["audit", "verify", "audit.zip"]);
    }
}

#[test]
fn added_removed_binary_and_executable_files_are_taken_back_and_later_ones_stay() {
    let home = TestHome::new();
    let first = home.package("notes").file("data", noise(1, 99)).file("gone", "x").file("run", "1");
    let second = home.package("notes").file("data", noise(2, 99)).file("new/file", "y");
    let later = |it: &PackageBuilder| it.clone().file("later", "z");
    for package in [&first, &second.clone().script("run", "1"), &later(&second).script("run", "2")]
    {
        home.install(package);
    }

    home.json(["skills", "revert", "notes", "v2"]);

    assert_eq!(home.files("notes"), later(&first).file("run", "2").files);
    assert_eq!(home.json(["skills", "revert", "notes", "v2"])["changes"][0]["action"], "unchanged");
}

#[test]
fn hand_edits_are_saved_on_their_own_and_stay_as_do_local_files() {
    let home = with_rules(&["a\nb\nc\n", "bad\nb\nc\n"]);
    home.edit("notes", "rules.md", "bad\nb\nmine\n");
    home.edit("notes", ".env", "KEY=1");

    home.json(["skills", "revert", "notes", "v2", "-m", "why"]);

    assert_eq!(rules(&home), "a\nb\nmine\n");
    assert_eq!(home.files("notes")[".env"].0, b"KEY=1");
    let revisions = home.revisions("notes");
    assert_eq!((&revisions[0]["message"], &revisions[1]["kind"]), (&"why".into(), &"save".into()));
}

#[test]
fn what_cannot_be_taken_back_cleanly_is_refused_and_changes_nothing() {
    let home = with_rules(&["a\n", "b\n", "c\n"]);
    home.edit("notes", "mine.md", "unsaved");

    let overlap = home.refuses("cannot_revert", ["skills", "revert", "notes", "v2"]);
    let first = home.refuses("cannot_revert", ["skills", "revert", "notes", "v1"]);

    assert!(overlap.contains("in rules.md has changed again"), "{overlap}");
    assert!(first.contains("no revision came before it"), "{first}");
}

#[test]
fn a_file_is_not_brought_back_where_a_folder_now_is() {
    let home = with_rules(&["a\n"]);
    home.install(&home.package("notes"));
    home.install(&home.package("notes").file("rules.md/inner", "x"));

    home.refuses("cannot_revert", ["skills", "revert", "notes", "v2"]);
}

#[test]
fn hand_edits_that_have_taken_it_back_already_are_saved() {
    let home = with_rules(&["a\n", "bad\n"]);
    home.edit("notes", "rules.md", "a\n");

    assert_eq!(home.json(["skills", "revert", "notes", "v2"])["changes"][0]["action"], "saved");
}

#[test]
fn a_refusal_says_when_the_cause_is_a_files_kind_or_a_hand_edit() {
    let home = with_rules(&["\0\na\nb\n", "\0\nA\nb\n", "\0\nA\nB\n"]);
    let binary = home.refuses("cannot_revert", ["skills", "revert", "notes", "v2"]);
    assert!(binary.contains("not UTF-8 text"), "{binary}");

    home.edit("notes", "SKILL.md", "---\nhalf");
    home.refuses("unusable_edits", ["skills", "revert", "notes", "v3"]);
}
