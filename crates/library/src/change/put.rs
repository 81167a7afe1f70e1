//! The changes that give a skill another checkout, or none.

use std::collections::BTreeMap;

use anyy_names::{SkillName, SkillPath};
use anyy_package::Frontmatter;
use anyy_store::{
    Action, BlobId, Change, Effort, Kind, Origin, Revision, RevisionId, SkillState, Tree,
    TreeEntry, TreeId,
};

use super::Transaction;
use crate::checkout::Checkout;
use crate::checkout::staging::Contents;
use crate::entry::Memo;
use crate::{Error, Notice, Result, parallel};

/// From this many files on, they are compressed and checked out side by side.
const FILES_WORTH_A_THREAD: usize = 8;

/// Makes `target` a skill's revision and checkout, in place of `old`.
pub(crate) struct Put<'a> {
    pub(crate) name: &'a SkillName,
    pub(crate) action: Action,
    pub(crate) old: &'a Checkout,
    pub(crate) target: Target<'a>,
}

/// The files that a skill is to have.
pub(crate) struct Target<'a> {
    pub(crate) tree: Tree,
    pub(crate) frontmatter: &'a Frontmatter,
    /// Every file of a new revision. For a stored one, those that the checkout lacks.
    pub(crate) bytes: BTreeMap<&'a SkillPath, &'a [u8]>,
    pub(crate) revision: TargetRevision,
}

pub(crate) enum TargetRevision {
    Stored(RevisionId),
    New(Kind, Option<Origin>),
}

/// A file to store, and the same path's last version.
type NewFile<'a> = (&'a TreeEntry, &'a [u8], Option<BlobId>);

impl Transaction<'_> {
    /// A stored tree, and those of its files that the checkout `old` does not already have.
    /// `place` names its revision in an error.
    pub(crate) fn fetch(
        &mut self,
        id: TreeId,
        place: &str,
        old: &Checkout,
    ) -> Result<(Tree, BTreeMap<SkillPath, Vec<u8>>)> {
        let tree = self.batch.fetch_tree(id)?;
        let lacking = tree.files.iter().filter(|(path, entry)| !old.has(path, entry));
        let lacking = Vec::from_iter(lacking);
        let threads = parallel::threads_for_files(lacking.iter().map(|(_, it)| it.size));
        let files = parallel::map(&lacking, threads, |&(path, entry)| {
            let bytes = self.batch.fetch_blob(entry.blob);
            Ok((path.clone(), bytes.map_err(|cause| Error::of_file(cause, place, path))?))
        });
        let files = files.into_iter().collect::<Result<_>>()?;
        Ok((tree, files))
    }

    /// [`Self::put_all`] of one.
    pub(crate) fn put(
        &mut self,
        name: &SkillName,
        action: Action,
        old: &Checkout,
        target: Target<'_>,
    ) -> Result<()> {
        self.put_all(vec![Put { name, action, old, target }])
    }

    /// Stores the files of skills with different names while it stages their checkouts.
    pub(crate) fn put_all(&mut self, puts: Vec<Put<'_>>) -> Result<()> {
        let (mut changes, mut files) = (vec![], vec![]);
        for Put { name, action, old, target } in &puts {
            self.vet.map_or(Ok(()), |vet| vet(self.client, self.store(), name, old, target))?;
            let change = self.begin_replacing(name, *action, old, &target.tree)?;
            files.extend(self.new_files(change.state, old, target));
            changes.push(change);
        }

        let effort = Effort::for_change_of(files.iter().map(|(_, bytes, _)| bytes.len()).sum());
        let threads = parallel::threads_for_files(files.iter().map(|(entry, ..)| entry.size));
        let encode = || {
            parallel::map(&files, threads, |&(entry, bytes, earlier)| {
                self.batch.encode_blob(entry, bytes, earlier, effort)
            })
        };
        let stage = || -> Result<()> {
            for (Put { name, old, target, .. }, change) in puts.iter().zip(&changes) {
                let bytes = |path: &SkillPath| target.bytes.get(path).copied();
                let contents = Contents { tree: &target.tree, bytes: &bytes };
                let held_as = change.snapshot.or(change.previous);
                if let Some(stamp) = self.staging.put(name, old, held_as, &contents)? {
                    let memo = Memo::new(stamp, target.frontmatter);
                    self.memos.push((change.name.clone(), memo.to_bytes()));
                }
            }
            Ok(())
        };
        let (encoded, staged) = parallel::join(files.len() >= FILES_WORTH_A_THREAD, encode, stage);
        encoded.into_iter().try_for_each(|blob| self.batch.add_object(blob?))?;
        staged?;

        puts.into_iter().zip(changes).try_for_each(|(put, change)| self.move_ref(put, change))
    }

    fn new_files<'t>(
        &self,
        before: SkillState,
        old: &Checkout,
        target: &'t Target<'_>,
    ) -> Vec<NewFile<'t>> {
        let uninstalled = before.revision.filter(|_| before.removed);
        let uninstalled = uninstalled.and_then(|id| self.batch.tree_of(id).ok());
        let last = uninstalled.as_ref().unwrap_or(&old.expected);
        let files = target.bytes.iter().map(|(&path, &bytes)| {
            (&target.tree.files[path], bytes, last.files.get(path).map(|it| it.blob))
        });
        files.collect()
    }

    fn move_ref(
        &mut self,
        Put { name, old, target, .. }: Put<'_>,
        mut change: Change,
    ) -> Result<()> {
        let id = match target.revision {
            TargetRevision::Stored(id) => {
                self.batch.put_tree(&target.tree, None)?;
                id
            }
            TargetRevision::New(kind, origin) => {
                let revision =
                    self.new_revision(name, change.state.revision, &target.tree, kind)?;
                self.add(Revision { origin, ..revision }).id
            }
        };
        change.state = SkillState { revision: Some(id), removed: false, ..change.state };
        self.push(change, Some((old, &target.tree)))
    }

    /// Tombstones the skill, and takes its checkout `old` away.
    pub(crate) fn remove(&mut self, name: &SkillName, old: &Checkout) -> Result<()> {
        let nothing = Tree::default();
        let mut change = self.begin_replacing(name, Action::Uninstalled, old, &nothing)?;
        self.staging.remove(name, old, change.snapshot.or(change.previous))?;
        change.state.removed = true;
        self.push(change, Some((old, &nothing)))
    }

    /// Makes sure that history holds every file of `old`, which is about to give way to `new`.
    fn begin_replacing(
        &mut self,
        name: &SkillName,
        action: Action,
        old: &Checkout,
        new: &Tree,
    ) -> Result<Change> {
        self.start_sweep(old.tree.files.len());
        let mut change = Change::new(name.clone(), action, self.state(name)?);
        if old.needs_snapshot() {
            change.snapshot =
                Some(self.record_edits(name, old, change.previous, Kind::Snapshot)?.id);
        }
        // If the stored copy of a file is damaged, the checkout has the last good one.
        let leaving =
            old.tree.files.iter().filter(|(path, entry)| new.files.get(*path) != Some(entry));
        self.put_from_disk(old, leaving)?;
        if self.client.caller.folder.starts_with(&old.root) {
            self.outcome.notices.push(Notice::inside_replaced_folder(name));
        }
        Ok(change)
    }
}
