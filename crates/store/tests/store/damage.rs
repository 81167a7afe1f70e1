//! Torn seals, forged records, and an index that is not this log's.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::Duration;

use anyy_store::{Action, BlobId, Change, Commit, GapKind, Held, ReadLock, Store, StoreError};

use crate::{FRAME_BYTES, Folder, noise, notes, operation};

const INDEX: [&str; 2] = ["index.redb", "index.sums"];

/// Alters a record, and gives it checksums that hold.
fn forge(folder: &Folder, range: Range<usize>, alter: impl FnOnce(&mut [u8])) {
    let mut log = folder.read("log");
    let salted = [&log[12..28], &(range.start as u64).to_le_bytes()].concat();
    let record = &mut log[range];
    alter(record);
    let checksum = crc32fast::hash(&record[FRAME_BYTES..]);
    record[5..9].copy_from_slice(&checksum.to_le_bytes());
    let checksum = crc32fast::hash(&[&salted, &record[..9]].concat());
    record[9..FRAME_BYTES].copy_from_slice(&checksum.to_le_bytes());
    folder.write("log", &log);
}

/// A store whose only seal has so many of its bytes before the end of a sector.
fn with_a_seal_split_at(split: usize) -> Folder {
    let mut len = 1000;
    (0..)
        .find_map(|seed| {
            let folder = Folder::new();
            folder.install(&[noise(seed, len)]);
            let excess = (folder.records(b'S')[0].start + split) % 512;
            len = 1000 + (len - 488 - excess) % 512;
            (excess == 0).then_some(folder)
        })
        .unwrap()
}

#[test]
fn a_seal_with_a_sector_unwritten_is_filled_in_and_one_with_a_wrong_byte_is_damage() {
    for split in [1, 20, 44] {
        let folder = with_a_seal_split_at(split);
        let (log, index) = (folder.read("log"), INDEX.map(|it| folder.read(it)));
        let seal = folder.records(b'S').remove(0);
        let reopen = |log: &[u8], has_index: bool| {
            folder.write("log", log);
            INDEX.iter().zip(&index).for_each(|(name, bytes)| folder.write(name, bytes));
            if !has_index {
                folder.delete_index();
            }
            let damage = folder.open().survey(|_, _| ()).unwrap().damage;
            Vec::from_iter(damage.into_iter().map(|it| it.held))
        };
        for has_index in [true, false] {
            for unwritten in [seal.start..seal.start + split, seal.start + split..seal.end] {
                let mut torn = log.clone();
                torn[unwritten].fill(0);
                assert_eq!(reopen(&torn, has_index), [], "{split}");
                assert!(folder.read("log") == log, "{split}");
            }
            let mut damaged = log.clone();
            damaged[seal.start + 30] ^= 1;
            assert!(matches!(reopen(&damaged, has_index)[..], [Held::Seal(_)]), "{split}");
        }
    }
}

#[test]
fn the_index_of_a_copy_that_went_another_way_is_not_believed() {
    // Among so many, some copies are shorter, some longer and some of the very same length.
    let (folder, mut lengths) = (Folder::new(), BTreeSet::new());
    folder.install(&["shared"]);
    let shared = folder.read("log");
    let copies = Vec::from_iter((0..12).map(|seed| {
        folder.write("log", &shared);
        folder.delete_index();
        let head = folder.install(&[noise(seed, 100 + usize::from(seed % 3 / 2) * 50)]);
        (head, folder.read("log"), INDEX.map(|it| folder.read(it)))
    }));

    for (head, log, _) in &copies {
        for (_, other, index) in copies.iter().filter(|it| it.0 != *head).take(4) {
            lengths.insert(log.len().cmp(&other.len()));
            folder.write("log", log);
            INDEX.iter().zip(index).for_each(|(name, bytes)| folder.write(name, bytes));
            let store = Store::open_read_only(&folder.path("")).unwrap();
            assert_eq!(store.head().unwrap(), Some(*head));
        }
    }
    assert_eq!(lengths.len(), 3);
}

#[test]
fn a_commit_is_not_mended_into_one_that_its_seal_does_not_vouch_for() {
    let folder = Folder::new();
    folder.install(&["one"]);
    let seal = folder.records(b'S').remove(0);
    forge(&folder, seal.clone(), |record| record[FRAME_BYTES] ^= 1);
    let mut log = folder.read("log");
    log[seal.start - 10] ^= 1;
    folder.write("log", &log);
    folder.delete_index();

    let store = folder.open();

    assert_eq!(store.operation_count().unwrap(), 0);
    let gaps = store.survey(|_, _| ()).unwrap().gaps;
    assert_eq!(Vec::from_iter(gaps.iter().map(|it| it.kind)), [GapKind::Lost]);
}

#[test]
fn a_survey_counts_what_is_there_and_its_progress_rises_to_near_the_end() {
    let folder = Folder::new();
    folder.install(&[noise(1, 9000), noise(2, 9000), noise(1, 9000)]);
    let (len, mut steps) = (folder.read("log").len() as u64, vec![]);

    let survey = folder.open().survey(|done, all| steps.push((done, all))).unwrap();

    assert_eq!((survey.bytes, survey.operations, survey.revisions, survey.objects), (len, 3, 3, 4));
    assert!(steps.is_sorted() && (len * 9 / 10..=len).contains(&steps.last().unwrap().0));
}

