//! Refusals that no test of a feature meets.

use std::collections::HashSet;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use anyy_store::{Commit, Operation, Ownership, Revision, Store};

use crate::support::{Run, TestHome};

#[test]
fn each_fault_of_the_frontmatter_has_its_own_code() {
    let home = TestHome::new();
    let with = |lines: &str| format!("---\n{lines}\ndescription: d\n---\n").into_bytes();
    let doubling = (1..30).map(|it| format!("k{it}: &k{it} [*k{0}, *k{0}]\n", it - 1));
    for (code, entry) in [
        ("skill_md_utf16", b"\xff\xfe-\0-\0-\0".into()),
        ("skill_md_not_utf8", [&with("name: a")[..], b"\xe9"].concat()),
        ("unclosed_frontmatter", b"---\nname: a\n".into()),
        ("empty_description", b"---\nname: a\ndescription:\n---\n".into()),
        ("no_name", with("title: a")),
        ("conflicting_names", with("name: a\nname: b")),
        ("frontmatter_too_large", with(&format!("name: a\nk: {}", "x".repeat(70_000)))),
        (
            "frontmatter_too_deep",
            with(&format!("name: a\nk: {}{}", "[".repeat(70), "]".repeat(70))),
        ),
        (
            "aliases_too_large",
            with(&format!(
                "name: a\nk0: &k0 {}\n{}",
                "x".repeat(9000),
                String::from_iter(doubling)
            )),
        ),
    ] {
        let package = home.package("a").file("SKILL.md", entry).zip();
        assert!(home.refuses(code, ["skills", "install", &package]).contains("SKILL.md"));
    }
}

#[test]
fn a_message_past_its_limit_is_refused() {
    let home = TestHome::new();
    let (package, message) = (home.package("notes").zip(), "x".repeat(4097));

    home.refuses("message_too_long", ["skills", "install", &package, "-m", &message]);
    home.json(["skills", "install", &package, "-m", &message[1..]]);
}

#[test]
fn a_file_that_is_no_log_is_left_as_it_is() {
    let home = TestHome::offline();
    home.install(&home.package("notes"));
    home.set_log([b'x'; 500]);

    let run = home.run(["--json", "skills", "disable", "notes"]);

    assert_eq!(run.exits(1).json()["error"]["code"], "not_a_log");
    assert_eq!(home.log(), [b'x'; 500]);
}

#[test]
fn an_mcp_client_that_does_not_begin_with_a_request_is_refused() {
    let home = TestHome::offline();
    let input = home.write("input", "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n");
    let mut server = home.command(["mcp"]);

    let run = server.stdin(fs_err::File::open(input).unwrap().into_parts().0).output().unwrap();

    let said = "error: the MCP client's first message was refused: it does not open a session\n";
    assert!(Run::from(run).exits(1).stderr.starts_with(said));
}

#[test]
fn a_failure_of_the_system_names_its_path() {
    let home = TestHome::offline();
    fs_err::write(home.path().join(".anyy"), "a file").unwrap();

    assert!(home.refuses("io", ["skills", "install", &home.package("a").zip()]).contains(".anyy"));
}

#[test]
fn a_package_that_changes_between_its_two_readings_is_refused() {
    let home = TestHome::new();
    let large = |name| home.package(name).file("zeros", vec![0; 7 << 20]).zip();
    let ([a, b, c], other) = (["a", "b", "c"].map(large), home.package("c").zip());
    home.named_pipe("pipe.zip");
    let mut install = home.command(["--json", "skills", "install", &a, &b, &c, "pipe.zip"]);
    let mut install = install.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(install.stderr.take().unwrap()).lines();
    assert!(said.next().unwrap().unwrap().contains("waiting"));

    fs_err::rename(home.at(&other), home.at(&c)).unwrap();
    home.write("pipe.zip", fs_err::read(home.at(&home.package("d").zip())).unwrap());

    let run = Run::from(install.wait_with_output().unwrap());
    assert_eq!(run.exits(1).json()["error"]["code"], "package_changed");
    assert!(home.names().is_empty());
}

/// Finds a message with which `text` gets an ID that `is_wanted`.
fn message_for(mut text: Vec<u8>, is_wanted: impl Fn(&[u8; 32]) -> bool) -> Option<String> {
    let at = memchr::memmem::find(&text, BLANK.as_bytes()).unwrap();
    let found = (0u64..).find(|number| {
        hex::encode_to_slice(number.to_be_bytes(), &mut text[at..at + BLANK.len()]).unwrap();
        is_wanted(blake3::hash(&text).as_bytes())
    });
    found.map(|number| format!("{number:016x}"))
}

const BLANK: &str = "################";

#[test]
#[ignore = "slow: tries millions of hashes"]
fn the_start_of_two_ids_names_neither() {
    let start_of = |short: String| hex::decode_to_array::<_, 4>(short).unwrap();
    let home = TestHome::offline();
    home.install(&home.package("notes"));
    let owner =
        Ownership::acquire(&home.profile().join("lock"), "testing", Duration::ZERO).unwrap();
    let mut store = Store::open(&home.profile().join("store"), &owner).unwrap();
    let (mut head, first) = store.operation(1).unwrap();
    let v1 = first.changes[0].state.revision.unwrap();
    let start = start_of(v1.short());
    let mut v2 = Revision { number: 2, message: Some(BLANK.into()), ..store.revision(v1).unwrap() };
    v2.message = message_for(v2.to_text(), |id| id[..2] == start[..2]);
    let mut rewrite = store.rewrite(&owner, [], |_, _| ()).unwrap();
    let next =
        |head| Operation { parent: Some(head), message: Some(BLANK.into()), ..first.clone() };
    let (mut starts, mut revisions) = (HashSet::new(), vec![v2]);
    for _ in 0..4000 {
        let commit = Commit { operation: next(head), revisions: std::mem::take(&mut revisions) };
        head = rewrite.add_commit(commit).unwrap();
        starts.insert(start_of(head.short()));
    }
    let message = message_for(next(head).to_text(), |id| starts.contains(&id[..4]));
    let last = Commit { operation: Operation { message, ..next(head) }, revisions };
    let twin = rewrite.add_commit(last.clone()).unwrap();
    assert_eq!(rewrite.add_commit(last).unwrap_err().code(), "bad_operation");
    rewrite.switch().unwrap();
    store.close();
    drop(owner);

    home.refuses("ambiguous_revision", ["skills", "view", "notes", "-r", &v1.short()[..4]]);
    home.refuses("ambiguous_operation", ["audit", "export", "-o", "a.zip", "--at", &twin.short()]);
}

#[test]
fn where_no_thread_can_start_a_change_is_still_made_and_an_export_says_why_it_is_not() {
    let home = TestHome::offline();
    let without_threads = |line: &str| {
        let mut command = home.command(line.split(' '));
        Run::from(command.env("RUST_MIN_STACK", (1_u64 << 60).to_string()).output().unwrap())
    };
    home.install(&home.package("notes"));
    let package = (0..20).fold(home.package("notes"), |it, n| it.file(&format!("{n}.md"), "new"));

    without_threads(&format!("skills install --force {}", package.zip())).success();
    let export = without_threads("audit export -o audit.zip");

    assert_eq!(home.files("notes"), package.files);
    assert!(export.exits(1).stderr.contains("failed to start a thread"), "{}", export.stderr);
    assert!(!home.work().join("audit.zip").exists());
}
