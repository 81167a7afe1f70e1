use std::collections::{BTreeMap, HashMap};

use anyy_names::{SkillName, SkillPath};
use anyy_store::{
    Action, Batch, Change, Commit, Effort, Kind, Operation, RequestId, Revision, RevisionId,
    SkillState, Store, StoreError, Time, Tree, TreeEntry,
};

use super::{ChangeView, Memos, Outcome, Target};
use crate::checkout::Checkout;
use crate::checkout::carried::Carried;
use crate::checkout::staging::Staging;
use crate::checkout::swap::Swaps;
use crate::checkout::sweep::Sweep;
use crate::{Client, Label, Notice, Result, parallel};

/// One operation in the making. Dropped before its commit, it leaves the profile as it was.
pub(crate) struct Transaction<'a> {
    pub(crate) client: &'a Client,
    pub(crate) outcome: Outcome,
    /// May refuse what [`Self::put`] is given, for a caller who is not free to put anything.
    pub(crate) vet: Option<Vet>,
    pub(super) sweep: Option<Sweep>,
    pub(super) batch: Batch<'a>,
    pub(super) staging: Staging<'a>,
    operation: Operation,
    revisions: Vec<Revision>,
    /// Where each of `revisions` is, and what this operation has made of each name so far.
    made: HashMap<RevisionId, usize>,
    numbers: HashMap<SkillName, u64>,
    states: HashMap<SkillName, SkillState>,
    pub(super) memos: Memos,
}

