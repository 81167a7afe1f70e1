use super::{DRAFT, entry_of, export, fault_of, history, put, report, rezip, unzip};
use crate::support::{TestHome, noise, skill_md};

#[test]
fn verifying_needs_no_profile_and_lists_what_is_withheld() {
    let (bytes, auditor) = (export(&history(), "a.zip", &[]), TestHome::offline());

    let verified = auditor.json(["audit", "verify", put(&auditor, "a.zip", &bytes)]);

    assert_eq!(
        format!("{}\n", verified["head"].as_str().unwrap()).as_bytes(),
        unzip(&bytes)["HEAD"]
    );
    assert_eq!([&verified["operations"], &verified["revisions"], &verified["skills"]], [7, 6, 2]);
    let run = auditor.run(["audit", "verify", "a.zip"]);
    assert!(run.success().stdout.contains("Withheld: draft.md of notes v3"), "{}", run.stdout);
    assert!(!auditor.path().join(".anyy").exists());
}

#[test]
fn an_export_that_was_zipped_again_still_verifies() {
    let home = history();
    let entries = unzip(&export(&home, "a.zip", &[]));
    for respell in [
        |name: &str| name.into(),
        |name: &str| format!("./{name}"),
        |name: &str| name.replace('/', "\\"),
    ] {
        let entries = entries.iter().map(|(name, bytes)| (respell(name), bytes.clone())).collect();
        home.json(["audit", "verify", put(&home, "b.zip", rezip(&entries))]);
    }
}

#[test]
fn a_file_that_other_tools_would_read_differently_fails() {
    let home = history();
    let good = export(&home, "a.zip", &[]);
    let other = rezip(&[("REPORT.txt".into(), b"forged".into())].into());
    let both = put(&home, "both.zip", [&good[..], &other].concat());
    assert!(home.refuses("not_an_export", ["audit", "verify", both]).contains("another ZIP"));

    // Gives `HEAD` a Unicode Path field, in its local header or in the directory.
    let renamed = |is_local: bool, stated: &[u8; 4], unicode: &[u8; 4]| {
        let find = |mark: &[u8]| good.windows(4).position(|it| it == mark).unwrap();
        let field = [b"up\x09\0\x01", &crc32fast::hash(stated).to_le_bytes()[..], unicode].concat();
        let (mut bytes, end) = (good.clone(), find(b"PK\x05\x06"));
        let mut grow = |at: usize| {
            let grown = u32::from_le_bytes(bytes[at..][..4].try_into().unwrap()) + 13;
            bytes[at..][..4].copy_from_slice(&grown.to_le_bytes());
        };
        let (extra_len, name) = if is_local {
            let headers = (0..end).filter(|&at| good[at..].starts_with(b"PK\x01\x02"));
            headers.skip(1).map(|at| at + 42).chain([end + 16]).for_each(grow);
            (28, 30)
        } else {
            grow(end + 12);
            (find(b"PK\x01\x02") + 30, find(b"PK\x01\x02") + 46)
        };
        bytes[extra_len] = 13;
        bytes.splice(name..name + 4, [&stated[..], &field].concat());
        bytes
    };
    for is_local in [true, false] {
        home.json(["audit", "verify", put(&home, "b.zip", renamed(is_local, b"HEAD", b"HEAD"))]);
    }
    assert!(fault_of(&home, &renamed(true, b"HEAD", b"TAIL")).contains("headers disagree"));
    assert!(fault_of(&home, &renamed(false, b"TAIL", b"HEAD")).contains("has two names"));
}

#[test]
fn changing_removing_or_adding_any_one_entry_fails_by_name() {
    let (home, auditor, mut rng) = (history(), TestHome::new(), fastrand::Rng::with_seed(3));
    for options in [&[][..], &["--with-snapshots"]] {
        let good = unzip(&export(&home, "a.zip", options));
        let fails = |name: &str, bytes: Option<Vec<u8>>| {
            let mut entries = good.clone();
            entries.remove(name);
            entries.extend(bytes.map(|bytes| (name.to_owned(), bytes)));
            let fault = fault_of(&auditor, &rezip(&entries));
            assert!(fault.contains(name), "{name} is not named in: {fault}");
        };
        for (name, bytes) in &good {
            fails(name, None);
            fails(name, Some([&bytes[..], &[rng.u8(..)]].concat()));
            if let Some(last) = bytes.len().checked_sub(1) {
                let mut flipped = bytes.clone();
                flipped[rng.usize(..=last)] ^= 1 << rng.u8(..8);
                fails(name, Some(flipped));
                fails(name, Some(bytes[..rng.usize(..=last)].to_vec()));
            }
            let added = noise(rng.u64(..), rng.usize(8..200));
            fails(&entry_of(&added), Some(added));
        }
        for name in ["README", "objects/notes", "other/", "head", &entry_of("").to_uppercase()] {
            fails(name, Some(vec![]));
        }
        if options.is_empty() {
            fails(&entry_of(DRAFT), Some(DRAFT.into()));
        }
    }
}

