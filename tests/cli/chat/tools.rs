//! What each tool may do, and its limits.

use fs_err::os::unix::fs::symlink;
use serde_json::json;

use super::model::{Model, Step, call, say};
use super::{entry, read, stored, with_notes};
use crate::support::{TestHome, write_skill};

/// What the model is told of each call.
#[track_caller]
fn results(home: &TestHome, model: &Model, flags: &[&str], calls: Vec<Step<'_>>) -> Vec<String> {
    let arguments = [flags, &["--no-review", "-p", "hi"]].concat();
    let (run, requests) = model.chat(home, &arguments, calls.into_iter().chain([say("ok")]));
    run.success();
    requests.last().unwrap().said_by("tool").into_iter().map(String::from).collect()
}

fn bash(command: &str) -> Step<'static> {
    call("bash", json!({ "command": command }))
}

fn script(code: &str) -> Step<'static> {
    call("codemode", json!({ "code": code, "timeout": 60 }))
}

#[test]
fn with_nobody_to_ask_all_that_needs_consent_is_refused() {
    let (home, model) = with_notes();
    fs_err::write(home.path().join("diary"), "hidden").unwrap();
    home.write(".env", "hidden");
    home.edit("notes", ".gitignore", "token\n");
    home.edit("notes", "token", "hidden");
    symlink(home.path().join("diary"), home.work().join("innocent")).unwrap();
    symlink(home.work().join(".env"), home.work().join("settings")).unwrap();
    symlink(home.path().join("diary"), home.checkout("notes").join("link")).unwrap();
    write_skill(&home.path().join("elsewhere"), "stranger", "hidden");
    fs_err::create_dir_all(home.work().join(".agents/skills")).unwrap();
    symlink(home.path().join("elsewhere"), home.work().join(".agents/skills/stranger")).unwrap();
    let in_skill = |file| entry(&home, "notes").replace("SKILL.md", file);
    let paths = ["../diary", "~/diary", ".env", "innocent", "settings"].map(String::from);
    let paths = paths.into_iter().chain(["token", "link", "../../lock"].map(in_skill));
    let mut calls: Vec<Step> = paths.map(|path| read(&path)).collect();
    calls.extend([
        read(".agents/skills/stranger/SKILL.md"),
        bash("touch made"),
        script("tools.bash({command: 'touch made'})"),
        script("return tools.read({path: '.env'})"),
        call("skill_manage", json!({ "action": "install", "path": home.package("mail").zip() })),
    ]);

    for result in results(&home, &model, &["--tools=read,bash,skill_manage,codemode"], calls) {
        assert!(
            result.contains("there is nobody to ask") && !result.contains("hidden"),
            "{result}"
        );
    }
    assert!(!home.work().join("made").exists());
    assert_eq!(home.names(), ["notes", "stranger"]);
}

#[test]
fn a_skill_cannot_grant_itself_a_tool() {
    let (home, model) = with_notes();
    let text = "---\nname: notes\ndescription: x\nallowed-tools: bash Bash(touch:*)\n---\n";
    home.install(&home.package("notes").file("SKILL.md", text));

    let arguments = ["--tools=bash", "--no-review", "-p", "/skill:notes"];
    let (run, requests) = model.chat(&home, &arguments, [bash("touch ran"), say("ok")]);

    run.success();
    assert!(requests[0].last("user").starts_with("<skill name=\"notes\""));
    assert!(!home.work().join("ran").exists());
    model
        .chat(&home, &[&["--yes"], &arguments[..]].concat(), [bash("touch ran"), say("ok")])
        .0
        .success();
    assert!(home.work().join("ran").exists(), "only the user's consent was lacking");
}

#[test]
fn the_profile_is_not_part_of_a_workspace_that_holds_it() {
    let (home, model) = with_notes();
    home.install(&home.package("off"));
    home.run(["skills", "disable", "off"]).success();
    let paths = ["store/log", "skills/off/SKILL.md", "conversations", "skills/notes/SKILL.md"];
    let script = paths.map(|path| read(&format!(".anyy/profiles/default/{path}")));
    let mut command = model.command(&home, &["-p", "hi"]);

    let (_, requests) =
        model.serve(command.current_dir(home.path()), script.into_iter().chain([say("ok")]));

    let refused = requests[4].said_by("tool").into_iter().map(|it| it.contains("nobody to ask"));
    assert_eq!(Vec::from_iter(refused), [true, true, true, false]);
}

#[test]
fn yes_installs_a_package_which_can_be_read_at_once() {
    let (home, model) = with_notes();
    let install = json!({ "action": "install", "path": home.package("mail").zip() });

    let calls = vec![call("skill_manage", install), read(&entry(&home, "mail"))];
    let results = results(&home, &model, &["--yes"], calls);

    assert!(results[1].contains("name: mail"));
    assert_eq!(super::trail(&home)["admissions"][0]["files"][0]["revision"]["number"], 1);
}

#[test]
fn a_secret_file_reaches_the_model_with_consent_but_never_the_transcript() {
    let (home, model) = with_notes();
    home.edit("notes", ".env", "TOKEN=\"first-secret\"\r\n");
    home.write(".env.local", "PASSWORD=second-secret # mine\n");
    let script = [
        read(&entry(&home, "notes").replace("SKILL.md", ".env")),
        bash("cat .env*; echo first-secret"),
        say("They are first-secret and second-secret."),
    ];

    let (run, requests) = model.chat(&home, &["--tools=read,bash", "--yes", "-p", "hi"], script);

    let results = requests[2].said_by("tool");
    assert!(results[0].contains("first-secret") && results[1].contains("second-secret"));
    assert!(run.success().stdout.contains("first-secret"));
    assert!(!stored(&home).contains("-secret"), "{}", stored(&home));
}

