//! The examples in the README and the manual are run as they stand.
//!
//! Each page's `console` blocks are one shell session in a new home. In the expected output `…`
//! stands for any text within a line, and a line of `...` for any lines.

use std::path::Path;

use crate::support::{Run, TestHome, files_in};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The name and the text of the README and of each page in `docs/`.
fn pages() -> impl Iterator<Item = (String, String)> {
    let names =
        files_in(&Path::new(ROOT).join("docs")).into_keys().filter(|it| it.ends_with(".md"));
    let names = names.map(|it| format!("docs/{it}")).chain(["README.md".into()]);
    names.map(|it| (it.clone(), fs_err::read_to_string(Path::new(ROOT).join(it)).unwrap()))
}

/// The lines of the code blocks that open with `fence`.
fn blocks<'a>(page: &'a str, fence: &'a str) -> impl Iterator<Item = &'a str> {
    page.split(fence).skip(1).flat_map(|rest| rest.split_once("```").unwrap().0.lines())
}

/// Each command of a page, with the lines that it should print.
fn session(page: &str) -> Vec<(&str, Vec<&str>)> {
    let mut steps: Vec<(&str, Vec<&str>)> = vec![];
    for line in blocks(page, "```console\n") {
        match line.strip_prefix("$ ") {
            Some(command) => steps.push((command, vec![])),
            None => steps.last_mut().unwrap().1.push(line),
        }
    }
    steps
}

fn line_matches(pattern: &str, line: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once('…') else { return pattern == line };
    line.strip_prefix(start).is_some_and(|line| {
        let starts = line.char_indices().map(|(at, _)| at).chain([line.len()]);
        starts.into_iter().any(|at| line_matches(pattern, &line[at..]))
    })
}

fn lines_match(patterns: &[&str], lines: &[&str]) -> bool {
    match patterns {
        [] => lines.is_empty(),
        ["...", rest @ ..] => (0..=lines.len()).any(|skipped| lines_match(rest, &lines[skipped..])),
        [pattern, rest @ ..] => {
            lines.first().is_some_and(|line| line_matches(pattern, line))
                && lines_match(rest, &lines[1..])
        }
    }
}

#[test]
fn the_examples_print_what_the_manual_shows() {
    let root = Path::new(ROOT);
    let programs = Path::new(env!("CARGO_BIN_EXE_anyy")).parent().unwrap().display();
    let path = format!("{programs}:{}", std::env::var("PATH").unwrap());
    let pages = Vec::from_iter(pages().filter(|(_, page)| !session(page).is_empty()));
    assert!(pages.iter().any(|(name, _)| name == "README.md"));
    for (name, page) in pages {
        let home = TestHome::new();
        for (file, (bytes, _)) in files_in(&root.join("examples")) {
            let copy = home.work().join("examples").join(file);
            fs_err::create_dir_all(copy.parent().unwrap()).unwrap();
            fs_err::write(copy, bytes).unwrap();
        }
        for (command, expected) in session(&page) {
            let mut shell = home.program("sh");
            shell.args(["-c", &format!("exec 2>&1; {command}")]).env("PATH", &path);
            let printed = Run::from(shell.output().unwrap()).stdout;
            let lines: Vec<&str> = printed.lines().collect();
            assert!(lines_match(&expected, &lines), "in {name}, `{command}` printed:\n{printed}");
            home.wait(60);
        }
    }
}

/// Those that cannot be run here, since they need a network, a key or another program.
#[test]
fn the_other_examples_use_only_commands_and_options_that_exist() {
    let (home, mut checked) = (TestHome::offline(), 0);
    for (name, page) in pages().filter(|(name, _)| name != "docs/commands.md") {
        for line in blocks(&page, "```sh\n").filter_map(|line| line.strip_prefix("anyy ")) {
            let words = line.split(['#', '|', '>', '<']).next().unwrap();
            let mut shell = home.program("sh");
            shell.args(["-c", &format!("\"$0\" {words} --help"), env!("CARGO_BIN_EXE_anyy")]);
            let run = Run::from(shell.output().unwrap());
            assert!(run.stdout.contains("Usage:"), "in {name}, `anyy {line}`: {}", run.stderr);
            checked += 1;
        }
    }
    assert!(checked > 10, "only {checked} were found");
}

#[test]
fn the_example_package_holds_the_example_folder() {
    let home = TestHome::new();

    home.run(["skills", "install", &format!("{ROOT}/examples/meeting-notes.zip")]).success();

    assert_eq!(
        home.files("meeting-notes"),
        files_in(&Path::new(ROOT).join("examples/meeting-notes"))
    );
}
