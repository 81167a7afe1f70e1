//! Copying a verified export into a new generation of the log. One thread reads and hashes, while
//! another compresses and writes.

use std::collections::HashMap;
use std::sync::Arc;

use anyy_parallel::Feed;
use anyy_store::{BlobId, Rewrite, StoreError, Tree, TreeId};

use super::{Object, Source, VerifiedExport};
use crate::{Client, Result, parallel};

type Bytes = Arc<Vec<u8>>;

/// What the log is to be given. A tree or a blob comes with the one that it is best a delta on.
enum Piece {
    Tree(Bytes, Option<TreeId>),
    Blob(BlobId, Bytes, Option<BlobId>),
    Commit { operation: Bytes, revisions: Vec<Vec<u8>> },
}

impl VerifiedExport {
    /// Adds every object that the log lacks, and the operations after the first `shared`.
    pub(crate) fn transcribe(
        &self,
        client: &Client,
        log: &mut Rewrite<'_>,
        shared: usize,
    ) -> Result<()> {
        let (read, written) = parallel::pipe(
            |feed| self.read_pieces(client, shared, feed),
            |pieces| write(pieces, log),
        )?;
        read.and(Ok(written?))
    }

    fn read_pieces(&self, client: &Client, shared: usize, feed: &mut Feed<Piece>) -> Result<()> {
        let (chain, mut source) = (&self.chain, self.source());
        let groups = chain.objects.chunk_by(|_, next| !matches!(next.object, Object::Operation(_)));
        for (index, group) in groups.enumerate() {
            client.progress("Importing", index, chain.operations.len());
            if !feed.is_open() {
                // The writer has failed, and says why.
                break;
            }
            let (mut revisions, mut earlier_tree, mut earlier) = (vec![], None, HashMap::new());
            for reached in group {
                let piece = match reached.object {
                    Object::Tree(id) => {
                        if let Some(earlier_tree) = earlier_tree {
                            earlier = earlier_blobs(&source.tree(earlier_tree)?, &source.tree(id)?);
                        }
                        Piece::Tree(source.bytes(reached.object)?, earlier_tree)
                    }
                    Object::Blob(id) if self.holds(id) => {
                        Piece::Blob(id, source.bytes(reached.object)?, earlier.get(&id).copied())
                    }
                    Object::Revision(id) => {
                        revisions.push(Arc::unwrap_or_clone(source.bytes(reached.object)?));
                        earlier_tree =
                            chain.revisions[&id].parent.map(|id| chain.revisions[&id].tree);
                        continue;
                    }
                    Object::Operation(_) | Object::Blob(_) => continue,
                };
                piece.give_to(feed);
            }
            if index >= shared {
                Piece::Commit { operation: source.bytes(group[0].object)?, revisions }
                    .give_to(feed);
            }
        }
        Ok(())
    }
}

impl Piece {
    fn give_to(self, feed: &mut Feed<Self>) {
        let (Self::Tree(bytes, _)
        | Self::Blob(_, bytes, _)
        | Self::Commit { operation: bytes, .. }) = &self;
        let len = bytes.len();
        feed.give(self, len);
    }
}

fn write(mut pieces: impl Iterator<Item = Piece>, log: &mut Rewrite<'_>) -> Result<(), StoreError> {
    pieces.try_for_each(|piece| match piece {
        Piece::Tree(text, earlier) => log.put_tree_text(&text, earlier).map(drop),
        Piece::Blob(id, bytes, earlier) => log.put_blob(id, &bytes, earlier),
        Piece::Commit { operation, revisions } => {
            log.add_commit_texts(&operation, &revisions).map(drop)
        }
    })
}

/// For each changed file of `new`, the version that it is best stored as a delta on.
fn earlier_blobs(old: &Tree, new: &Tree) -> HashMap<BlobId, BlobId> {
    old.differences(new).filter_map(|it| Some((it.new?.blob, it.old?.blob))).collect()
}
