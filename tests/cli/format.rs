//! `store-format.md` is held to what the code reads and writes.

use anyy_store::{Operation, Revision, Tree};

use crate::support::TestHome;
use crate::support::damage::delete_index;
use crate::support::format_1;

const FORMAT: &str = include_str!("../../store-format.md");

/// The ID and the text of one of the test vectors.
fn vector(kind: &str) -> (&'static str, &'static str) {
    let (_, rest) = FORMAT.split_once(&format!("\nThe {kind} `")).unwrap();
    let (id, rest) = rest.split_once("`:\n\n```text\n").unwrap();
    (id, rest.split_once("```").unwrap().0)
}

fn hex_vector(label: &str) -> Vec<u8> {
    let line = FORMAT.lines().find_map(|line| line.strip_prefix(label)).unwrap();
    hex::decode(line.trim()).unwrap()
}

fn record(log: &mut Vec<u8>, kind: u8, payload: &[u8]) {
    let mut frame = vec![kind];
    frame.extend((payload.len() as u32).to_le_bytes());
    frame.extend(crc32fast::hash(payload).to_le_bytes());
    let covered = [&log[12..28], &(log.len() as u64).to_le_bytes(), &frame].concat();
    frame.extend(crc32fast::hash(&covered).to_le_bytes());
    log.extend([&frame, payload].concat());
}

/// A log of the test vectors, written with none of the product's code.
fn documented_log() -> Vec<u8> {
    let mut log = hex_vector("header  ").repeat(2);
    for (id, text) in ["blob", "tree"].map(vector) {
        record(&mut log, b'O', &[&hex::decode(id).unwrap()[..16], &[0], text.as_bytes()].concat());
    }
    let (_, prefix) = FORMAT.split_once("with none at the end:\n\n```text\n").unwrap();
    let prefix = prefix.split_once("\n```").unwrap().0;
    let texts = [vector("operation").1, vector("revision").1].concat();
    let mut zstd = zstd::bulk::Compressor::with_dictionary(19, prefix.as_bytes()).unwrap();
    record(&mut log, b'C', &zstd.compress(texts.as_bytes()).unwrap());
    record(&mut log, b'S', &hex::decode(vector("operation").0).unwrap());
    log
}

fn home_with(log: &[u8]) -> TestHome {
    let home = TestHome::offline();
    fs_err::create_dir_all(home.profile().join("store")).unwrap();
    home.set_log(log);
    fs_err::write(home.profile().join("lock"), "").unwrap();
    home
}

#[test]
fn each_test_vector_has_its_id_and_is_written_back_byte_for_byte() {
    for (id, text) in ["blob", "tree", "revision", "operation"].map(vector) {
        assert_eq!(blake3::hash(text.as_bytes()).to_string(), id);
    }
    let [tree, revision, operation] =
        ["tree", "revision", "operation"].map(|it| vector(it).1.as_bytes());
    assert_eq!(Tree::from_text(tree).unwrap().to_text(), tree);
    assert_eq!(Revision::from_text(revision).unwrap().to_text(), revision);
    assert_eq!(Operation::from_text(operation).unwrap().to_text(), operation);
    assert_eq!(documented_log()[64..93], [hex_vector("frame   "), hex_vector("key     ")].concat());
}

#[test]
fn a_log_written_from_the_document_alone_opens() {
    let home = home_with(&documented_log());

    home.run(["skills", "rollback", "--revision", "current", "hello"]).success();

    assert_eq!(home.run(["skills", "view", "hello"]).stdout, vector("blob").1);
    assert_eq!(home.operations()[0]["parent"], vector("operation").0);
    assert_eq!(home.revisions("hello")[0]["id"], vector("revision").0);
}

#[test]
fn a_store_from_a_newer_version_is_refused_untouched() {
    let commit = |text: &str| (b'C', zstd::bulk::compress(text.as_bytes(), 1).unwrap());
    let additions = [
        None,
        Some(commit("anyy operation 2\n{}\n")),
        Some(commit(&vector("operation").1.replace("saved", "forked"))),
        Some(commit(&vector("operation").1.replace("message", "witness"))),
        Some((b'O', [&[7; 16][..], &[3], b"another encoding"].concat())),
    ];

    for (addition, keeps_index) in additions.iter().flat_map(|it| [(it, true), (it, false)]) {
        let home = format_1::profile(TestHome::offline());
        let mut log = home.log();
        if let Some((kind, payload)) = addition {
            record(&mut log, *kind, payload);
        } else {
            log[8] = 2;
            let checksum = crc32fast::hash(&log[..28]);
            log[28..32].copy_from_slice(&checksum.to_le_bytes());
            log.copy_within(..32, 32);
        }
        home.set_log(log);
        if !keeps_index {
            delete_index(&home);
        }
        home.write("whole.zip", format_1::fixture("whole.zip"));

        for command in [
            "skills list",
            &format!("skills install --force {}", home.package("notes").zip()),
            "skills save --all",
            "audit export -o new.zip",
            "audit import whole.zip",
            "store check",
            "store repair",
            "store purge notes draft.md --yes",
            "gateway run --port 0",
        ] {
            let refusal = home.refuses("newer_format", command.split(' '));
            assert!(refusal.contains("newer") && refusal.contains("upgrade anyy"), "{refusal}");
        }
    }
}
