//! Checks that lists which are kept by hand agree with the source of every crate.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

#[path = "../cli/dashboard/route_list.rs"]
mod route_list;

use std::collections::BTreeSet;
use std::path::Path;

use route_list::every_route;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn read(file: &str) -> String {
    fs_err::read_to_string(Path::new(ROOT).join(file)).unwrap()
}

/// The path and text of each Rust file below `folder`.
fn sources_in(folder: &str) -> Vec<(String, String)> {
    let mut sources = vec![];
    for entry in fs_err::read_dir(Path::new(ROOT).join(folder)).unwrap().map(Result::unwrap) {
        let path = format!("{folder}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            sources.extend(sources_in(&path));
        } else if path.ends_with(".rs") {
            sources.push((path.clone(), read(&path)));
        }
    }
    sources
}

#[test]
fn each_rule_names_a_test_that_is_in_the_file_it_links_to() {
    let page = read("tests/README.md");
    let (_, rules) = page.split_once("\n## Rules\n").unwrap();
    let is_rule = |line: &&str| line.starts_with("| ") && !line.starts_with("| Rule ");
    let rows: Vec<&str> = rules.lines().filter(is_rule).collect();
    assert!(!rows.is_empty());
    for row in rows {
        let (_, tests) = row.rsplit_once(" | ").unwrap();
        for link in tests.trim_end_matches(" |").split(", ") {
            let link = link.strip_prefix("[`").and_then(|it| it.strip_suffix(')'));
            let (name, file) = link.and_then(|it| it.split_once("`](")).expect(row);
            let source: String = read(&format!("tests/{file}")).split_whitespace().collect();
            assert!(source.contains(&format!("]fn{name}(){{")), "{file} has no test {name}");
        }
    }
}

#[test]
fn the_walk_and_the_manual_have_every_route() {
    let mut declared = BTreeSet::new();
    for (file, source) in sources_in("crates/gateway/src") {
        for other_way in [".nest", ".merge(", "_service("] {
            assert!(!source.contains(other_way), "{file} adds routes in a way that is not walked");
        }
        for rest in source.split(".route(").skip(1) {
            let mut pieces = rest.splitn(3, '"').skip(1);
            let (route, handler) = (pieces.next().unwrap(), pieces.next().unwrap());
            let (method, rest) = handler.split_once('(').unwrap();
            assert!(!rest.lines().next().unwrap().contains(")."), "{route} has a second method");
            let method = method.rsplit([' ', ':']).next().unwrap().to_uppercase();
            declared.insert(format!("{method} {route}"));
        }
    }

    assert_eq!(
        declared,
        every_route().map(|(method, route)| format!("{method} {route}")).collect()
    );
    let manual = read("docs/dashboard.md");
    for route in declared.iter().filter(|it| it.contains(" /api/")) {
        assert!(manual.contains(&format!("`{}`", route.replace("{name}", "NAME"))), "{route}");
    }
}

/// The error codes that `source` gives: in a method `code`, or where an error is made.
fn error_codes(source: &str) -> Vec<String> {
    let methods = source.split("fn code(&self)").skip(1);
    let bodies = methods.map(|rest| rest.split("\n    }\n").next().unwrap());
    let mut codes = Vec::from_iter(bodies.flat_map(|it| it.split('"').skip(1).step_by(2)));
    let packed: String = source.split_whitespace().collect();
    for start in ["Failure::new(", "::new(StatusCode::", "forbid(", "Self{code:"] {
        for rest in packed.split(start).skip(1) {
            let rest = rest.trim_start_matches(|c: char| c.is_uppercase() || "_,".contains(c));
            codes.extend(rest.strip_prefix('"').and_then(|it| it.split('"').next()));
        }
    }
    codes.into_iter().map(String::from).collect()
}

#[test]
fn each_error_code_is_named_by_a_test_or_has_a_recipe() {
    let (mut codes, mut tests) = (BTreeSet::new(), String::new());
    for (file, source) in sources_in("crates").into_iter().chain(sources_in("tests")) {
        let (product, unit_tests) = source.split_once("#[cfg(test)]").unwrap_or((&source, ""));
        if file.contains("tests/") {
            tests += &source.replace('\\', "");
        } else if !file.ends_with("notice.rs") {
            codes.extend(error_codes(product));
            tests += unit_tests;
        }
    }
    assert!(codes.len() > 150, "only {} codes were found", codes.len());

    let page = read("tests/README.md");
    codes.retain(|it| {
        !tests.contains(&format!("\"{it}\"")) && !page.contains(&format!("| `{it}` |"))
    });

    assert!(codes.is_empty(), "no test names {codes:?}");
}
