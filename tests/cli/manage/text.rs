use serde_json::json;

use super::{on_notes, patch, read, refused, with, write};
use crate::support::TestHome;

#[test]
fn a_patch_keeps_line_endings_the_byte_order_mark_and_every_other_byte() {
    let cases = [
        ("a\r\nb\r\nc\r\n", "a\nb", "a\nnew\nB", "a\r\nnew\r\nB\r\nc\r\n"),
        ("a\r\nb\r\n", "a\r\n", "", "b\r\n"),
        ("a\r\nb\r\n", "a\r", "A\r", "A\r\nb\r\n"),
        ("a\r\nb\r\n", "\nb", "", "a\r\n"),
        ("a\nb\n", "a\r\nb", "A\r\nB", "A\nB\n"),
        ("a\r\nb\nc\r\nd\r\n", "a\nb\nc\n", "a\nb\nC\n", "a\r\nb\nC\r\nd\r\n"),
        ("\u{feff}a\n", "a", "b", "\u{feff}b\n"),
        ("\u{feff}a\n", "\u{feff}a", "b", "\u{feff}b\n"),
        ("café è", "é è", "è é", "cafè é"),
        ("aa", "aa", "aaa", "aaa"),
    ];
    let home = TestHome::new();
    let files = cases.iter().enumerate();
    home.install(&files.fold(home.package("notes"), |to, (at, it)| to.file(&at.to_string(), it.0)));
    let mut mcp = home.mcp();

    for (at, (_, from, to, expected)) in cases.into_iter().enumerate() {
        mcp.manage(patch(&at.to_string(), from, to));
        assert_eq!(read(&home, &at.to_string()), expected, "case {at}");
    }
}

#[test]
fn an_overwrite_keeps_line_endings_the_byte_order_mark_and_the_executable_bit() {
    let home = TestHome::new();
    let package = home.package("notes").file("mixed.md", "\u{feff}a\r\nb\nc\r\n");
    home.install(&package.script("run.sh", "#!/bin/sh\necho one\n"));
    let mut mcp = home.mcp();

    mcp.manage(write("mixed.md", "a\nnew\nb\nc\n"));
    mcp.manage(patch("run.sh", "one", "two"));
    mcp.manage(write("run.sh", "#!/bin/sh\r\necho three\r\n"));
    mcp.manage(with(write("new.sh", "#!/bin/sh\n"), "executable", true));
    mcp.manage(write("empty.py", ""));

    let files = home.files("notes");
    assert_eq!(files["mixed.md"], ("\u{feff}a\r\nnew\r\nb\nc\r\n".into(), false));
    assert_eq!(files["run.sh"], ("#!/bin/sh\necho three\n".into(), true));
    assert_eq!((files["new.sh"].1, &files["empty.py"]), (true, &(vec![], false)));
}

#[test]
fn a_script_loses_its_executable_bit_only_by_force() {
    let home = TestHome::new();
    home.install(&home.package("notes").script("run.sh", "echo one\n"));
    let mut mcp = home.mcp();
    let plain = with(write("run.sh", "echo two\n"), "executable", false);

    assert!(refused(&home, &mut mcp, "invalid_arguments", plain.clone()).contains("`force`"));
    mcp.manage(with(plain, "force", true));

    assert_eq!(home.files("notes")["run.sh"], ("echo two\n".into(), false));
}

#[test]
fn a_patch_that_matches_nowhere_or_twice_is_told_how_to_retry() {
    let home = TestHome::new();
    let text = "Intro\n\n  Run the tests first.\nStop.\nThen ship it.\nStop.\naaa\n";
    home.install(&home.package("notes").file("steps.md", text));
    let mut mcp = home.mcp();

    let nowhere =
        refused(&home, &mut mcp, "no_match", patch("steps.md", "Run the test first", "x"));
    let twice = refused(&home, &mut mcp, "several_matches", patch("steps.md", "Stop.", "Go."));
    refused(&home, &mut mcp, "several_matches", patch("steps.md", "aa", "b"));
    refused(&home, &mut mcp, "invalid_arguments", patch("steps.md", "", "b"));
    let misspelt = refused(&home, &mut mcp, "no_such_file", patch("step.md", "Intro", "b"));

    assert!(nowhere.contains("\n  Run the tests first.\n"), "{nowhere}");
    assert!(twice.contains("lines 4, 6") && twice.contains("`replace_all`"), "{twice}");
    assert!(misspelt.contains("did you mean steps.md"), "{misspelt}");
    mcp.manage(with(patch("steps.md", "Stop.", "Go."), "replace_all", true));
    assert_eq!(read(&home, "steps.md"), text.replace("Stop.", "Go."));
}

#[test]
fn a_stub_replaces_a_script_or_a_binary_file_only_by_force() {
    let home = TestHome::new();
    let package = home.package("notes").file("logo.png", b"\x89PNG\0");
    home.install(&package.script("run.py", "print('step')\n".repeat(40)));
    let mut mcp = home.mcp();
    let stub =
        on_notes("edit", json!({ "file_path": "run.py", "content": "# the rest as before\n" }));

    assert!(refused(&home, &mut mcp, "drops_most", stub.clone()).contains("`force`"));
    refused(&home, &mut mcp, "binary_file", write("logo.png", "text"));
    refused(&home, &mut mcp, "binary_file", with(patch("logo.png", "PNG", "GIF"), "force", true));

    mcp.manage(with(stub, "force", true));
    mcp.manage(with(write("logo.png", "text"), "force", true));
    assert_eq!(read(&home, "run.py") + &read(&home, "logo.png"), "# the rest as before\ntext");
}

#[test]
fn wrong_arguments_are_named_and_blank_ones_are_passed_over() {
    let home = TestHome::new();
    home.install(&home.package("notes"));
    let mut mcp = home.mcp();

    for (arguments, expected) in [
        (json!({}), "`write_file`"),
        (on_notes("enable", json!({})), "`rollback`"),
        (on_notes("patch", json!({ "old_string": "first" })), "needs `new_string`"),
        (on_notes("uninstall", json!({ "file_path": "a.md" })), "takes no `file_path`"),
        (on_notes("edit", json!({ "path": "a.md", "content": "a" })), "takes no `path`"),
        (with(write("a.md", "a"), "force", "yes"), "`force` must be true or false"),
        (with(write("a.md", "a"), "text", "a"), "no argument `text`"),
        (with(write("a.md", "a"), "name", "My Notes"), "did you mean my-notes"),
        (with(patch("SKILL.md", "first", "a"), "executable", true), "takes no `executable`"),
        (patch("SKILL.md", "\nfirst", "\0"), "NUL"),
        (write("skill://notes/a.md", "a"), "is a URI"),
        (patch("skill://notes/SKILL.md", "first", "a"), "is a URI"),
        (write("~/a.md", "a"), "home folder"),
        (write("references/", ""), "names a folder"),
        (write("a.md ", "a"), "a space"),
    ] {
        let said = refused(&home, &mut mcp, "invalid_arguments", arguments);
        assert!(said.contains(expected), "{said}");
    }
    let blanks =
        json!({ "path": "", "content": "", "revision": null, "file_path": "", "force": false });
    mcp.manage(with(
        with(on_notes("patch", blanks), "old_string", "\nfirst"),
        "new_string",
        "\nnew",
    ));
    assert!(read(&home, "SKILL.md").ends_with("\nnew\n"));
}
