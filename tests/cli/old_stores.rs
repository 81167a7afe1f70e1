//! A profile and its exports as anyy 0.1.0 wrote them, which every later version must reproduce.

use std::io::{Cursor, Read};

use serde_json::{Value, json};
use zip::ZipArchive;

use crate::support::TestHome;
use crate::support::damage::delete_index;
use crate::support::format_1::{fixture, profile};

/// The old history, by each way that it can arrive.
fn homes() -> [TestHome; 3] {
    let (without_index, imported) = (profile(TestHome::new()), TestHome::new());
    delete_index(&without_index);
    imported.json(["audit", "import", &imported.write("old.zip", fixture("whole.zip"))]);
    [profile(TestHome::new()), without_index, imported]
}

/// Whether `new` says all that `old` did. Later versions may add fields.
fn says_all_of(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (_, Value::Object(old)) => old.iter().all(|(key, old)| says_all_of(&new[key], old)),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| says_all_of(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn an_old_history_gives_the_same_answers_and_the_same_exports() {
    let answers: Value = serde_json::from_slice(&fixture("answers.json")).unwrap();
    for home in homes() {
        for (question, old) in answers.as_object().unwrap() {
            let new = home.json(question.split(' '));
            assert!(says_all_of(&new, old), "{question}\nnew: {new}\nold: {old}");
        }
        home.json(["audit", "export", "-o", "withheld.zip"]);
        home.json(["audit", "export", "-o", "whole.zip", "--with-snapshots"]);
        for name in ["withheld.zip", "whole.zip"] {
            assert!(fs_err::read(home.at(name)).unwrap() == fixture(name), "{name} differs");
        }
        home.json(["store", "check"]);
    }
}

#[test]
fn every_file_of_every_old_revision_comes_back() {
    let home = profile(TestHome::new());
    let mut export = ZipArchive::new(Cursor::new(fixture("whole.zip"))).unwrap();
    let mut object = |id: &str| {
        let mut bytes = vec![];
        export.by_name(&format!("objects/{id}")).ok()?.read_to_end(&mut bytes).unwrap();
        Some(bytes)
    };
    let (mut read, mut purged) = (0, 0);

    for name in ["gone", "learned", "notes", "shared"] {
        for revision in home.revisions(name) {
            let tree = object(revision["tree"].as_str().unwrap()).unwrap();
            for line in str::from_utf8(&tree).unwrap().lines().skip(1) {
                let words = Vec::from_iter(line.splitn(4, ' '));
                let id = revision["id"].as_str().unwrap();
                let view = ["skills", "view", name, words[3], "--revision", id];
                if let Some(bytes) = object(words[2]) {
                    assert!(home.run(view).success().bytes == bytes, "{line}");
                    read += 1;
                } else {
                    home.refuses("purged_content", view);
                    purged += 1;
                }
            }
        }
    }

    assert_eq!((read, purged), (40, 2));
}

#[test]
fn an_old_profile_takes_further_changes_and_keeps_what_it_had_not_recorded() {
    let home = profile(TestHome::new());
    let old_head = home.operations()[0]["id"].take();
    let status = &home.json(["skills", "status"])["skills"];
    assert_eq!((&status[0]["added"], &status[1]), (&json!(["unsaved.md"]), &Value::Null));

    home.install(&home.package("notes"));
    home.json(["skills", "rollback", "--revision", "v1", "notes"]);
    home.json(["skills", "rollback", "gone"]);

    let view = |name, path, rev| home.run(["skills", "view", name, path, "--revision", rev]).stdout;
    assert_eq!(view("notes", "unsaved.md", "v8"), "Not yet saved.\n");
    assert_eq!(view("learned", "late.md", "v5"), "Not yet rescued.\n");
    assert_eq!(home.files("notes")["run.sh"], (b"#!/bin/sh\r\necho notes\r\n".into(), true));
    assert_eq!(home.files("notes")["mine.log"].0, b"A local file.\n");
    assert_eq!(home.files("gone")[".env"].0, b"Parked.\n");
    home.json(["store", "check"]);
    home.json(["audit", "export", "-o", "new.zip"]);
    home.json(["audit", "verify", "new.zip", "--extends", old_head.as_str().unwrap()]);
}

#[test]
fn an_old_signed_export_verifies_and_is_made_again_from_its_import() {
    let home = TestHome::new();
    for name in ["withheld.zip", "withheld.zip.sig", "allowed_signers"] {
        home.write(name, fixture(name));
    }

    home.json(["audit", "verify", "withheld.zip", "--signers", "allowed_signers"]);
    home.json(["audit", "import", "withheld.zip"]);
    home.json(["audit", "export", "-o", "again.zip"]);

    assert!(fs_err::read(home.at("again.zip")).unwrap() == fixture("withheld.zip"));
}