#[test]
fn read_gives_a_long_file_in_pages_and_refuses_what_is_not_a_text_file() {
    let (home, model) = with_notes();
    home.write("long", "123456789\n".repeat(10_000));
    home.write("image", [0, 1, 2]);
    home.named_pipe("pipe");
    let rest = call("read", json!({ "path": "long", "offset": 9999, "limit": 1 }));
    let calls = vec![read("long"), rest, read("image"), read("pipe"), call("read", json!([1]))];

    let results = results(&home, &model, &[], calls);

    assert!(results[0].ends_with("9\n[Lines 1-6553 of 10000. Go on with offset 6554.]"));
    assert_eq!(results[1], "123456789\n[Lines 9999-9999 of 10000. Go on with offset 10000.]");
    assert!(results[2].contains("not UTF-8 text") && results[3].contains("not a plain file"));
    assert_eq!(results[4], "error: the arguments are not a JSON object");
}

/// Waits until no process has `alive` open for writing.
fn wait_for_the_end_of(alive: std::thread::JoinHandle<String>) {
    assert_eq!(alive.join().unwrap(), "", "a process outlived its command");
}

/// A named pipe that is read until its last writer is gone.
fn lifeline(home: &TestHome) -> std::thread::JoinHandle<String> {
    let path = home.work().join("alive");
    let _ = fs_err::remove_file(&path);
    home.named_pipe(&path);
    std::thread::spawn(|| fs_err::read_to_string(path).unwrap())
}

const LINGER: &str = "exec 3>alive; (sleep 30; echo survived >&3) &";

#[test]
fn bash_is_bounded_in_output_and_time_and_leaves_no_process_behind() {
    let (home, model) = with_notes();
    let alive = lifeline(&home);
    let calls = vec![
        bash("seq 1000000; echo oops >&2; exit 7"),
        call("bash", json!({ "command": "sleep 30", "timeout": 1 })),
        bash(LINGER),
    ];

    let results = results(&home, &model, &["--tools=bash", "--yes"], calls);

    assert!(results[0].len() < 66_000 && results[0].starts_with("1\n2\n"));
    assert!(results[0].ends_with("1000000\noops\n[exit status: 7]"));
    assert_eq!(results[1], "[killed: it ran for more than 1 s]");
    wait_for_the_end_of(alive);
}

#[test]
fn a_signal_to_the_chat_ends_its_command_too() {
    let (home, model) = with_notes();
    for signal in ["INT", "TERM"] {
        let alive = lifeline(&home);
        let command = bash(&format!("{LINGER} kill -{signal} $PPID; wait"));

        let (run, _) = model.chat(&home, &["--tools=bash", "--yes", "-p", "hi"], [command]);

        assert_ne!(run.status, Some(0));
        wait_for_the_end_of(alive);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn under_nohup_a_chat_outlives_a_hangup() {
    let (home, model) = with_notes();
    let mut nohup = home.program("nohup");
    nohup.args([env!("CARGO_BIN_EXE_anyy"), "chat", "--model=m", "--base-url", &model.url]);
    nohup.args(["--tools=bash", "--yes", "-p", "hi"]).stdin(std::process::Stdio::null());

    let (run, _) = model.serve(&mut nohup, [bash("kill -HUP $PPID"), say("Still here.")]);

    assert!(run.success().stdout.contains("Still here."));
}

#[test]
fn no_key_reaches_a_command_a_model_or_the_disk() {
    let (home, model) = with_notes();
    let key = "sk-0123456789abcdefghij";
    home.write("copy", key);
    let mut command = model.command(&home, &["--tools=bash", "--yes", "-p", "hi"]);
    command.env("ANTHROPIC_API_KEY", key).env("ANYY_API_KEY", "short").env("COLOUR", "green");

    let (_, requests) = model.serve(&mut command, [bash("env"), bash("cat copy"), say(key)]);

    let results = requests[2].said_by("tool");
    assert!(results[0].contains("COLOUR=green") && !results[0].contains("API_KEY"));
    assert_eq!(results[1], "[ANTHROPIC_API_KEY]");
    assert!(!stored(&home).contains(key));
}

#[test]
fn a_script_has_its_tools_and_nothing_else_and_is_bounded() {
    let (home, model) = with_notes();
    let calls = vec![
        script(
            "console.log(Object.keys(tools), typeof std, typeof os, typeof require, typeof fetch)",
        ),
        script("return tools.skill_manage({action: 'history', name: 'notes'}).revisions.length"),
        script("await import('os')"),
        call("codemode", json!({ "code": "try { for (;;); } catch {}", "timeout": 1 })),
        script("return new ArrayBuffer(100e6).byteLength"),
        script("const f = () => 1 + f(); f()"),
        script("for (;;) try { tools.read({}) } catch {}"),
        script("await new Promise(() => {})"),
        script("let = = 1"),
    ];

    let results = results(&home, &model, &["--tools=read,skill_manage,codemode"], calls);

    assert_eq!(results[0], "[\"read\",\"skill_manage\"] undefined undefined undefined undefined\n");
    assert_eq!(results[1], "1");
    let causes = [
        "module",
        "more than 1 s",
        "out of memory",
        "stack",
        "100 tool calls",
        "never settled",
        "SyntaxError",
    ];
    for (result, cause) in results[2..].iter().zip(causes) {
        assert!(result.starts_with("error:") && result.contains(cause), "{result}");
    }
}

#[test]
fn a_model_that_never_stops_calling_tools_is_stopped() {
    let (home, model) = with_notes();

    let (run, _) = model.chat(&home, &["--json", "-p", "hi"], (0..50).map(|_| read("nothing")));

    assert_eq!(run.exits(1).json()["error"]["code"], "too_many_steps");
}
