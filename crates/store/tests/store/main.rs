//! The store by itself, in sizes and states that commands reach only slowly or by chance.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod damage;
mod remains;
mod sizes;

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use anyy_names::SkillName;
use anyy_store::{
    Action, Actor, Batch, BlobId, Change, Channel, Commit, Effort, Kind, Operation, OperationId,
    Ownership, Revision, Store, Tree, TreeEntry,
};
use tempfile::TempDir;

const FRAME_BYTES: usize = 13;

struct Folder {
    root: TempDir,
    owner: Ownership,
}

impl Folder {
    fn new() -> Self {
        let root = TempDir::new().unwrap();
        let owner = Ownership::acquire(&root.path().join("lock"), "", Duration::ZERO).unwrap();
        Self { root, owner }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join("store").join(name)
    }

    fn open(&self) -> Store {
        Store::open(&self.path(""), &self.owner).unwrap()
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs_err::read(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        fs_err::write(self.path(name), bytes).unwrap();
    }

    fn delete_index(&self) {
        fs_err::remove_file(self.path("index.redb")).unwrap();
    }

    /// Commits a revision of `notes` for each of these versions of its one file.
    fn install(&self, versions: &[impl AsRef<[u8]>]) -> OperationId {
        self.commit(Kind::Install, versions)
    }

    fn commit(&self, kind: Kind, versions: &[impl AsRef<[u8]>]) -> OperationId {
        let (mut store, mut earlier) = (self.open(), None);
        for bytes in versions {
            let mut batch = store.batch(&self.owner);
            let entry = put(&mut batch, bytes.as_ref(), earlier);
            earlier = Some(entry.blob);
            let tree = Tree { files: [("file".parse().unwrap(), entry)].into() };
            let (mut operation, before) = (operation(&batch, ""), batch.skill(&notes()).unwrap());
            let revision = Revision {
                name: notes(),
                number: batch.revision_ids(&notes(), 1).unwrap().pop().map_or(1, |it| it.0 + 1),
                parent: before.state.revision,
                tree: batch.put_tree(&tree, None).unwrap(),
                kind,
                time: operation.time,
                actor: operation.actor.clone(),
                message: None,
                origin: None,
                modified: [].into(),
            };
            let mut change = Change::new(notes(), Action::Installed, before.state);
            match kind {
                Kind::Snapshot => change.snapshot = Some(revision.id()),
                _ => change.state.revision = Some(revision.id()),
            }
            operation.changes.push(change);
            batch.commit(Commit { operation, revisions: vec![revision] }).unwrap();
        }
        let head = store.head().unwrap().unwrap();
        store.close();
        head
    }

    /// Where each record of `kind` lies in a sound log.
    fn records(&self, kind: u8) -> Vec<Range<usize>> {
        let (log, mut start, mut found) = (self.read("log"), 64, vec![]);
        while start < log.len() {
            let len = u32::from_le_bytes(log[start + 1..start + 5].try_into().unwrap());
            let end = start + FRAME_BYTES + len as usize;
            found.extend((log[start] == kind).then_some(start..end));
            start = end;
        }
        found
    }
}

fn notes() -> SkillName {
    "notes".parse().unwrap()
}

fn put(batch: &mut Batch<'_>, bytes: &[u8], earlier: Option<BlobId>) -> TreeEntry {
    let entry = TreeEntry::of(bytes, false);
    let encoded = batch.encode_blob(&entry, bytes, earlier, Effort::for_change_of(bytes.len()));
    batch.add_object(encoded.unwrap()).unwrap();
    entry
}

/// The next operation of `store`, with no changes.
fn operation(store: &Store, message: &str) -> Operation {
    Operation {
        parent: store.head().unwrap(),
        time: jiff::Timestamp::UNIX_EPOCH.into(),
        actor: Actor { user: "u".into(), host: "h".into(), channel: Channel::Cli, via: None },
        message: Some(message.into()),
        request: None,
        changes: vec![],
    }
}

/// Bytes that do not compress.
fn noise(seed: u8, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    blake3::Hasher::new().update(&[seed]).finalize_xof().fill(&mut bytes);
    bytes
}
