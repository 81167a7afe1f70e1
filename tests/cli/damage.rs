//! `store check` and `store repair`.

use crate::support::damage::{
    delete_index, destroy, faults, forget_old_checkouts, kinds, record_of, records, two_versions,
};
use crate::support::{TestHome, noise};

#[test]
fn a_profile_that_does_not_exist_is_sound_and_stays_absent() {
    let home = TestHome::offline();
    for command in ["check", "repair", "stats"] {
        home.run(["store", command]).success();
    }
    assert!(!home.profile().exists());
}

#[test]
#[ignore = "slow: searches a record of nearly the largest size"]
fn one_wrong_byte_in_a_large_file_is_mended_with_no_other_copy() {
    let home = TestHome::new();
    let large = noise(2, 9 << 20);
    home.install(&home.package("notes").file("large", &large));
    home.install(&home.package("notes"));
    forget_old_checkouts(&home);
    let mut log = home.log();
    log[record_of(&home, &large).start + 100] ^= 0x5a;
    home.set_log(log);

    home.run(["store", "repair"]).success();

    assert!(home.run(["skills", "view", "notes", "large", "--revision", "v1"]).bytes == large);
}

#[test]
fn a_destroyed_record_costs_only_what_is_built_on_it_and_its_package_heals_all_of_that() {
    let home = TestHome::new();
    let [first, second] = two_versions(&home);
    home.install(&home.package("notes").saying("third"));
    forget_old_checkouts(&home);
    let range = record_of(&home, &first.files["data"].0);
    destroy(&home, range.clone());

    let report = home.run(["store", "check"]).exits(1).stdout.clone();
    assert!(report.contains("affects notes v1: data") && report.contains("affects notes v2: data"));
    assert!(report.contains("or with the package notes-1.zip") && !report.contains("other"));
    home.run(["skills", "view", "notes", "--revision", "v1"]).success();
    let refusal = home.refuses("damaged_content", ["skills", "rollback", "notes"]);
    assert!(refusal.contains("`anyy store check`"), "{refusal}");

    let unhealed = home.run(["--json", "store", "repair"]).exits(1).json();
    assert_eq!(kinds(unhealed["faults"].as_array().unwrap()), ["lost_blob", "lost_blob"]);
    assert_eq!(
        fs_err::read(unhealed["set_aside"][0].as_str().unwrap()).unwrap(),
        vec![0xaa; range.len()]
    );

    // A pipe can be read only once.
    home.shell(r#"cat notes-1.zip | "$0" store repair --from /dev/stdin"#);
    home.run(["store", "check"]).success();
    home.run(["skills", "rollback", "notes"]).success();
    assert_eq!(home.files("notes"), second.files);
}

#[test]
fn a_checkout_heals_its_tree_and_the_files_that_the_lost_tree_hid() {
    let home = TestHome::new();
    let package = home.package("notes").file("data", noise(1, 3000));
    home.install(&package);
    home.install(&home.package("other"));
    destroy(&home, 64..records(&home.log(), b'C')[0].start);
    delete_index(&home);
    assert_eq!(kinds(&faults(&home)), ["damaged_log", "lost_tree"]);
    assert_eq!(faults(&home)[1]["cure"], "`anyy store repair`");

    home.run(["store", "repair"]).success();

    let viewed = home.run(["skills", "view", "notes", "data", "--revision", "v1"]);
    assert!(viewed.success().bytes == package.files["data"].0);
    assert_eq!(home.operations().len(), 2);
}

#[test]
fn the_index_heals_a_destroyed_operation_even_the_last_with_its_seal() {
    for index in [1, 2] {
        let home = TestHome::new();
        two_versions(&home);
        let (before, log) = (home.operations(), home.log());
        destroy(&home, records(&log, b'C')[index].start..records(&log, b'S')[index].end);
        let found = faults(&home);
        assert_eq!(kinds(&found), ["damaged_log", "broken_chain"]);
        assert_eq!(found[1]["object"], before[2 - index]["id"]);

        home.run(["store", "repair"]).success();

        delete_index(&home);
        assert_eq!(home.operations(), before);
        home.run(["store", "check"]).success();
    }
}

#[test]
fn an_export_heals_operations_that_nothing_else_holds() {
    let home = TestHome::new();
    let [first, _] = two_versions(&home);
    home.run(["audit", "export", "-o", "backup.zip"]).success();
    home.install(&home.package("notes").saying("after the backup"));
    forget_old_checkouts(&home);
    let before = home.operations();
    destroy(&home, 64..records(&home.log(), b'C')[1].end);
    delete_index(&home);
    assert!(kinds(&faults(&home)).contains(&"broken_chain"));
    home.run(["store", "repair"]).exits(1);

    home.run(["store", "repair", "--from", "backup.zip"]).success();

    assert_eq!(home.operations(), before);
    home.run(["skills", "rollback", "notes", "--revision", "v1"]).success();
    assert_eq!(home.files("notes"), first.files);
}

#[test]
fn a_snapshot_that_an_import_lacks_is_no_fault_and_says_why_it_cannot_be_read() {
    let (home, elsewhere) = (TestHome::new(), TestHome::new());
    home.install(&home.package("notes"));
    home.edit("notes", "draft", "never published");
    home.install(&home.package("notes").saying("second"));
    let export = elsewhere.work().join("export.zip");
    home.run(["audit", "export", "-o", export.to_str().unwrap()]).success();
    elsewhere.run(["audit", "import", "export.zip"]).success();

    assert_eq!(elsewhere.json(["store", "check"])["withheld"], 1);
    elsewhere.refuses("withheld_content", ["skills", "view", "notes", "draft", "--revision", "v2"]);
    let patches = elsewhere.run(["skills", "history", "notes", "--patch"]).success().stdout.clone();
    assert!(patches.contains("draft was withheld") && patches.contains("+second"), "{patches}");

    destroy(&home, record_of(&home, "never published"));
    assert_eq!(kinds(&faults(&home)), ["damaged_log", "lost_blob"]);
}

#[test]
fn repair_refuses_a_source_that_is_neither_a_package_nor_an_export() {
    let home = TestHome::new();
    two_versions(&home);
    home.write("notes.txt", "text");
    home.refuses("not_a_source", ["store", "repair", "--from", "notes.txt"]);
}

#[test]
fn a_torn_tail_is_reported_and_is_no_fault() {
    let home = TestHome::new();
    two_versions(&home);
    let log = home.log();
    for end in [records(&log, b'C')[2].end - 5, log.len() - 1] {
        home.set_log(&log[..end]);
        // An index that had seen the rest would show that it was acknowledged.
        delete_index(&home);
        let report = home.run(["store", "check"]).success().stdout.clone();
        assert!(report.contains("torn tail") && report.contains("no faults"), "{report}");
    }
}

#[test]
fn a_missing_checkout_comes_back_with_no_new_operation() {
    let home = TestHome::new();
    let package = home.package("notes").script("bin/run", "#!/bin/sh\n");
    home.install(&package);
    home.install(&home.package("other"));
    home.edit("other", "mine", "a hand edit");
    let (log, other) = (home.log(), home.files("other"));
    fs_err::remove_dir_all(home.checkout("notes")).unwrap();
    assert_eq!(kinds(&faults(&home)), ["missing_checkout"]);

    let repaired = home.json(["store", "repair"]);

    assert_eq!(repaired["healed"][0]["affects"][0]["name"], "notes");
    assert_eq!((home.files("notes"), home.files("other")), (package.files, other));
    assert!(home.log() == log);
}

#[test]
fn no_page_of_the_index_that_a_power_cut_left_unwritten_is_a_fault() {
    let home = TestHome::new();
    two_versions(&home);
    let [pages, sums] =
        ["index.redb", "index.sums"].map(|it| home.profile().join("store").join(it));
    let [index, list] = [&pages, &sums].map(|path| fs_err::read(path).unwrap());

    for start in (0..index.len()).step_by(4096) {
        let mut torn = index.clone();
        torn[start..start + 4096].fill(0);
        fs_err::write(&pages, torn).unwrap();
        fs_err::write(&sums, &list).unwrap();

        home.run(["store", "check"]).success();
    }
}

#[test]
fn an_index_that_disagrees_with_the_log_is_reported_and_rebuilt() {
    let home = TestHome::new();
    two_versions(&home);
    // Each page keeps a good checksum, so only a comparison with the log can tell.
    let [pages, sums] =
        ["index.redb", "index.sums"].map(|it| home.profile().join("store").join(it));
    let [mut index, mut list] = [&pages, &sums].map(|path| fs_err::read(path).unwrap());
    let start = record_of(&home, noise(1, 3000)).start + 13;
    let key = home.log()[start..start + 16].to_vec();
    for (number, page) in index.chunks_mut(4096).enumerate() {
        if let Some(at) = page.windows(16).position(|it| it == key) {
            page[at + 15] ^= 1;
            list[16 + 4 * number..][..4].copy_from_slice(&crc32fast::hash(page).to_le_bytes());
        }
    }
    let (covered, checksum) = list.split_last_chunk_mut().unwrap();
    *checksum = crc32fast::hash(covered).to_le_bytes();
    fs_err::write(pages, index).unwrap();
    fs_err::write(sums, list).unwrap();
    assert_eq!(kinds(&faults(&home)), ["wrong_index"]);

    home.run(["store", "repair"]).success();

    home.run(["store", "check"]).success();
}

#[test]
fn a_log_that_is_gone_is_a_fault_and_not_an_empty_store() {
    let home = TestHome::new();
    two_versions(&home);
    fs_err::remove_file(home.profile().join("store/log")).unwrap();
    assert_eq!(kinds(&faults(&home)), ["missing_log"]);
    home.run(["store", "repair"]).exits(1);
    assert_eq!(kinds(&faults(&home)), ["missing_log"]);
}
