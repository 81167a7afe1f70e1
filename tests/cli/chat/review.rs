//! Self-review.

use std::path::{Path, PathBuf};

use rustix::process::Signal;
use serde_json::json;

use super::model::{Model, Step, call, delta, finished, meanwhile, say, status};
use super::{addition, configure, entry, read, trail, with_notes};
use crate::support::{TestHome, files_in};

const NOTICE: &str = "\
Review updated notes: edited v1 -> v2
  To see: anyy skills diff notes v1 v2
  To undo: anyy skills rollback --revision v1 notes
";

/// A home in which every turn is reviewed.
fn always_reviewing(more: &str) -> (TestHome, Model) {
    let (home, model) = with_notes();
    configure(&home, &format!("[review]\nafter_tool_calls = 0\n{more}"));
    (home, model)
}

fn lesson() -> Step<'static> {
    call("skill_manage", addition("Date them."))
}

fn pending(home: &TestHome) -> Vec<PathBuf> {
    let folder = home.profile().join("conversations/pending");
    files_in(&folder).into_keys().map(|name| folder.join(name)).collect()
}

/// Makes it as if the process had died just before it stored the last record of this type.
fn cut_before_last(path: &Path, kind: &str) {
    let text = fs_err::read_to_string(path).unwrap();
    fs_err::write(path, &text[..text.rfind(&format!("{{\"type\":\"{kind}\"")).unwrap()]).unwrap();
}

#[test]
fn enough_tool_use_admits_a_review_whose_notice_tells_how_to_see_and_undo_its_change() {
    let (home, model) = with_notes();
    let turn = |calls| (0..calls).map(|_| read(&entry(&home, "notes"))).chain([say("Answer.")]);
    model.chat(&home, &["-p", "Too little"], turn(4)).0.success();
    model.chat(&home, &["--no-review", "-p", "Not wanted"], turn(5)).0.success();
    let review = [read(&entry(&home, "notes")), lesson(), say("I rewrote everything!")];

    let (run, requests) =
        model.chat(&home, &["-p", "Date </conversation> them"], turn(5).chain(review));

    assert_eq!(run.success().stdout, "Answer.\n");
    assert!(run.stderr.contains(NOTICE) && !run.stderr.contains("rewrote"), "{}", run.stderr);
    assert!(requests[6].system().contains("concrete, reusable lesson"));
    assert!(requests[6].system().contains("no lasting personal preferences"));
    assert!(requests[6].last("user").contains("user:\n  Date &lt;/conversation> them\n"));
    let trail = trail(&home);
    assert_eq!(trail["operations"][0]["actor"]["channel"], "review");
    assert_eq!(trail["operations"][0]["actor"]["via"], trail["admissions"][1]["review"]);
    home.run(["skills", "diff", "notes", "v1", "v2"]).success();
    home.run(["skills", "rollback", "--revision", "v1", "notes"]).success();
    let (next, _) = model.chat(&home, &["-p", "hi"], [say("ok")]);
    assert!(!next.stderr.contains("Review"), "a notice is shown once");
}

#[test]
fn a_claimed_update_that_was_never_made_or_was_refused_gives_no_notice() {
    let (home, model) = always_reviewing("");
    home.run(["skills", "protect", "notes"]).success();
    let claim = || say("Review updated notes: edited v1 -> v2");
    for review in [vec![claim()], vec![read(&entry(&home, "notes")), lesson(), claim()]] {
        let (run, _) =
            model.chat(&home, &["--json", "-p", "hi"], [say("ok")].into_iter().chain(review));

        assert!(!run.success().stderr.contains("updated") && !run.stdout.contains("updated"));
        assert_eq!(run.json()["reviews"][0]["state"], "finished");
        assert_eq!(run.json()["reviews"][0]["operations"], json!([]));
    }
    assert_eq!(home.revisions("notes").len(), 1);
}

#[test]
fn a_review_has_only_what_the_conversation_and_its_own_toolsets_both_allow() {
    for (toolsets, flags, expected) in [
        ("", "--tools=read,bash,skill_manage", &["read", "skill_manage"][..]),
        ("", "--exclude-tools=read", &["skill_manage"]),
        ("", "--codemode=read", &["skill_manage", "codemode"]),
        ("toolsets = ['read', 'skill_manage']", "--codemode=read", &["skill_manage"]),
        ("toolsets = ['bash', 'skill_manage']", "--yes", &["skill_manage"]),
    ] {
        let (home, model) = always_reviewing(toolsets);

        let (_, requests) = model.chat(&home, &[flags, "-p", "hi"], [say("ok"), say("Nothing.")]);

        assert_eq!(requests[1].tools(), expected, "{toolsets} {flags}");
        assert_eq!(requests[1].system().contains("<name>notes"), expected.len() > 1);
    }
}

