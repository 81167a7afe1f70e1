//! Which blobs a history may lack, worked out from its chain alone.

use std::collections::{HashMap, HashSet};

use anyy_names::SkillName;

use super::{BlobId, Operation, RevisionId, Tree, TreeId};

/// Whether a store or an export must hold a blob.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Required,
    /// Only snapshots that no ref pointed to have it, so an export may withhold it.
    SnapshotOnly,
    /// It was erased, and nothing has recorded it since.
    Purged,
}

/// The [`Need`] of every blob that a chain of operations reaches.
#[derive(Clone, Debug, Default)]
pub struct Needs {
    blobs: HashMap<BlobId, Need>,
    /// A file can have the very bytes of a tree, a revision or an operation, which are never absent.
    texts: HashSet<[u8; 32]>,
    in_force: HashMap<SkillName, Option<RevisionId>>,
    returned: HashMap<BlobId, RevisionId>,
}

impl Needs {
    /// Takes in the chain's next operation. `tree_of` gives a revision's tree, or `None` if a
    /// damaged store has lost it.
    pub fn add<E>(
        &mut self,
        operation: &Operation,
        mut tree_of: impl FnMut(RevisionId) -> Result<Option<(TreeId, Tree)>, E>,
    ) -> Result<(), E> {
        self.texts.extend(operation.parent.map(|id| id.0));
        for change in &operation.changes {
            if let Some(id) = change.snapshot {
                self.reach(id, tree_of(id)?, Need::SnapshotOnly);
            }
            let now = change.state.in_force();
            let before = self.in_force.insert(change.name.clone(), now).flatten();
            if let Some(id) = change.state.revision
                && (now.is_some() && now != before || !self.texts.contains(&id.0))
            {
                self.reach(id, tree_of(id)?, Need::Required);
            }
        }
        for blob in operation.changes.iter().flat_map(|change| &change.purged) {
            self.blobs.entry(*blob).and_modify(|need| *need = Need::Purged);
        }
        Ok(())
    }

    fn reach(&mut self, revision: RevisionId, tree: Option<(TreeId, Tree)>, need: Need) {
        self.texts.insert(revision.0);
        let Some((id, tree)) = tree else { return };
        self.texts.insert(id.0);
        for entry in tree.files.values() {
            let known = self.blobs.entry(entry.blob).or_insert(need);
            if (*known, need) == (Need::Purged, Need::SnapshotOnly) {
                self.returned.insert(entry.blob, revision);
            }
            if *known != Need::Required {
                *known = need;
            }
        }
    }

    /// `None` if no tree of the chain has this blob.
    pub fn of(&self, blob: BlobId) -> Option<Need> {
        let need = *self.blobs.get(&blob)?;
        Some(if self.is_text(blob) { Need::Required } else { need })
    }

    /// For a snapshot-only blob that was once purged, the first snapshot to have it since.
    pub fn returned_in(&self, blob: BlobId) -> Option<RevisionId> {
        self.returned.get(&blob).copied().filter(|_| self.of(blob) == Some(Need::SnapshotOnly))
    }

    /// Whether this blob has the bytes of one of the chain's trees, revisions or operations.
    pub fn is_text(&self, blob: BlobId) -> bool {
        self.texts.contains(&blob.0)
    }

    /// Every blob, in no order.
    pub fn blobs(&self) -> impl Iterator<Item = (BlobId, Need)> {
        self.blobs.keys().filter_map(|&blob| Some((blob, self.of(blob)?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Action, Actor, Change, Channel, SkillState, TreeEntry};

    /// Each letter is one change to a revision that holds the blob: `i` install, `s` snapshot,
    /// `u` uninstall, `d` disable while uninstalled, `p` purge.
    fn need_after(steps: &str) -> Option<Need> {
        let entry = TreeEntry::of(b"secret", false);
        let tree = Tree { files: [("key".parse().unwrap(), entry)].into() };
        let (mut needs, mut state) = (Needs::default(), SkillState::default());
        for step in steps.chars() {
            let mut change = Change::new("skill".parse().unwrap(), Action::Reset, state);
            match step {
                'i' => {
                    change.state.revision = Some(RevisionId::of(b"installed"));
                    change.state.removed = false;
                }
                's' => change.snapshot = Some(RevisionId::of(b"snapshot")),
                'u' => change.state.removed = true,
                'd' => change.state.disabled = true,
                _ => change.purged = vec![entry.blob],
            }
            state = change.state;
            let operation = Operation {
                parent: None,
                time: jiff::Timestamp::UNIX_EPOCH.into(),
                actor: Actor {
                    user: "u".into(),
                    host: "h".into(),
                    channel: Channel::Cli,
                    via: None,
                },
                message: None,
                request: None,
                changes: vec![change],
            };
            needs.add(&operation, |_| Ok::<_, ()>(Some((tree.id(), tree.clone())))).unwrap();
        }
        needs.of(entry.blob)
    }

    #[test]
    fn a_blob_is_needed_as_the_operations_since_its_last_purge_say() {
        assert_eq!(need_after("p"), None);
        assert_eq!(need_after("s"), Some(Need::SnapshotOnly));
        assert_eq!(need_after("si"), Some(Need::Required));
        assert_eq!(need_after("ius"), Some(Need::Required));
        assert_eq!(need_after("iup"), Some(Need::Purged));
        assert_eq!(need_after("iupd"), Some(Need::Purged));
        assert_eq!(need_after("ipd"), Some(Need::Purged));
        assert_eq!(need_after("iupi"), Some(Need::Required));
        assert_eq!(need_after("iups"), Some(Need::SnapshotOnly));
    }
}
