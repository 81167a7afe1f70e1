//! The prompt, in a pseudo-terminal that util-linux's `script` provides.

#![cfg(target_os = "linux")]

use std::io::Write;
use std::time::{Duration, Instant};

use serde_json::json;

use super::model::{Model, Request, Step, call, say};
use super::{addition, entry, read, with_notes};
use crate::support::TestHome;

/// Types each text once its cue has appeared after the one before. Returns all that was shown.
fn converse(
    (home, model): (&TestHome, &Model),
    flags: &str,
    typing: &[(&str, &str)],
    script: Vec<Step<'_>>,
) -> (String, Vec<Request>) {
    let (anyy, screen) = (env!("CARGO_BIN_EXE_anyy"), home.path().join("screen"));
    let line = format!("exec '{anyy}' chat --model=m --base-url={} {flags}", model.url);
    let (input, mut keyboard) = std::io::pipe().unwrap();
    let mut command = home.program("script");
    command.args(["-qfec", &line]).arg(&screen).env("NO_COLOR", "1").stdin(input);
    let shown = || String::from_utf8_lossy(&fs_err::read(&screen).unwrap_or_default()).into_owned();
    let (run, requests) = std::thread::scope(|scope| {
        // The keyboard is handed back, since closing it would be typed as Ctrl-D.
        let typist = scope.spawn(move || {
            let mut seen = 0;
            for (cue, text) in typing {
                let deadline = Instant::now() + Duration::from_mins(2);
                while !shown()[seen..].contains(cue) {
                    assert!(Instant::now() < deadline, "no {cue:?} in {}", shown());
                    std::thread::sleep(Duration::from_millis(5));
                }
                seen += shown()[seen..].find(cue).unwrap() + cue.len();
                keyboard.write_all(text.as_bytes()).unwrap();
            }
            keyboard
        });
        let served = model.serve(&mut command, script);
        typist.join().unwrap();
        served
    });
    (run.success().stdout.clone(), requests)
}

#[test]
fn tab_completes_a_skill_and_a_question_shows_the_exact_command_as_inert_text() {
    let (home, model) = with_notes();
    let bash = |command| call("bash", json!({ "command": command }));
    let script = vec![bash("echo one\n#\u{1b}[2K\u{200b}"), bash("touch made"), bash("touch made")];
    let typing = [
        ("> ", "/sk\tno\tplease\r"),
        ("(2 lines, 17 bytes)? [y/N] ", "y\r"),
        ("10 bytes)? [y/N] ", "\r"),
        ("declined", ""),
        ("10 bytes)? [y/N] ", "\u{3}"),
        ("Interrupted", ""),
        ("> ", "/exit\r"),
    ];

    let (screen, requests) = converse((&home, &model), "--tools=bash", &typing, script);

    assert!(requests[0].last("user").ends_with("</skill>\n\nplease"));
    assert!(screen.contains("│ echo one\r\n  │ #\\u{1b}[2K\\u{200b}\r\n"), "{screen}");
    assert_eq!(
        requests[2].said_by("tool"),
        ["one\n", "error: the user declined running a command"]
    );
    assert!(!home.work().join("made").exists());
    assert!(screen.contains("To go on: anyy chat --resume "));
}

#[test]
fn a_review_runs_behind_the_prompt_and_the_next_message_has_what_it_changed() {
    let (home, model) = with_notes();
    let lesson = call("skill_manage", addition("Date them."));
    let script =
        vec![say("Hello."), read(&entry(&home, "notes")), lesson, say("Done."), say("Bye.")];
    let typing = [
        ("> ", "hi\r"),
        ("Hello.", ""),
        ("> ", "/review\r"),
        ("To undo: anyy skills rollback --revision v1 notes", ""),
        ("> ", "/skill:notes\r"),
        ("Bye.", ""),
        ("> ", "\u{4}"),
    ];

    let (screen, requests) = converse((&home, &model), "", &typing, script);

    assert!(requests[4].last("user").contains("Date them."));
    assert!(!screen.contains("Done."));
}
