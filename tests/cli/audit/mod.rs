//! Exports: writing, verifying, signing and importing them, and looking into the past.

mod export;
mod forge;
mod golden;
mod import;
mod past;
mod purge;
mod sign;
mod verify;
mod view;

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::support::TestHome;

/// An export's entries, by name.
type Entries = BTreeMap<String, Vec<u8>>;

/// What only a snapshot of [`history`] holds.
const DRAFT: &str = "a draft that nobody published";

/// Seven operations, a minute apart, from 09:01.
fn history() -> TestHome {
    let home = TestHome::new();
    let notes = home.package("notes").script("bin/run.sh", "#!/bin/sh\n").file("empty", "");
    let step = |arguments: &[&str]| {
        home.wait(60);
        home.json(arguments.iter().copied());
    };
    step(&["skills", "install", &notes.zip(), &home.package("tasks").zip(), "-m", "to start"]);
    step(&["skills", "install", "--force", &notes.clone().saying("second").zip()]);
    step(&["skills", "disable", "tasks"]);
    home.edit("notes", "draft.md", DRAFT);
    home.edit("notes", ".env", "TOKEN=local");
    step(&["skills", "rollback", "notes"]);
    home.edit("tasks", "list.md", "saved by hand");
    step(&["skills", "save", "tasks"]);
    step(&["skills", "install", &home.package("old").zip()]);
    step(&["skills", "uninstall", "old"]);
    home
}

/// Exports to `file` in the working folder, and returns its bytes.
#[track_caller]
fn export(home: &TestHome, file: &str, options: &[&str]) -> Vec<u8> {
    home.json(["audit", "export", "-o", file].into_iter().chain(options.iter().copied()));
    fs_err::read(home.work().join(file)).unwrap()
}

fn unzip(bytes: &[u8]) -> Entries {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let entry = |index| {
        let (mut file, mut bytes) = (zip.by_index(index).unwrap(), vec![]);
        file.read_to_end(&mut bytes).unwrap();
        (file.name().unwrap().into_owned(), bytes)
    };
    (0..ZipArchive::new(Cursor::new(bytes)).unwrap().len()).map(entry).collect()
}

/// Zips entries as another tool would: deflated, in another order, with one for the folder.
fn rezip(entries: &Entries) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(vec![]));
    zip.add_directory("objects", SimpleFileOptions::default()).unwrap();
    for (name, bytes) in entries.iter().rev() {
        zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Writes a file in the working folder.
fn put<'a>(home: &TestHome, file: &'a str, bytes: impl AsRef<[u8]>) -> &'a str {
    home.write(file, bytes);
    file
}

/// The entry that holds these bytes.
fn entry_of(bytes: impl AsRef<[u8]>) -> String {
    format!("objects/{}", blake3::hash(bytes.as_ref()))
}

fn report(entries: &Entries) -> &str {
    str::from_utf8(&entries["REPORT.txt"]).unwrap()
}

/// Why `verify` refuses these bytes.
#[track_caller]
fn fault_of(home: &TestHome, bytes: &[u8]) -> String {
    home.refuses("invalid_export", ["audit", "verify", put(home, "bad.zip", bytes)])
}