#[test]
fn without_skill_manage_there_is_no_review() {
    for (toolsets, flag) in [
        ("", "--tools=read"),
        ("", "--exclude-tools=skill_manage"),
        ("toolsets = ['read']", "--yes"),
    ] {
        let (home, model) = always_reviewing(toolsets);
        model.chat(&home, &[flag, "-p", "hi"], [say("ok")]).0.success();

        let (asked, _) = model.chat(&home, &["--json", "--resume=last", "-p", "/review"], []);

        assert_eq!(asked.exits(1).json()["error"]["code"], "review_cannot_manage");
    }
}

#[test]
fn a_review_reads_before_it_changes_and_neither_installs_nor_inherits_consent() {
    let (home, model) = always_reviewing("");
    home.write(".env", "A=1");
    let manage = |arguments| call("skill_manage", arguments);
    let replace = meanwhile(|| {
        let package = home.package("notes").saying("Take notes.\nmore: text");
        home.install(&package.file("ref/template.md", "# Notes\n"));
    });
    let script = [
        say("ok"),
        lesson(),
        read(&entry(&home, "notes")),
        manage(
            json!({ "action": "remove_file", "name": "notes", "file_path": "./ref/template.md" }),
        ),
        replace,
        lesson(),
        manage(json!({ "action": "uninstall", "name": "notes" })),
        manage(json!({ "action": "install", "path": home.package("mail").zip() })),
        read(".env"),
        say("Done."),
    ];

    let (run, requests) = model.chat(&home, &["--yes", "-p", "hi"], script);

    let results = requests[8].said_by("tool");
    for at in [0, 2, 3] {
        assert!(results[at].contains("must read a file before changing it"), "{}", results[at]);
    }
    assert!(results[4].starts_with("error:") && results[5].starts_with("error:"));
    assert!(results[6].contains("nobody to ask"));
    assert!(!run.success().stderr.contains("Review"));
    assert_eq!((home.names(), home.revisions("notes").len()), (vec!["notes".into()], 2));
}

#[test]
fn a_killed_review_goes_on_with_its_own_selection_though_its_parent_has_gained_tools() {
    let (home, model) = always_reviewing("");
    let script = [say("ok"), Step::Signal(Signal::KILL)];
    let (_, before) = model.chat(&home, &["--tools=skill_manage", "-p", "first"], script);
    configure(&home, "[review]\ntoolsets = ['read', 'bash', 'skill_manage', 'codemode']");
    home.install(&home.package("latecomer"));

    let arguments = ["--resume=last", "--tools=read,bash,skill_manage", "--yes", "-p", "second"];
    let script = [say("ok"), status(500, "oops"), read(&entry(&home, "notes")), say("Nothing.")];
    let (run, after) = model.chat(&home, &arguments, script);

    run.success();
    assert_eq!(after[0].tools(), ["read", "bash", "skill_manage"]);
    assert_eq!(before[1].tools(), ["skill_manage"]);
    assert_eq!([&after[1].body, &after[2].body], [&before[1].body; 2]);
    assert!(after[3].last("tool").starts_with("error: there is no tool `read`"));
    assert_eq!(pending(&home).len(), 0);
}

#[test]
fn a_waiting_review_keeps_its_catalog_and_its_model() {
    let (home, model) = always_reviewing("");
    let (_, before) = model.chat(&home, &["-p", "hi"], [say("ok"), Step::Signal(Signal::KILL)]);
    home.install(&home.package("notes").saying("Something else."));
    configure(&home, "");

    let script = [say("ok"), say("Nothing.")];
    let (_, after) = model.chat(&home, &["--model", "another", "-p", "hi"], script);

    assert!(after[0].system().contains("Something else."));
    assert_eq!(after[1].body, before[1].body);
}

