//! The ZIP format itself: its variants, and its ways of being broken.

use std::io::{Cursor, Write};

use anyy_package::Package;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::builder::*;

fn written_with(options: SimpleFileOptions) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    writer.start_file("SKILL.md", options).unwrap();
    writer.write_all(SKILL_MD.as_bytes()).unwrap();
    writer.finish().unwrap().into_inner()
}

#[test]
fn stored_deflate_deflate64_and_bzip2_give_the_same_bytes() {
    // The two Deflates differ only in their longest matches, and this text has none.
    let deflate64 = zip([Entry { method: 9, ..skill_md("SKILL.md") }]);
    let others = [CompressionMethod::Stored, CompressionMethod::Deflated, CompressionMethod::Bzip2]
        .map(|method| written_with(SimpleFileOptions::default().compression_method(method)));
    for zip in others.iter().chain([&deflate64]) {
        assert_eq!(accepted(zip).files["SKILL.md"].bytes, SKILL_MD.as_bytes());
    }
}

#[test]
fn another_compression_method_is_refused_by_name() {
    let zip = zip([Entry { method: 14, ..skill_md("SKILL.md") }]);
    assert_eq!(
        refused(&zip, "unsupported_compression").to_string(),
        "the entry SKILL.md uses an unsupported compression method: Lzma"
    );
}

#[test]
fn data_descriptors_are_accepted() {
    let zip = zip([skill_md("SKILL.md"), stored("a", "x")].map(Entry::with_descriptor));
    assert_eq!(silently(&zip), ["SKILL.md", "a"]);
}

#[test]
fn zip64_headers_and_a_zip64_end_are_accepted() {
    let mut zip = written_with(SimpleFileOptions::default().large_file(true));
    let end = zip.split_off(zip.len() - 22);
    let number = |at: usize| u64::from(u32::from_le_bytes(end[at..at + 4].try_into().unwrap()));
    let record_at = (zip.len() as u64).to_le_bytes();
    let numbers = [1, 1, number(12), number(16)].map(u64::to_le_bytes).concat();
    zip.extend([&b"PK\x06\x06"[..], &44_u64.to_le_bytes(), &[45, 3, 45, 0], &[0; 8]].concat());
    zip.extend([&numbers, &b"PK\x06\x07"[..], &[0; 4], &record_at, &[1, 0, 0, 0]].concat());
    zip.extend([&end[..8], &[0xff; 12], &[0, 0]].concat());

    assert_eq!(silently(&zip), ["SKILL.md"]);
}

#[test]
fn a_comment_or_padding_after_the_end_is_accepted() {
    let plain = beside_skill([]);
    let commented = [&plain[..plain.len() - 2], &[5, 0], b"hello"].concat();
    assert_eq!(silently(&commented), ["SKILL.md"]);
    assert_eq!(silently(&[plain, vec![0; 1000]].concat()), ["SKILL.md"]);
}

#[test]
fn two_zips_in_one_file_are_refused_since_other_tools_would_show_the_second() {
    let both = [beside_skill([file("a", "x")]), beside_skill([])].concat();
    assert!(refused(&both, "damaged_zip").to_string().contains("another ZIP"));
}

#[test]
fn an_encrypted_entry_is_refused() {
    let zip = beside_skill([Entry { flags: 1, ..file("a", "x") }]);
    assert_eq!(refused(&zip, "encrypted").to_string(), "the entry a is encrypted");
}

#[test]
fn aes_encryption_is_refused_as_encryption() {
    let extra = b"\x01\x99\x07\x00\x02\x00AE\x03\x08\x00".to_vec();
    refused(&beside_skill([Entry { flags: 1, method: 99, extra, ..file("a", "x") }]), "encrypted");
}

#[test]
fn a_bad_checksum_is_refused() {
    for entry in [file("a", "x"), stored("a", "x"), Entry { method: 9, ..file("a", "x") }] {
        refused(&beside_skill([Entry { crc: 7, ..entry }]), "bad_checksum");
    }
}

#[test]
fn headers_that_disagree_with_each_other_or_the_data_are_refused() {
    for entry in [
        Entry { local_name: Some(b"../a".to_vec()), ..file("a", "x") },
        Entry { size: 1, ..file("a", "xy") },
        Entry { size: u32::MAX - 1, ..file("a", "xy") },
    ] {
        refused(&beside_skill([entry]), "headers_disagree");
    }
}

#[test]
fn data_that_does_not_inflate_is_refused() {
    refused(&beside_skill([Entry { packed: vec![0xff; 9], ..file("a", "x") }]), "damaged_entry");
}

#[test]
fn a_check_goes_no_further_than_an_entry_that_does_not_inflate() {
    let zip = beside_skill(["a", "b"].map(|name| Entry { method: 12, ..stored(name, "BZh9?") }));
    let problems = Package::check(&zip).unwrap_err();
    assert_eq!((problems.first.code(), problems.others.len()), ("damaged_entry", 0));
}

#[test]
fn entries_that_share_or_overlap_their_data_are_refused() {
    let again = Entry { borrows: Some(0), ..skill_md("SKILL.md") };
    refused(&beside_skill([again]), "overlapping_entries");

    let outer = stored("outer", zip([skill_md("SKILL.md")]));
    let inner = Entry { borrows: Some(30 + "outer".len() as u32), ..skill_md("SKILL.md") };
    refused(&zip([outer, inner]), "overlapping_entries");
}

#[test]
fn a_download_that_was_cut_off_is_refused_at_any_length() {
    let zip = beside_skill([file("a", "x")]);
    for length in 2..zip.len() {
        refused(&zip[..length], "damaged_zip");
    }
    assert_eq!(
        refused(&zip[..40], "damaged_zip").to_string(),
        "the ZIP is damaged or incomplete: its end is missing"
    );
}

#[test]
fn a_zip_inside_a_cut_off_zip_is_not_taken_for_the_package() {
    let zip = zip([stored("inner.zip", beside_skill([]))]);
    refused(&zip[..zip.len() - 30], "damaged_zip");
}

#[test]
fn a_directory_that_holds_more_than_it_declares_is_refused() {
    let mut zip = beside_skill([file("a", "x")]);
    let counts = zip.len() - 14;
    zip[counts..counts + 4].copy_from_slice(&[1, 0, 1, 0]);
    refused(&zip, "damaged_zip");
}
