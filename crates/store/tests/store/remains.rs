//! What is known and kept when a log is lost, replaced or cut off, and what a purge leaves.

use anyy_store::{BlobId, Kind, Lost, Store, StoreError};

use crate::{Folder, noise, notes};

#[test]
fn a_deleted_log_is_noted_as_a_loss_and_another_stores_log_is_not() {
    let (deleted, replaced) = (Folder::new(), Folder::new());
    deleted.install(&["one"]);
    replaced.install(&["two"]);

    fs_err::rename(deleted.path("log"), replaced.path("log")).unwrap();

    assert_eq!([deleted, replaced].map(|it| it.open().lost_operations().unwrap().len()), [1, 0]);
}

#[test]
fn a_destroyed_last_commit_is_not_written_over_as_if_only_its_seal_were_torn() {
    let folder = Folder::new();
    let head = folder.install(&["one", "two"]);
    let mut log = folder.read("log");
    log[folder.records(b'C')[1].start..].fill(0);
    folder.write("log", &log);

    assert_eq!(folder.open().head().unwrap(), Some(head));

    assert!(folder.read("log").starts_with(&log));
}

#[test]
fn a_torn_tail_is_no_damage_and_a_torn_seal_before_it_is_filled_in() {
    let folder = Folder::new();
    folder.install(&["one"]);
    let (sound, seal) = (folder.read("log"), folder.records(b'S').remove(0));
    let mut log = [&sound[..], b"torn"].concat();
    folder.write("log", &log);
    let reader = Store::open_read_only(&folder.path("")).unwrap();
    assert!(reader.survey(|_, _| ()).unwrap().damage.is_empty());

    log[seal].fill(0);
    folder.write("log", &log);
    folder.open();

    assert!(folder.read("log") == sound);
}

#[test]
fn a_log_that_a_rewrite_would_refuse_is_refused_beforehand() {
    let folder = Folder::new();
    folder.install(&["one"]);
    folder.open().require_intact_log().unwrap();
    let (mut log, object) = (folder.read("log"), folder.records(b'O').remove(0));
    log[object.end - 1] ^= 1;
    folder.write("log", &log);

    let refusal = folder.open().require_intact_log();

    assert!(matches!(refusal, Err(StoreError::NeedsRepair { offset: 64 })), "{refusal:?}");
}

#[test]
fn a_snapshots_file_is_lost_and_not_withheld_if_the_log_or_the_index_shows_that_it_was_there() {
    for has_index in [true, false] {
        let (folder, base) = (Folder::new(), noise(1, 1000));
        let versions = [[&base[..], b"one"].concat(), [&base[..], b"two"].concat()];
        folder.commit(Kind::Snapshot, &versions);
        let (mut log, object) = (folder.read("log"), folder.records(b'O').remove(0));
        let key_left = if has_index { 0 } else { 100 };
        log[object.start + key_left..object.end].fill(0);
        folder.write("log", &log);
        if !has_index {
            folder.delete_index();
        }

        let survey = folder.open().survey(|_, _| ()).unwrap();

        assert_eq!(survey.withheld, []);
        let is_lost = |id| survey.losses.iter().any(|it| it.object == Lost::Blob(id));
        assert!(versions.iter().all(|it| is_lost(BlobId::of(it))));
    }
}

#[test]
fn a_purge_leaves_no_memo_on_disk_even_if_the_store_is_never_closed() {
    let folder = Folder::new();
    folder.install(&["secret", "two"]);
    let store = folder.open();
    store.update_index(&[(notes(), b"secret".to_vec())]);
    store.close();
    let has_secret = |path| fs_err::read(path).unwrap().windows(6).any(|it| it == b"secret");
    assert!(has_secret(folder.path("index.redb")));

    let mut store = folder.open();
    store.rewrite(&folder.owner, [BlobId::of(b"secret")], |_, _| ()).unwrap().switch().unwrap();
    drop(store);

    assert!(!anyy_store::disk::children(&folder.path("")).unwrap().into_iter().any(has_secret));
}

#[test]
fn an_owner_takes_its_name_out_of_the_lock_when_it_lets_go() {
    let Folder { root, owner } = Folder::new();

    drop(owner);

    assert_eq!(fs_err::read(root.path().join("lock")).unwrap(), b"");
}

#[test]
fn a_damaged_tree_is_lost_and_one_that_cannot_be_read_is_an_error() {
    let folder = Folder::new();
    folder.install(&["one"]);
    let (store, mut log) = (folder.open(), folder.read("log"));
    let revision = store.revision_numbered(&notes(), 1).unwrap().unwrap();

    log[folder.records(b'O')[1].clone()].fill(0);
    folder.write("log", &log);
    assert!(store.objects().tree_of(revision).unwrap().is_none());

    folder.write("log", b"");
    assert!(matches!(store.objects().tree_of(revision), Err(StoreError::Io(_))));
}