type Vet = fn(&Client, &Store, &SkillName, &Checkout, &Target<'_>) -> Result<()>;

impl<'a> Transaction<'a> {
    pub(super) fn new(
        client: &'a Client,
        batch: Batch<'a>,
        message: Option<String>,
        request: Option<RequestId>,
    ) -> Self {
        let (time, actor) = (client.now(), client.caller.actor.clone());
        Self {
            client,
            outcome: Outcome::default(),
            vet: None,
            sweep: None,
            batch,
            staging: Staging::new(&client.profile),
            operation: Operation { parent: None, time, actor, message, request, changes: vec![] },
            revisions: vec![],
            made: HashMap::new(),
            numbers: HashMap::new(),
            states: HashMap::new(),
            memos: vec![],
        }
    }

    /// The store as it was before this operation.
    pub(crate) fn store(&self) -> &Store {
        &self.batch
    }

    /// Makes the checkout, as it stands, the skill's new revision.
    pub(crate) fn save(&mut self, name: &SkillName, checkout: &Checkout) -> Result<()> {
        let mut change = Change::new(name.clone(), Action::Saved, self.state(name)?);
        let saved = self.record_edits(name, checkout, change.state.revision, Kind::Save)?;
        // The new revision's `.gitignore` may no longer name them.
        Carried::of(checkout).remember(&self.client.profile, name, &checkout.root)?;
        self.staging.unpark(name, checkout)?;
        // Or a power cut could leave the checkout behind the revision that it has become.
        let folders = checkout.edited().flat_map(|(path, _)| path.folders()).chain([""]);
        let edited = checkout.edited().map(|(path, _)| path.as_str());
        let paths: std::collections::BTreeSet<&str> = edited.chain(folders).collect();
        self.staging.also_sync(paths.into_iter().map(|path| checkout.root.join(path)));
        change.state = SkillState { revision: Some(saved.id), removed: false, ..change.state };
        self.push(change, Some((checkout, &checkout.tree)))
    }

    /// [`Self::save`] ahead of another change to `checkout`, which the message is about.
    pub(crate) fn save_in_passing(
        &mut self,
        name: &SkillName,
        checkout: &mut Checkout,
    ) -> Result<()> {
        let message = self.operation.message.take();
        self.save(name, checkout)?;
        self.operation.message = message;
        checkout.expected = checkout.tree.clone();
        Ok(())
    }

    /// Gives the operation this message, unless the caller gave one.
    pub(crate) fn explain(&mut self, message: String) {
        self.operation.message.get_or_insert(message);
    }

    /// Reports that a skill needed no change.
    pub(crate) fn unchanged(&mut self, name: &SkillName) -> Result<()> {
        let view = ChangeView::unchanged(self.store(), name.clone(), self.state(name)?)?;
        self.outcome.changes.push(view);
        Ok(())
    }

    /// See [`Notice::if_disabled`].
    pub(crate) fn tell_if_disabled(&mut self, name: &SkillName) -> Result<()> {
        self.outcome.notices.extend(Notice::if_disabled(name, self.state(name)?));
        Ok(())
    }

    /// Adds a change. `trees` are the checkout that it found, and the tree that it leaves.
    pub(crate) fn push(&mut self, change: Change, trees: Option<(&Checkout, &Tree)>) -> Result<()> {
        let mut view = ChangeView::new(&change, |id| self.revision(id))?;
        if let Some((old, new)) = trees {
            view.describe_files(old, new);
        }
        self.outcome.changes.push(view);
        self.states.insert(change.name.clone(), change.state);
        self.operation.changes.push(change);
        Ok(())
    }

    /// A name's state, with this operation's changes so far.
    pub(crate) fn state(&self, name: &SkillName) -> Result<SkillState> {
        match self.states.get(name) {
            Some(&state) => Ok(state),
            None => Ok(self.batch.skill(name)?.state),
        }
    }

    /// Starts the sweep of older displaced folders, unless an earlier skill of this operation has.
    pub(super) fn start_sweep(&mut self, files_displaced: usize) {
        let (profile, now) = (&self.client.profile, self.operation.time);
        self.sweep.get_or_insert_with(|| Sweep::start(profile, &self.batch, now, files_displaced));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.operation.changes.is_empty()
    }

    /// Syncs what is staged, then appends to the log and syncs that.
    pub(super) fn commit(mut self) -> Result<(Outcome, Option<Swaps>, Memos)> {
        self.operation.parent = self.batch.head()?;
        let id = self.operation.id();
        self.staging.seal(id)?;
        self.client.about_to_commit(Some(id))?;
        let commit = Commit { operation: self.operation, revisions: self.revisions };
        let swaps = self.staging.after_commit(id, self.batch.commit(commit))?;
        self.outcome.operation = Some(id);
        Ok((self.outcome, swaps, self.memos))
    }

    /// Makes a revision of a checkout as it stands. No ref moves.
    pub(super) fn record_edits(
        &mut self,
        name: &SkillName,
        checkout: &Checkout,
        parent: Option<RevisionId>,
        kind: Kind,
    ) -> Result<Label> {
        self.put_from_disk(checkout, checkout.tree.files.iter())?;
        let mut revision = self.new_revision(name, parent, &checkout.tree, kind)?;
        let modified = checkout.edited().map(|(path, file)| (path.clone(), file.modified));
        revision.modified = modified.collect::<BTreeMap<SkillPath, Time>>();
        if kind == Kind::Snapshot {
            // The message is about the change that replaces the edits, not about them.
            revision.message = None;
        }
        Ok(self.add(revision))
    }

    pub(super) fn put_from_disk<'f>(
        &mut self,
        checkout: &Checkout,
        files: impl Iterator<Item = (&'f SkillPath, &'f TreeEntry)>,
    ) -> Result<()> {
        let files = Vec::from_iter(files);
        let threads = parallel::threads_for_files(files.iter().map(|(_, it)| it.size));
        let encoded = parallel::map(&files, threads, |&(path, entry)| -> Result<_> {
            if checkout.unedited.contains_key(path) && self.batch.fetch_blob(entry.blob).is_ok() {
                return Ok(None);
            }
            let earlier = checkout.expected.files.get(path).map(|it| it.blob);
            let encode = |bytes: &[u8]| {
                self.batch.encode_blob(entry, bytes, earlier, Effort::for_change_of(bytes.len()))
            };
            Ok(checkout.bytes(path)?.as_deref().map(encode).transpose()?)
        });
        for blob in encoded.into_iter().filter_map(Result::transpose) {
            self.batch.add_object(blob?)?;
        }
        Ok(())
    }

    pub(super) fn new_revision(
        &mut self,
        name: &SkillName,
        parent: Option<RevisionId>,
        tree: &Tree,
        kind: Kind,
    ) -> Result<Revision> {
        let newest = match self.numbers.get(name) {
            Some(&number) => number,
            None => self.batch.revision_ids(name, 1)?.first().map_or(0, |(number, _)| *number),
        };
        let earlier = parent.and_then(|id| self.revision(id).ok()).map(|it| it.tree);
        Ok(Revision {
            name: name.clone(),
            number: newest + 1,
            parent,
            tree: self.batch.put_tree(tree, earlier)?,
            kind,
            time: self.operation.time,
            actor: self.operation.actor.clone(),
            message: self.operation.message.clone(),
            origin: None,
            modified: BTreeMap::new(),
        })
    }

    pub(super) fn add(&mut self, revision: Revision) -> Label {
        let label = Label { id: revision.id(), number: revision.number };
        self.made.insert(label.id, self.revisions.len());
        self.numbers.insert(revision.name.clone(), revision.number);
        self.revisions.push(revision);
        label
    }

    fn revision(&self, id: RevisionId) -> Result<Revision, StoreError> {
        self.made
            .get(&id)
            .map_or_else(|| self.batch.revision(id), |&at| Ok(self.revisions[at].clone()))
    }
}
