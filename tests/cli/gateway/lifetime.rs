use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;

use rustix::fs::{FlockOperation, flock};
use rustix::process::Signal;

use crate::support::{Gateway, Run, TestHome};

#[test]
fn start_outlives_its_command_and_stop_frees_the_profile() {
    let home = TestHome::offline();
    assert_eq!(home.json(["gateway", "status"])["running"], false);
    assert!(!home.profile().exists());

    let started = home.json(["gateway", "start", "--port", "0"]);
    let status = home.json(["gateway", "status"]);
    let installed = home.install(&home.package("notes"));
    let stopped = home.json(["gateway", "stop"]);

    assert_eq!((&status, &status["running"]), (&started, &true.into()));
    assert_eq!(installed["reload"], "done");
    assert_eq!(stopped["stopped"], started["pid"]);
    assert_eq!(home.json(["skills", "uninstall", "notes"])["reload"], "offline");
    assert_eq!(home.run(["gateway", "stop"]).success().stdout, "No Gateway is running\n");
}

#[test]
fn a_second_gateway_is_refused_and_the_first_is_named() {
    let home = TestHome::offline();
    let first = home.gateway();
    let port = first.url.rsplit(':').next().unwrap();

    for verb in ["run", "start"] {
        let error = home.refuses("gateway_running", ["gateway", verb, "--port", port]);
        assert!(error.contains(&format!("process {}, at {}", first.process.id(), first.url)));
    }
}

#[test]
fn a_port_that_is_taken_is_named() {
    let home = TestHome::offline();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();

    let run = home.run(["--json", "gateway", "start", "--port", &port]);

    assert_eq!(run.exits(1).json()["error"]["code"], "port_unavailable");
    assert!(run.stdout.contains(&format!("cannot listen on port {port}")));
    assert_eq!(home.install(&home.package("notes"))["reload"], "offline");
}

#[test]
fn it_listens_on_loopback_alone_and_keeps_its_token_and_socket_private() {
    let home = TestHome::offline();
    let gateway = home.gateway();
    let mode = |path| fs_err::metadata(home.profile().join(path)).unwrap().permissions().mode();
    let port = gateway.url.strip_prefix("http://127.0.0.1:").unwrap();

    assert_eq!((mode("gateway") & 0o777, mode("gateway/token") & 0o777), (0o700, 0o600));
    assert_eq!(
        fs_err::read_to_string(home.profile().join("gateway/token")).unwrap(),
        gateway.token
    );
    assert!(TcpStream::connect(format!("127.0.0.2:{port}")).is_err(), "bound to every address");

    let first_token = gateway.token.clone();
    drop(gateway);
    assert_ne!(home.gateway().token, first_token);
}

#[test]
fn after_a_kill_nothing_stale_is_in_the_way() {
    let home = TestHome::offline();
    drop(home.gateway());

    assert_eq!(home.json(["gateway", "status"])["running"], false);
    assert_eq!(home.install(&home.package("notes"))["reload"], "offline");
    drop(home.gateway());
    let _gateway = home.gateway();
    assert_eq!(home.names(), ["notes"]);
}

#[test]
#[ignore = "slow: waits out the 10 s that a command waits for its turn"]
fn a_gateway_that_was_killed_is_not_blamed_for_a_reader() {
    let home = TestHome::offline();
    drop(home.gateway());
    let reader = fs_err::File::open(home.profile().join("lock")).unwrap();
    flock(&reader, FlockOperation::LockShared).unwrap();

    let run = home.run(["skills", "install", &home.package("notes").zip()]);

    assert!(run.exits(1).stderr.contains("which is reading it"), "{}", run.stderr);
}

#[test]
#[cfg(target_os = "linux")]
fn under_nohup_it_outlives_a_hangup() {
    let home = TestHome::offline();
    let mut nohup = home.program("nohup");
    nohup.arg(env!("CARGO_BIN_EXE_anyy"));
    let gateway = Gateway::start(nohup);

    gateway.signal(Signal::HUP);

    for name in ["a", "b"] {
        assert_eq!(home.install(&home.package(name))["reload"], "done");
    }
}

#[test]
fn each_signal_ends_it_cleanly() {
    // Under `nohup`, a child would ignore a hangup as we do. One that we catch, it does not.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build().unwrap();
    let hangup = tokio::signal::unix::SignalKind::hangup();
    let _caught = runtime.block_on(async { tokio::signal::unix::signal(hangup) }).unwrap();
    let home = TestHome::offline();
    for signal in [Signal::TERM, Signal::INT, Signal::HUP] {
        let mut gateway = home.gateway();
        gateway.signal(signal);
        assert!(gateway.process.wait().unwrap().success());
        assert!(!home.profile().join("gateway/socket").exists());
    }
}

#[test]
fn a_gateway_whose_profile_is_moved_lets_go_of_it() {
    let home = TestHome::offline();
    let mut gateway = home.gateway();
    home.install(&home.package("notes"));
    fs_err::rename(home.profile(), home.profile().with_file_name("moved")).unwrap();

    let outcome = home.json(["--profile", "moved", "skills", "disable", "notes"]);

    assert_eq!(outcome["reload"], "offline");
    assert!(gateway.process.wait().unwrap().success());
    assert!(!home.profile().exists());
}

#[test]
fn a_gateway_whose_socket_is_deleted_stops_before_anything_is_written() {
    let home = TestHome::offline();
    let mut gateway = home.gateway();
    fs_err::remove_file(home.profile().join("gateway/socket")).unwrap();

    assert_eq!(home.install(&home.package("notes"))["reload"], "offline");
    assert!(gateway.process.wait().unwrap().success());
}

#[test]
fn it_works_with_a_very_long_home() {
    let home = TestHome::offline();
    let long = home.path().join("h".repeat(200)).join("o".repeat(200));
    let run = |arguments: &[&str]| {
        let mut command = home.command(["--json"].iter().chain(arguments).copied());
        Run::from(command.env("ANYY_HOME", &long).output().unwrap())
    };

    let started = run(&["gateway", "start", "--port", "0"]);
    let installed = run(&["skills", "install", &home.package("notes").zip()]);
    let stopped = run(&["gateway", "stop"]);

    assert_eq!(installed.success().json()["reload"], "done");
    assert_eq!(stopped.success().json()["stopped"], started.success().json()["pid"]);
}