#[test]
fn a_flipped_byte_anywhere_in_the_file_fails_or_leaves_every_entry_as_it_was() {
    let (bytes, auditor) = (export(&history(), "a.zip", &[]), TestHome::new());
    let (good, mut rng) = (unzip(&bytes), fastrand::Rng::with_seed(4));
    let expected = auditor.json(["audit", "verify", put(&auditor, "a.zip", &bytes)]);
    for _ in 0..100 {
        let mut flipped = bytes.clone();
        flipped[rng.usize(..bytes.len())] ^= 1 << rng.u8(..8);
        let run = auditor.run(["--json", "audit", "verify", put(&auditor, "a.zip", &flipped)]);
        if run.status != Some(1) {
            assert_eq!(run.success().json(), expected);
            let holds = |entry: &Vec<u8>| {
                entry.is_empty() || flipped.windows(entry.len()).any(|it| it == entry)
            };
            assert!(good.values().all(holds));
        }
    }
}

#[test]
fn a_file_cannot_be_hidden_by_listing_it_as_withheld() {
    let home = history();
    let mut entries = unzip(&export(&home, "a.zip", &[]));
    let hidden = entry_of(skill_md("notes", "second"));
    let line =
        format!("\nwithheld {} notes v2 \"SKILL.md\"\nwithheld ", &hidden["objects/".len()..]);
    entries.insert("REPORT.txt".into(), report(&entries).replace("\nwithheld ", &line).into());
    entries.remove(&hidden);

    assert!(fault_of(&home, &rezip(&entries)).contains(&format!("{hidden} is missing")));
}

#[test]
fn an_entry_that_appears_twice_fails_even_if_both_are_right() {
    let home = history();
    let mut entries = unzip(&export(&home, "a.zip", &[]));
    entries.insert("./HEAD".into(), entries["HEAD"].clone());

    assert!(fault_of(&home, &rezip(&entries)).contains("HEAD appears twice"));
}

#[test]
fn an_entry_that_inflates_past_what_the_history_says_is_refused() {
    let home = history();
    let good = unzip(&export(&home, "a.zip", &[]));
    let head = format!("objects/{}", str::from_utf8(&good["HEAD"]).unwrap().trim_end());
    let tree = entry_of(good.values().find(|it| it.starts_with(b"anyy tree")).unwrap());
    for (name, fault) in [
        (head, "inflates further"),
        (tree, "at most 33554432 fit"),
        (entry_of(""), "its tree says 0"),
    ] {
        let mut entries = good.clone();
        entries.insert(name, vec![0; 33 << 20]);
        assert!(fault_of(&home, &rezip(&entries)).contains(fault));
    }
}

#[test]
fn extends_accepts_an_earlier_head_and_exposes_a_rewritten_or_shortened_history() {
    let (home, rewritten) = (history(), TestHome::new());
    let id = |index: usize| home.operations()[index]["id"].as_str().unwrap().to_owned();
    let (head, earlier) = (id(0), id(4));
    export(&home, "whole.zip", &[]);
    export(&home, "short.zip", &["--at", &earlier]);
    rewritten.install(&rewritten.package("notes"));
    put(&home, "rewritten.zip", export(&rewritten, "a.zip", &[]));

    let typed = format!(" {}\r\n", earlier.to_uppercase());
    assert_eq!(home.json(["audit", "verify", "whole.zip", "--extends", &typed])["extends"], 3);
    assert_eq!(home.json(["audit", "verify", "whole.zip", "--extends", &head])["extends"], 7);
    home.refuses("does_not_extend", ["audit", "verify", "short.zip", "--extends", &head]);
    home.refuses("does_not_extend", ["audit", "verify", "rewritten.zip", "--extends", &earlier]);
    home.refuses("invalid_operation", ["audit", "verify", "whole.zip", "--extends", &head[..8]]);
}

#[test]
fn a_file_that_is_no_export_is_called_so() {
    let home = history();
    let bytes = export(&home, "a.zip", &[]);
    let cut = put(&home, "cut.zip", &bytes[..bytes.len() / 2]);
    for file in [cut, put(&home, "empty", ""), ".", &home.package("notes").zip()] {
        home.refuses("not_an_export", ["audit", "verify", file]);
    }
    home.refuses("no_such_file", ["audit", "verify", "absent.zip"]);
}
