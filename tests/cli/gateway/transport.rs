//! What a second process might lose of a request or its answer.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Run, TestHome};

fn shell(home: &TestHome, script: &str) -> Run {
    let mut bash = home.program("bash");
    bash.env("ANYY", env!("CARGO_BIN_EXE_anyy")).args(["-ec", script]).output().unwrap().into()
}

#[test]
fn the_callers_pipes_are_read_and_not_the_gateways() {
    let home = TestHome::offline();
    let _gateway = home.gateway();
    let [a, b, c] = ["a", "b", "c"].map(|name| home.package(name).zip());

    shell(
        &home,
        &format!(
            "cat {a} | $ANYY skills install /dev/stdin
             $ANYY skills install <(cat {b}) /dev/stdin < {c}
             $ANYY skills lock | $ANYY skills sync /dev/stdin --check"
        ),
    )
    .success();

    assert_eq!(home.names(), ["a", "b", "c"]);
    let closed = home.run(["skills", "install", "/dev/fd/9"]);
    assert!(closed.exits(1).stderr.contains("/dev/fd/9"), "{}", closed.stderr);
}

#[test]
fn packages_and_exports_get_the_callers_umask() {
    let home = TestHome::offline();
    let _gateway = home.gateway();
    home.install(&home.package("notes"));

    let script =
        "umask 067; $ANYY skills pack notes -o out/; $ANYY audit export --format git -o git";
    shell(&home, script).success();

    let mode =
        |path| fs_err::metadata(home.work().join(path)).unwrap().permissions().mode() & 0o777;
    assert_eq!(["out", "out/notes.zip", "git"].map(mode), [0o710, 0o600, 0o710]);
}

#[test]
fn the_gateways_folder_never_stands_in_for_one_that_was_deleted() {
    let home = TestHome::offline();
    let _gateway = home.gateway();

    for command in ["link --dir links", "roots add .", "trust ."] {
        let run =
            shell(&home, &format!("mkdir gone; cd gone; rmdir ../gone; $ANYY skills {command}"));
        assert!(run.exits(1).stderr.contains("no longer exists"), "{}", run.stderr);
    }

    assert!(!home.profile().join("config.toml").exists());
}

#[test]
fn paths_need_not_be_utf8() {
    let home = TestHome::offline();
    let _gateway = home.gateway();
    let (folder, file) =
        (home.work().join(OsStr::from_bytes(b"\xe9")), OsStr::from_bytes(b"\xff.zip"));
    fs_err::create_dir(&folder).unwrap();
    fs_err::rename(home.work().join(home.package("notes").zip()), folder.join(file)).unwrap();

    let mut install = home.command(["skills", "install"]);

    Run::from(install.arg(file).current_dir(folder).output().unwrap()).success();
    assert_eq!(home.names(), ["notes"]);
}

#[test]
fn the_same_commands_make_the_same_history_and_say_the_same() {
    let transcript = |is_resident: bool| {
        let home = TestHome::offline();
        let _gateway = is_resident.then(|| home.gateway());
        let first = home.package("notes").zip();
        let mut said = vec![];
        for line in [
            &format!("skills install {first}"),
            "skills disable notes",
            "skills rollback notes",
            "skills view nots",
            "skills uninstall writing-skills",
            "skills list",
            "skills history notes",
            "audit export -o audit.zip",
        ] {
            let run = home.run(line.split(' '));
            said.push((run.status, run.stdout, run.stderr));
        }
        (said, fs_err::read(home.work().join("audit.zip")).unwrap())
    };

    assert_eq!(transcript(true), transcript(false));
}
