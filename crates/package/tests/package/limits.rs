//! Each limit admits its own value and no more, and bombs go no further than a limit.

use std::io::Write;

use anyy_package::{MAX_ARCHIVE_BYTES, MAX_ENTRIES};
use flate2::Compression;
use flate2::write::DeflateEncoder;

use crate::builder::*;

/// Two gibibytes of zeros, whose headers declare `size`.
fn bomb(name: &str, size: u32) -> Entry {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(&vec![0; MIB]).unwrap();
    encoder.flush().unwrap();
    Entry { packed: encoder.get_ref().repeat(2048), size, ..file(name, "") }
}

fn content_of(total: usize) -> Entry {
    file("data", vec![0; total - SKILL_MD.len()])
}

#[test]
fn exactly_ten_mib_of_content_is_accepted_and_one_byte_more_is_not() {
    let package = accepted(&beside_skill([content_of(10 * MIB)]));
    assert_eq!(package.files.values().map(|file| file.bytes.len()).sum::<usize>(), 10 * MIB);

    let error = refused(&beside_skill([content_of(10 * MIB + 1)]), "content_too_large");
    assert_eq!(error.to_string(), "the content passes the limit of 10 MiB when extracted, at data");
}

#[test]
fn litter_and_duplicates_take_no_room_from_the_content() {
    let zip = beside_skill([file(".DS_Store", "x"), content_of(10 * MIB), skill_md("SKILL.md")]);
    assert_eq!(paths(&accepted(&zip)), ["SKILL.md", "data"]);
}

#[test]
fn an_archive_of_exactly_ten_mib_is_accepted_and_one_byte_more_is_not() {
    let room = MAX_ARCHIVE_BYTES as usize - beside_skill([stored("data", "")]).len();
    assert_eq!(silently(&beside_skill([stored("data", vec![0; room])])), ["SKILL.md", "data"]);
    refused(&beside_skill([stored("data", vec![0; room + 1])]), "archive_too_large");
}

#[test]
fn a_bomb_is_refused_whatever_its_headers_declare() {
    for size in [0, 100, 1 << 31] {
        refused(&beside_skill([bomb("data", size)]), "content_too_large");
    }
}

#[test]
fn a_bomb_is_refused_in_litter_git_data_a_folder_or_a_duplicate() {
    for name in ["__MACOSX/a", ".git/a", "docs/", "SKILL.md"] {
        refused(&beside_skill([bomb(name, 100)]), "dropped_too_large");
    }
}

#[test]
fn many_small_entries_add_up() {
    let entry = file("", vec![0; MIB]);
    let entries = (0..11).map(|n| Entry { name: n.to_string().into(), ..entry.clone() });
    refused(&beside_skill(entries), "content_too_large");
}

#[test]
fn ten_thousand_entries_are_accepted_and_one_more_is_not() {
    let with = |count| beside_skill((1..count).map(|n: usize| stored(n.to_string(), "")));
    assert_eq!(accepted(&with(MAX_ENTRIES)).files.len(), MAX_ENTRIES);
    refused(&with(MAX_ENTRIES + 1), "too_many_entries");
}

#[test]
fn a_count_that_wrapped_around_hides_no_entries() {
    let entry = Entry { borrows: Some(0), ..stored("a", "") };
    refused(&beside_skill(std::iter::repeat_n(entry, 3 * 65_536)), "damaged_zip");
}

#[test]
fn the_limits_on_a_path_do_not_count_the_wrapper() {
    let wrapped = |path: &str| zip([skill_md("notes/SKILL.md"), file(format!("notes/{path}"), "")]);
    let long = vec!["a".repeat(204); 5].join("/");
    for (path, more, code) in [
        (["a"; 32].join("/"), "/a", "path_too_deep"),
        (long, "a", "path_too_long"),
        ("a".repeat(255), "a", "path_too_long"),
    ] {
        assert_eq!(silently(&wrapped(&path)), ["SKILL.md", &path]);
        refused(&wrapped(&(path + more)), code);
    }
}

/// Enough to be extracted on several threads.
fn large_files() -> impl Iterator<Item = Entry> {
    (0..4).map(|number| file(format!("part-{number}"), vec![number; MIB]))
}

#[test]
fn a_large_package_is_judged_as_a_small_one_is() {
    let package = accepted(&beside_skill(large_files().chain(large_files())));
    for number in 0..4 {
        assert!(package.files[&*format!("part-{number}")].bytes == vec![number; MIB]);
    }
    for (last, code) in [
        (bomb("data", 100), "content_too_large"),
        (Entry { crc: 7, ..file("data", "text") }, "bad_checksum"),
        (file("part-0", "other"), "conflicting_duplicate"),
    ] {
        refused(&beside_skill(large_files().chain([last])), code);
    }
}
