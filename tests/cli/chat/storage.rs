//! Conversations on disk.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use rustix::process::Signal;
use serde_json::json;

use super::model::{Step, call, meanwhile, say};
use super::{entry, read, trail, with_notes};
use crate::support::TestHome;

fn transcript(home: &TestHome) -> PathBuf {
    let id = trail(home)["conversation"].take();
    home.profile().join("conversations").join(id.as_str().unwrap()).join("transcript.jsonl")
}

#[test]
fn a_resumed_conversation_has_its_history_model_and_tools_but_not_its_consent() {
    let (home, model) = with_notes();
    let bash = || call("bash", json!({ "command": "echo hello" }));
    let (first, _) = model.chat(&home, &["--tools=bash", "--yes", "-p", "one"], [bash(), say("1")]);
    let id = first.stderr.trim_end().rsplit_once("anyy chat --resume ").unwrap().1;

    let mut resume = home.command(["chat", "--resume", id, "-p", "two"]);
    let (_, requests) = model.serve(&mut resume, [bash(), say("2")]);

    assert_eq!(requests[0].said_by("user"), ["one", "two"]);
    assert_eq!((requests[0].last("assistant"), requests[0].last("tool")), ("1", "hello\n"));
    assert_eq!(requests[0].tools(), ["bash"]);
    assert!(requests[1].last("tool").contains("nobody to ask"));
    assert_eq!(fs_err::metadata(transcript(&home)).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn each_conversation_has_its_own_lock() {
    let (home, model) = with_notes();
    let others = meanwhile(|| {
        home.refuses("conversation_in_use", ["chat", "--resume=last", "-p", "me too"]);
        assert_eq!(trail(&home)["admissions"][0]["message"], 1);
        super::Model::new().chat(&home, &["-p", "another"], [say("ok")]).0.success();
    });

    model.chat(&home, &["-p", "hi"], [others, say("ok")]).0.success();
}

#[test]
fn a_kill_and_a_torn_last_line_leave_a_conversation_that_goes_on() {
    let (home, model) = with_notes();
    let die = call("bash", json!({ "command": "kill -KILL $PPID" }));
    let (in_a_call, _) = model.chat(&home, &["--tools=bash", "--yes", "-p", "one"], [die]);
    let (waiting, _) =
        model.chat(&home, &["--resume=last", "-p", "two"], [Step::Signal(Signal::KILL)]);
    assert_eq!((in_a_call.status, waiting.status), (None, None));
    let mut file = fs_err::OpenOptions::new().append(true).open(transcript(&home)).unwrap();
    file.write_all(b"{\"type\":\"reply\",\"text\":\"\xe2\x82").unwrap();

    let (run, requests) = model.chat(&home, &["--resume=last", "-p", "three"], [say("ok")]);

    assert_eq!(requests[0].said_by("user"), ["one", "two\n\nthree"]);
    assert!(requests[0].last("tool").contains("was interrupted"));
    assert!(!run.success().stderr.contains("damaged"));
    assert_eq!(trail(&home)["notices"], json!([]));
    assert_eq!(trail(&home)["admissions"][2]["message"], 3);
}

#[test]
fn format_1_keeps_opening_and_a_later_format_is_refused() {
    let (home, model) = with_notes();
    let page = include_str!("../../../docs/conversation-format.md");
    let example = page.split_once("```json\n").unwrap().1.split_once("```").unwrap().0;
    let path = home.profile().join("conversations/5f2c9a01b7de/transcript.jsonl");
    fs_err::create_dir_all(path.parent().unwrap()).unwrap();
    fs_err::write(&path, format!("{example}{{\"type\":\"from_the_future\"}}\nspoilt\n")).unwrap();

    let (run, requests) = model.chat(&home, &["--resume=5f2c", "-p", "More"], [say("ok")]);

    assert_eq!(requests[0].said_by("user"), ["What is in a.txt?", "More"]);
    assert_eq!((requests[0].last("tool"), requests[0].last("assistant")), ("Apples", "Apples."));
    assert!(run.success().stderr.contains("left out 1 damaged line"));
    fs_err::write(&path, example.replace("\"format\":1", "\"format\":2")).unwrap();
    home.refuses("newer_format", ["chat", "--resume=5f2c", "-p", "More"]);
    fs_err::write(&path, format!("{example}{{\"type\":\"conversation\",\"format\":2}}\n")).unwrap();
    home.refuses("newer_format", ["chat", "--resume=5f2c", "-p", "More"]);
}

/// These bytes are what people have on disk. They must never be changed.
#[test]
fn every_kind_of_line_in_format_1_keeps_its_meaning() {
    let home = TestHome::new();
    for (path, text) in [
        ("transcript.jsonl", include_str!("format-1/transcript.jsonl")),
        ("review-1.jsonl", include_str!("format-1/review-1.jsonl")),
    ] {
        let folder = home.profile().join("conversations/5f2c9a01b7de");
        fs_err::create_dir_all(&folder).unwrap();
        fs_err::write(folder.join(path), text).unwrap();
    }

    let trail = trail(&home);
    let (_, requests) =
        super::Model::new().chat(&home, &["--resume=last", "-p", "On"], [say("ok")]);

    let (message, review) = (&trail["admissions"][0], &trail["admissions"][1]);
    assert_eq!(trail["notices"], json!([]));
    assert_eq!(message["catalog"][0]["revision"]["number"], 2);
    assert_eq!(message["files"][0]["access"], "invoked");
    assert_eq!(review["review"], "5f2c9a01b7de-1");
    assert_eq!(review["catalog"], message["catalog"]);
    assert_eq!(review["files"][1]["access"], "written");
    assert_eq!(requests[0].said_by("user"), ["Expanded", "On"]);
    assert_eq!(requests[0].tools(), ["bash", "skill_manage", "codemode"]);
    assert_eq!((requests[0].last("tool"), requests[0].last("assistant")), ("Withheld", "Hal"));
}

#[test]
fn a_purge_names_the_conversations_that_read_or_wrote_the_content() {
    let (home, model) = with_notes();
    let write =
        json!({ "action": "write_file", "name": "notes", "file_path": "key", "content": "leak" });
    let mut expected = vec![];
    for step in
        [call("skill_manage", write), read(&entry(&home, "notes").replace("SKILL.md", "key"))]
    {
        let id =
            model.chat(&home, &["--json", "-p", "hi"], [step, say("ok")]).0.json()["conversation"]
                .take();
        expected.push(
            home.profile().join(format!("conversations/{}/transcript.jsonl", id.as_str().unwrap())),
        );
    }
    model.chat(&home, &["-p", "/skill:notes"], [say("ok")]).0.success();
    home.run(["skills", "rollback", "notes"]).success();

    let purged = home.json(["store", "purge", "notes", "key", "--yes"]);

    expected.sort();
    assert_eq!(purged["erased"]["not_cleaned"], json!(expected));
}