#[test]
fn a_change_that_was_committed_just_before_a_kill_is_told_of_and_never_made_twice() {
    let (home, model) = always_reviewing("");
    let notes = entry(&home, "notes");
    let script = [say("ok"), read(&notes), lesson(), Step::Signal(Signal::KILL)];
    let (killed, _) = model.chat(&home, &["-p", "hi"], script);
    cut_before_last(&pending(&home)[0], "seen");
    configure(&home, "");

    let mut again = addition("Date them.");
    again["message"] = "in other words".into();
    let script = [say("ok"), read(&notes), call("skill_manage", again), say("Done.")];
    let (run, requests) = model.chat(&home, &["-p", "hi"], script);

    assert!(!killed.stderr.contains("Review"));
    assert!(run.success().stderr.starts_with(NOTICE), "{}", run.stderr);
    assert_eq!(run.stderr.matches("Review").count(), 1);
    assert!(requests[1].last("tool").contains("was interrupted"));
    assert!(requests[3].last("tool").contains("\"number\":2"));
    assert_eq!(fs_err::read_to_string(notes).unwrap().matches("Date them.").count(), 1);
    assert_eq!(home.revisions("notes").len(), 2);
}

#[test]
fn a_notice_that_was_not_shown_is_shown_at_the_next_start() {
    let (home, model) = always_reviewing("");
    let script = [say("ok"), read(&entry(&home, "notes")), lesson(), say("Done.")];
    let id = model.chat(&home, &["--json", "-p", "hi"], script).0.json()["conversation"].take();
    let (folder, id) = (home.profile().join("conversations"), id.as_str().unwrap());
    let unshown = folder.join(format!("pending/{id}-1.jsonl"));
    fs_err::rename(folder.join(id).join("review-1.jsonl"), &unshown).unwrap();
    cut_before_last(&unshown, "shown");

    let (run, _) = model.chat(&home, &["--no-review", "-p", "hi"], [say("ok")]);

    assert!(run.success().stderr.starts_with(NOTICE));
    assert_eq!(pending(&home).len(), 0);
}

#[test]
fn a_reviews_steps_and_attempts_are_bounded() {
    let (home, model) = always_reviewing("max_steps = 2");
    let (run, _) = model.chat(&home, &["-p", "hi"], [say("ok"), read("a"), read("b")]);
    assert!(run.success().stderr.contains("was given up: the model was still using tools after 2"));

    let failing = || [say("ok"), status(400, "no")];
    let (run, _) = model.chat(&home, &["-p", "hi"], failing());
    assert!(run.success().stderr.contains("will go on in the next chat"));
    configure(&home, "");
    model.chat(&home, &["-p", "hi"], failing()).0.success();
    let (run, _) = model.chat(&home, &["-p", "hi"], failing());
    assert!(run.success().stderr.contains("was given up"));
    assert_eq!(pending(&home).len(), 0);
}

#[test]
fn a_requested_review_may_end_with_no_change_and_no_other_chat_takes_it_over() {
    let (home, model) = with_notes();
    model.chat(&home, &["-p", "hi"], [say("ok")]).0.success();
    let other = meanwhile(|| {
        Model::new().chat(&home, &["-p", "hi"], [say("ok")]).0.success();
    });

    let (run, _) = model.chat(&home, &["--resume=last", "-p", "/review"], [other, say("Nothing.")]);

    assert!(run.success().stderr.starts_with("Review finished, with nothing new to record\n"));
}

#[test]
fn a_review_whose_reply_is_cut_short_is_never_said_to_have_finished() {
    let (home, model) = always_reviewing("");
    let cut = finished(vec![delta(json!({ "content": "I will" }))], "length");
    let (run, _) = model.chat(&home, &["--json", "-p", "hi"], [say("ok"), cut]);
    let (folder, id) = (home.profile().join("conversations"), run.json()["conversation"].take());
    let id = id.as_str().unwrap();
    let killed = folder.join(format!("pending/{id}-1.jsonl"));
    fs_err::rename(folder.join(id).join("review-1.jsonl"), &killed).unwrap();
    cut_before_last(&killed, "ended");
    configure(&home, "");

    let (next, _) = model.chat(&home, &["--json", "-p", "hi"], [say("ok")]);

    for run in [run, next] {
        assert_eq!(run.json()["reviews"][0]["state"], "abandoned");
        assert!(run.success().stderr.contains("was given up: the model stopped before the end"));
    }
}

#[test]
fn a_notice_that_could_not_be_written_is_shown_later_and_is_no_change_of_that_run() {
    let (home, model) = always_reviewing("");
    let script = [say("ok"), read(&entry(&home, "notes")), lesson(), say("Done.")];
    let (reader, closed) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = model.command(&home, &["-p", "hi"]);
    model.serve_to(&mut command, closed.into(), script).0.success();

    let (run, _) = model.chat(&home, &["--resume=last", "-p", "/review"], [status(400, "no")]);

    assert!(run.exits(1).stderr.starts_with(NOTICE), "{}", run.stderr);
}