#[test]
fn a_survey_finds_each_kind_of_wrong_row_in_an_index_whose_checksums_hold() {
    let folder = Folder::new();
    folder.install(&["one", "two", "three"]);
    let (store, sound) = (folder.open(), INDEX.map(|it| folder.read(it)));
    let raw = |id: &dyn ToString| hex::decode(id.to_string()).unwrap();
    let object = folder.records(b'O').remove(0);
    let rows = [
        (raw(&BlobId::of(b"one"))[..16].to_vec(), "misplaces an object"),
        ([object.start, object.end].map(|it| (it as u64).to_le_bytes()).concat(), "an object"),
        (store.operation_text(1).unwrap(), "misplaces operation"),
        (raw(&store.operation(1).unwrap().0), "misplaces operation"),
        (raw(&store.revision_numbered(&notes(), 1).unwrap().unwrap()), "lacks revision"),
    ];
    drop(store);

    for (row, fault) in rows {
        let [mut index, mut sums] = sound.clone();
        for (number, page) in index.chunks_mut(4096).enumerate() {
            if let Some(at) = page.windows(row.len()).position(|it| it == row) {
                page[at + row.len() - 1] ^= 1;
                sums[16 + 4 * number..][..4].copy_from_slice(&crc32fast::hash(page).to_le_bytes());
            }
        }
        let (covered, checksum) = sums.split_last_chunk_mut().unwrap();
        *checksum = crc32fast::hash(covered).to_le_bytes();
        INDEX.iter().zip([index, sums]).for_each(|(name, bytes)| folder.write(name, &bytes));

        let found = folder.open().survey(|_, _| ()).unwrap().index_fault;

        assert!(found.as_ref().is_some_and(|it| it.contains(fault)), "{fault}: {found:?}");
        // The store is not closed, as if the repair were killed at its very end.
        folder.open().repair(&folder.owner, &mut |_| None, |_, _| ()).unwrap();
        assert_eq!(folder.open().survey(|_, _| ()).unwrap().index_fault, None);
    }
}

#[test]
fn an_object_with_good_checksums_is_not_served_if_it_has_other_bytes_or_is_its_own_base() {
    let (key, encoding) = (FRAME_BYTES..FRAME_BYTES + 16, FRAME_BYTES + 16);
    for is_its_own_base in [false, true] {
        let (folder, bytes) = (Folder::new(), noise(1, 100));
        folder.install(&[&bytes]);
        forge(&folder, folder.records(b'O').remove(0), |record| {
            record.copy_within(key.clone(), encoding + 1);
            record[encoding] = if is_its_own_base { 2 } else { 0 };
        });

        assert!(matches!(folder.open().blob(BlobId::of(&bytes)), Err(StoreError::Damaged(_))));
    }
}

#[test]
fn a_commit_that_is_healed_from_the_index_holds_only_the_revisions_that_it_made() {
    let folder = Folder::new();
    folder.install(&["one"]);
    let mut store = folder.open();
    let (mut operation, state) = (operation(&store, ""), store.skill(&notes()).unwrap().state);
    operation.changes.push(Change::new(notes(), Action::Reset, state));
    store.batch(&folder.owner).commit(Commit { operation, revisions: vec![] }).unwrap();
    store.close();
    let (mut log, commits) = (folder.read("log"), folder.records(b'C'));
    log[commits[1].clone()].fill(0xaa);
    folder.write("log", &log);

    folder.open().repair(&folder.owner, &mut |_| None, |_, _| ()).unwrap();

    assert_eq!(folder.records(b'C'), commits);
}

#[test]
fn one_wrong_byte_is_mended_far_into_the_log_and_what_has_more_is_not_called_mendable() {
    let (folder, base) = (Folder::new(), noise(3, 1000));
    let delta = [&base[..], b"more"].concat();
    folder.install(&[noise(1, 9 << 20), noise(2, 9 << 20), base, delta.clone(), noise(4, 1000)]);
    let (mut log, objects) = (folder.read("log"), folder.records(b'O'));
    for at in [0, objects[4].end - 1, folder.records(b'C')[3].end - 1] {
        log[at] ^= 1;
    }
    log[objects[8].end - 9..objects[8].end].fill(0);
    folder.write("log", &log);
    folder.delete_index();
    let mut store = folder.open();

    let survey = store.survey(|_, _| ()).unwrap();
    store.repair(&folder.owner, &mut |_| None, |_, _| ()).unwrap();

    let losses = survey.losses.iter().map(|it| (it.uses[0].number.unwrap(), it.is_mendable));
    assert_eq!(BTreeSet::from_iter(losses), [(3, true), (4, true), (5, false)].into());
    assert_eq!((survey.damage.len(), survey.gaps[0].kind), (4, GapKind::Recoverable));
    assert_eq!(store.blob(BlobId::of(&delta)).unwrap(), delta);
}

#[test]
fn a_reader_is_kept_out_while_the_store_has_an_owner() {
    let folder = Folder::new();

    let lock = ReadLock::acquire(&folder.root.path().join("lock"), Duration::ZERO);

    let Err(StoreError::Busy { owner, .. }) = lock else { panic!("{lock:?}") };
    assert!(owner.starts_with(&format!("process {}", std::process::id())), "{owner}");
}
