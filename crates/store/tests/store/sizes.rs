//! Long chains, large files, large changes and a large index.

use anyy_store::{BlobId, Commit, Store, StoreError};

use crate::{Folder, noise, operation, put};

/// Versions of a file that differ only in their first byte after `start`.
fn versions(start: &[u8], count: u8, len: usize) -> Vec<Vec<u8>> {
    (0..count).map(|number| [start, &[number], &noise(1, len)].concat()).collect()
}

/// Checks that each version reads back, and counts those that are not stored as a small delta.
#[track_caller]
fn stored_whole(folder: &Folder, versions: &[Vec<u8>]) -> usize {
    let store = folder.open();
    let is_whole = |bytes: &&Vec<u8>| {
        assert!(store.blob(BlobId::of(bytes)).unwrap() == **bytes);
        store.blob_bytes(BlobId::of(bytes)).unwrap().unwrap() > bytes.len() as u64 / 4
    };
    versions.iter().filter(is_whole).count()
}

#[test]
fn a_chain_of_deltas_starts_anew_before_it_is_longer_than_a_reader_follows() {
    let (installed, imported, versions) = (Folder::new(), Folder::new(), versions(b"", 70, 1000));
    installed.install(&versions);
    let (mut store, mut earlier) = (imported.open(), None);
    let first = operation(&store, "");
    let mut rewrite = store.rewrite(&imported.owner, [], |_, _| ()).unwrap();
    for bytes in &versions {
        rewrite.put_blob(BlobId::of(bytes), bytes, earlier.replace(BlobId::of(bytes))).unwrap();
    }
    rewrite.add_commit(Commit { operation: first, revisions: vec![] }).unwrap();
    rewrite.switch().unwrap();
    store.close();

    assert_eq!([&installed, &imported].map(|it| stored_whole(it, &versions)), [2, 2]);
}

#[test]
fn a_small_edit_takes_little_room_in_a_large_file_or_one_that_looks_like_a_zstd_dictionary() {
    for (start, len) in [(&b"\x37\xa4\x30\xec"[..], 1000), (b"", 3 << 20)] {
        let (folder, versions) = (Folder::new(), versions(start, 2, len));

        folder.install(&versions);

        assert_eq!(stored_whole(&folder, &versions), 1);
    }
}

#[test]
fn a_change_that_outgrows_its_buffer_is_taken_back_or_counts_as_a_whole() {
    let (folder, large) = (Folder::new(), noise(1, 9 << 20));
    folder.install(&["one"]);
    let (mut store, log) = (folder.open(), folder.read("log"));

    let mut batch = store.batch(&folder.owner);
    put(&mut batch, &large, None);
    assert!(folder.read("log").len() > large.len(), "it is all held in memory");
    drop(batch);
    assert!(folder.read("log") == log);

    let mut batch = store.batch(&folder.owner);
    batch.heal(&large).unwrap();
    batch.commit_objects().unwrap();
    drop(store);
    assert!(folder.open().blob(BlobId::of(&large)).unwrap() == large);
}

#[test]
fn an_operation_that_could_not_be_read_back_is_refused() {
    let folder = Folder::new();
    let mut store = folder.open();
    let text = String::from_utf8(operation(&store, "*").to_text()).unwrap();
    let mut rewrite = store.rewrite(&folder.owner, [], |_, _| ()).unwrap();
    let mut add = |text: &str| rewrite.add_commit_texts(text.as_bytes(), &[b""; 0]).unwrap_err();

    for text in [text.trim_end(), &format!("{text}\n"), &format!("{text} ")] {
        assert!(matches!(add(text), StoreError::BadCommit(_)), "{text:?}");
    }
    assert!(matches!(add(&text.replace('*', &"*".repeat(32 << 20))), StoreError::CommitTooLarge));
}

#[test]
fn an_index_too_large_to_hold_back_is_written_by_an_owner_and_never_by_a_reader() {
    let (folder, message) = (Folder::new(), "m".repeat(900_000));
    let mut store = folder.open();
    for _ in 0..10 {
        let commit = Commit { operation: operation(&store, &message), revisions: vec![] };
        store.batch(&folder.owner).commit(commit).unwrap();
    }
    assert_eq!(store.operation(1).unwrap().1.message.as_ref(), Some(&message));
    assert!(folder.path("index.redb").exists());
    drop(store);
    folder.delete_index();

    let store = Store::open_read_only(&folder.path("")).unwrap();

    assert_eq!(store.operation(10).unwrap().1.message, Some(message));
    store.close();
    assert!(!folder.path("index.redb").exists());
}

#[test]
fn a_large_file_that_grows_takes_room_only_for_what_is_new() {
    let (folder, versions) = (Folder::new(), [noise(1, 1 << 20), noise(1, (1 << 20) + 100)]);

    folder.install(&versions);

    assert_eq!(stored_whole(&folder, &versions), 1);
}
