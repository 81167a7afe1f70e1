//! What a newcomer gets wrong, and whether the answer leads on.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::TestHome;

#[test]
fn a_command_outside_its_group_is_pointed_to_it() {
    let home = TestHome::offline();
    for (typed, tip) in [
        ("history notes", "'anyy skills history'"),
        ("skills log", "'anyy audit log'"),
        ("status", "'anyy skills status', 'anyy gateway status'"),
        ("skils list", "'skills'"),
        ("skills rollback notes v3", "'--revision v3'"),
    ] {
        let run = home.run(typed.split(' '));
        assert!(run.exits(2).stderr.contains(tip), "{}", run.stderr);
    }
}

#[test]
fn a_refusal_names_the_cause_and_a_next_step() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    home.json(["audit", "export", "-o", "old.zip"]);
    home.json(["skills", "disable", "notes"]);
    home.write("lock", "anyy lock 1\n");
    let extends = format!("audit verify old.zip --extends {}", "a".repeat(64));
    for (typed, code, words) in [
        ("skills diff notes v1..v2", "invalid_revision", "`anyy skills diff NAME v1 v3`"),
        ("skills diff notes ../new.zip", "package_not_found", "no such file"),
        ("skills view notes -r @2020-01-01", "no_such_revision", "was not installed at 2020-01-01"),
        ("skills pack ./lock -o out/", "not_a_folder", "`DIR/*/`"),
        ("skills sync lock --from gone", "unreadable_source", "cannot read gone: "),
        ("audit import old.zip", "older_export", "its 1 operation and 1 more"),
        ("audit export -o gone/a.zip", "invalid_output", "a folder that exists"),
        ("audit verify old.zip --extends old.zip", "invalid_operation", "prints it again"),
        (&extends, "does_not_extend", "ask for a newer export"),
    ] {
        let refusal = home.refuses(code, typed.split(' '));
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[test]
fn a_time_that_is_copied_from_the_log_takes_in_its_own_operation() {
    let home = TestHome::new();
    let mut install = home.command(["skills", "install", &home.package("notes").zip()]);
    assert!(install.env("ANYY_CLOCK", "2027-01-05T09:00:07.6Z").output().unwrap().status.success());
    let shown = "2027-01-05 09:00:07";
    assert!(home.run(["audit", "log"]).success().stdout.contains(shown));

    let log = home.json(["audit", "log", "--since", shown, "--until", shown]);

    assert_eq!(log["operations"].as_array().unwrap().len(), 1);
    assert_eq!(home.json(["skills", "list", "--at", shown])["skills"][0]["name"], "notes");
    home.refuses("no_history", ["audit", "export", "-o", "a.zip", "--at", "2027-01-05 09:00:06"]);
}

#[test]
fn waiting_for_a_named_pipe_is_said_and_holds_up_no_change() {
    let home = TestHome::new();
    let package = home.package("notes").zip();
    home.json(["skills", "install", &package]);
    home.named_pipe("pipe.zip");
    home.named_pipe("pipe");
    let commands = ["install", "inspect", "view", "diff notes current"].map(|it| (it, "pipe.zip"));
    // Without a dot, it is first looked for among the skills.
    for (command, pipe) in commands.into_iter().chain([("inspect", "pipe"), ("view", "pipe")]) {
        let mut waiting = home.command(format!("skills {command} {pipe}").split(' '));
        let mut waiting = waiting.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut said = BufReader::new(waiting.stderr.take().unwrap()).lines();

        assert!(
            said.next().unwrap().unwrap().contains(&format!("{pipe} is a named pipe; waiting"))
        );
        home.json(["skills", "disable", "notes"]);

        let bytes = fs_err::read(home.work().join(&package)).unwrap();
        fs_err::write(home.work().join(pipe), bytes).unwrap();
        assert!(waiting.wait().unwrap().success(), "{command}");
    }
}

#[test]
fn a_pipe_is_refused_at_once_where_a_source_is_read_more_than_once() {
    let home = TestHome::new();
    fs_err::write(home.work().join("lock"), "anyy lock 1\n").unwrap();
    home.named_pipe("pipe");

    for command in ["skills sync lock --from pipe", "audit verify pipe"] {
        let refused = home.run(command.split(' '));
        let said = &refused.exits(1).stderr;
        assert!(said.contains("it is not a") && !said.contains("waiting"), "{said}");
    }
}

#[test]
fn a_gateway_whose_token_file_was_deleted_is_still_seen_to_run() {
    let home = TestHome::offline();
    let gateway = home.gateway();
    fs_err::remove_file(home.profile().join("gateway/token")).unwrap();

    let status = home.json(["gateway", "status"]);

    assert!(status["url"] == gateway.url && status["token"].is_null(), "{status}");
    assert!(home.run(["gateway", "status"]).success().stderr.contains("token file was deleted"));
    assert!(home.refuses("no_token", ["dashboard"]).contains("`anyy gateway stop`"));
}

#[test]
fn a_time_in_a_refusal_is_the_users_own_but_in_json() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    let typed = ["skills", "view", "notes", "-r", "@2020-01-01 12:00"];

    let said = home.command(typed).env("TZ", "EAST-2").output().unwrap().stderr;

    assert!(said.starts_with(b"error: notes was not installed at 2020-01-01 12:00:00\n"));
    assert!(home.refuses("no_such_revision", typed).contains("T12:00:00.999999Z"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_setting_that_is_saved_says_so_when_its_output_cannot_be_written() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    fs_err::create_dir(home.work().join("root")).unwrap();
    for words in [&["trust"][..], &["roots", "add", "root"], &["link", "--dir", "agent"]] {
        let full = fs_err::OpenOptions::new().write(true).open("/dev/full").unwrap();
        let mut command = home.command(["skills"]);

        let output = command.args(words).stdout(full.into_parts().0).output().unwrap();

        let run = crate::support::Run::from(output);
        assert!(run.exits(3).stderr.contains("the change itself is saved"), "{words:?}");
    }
}

#[test]
fn an_argument_that_is_no_package_is_refused_without_waiting_for_a_pipe_after_it() {
    let home = TestHome::new();
    home.named_pipe("pipe.zip");
    let run = home.run(["skills", "install", "https://example.com/notes.zip", "pipe.zip"]);
    assert!(!run.exits(1).stderr.contains("named pipe"));
}
