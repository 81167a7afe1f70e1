//! Finding and harming the parts of a store.

use std::ops::Range;

use serde_json::Value;

use super::{PackageBuilder, TestHome, noise};

/// Where each record of `kind` lies in a sound log, frame included.
pub(crate) fn records(log: &[u8], kind: u8) -> Vec<Range<usize>> {
    let (mut start, mut found) = (64, vec![]);
    while start < log.len() {
        let len = u32::from_le_bytes(log[start + 1..start + 5].try_into().unwrap());
        let end = start + 13 + len as usize;
        found.extend((log[start] == kind).then_some(start..end));
        start = end;
    }
    found
}

pub(crate) fn record_of(home: &TestHome, content: impl AsRef<[u8]>) -> Range<usize> {
    let (log, id) = (home.log(), blake3::hash(content.as_ref()));
    let has_key = |range: &Range<usize>| log[range.start + 13..][..16] == id.as_bytes()[..16];
    records(&log, b'O').into_iter().find(has_key).unwrap()
}

/// More damage than a checksum can put right.
pub(crate) fn destroy(home: &TestHome, range: Range<usize>) {
    let mut log = home.log();
    log[range].fill(0xaa);
    home.set_log(log);
}

pub(crate) fn delete_index(home: &TestHome) {
    fs_err::remove_file(home.profile().join("store/index.redb")).unwrap();
}

pub(crate) fn forget_old_checkouts(home: &TestHome) {
    fs_err::remove_dir_all(home.profile().join("displaced")).unwrap();
}

pub(crate) fn faults(home: &TestHome) -> Vec<Value> {
    home.run(["--json", "store", "check"]).exits(1).json()["faults"].as_array().unwrap().clone()
}

pub(crate) fn kinds(faults: &[Value]) -> Vec<&str> {
    faults.iter().map(|fault| fault["kind"].as_str().unwrap()).collect()
}

/// Two versions of `notes`, whose `data` is a delta in the second, and a bystander.
pub(crate) fn two_versions(home: &TestHome) -> [PackageBuilder; 2] {
    let first = home.package("notes").file("data", noise(1, 3000));
    let second = first.clone().file("data", [noise(1, 3000), b"more".to_vec()].concat());
    for package in [&first, &second, &home.package("other")] {
        home.install(package);
    }
    [first, second]
}
