use serde_json::Value;

use super::history;
use crate::support::TestHome;

fn list_at(home: &TestHome, time: &str) -> Value {
    home.json(["skills", "list", "--at", &format!("2027-01-05 {time}")])
}

/// Each row as `name vN description`, with a `!` in front if it is disabled.
fn rows(listing: &Value) -> Vec<String> {
    let row = |it: &Value| {
        let [name, description] = ["name", "description"].map(|key| it[key].as_str().unwrap());
        format!(
            "{}{name} v{} {description}",
            if it["enabled"] == true { "" } else { "!" },
            it["number"]
        )
    };
    listing["skills"].as_array().unwrap().iter().map(row).collect()
}

fn notices(listing: &Value) -> String {
    let notices = listing["notices"].as_array().into_iter().flatten();
    notices.map(|it| format!("{}\n", it["message"].as_str().unwrap())).collect()
}

#[test]
fn list_at_shows_the_revisions_and_switches_of_that_time() {
    let home = history();

    assert!(rows(&list_at(&home, "09:00:59")).is_empty());
    assert_eq!(rows(&list_at(&home, "09:01")), ["notes v1 first", "tasks v1 first"]);
    assert_eq!(rows(&list_at(&home, "09:03:30")), ["notes v2 second", "!tasks v1 first"]);
    assert_eq!(
        rows(&list_at(&home, "09:06")),
        ["notes v1 first", "old v1 first", "!tasks v2 first"]
    );
    assert_eq!(rows(&home.json(["skills", "list", "--removed", "--at", "now"])), ["old v1 first"]);
    home.refuses("invalid_time", ["skills", "list", "--at", "01/02/2027"]);
}

#[test]
fn list_at_says_where_edits_that_were_recorded_later_may_have_been_live() {
    let home = history();

    let before_the_replace = notices(&list_at(&home, "09:01"));
    assert!(!before_the_replace.contains("notes"), "{before_the_replace}");
    // Disabling does not look at the folder, so it clears no suspicion.
    assert!(before_the_replace.contains("hand edits to tasks may have been live then: v2"));
    assert!(notices(&list_at(&home, "09:02")).contains("notes may have been live then: v3"));
    assert_eq!(notices(&list_at(&home, "09:05")), "");
}

#[test]
fn list_at_says_where_edits_that_are_not_yet_recorded_may_have_been_live() {
    let home = history();
    home.edit("notes", "new.md", "unsaved");

    assert!(notices(&list_at(&home, "09:05")).contains("notes may have been live then: it has"));
    assert!(!notices(&list_at(&home, "09:01")).contains("notes"));
}

#[test]
fn list_at_mentions_a_folder_that_was_taken_over_later() {
    let home = history();
    home.edit("dropped", "SKILL.md", crate::support::skill_md("dropped", "by hand"));
    home.json(["skills", "save", "dropped"]);

    assert!(notices(&list_at(&home, "09:05")).starts_with("dropped may have been live then"));
}

#[test]
fn where_the_clock_ran_backwards_the_logs_order_decides_and_a_notice_says_so() {
    let home = history();
    home.wait(-90);
    home.json(["skills", "enable", "tasks"]);

    let listing = list_at(&home, "09:05:45");

    assert_eq!(rows(&listing), ["notes v1 first", "tasks v2 first"]);
    assert_eq!(listing["notices"][0]["code"], "clock_ran_backwards");
    assert_eq!(notices(&list_at(&home, "09:07")), "");
}

#[test]
fn a_revision_named_by_a_time_comes_with_the_same_notices() {
    let home = history();
    let at = "@2027-01-05 09:02";
    for arguments in [
        ["skills", "view", "notes", "--revision", at],
        ["skills", "diff", "notes", at, "current"],
        ["skills", "rollback", "notes", "--revision", at],
    ] {
        let run = home.run(arguments);
        assert!(run.success().stderr.contains("may have been live then: v3"), "{}", run.stderr);
    }
    assert_eq!(home.skill("notes")["number"], 2);
}

#[test]
fn an_export_or_a_purge_at_a_time_says_that_the_clock_ran_backwards() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    home.wait(-3600);
    home.install(&home.package("notes").file("key", "leaked"));
    home.wait(7200);
    home.install(&home.package("notes"));

    for command in [
        vec!["audit", "export", "-o", "a.zip", "--at", "2027-01-05 08:30"],
        vec!["audit", "export", "-o", "a.git", "--format", "git", "--at", "2027-01-05 08:30"],
        vec!["store", "purge", "notes", "key", "--yes", "--revision", "@2027-01-05 08:30"],
    ] {
        let stderr = home.run(command).success().stderr.clone();
        assert_eq!(stderr.matches("the clock ran backwards").count(), 1, "{stderr}");
    }
}

#[test]
fn list_at_says_why_an_entry_file_cannot_be_read() {
    let home = history();
    home.json(["store", "purge", "notes", "SKILL.md", "--revision", "v2", "--yes"]);
    let skills = list_at(&home, "09:02")["skills"].take();

    assert!(skills[0]["problem"].as_str().unwrap().contains("was purged"), "{skills}");
    assert_eq!(skills[1]["problem"], Value::Null);
}

#[test]
fn an_export_up_to_a_time_warns_of_edits_that_were_recorded_only_later() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    home.edit("notes", "mine.md", "by hand");
    home.wait(3 * 24 * 3600);
    home.install(&home.package("notes").saying("second"));

    for format in ["zip", "git"] {
        let exported =
            home.json(["audit", "export", "--at", "yesterday", "--format", format, "-o", format]);

        let codes = crate::support::notice_codes(&exported);
        assert_eq!(codes, ["unrecorded_edits", "ends_before_evidence"]);
    }
}
