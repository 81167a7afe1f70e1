//! Whatever happens to the Gateway or the connection, the CLI tells the truth.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use rustix::process::Signal;

use crate::support::{Gateway, Interrupted, Run, TestHome};

/// Runs `arguments` through a relay that stands in the socket's place. At the first of the
/// Gateway's lines that contains `word`, and before passing it on, the relay calls `then`, and
/// hangs up on both ends if that says so.
fn relayed(home: &TestHome, arguments: &[&str], word: &str, then: impl FnOnce() -> bool) -> Run {
    let socket = home.profile().join("gateway/socket");
    let (real, relay) = (socket.with_extension("real"), socket.with_extension("relay"));
    let listener = UnixListener::bind(&relay).unwrap();
    fs_err::hard_link(&socket, &real).unwrap();
    fs_err::rename(relay, &socket).unwrap();
    let mut command = home.command(["--json"].iter().chain(arguments).copied());
    let cli = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (caller, gateway) = (listener.accept().unwrap().0, UnixStream::connect(&real).unwrap());
    fs_err::rename(real, socket).unwrap();

    thread::scope(|scope| {
        scope.spawn(|| std::io::copy(&mut &caller, &mut &gateway));
        let mut then = Some(then);
        for line in BufReader::new(&gateway).lines().map_while(Result::ok) {
            if then.take_if(|_| line.contains(word)).is_some_and(|then| then()) {
                break;
            }
            writeln!(&caller, "{line}").unwrap();
        }
        assert!(then.is_none(), "the Gateway never said {word}");
        for end in [&caller, &gateway] {
            let _ = end.shutdown(std::net::Shutdown::Both);
        }
    });
    cli.wait_with_output().unwrap().into()
}

fn resident() -> (TestHome, Gateway, String) {
    let home = TestHome::offline();
    let (gateway, package) = (home.gateway(), home.package("notes").zip());
    (home, gateway, package)
}

#[test]
fn a_connection_that_drops_before_the_commit_changes_nothing_and_says_so() {
    let (home, _gateway, package) = resident();

    let run = relayed(&home, &["skills", "install", &package], "may_commit", || true);

    assert_eq!(run.exits(1).json()["error"]["code"], "gateway_lost");
    assert!(home.operations().is_empty() && !home.checkout("notes").exists());
}

#[test]
fn a_connection_that_drops_after_the_commit_still_reports_the_change() {
    let (home, _gateway, package) = resident();

    let run = relayed(&home, &["skills", "install", &package], "\"done\"", || true);

    let outcome = run.exits(3).json();
    assert_eq!(outcome["operation"], home.operations()[0]["id"]);
    assert_eq!(outcome["changes"][0]["action"], "installed");
    assert_eq!(outcome["reload"], "failed");
}

#[test]
fn edits_that_are_rescued_on_the_way_are_not_taken_for_the_change() {
    let (home, _gateway, _) = resident();
    let Interrupted { home, slot, .. } = Interrupted::in_home(home);
    fs_err::write(slot.join("old.md"), "late").unwrap();
    let install = ["skills", "install", &home.package("other").zip()];

    let run = relayed(&home, &install, "was edited while", || true);

    assert_eq!(run.exits(1).json()["error"]["code"], "gateway_lost");
    assert_eq!(home.operations()[0]["changes"][0]["action"], "rescued");
}

#[test]
fn a_caller_that_has_gone_gets_no_package_and_no_export() {
    let (home, mut gateway, package) = resident();
    home.run(["skills", "install", &package]).success();

    for line in ["skills pack notes -o a", "audit export -o b", "audit export --format git -o c"] {
        let run = relayed(&home, &Vec::from_iter(line.split(' ')), "may_commit", || true);
        assert_eq!(run.exits(1).json()["error"]["code"], "gateway_lost");
    }

    gateway.signal(Signal::TERM);
    gateway.process.wait().unwrap();
    assert_eq!(fs_err::read_dir(home.work()).unwrap().count(), 1, "only the first package");
}

#[test]
fn a_gateway_that_dies_with_leave_to_commit_is_found_not_to_have() {
    let (home, gateway, package) = resident();

    let run = relayed(&home, &["skills", "install", &package], "may_commit", || {
        gateway.suspend();
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(300));
            drop(gateway);
        });
        false
    });

    assert_eq!(run.exits(1).json()["error"]["code"], "gateway_lost");
    assert!(home.operations().is_empty() && !home.checkout("notes").exists());
}

#[test]
fn on_sigterm_it_finishes_the_change_in_hand() {
    let (home, mut gateway, package) = resident();

    let run = relayed(&home, &["skills", "install", &package], "may_commit", || {
        gateway.signal(Signal::TERM);
        let deadline = std::time::Instant::now() + Duration::from_mins(2);
        while home.profile().join("gateway/socket").exists() {
            assert!(std::time::Instant::now() < deadline, "the Gateway still listens");
            thread::sleep(Duration::from_millis(1));
        }
        false
    });

    assert_eq!(run.success().json()["reload"], "done");
    assert!(gateway.process.wait().unwrap().success());
    assert_eq!(home.names(), ["notes"]);
}

#[test]
fn a_change_that_waits_blocks_no_reader_of_the_catalog() {
    let (home, _gateway, package) = resident();

    let run = relayed(&home, &["skills", "install", &package], "may_commit", || {
        assert!(home.names().is_empty());
        false
    });

    run.success();
}

#[test]
#[ignore = "slow: waits out the 5 s that a Gateway may be silent"]
fn a_gateway_that_hangs_is_named_and_makes_no_change_when_it_wakes() {
    let (home, gateway, package) = resident();
    gateway.suspend();

    let error = home.refuses("gateway_silent", ["skills", "install", &package]);
    gateway.signal(Signal::CONT);

    assert!(error.contains(&format!("kill -9 {}", gateway.process.id())), "{error}");
    assert!(home.operations().is_empty());
}

#[test]
fn a_gateway_of_another_version_is_not_written_around_and_can_be_stopped() {
    let (home, gateway, package) = resident();
    drop(gateway);
    let socket = home.profile().join("gateway/socket");
    fs_err::remove_file(&socket).unwrap();
    let listener = UnixListener::bind(socket).unwrap();
    let other = thread::spawn(move || {
        let heard = listener.incoming().take(2).map(|stream| {
            let (mut stream, mut line) = (stream.unwrap(), String::new());
            writeln!(stream, r#"{{"version":"9.0.0","pid":7,"url":"","more":1}}"#).unwrap();
            BufReader::new(stream).read_line(&mut line).unwrap();
            line
        });
        heard.collect::<Vec<_>>()
    });

    let error = home.refuses("gateway_version", ["skills", "install", &package]);
    home.run(["gateway", "stop"]).success();

    assert!(error.contains("(process 7) is anyy 9.0.0"), "{error}");
    assert_eq!(other.join().unwrap(), ["", "\"stop\"\n"]);
}

#[test]
fn nonsense_on_the_socket_harms_no_other_caller() {
    let (home, _gateway, package) = resident();
    let socket = home.profile().join("gateway/socket");
    let _idle = UnixStream::connect(&socket).unwrap();
    for nonsense in [&b"\xff\n"[..], b"{}\n", b"{\"request\":{\"name\":\"x\"}}\n", b"\"sto"] {
        UnixStream::connect(&socket).unwrap().write_all(nonsense).unwrap();
    }

    assert_eq!(home.json(["skills", "install", &package])["reload"], "done");
}
