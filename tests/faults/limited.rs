//! File systems that cannot do all that anyy asks, single failures, and read-only profiles.

use std::path::Path;

use crate::image::Image;
use crate::support::{Run, TestHome};
use crate::trace::{self, Call};

fn installed() -> TestHome {
    let home = TestHome::inside(Path::new("/dev/shm"));
    home.install(&home.package("notes").file("same", "same"));
    home.package("notes").saying("second").file("same", "same").zip();
    home.edit("notes", ".env", "local");
    home
}

fn anyy(home: &TestHome, line: &str, faults: &[String]) -> (Run, Vec<Call>) {
    let words = [env!("CARGO_BIN_EXE_anyy"), "--json"].into_iter().chain(line.split(' '));
    trace::run(home, "2027-01-05T09:00:00Z", &Vec::from_iter(words.map(Into::into)), faults)
}

fn replace(home: &TestHome, fault: &str) -> Run {
    let (run, calls) = anyy(home, "skills install -f notes-2.zip", &[fault.into()]);
    assert!(calls.iter().any(|it| fault.contains(&it.name) && it.result.is_none()), "no {fault}");
    run
}

#[test]
fn a_change_does_without_an_exchange_hard_links_or_the_stronger_of_two_syncs() {
    for call in ["renameat2", "linkat", "fdatasync"] {
        for error in ["EINVAL", "ENOSYS", "EOPNOTSUPP"] {
            let home = installed();

            replace(&home, &format!("{call}:error={error}")).success();

            let expected = home.package("notes").saying("second").file("same", "same");
            assert_eq!(home.files("notes"), expected.file(".env", "local").files);
            home.run(["store", "check"]).success();
        }
    }
}

#[test]
fn a_change_is_refused_where_there_is_no_lock_or_no_sync() {
    for fault in [
        "flock:error=ENOLCK",
        "flock:error=ENOSYS",
        "flock:error=EOPNOTSUPP",
        "fsync:error=EINVAL",
        "fsync,fdatasync:error=EOPNOTSUPP",
    ] {
        let home = installed();
        let before = (home.files("notes"), home.log());

        let error = replace(&home, fault).exits(1).json()["error"].take();

        assert_eq!(error["code"], "unsupported_file_system", "{fault}: {error}");
        assert!((home.files("notes"), home.log()) == before);
    }
}

#[test]
fn a_read_only_profile_is_listed_viewed_and_exported_even_if_it_needs_recovery() {
    for harm in [":", "rm store/index.sums lock", "echo torn >>store/log; mkdir staging/next"] {
        let home = installed();
        let shell = |script: &str| {
            let mut shell = home.program("sh");
            Run::from(shell.args(["-ec", script]).current_dir(home.profile()).output().unwrap())
                .success();
        };
        shell(&format!("{harm}; chmod -R a+rX,a-w ~/.anyy; chmod a+rwx ~ ~/work"));
        let before = Image::read(&home.path()).fingerprint();
        let run =
            |line: &str| Run::from(home.unprivileged().args(line.split(' ')).output().unwrap());

        let listed = run("skills list");
        assert!(listed.success().stdout.contains("first"));
        assert_eq!(listed.stderr, "", "no change was saved, so none is unfinished");
        assert_eq!(run("skills view notes same --revision v1").success().stdout, "same");
        run("audit export -o audit.zip").success();
        run("audit verify audit.zip").success();
        assert!(run("skills uninstall notes").exits(1).stderr.contains("os error"));

        assert_eq!(Image::read(&home.path()).fingerprint(), before);
        shell("chmod -R u+w ~/.anyy");
    }
}

#[test]
fn a_commit_that_fails_is_an_io_error_and_leaves_nothing_staged() {
    let home = installed();

    let error = replace(&home, "fdatasync:error=EIO:when=1").exits(1).json()["error"].take();

    assert_eq!(error["code"], "io");
    assert_eq!(fs_err::read_dir(home.profile().join("staging")).unwrap().count(), 0);
}

#[test]
fn a_rename_that_fails_is_not_done_again_by_one_that_could_overwrite() {
    let home = installed();

    let (run, _) = anyy(&home, "skills uninstall notes", &["renameat2:error=EIO".into()]);

    assert!(run.exits(3).stdout.contains("Input/output error"));
    assert!(home.checkout("notes").exists());
}

#[test]
fn a_new_log_whose_name_could_not_be_synced_is_synced_by_the_next_command() {
    let home = installed();
    home.install(&home.package("notes").file("same", "other"));
    let store = home.profile().join("store");
    // The first sync of this folder is for the index's deletion, and the second for the rename.
    let mut strace = home.program("strace");
    strace.args(["-qq", "-o", "trace", "--inject=fsync:error=EIO:when=2", "-P"]).arg(&store);
    strace.arg(env!("CARGO_BIN_EXE_anyy")).args("--json store purge notes same --yes".split(' '));

    let purge = Run::from(strace.output().unwrap());

    assert_eq!(purge.exits(3).json()["error"]["code"], "in_doubt");
    let (_, calls) = anyy(&home, "skills disable notes", &[]);
    assert!(calls.iter().any(|it| it.is_sync() && it.paths()[0] == store));
}

#[test]
fn a_checkout_is_replaced_in_one_exchange_where_there_is_one() {
    let (run, calls) = anyy(&installed(), "skills install -f notes-2.zip", &[]);

    run.success();
    assert!(calls.iter().any(|it| it.has("RENAME_EXCHANGE") && it.result.is_some()));
}

#[test]
fn a_failed_read_of_the_log_is_not_reported_as_a_loss_or_an_edit() {
    for (line, findings) in [("store check", "faults"), ("skills status", "skills")] {
        let home = installed();
        home.edit("notes", "mine.md", "mine");
        let fail = |number| anyy(&home, line, &[format!("pread64:error=EIO:when={number}")]);
        let (sound, calls) = fail(65535);
        let reads = calls.iter().filter(|it| it.name == "pread64" && it.thread == calls[0].thread);

        for (_, number) in reads.zip(1..).filter(|(it, _)| it.paths()[0].ends_with("store/log")) {
            let (run, _) = fail(number);

            let is_true = run.json()[findings] == sound.success().json()[findings];
            assert!(is_true || run.stdout.contains("Input/output error"), "{}", run.stdout);
        }
    }
}
