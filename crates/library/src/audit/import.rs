//! Bringing a profile up to a verified export that extends its history.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyy_names::{ENTRY_FILE, SkillName, SkillPath};
use anyy_package::Frontmatter;
use anyy_store::{SkillState, Store, Tree};

use super::{Absent, AuditError, Object, Source, VerifiedExport};
use crate::change::Memos;
use crate::checkout::staging::{Contents, Staging};
use crate::checkout::{Checkout, Presence};
use crate::entry::{self, Memo};
use crate::{Client, Error, Label, Result};

/// An export whose skills can all be made current.
pub(crate) struct Incoming {
    pub(crate) export: VerifiedExport,
    frontmatters: HashMap<SkillName, Frontmatter>,
}

impl Incoming {
    pub(crate) fn new(export: VerifiedExport) -> Result<Self> {
        let mut frontmatters = HashMap::new();
        for (name, id) in export.chain.in_force() {
            let (mut source, recorded) = (export.source(), &export.chain.revisions[&id]);
            let blob = source.tree(recorded.tree)?.files.get(ENTRY_FILE).map(|it| it.blob);
            let bytes = blob.map(|blob| source.bytes(Object::Blob(blob))).transpose()?;
            let read = entry::read(name, bytes.as_deref().map(Vec::as_slice));
            let (name, revision) = (name.clone(), Label { id, number: recorded.number });
            match read {
                Ok(frontmatter) => frontmatters.insert(name, frontmatter),
                Err(problem) => return Err(Error::UnusableRevision { name, revision, problem }),
            };
        }
        Ok(Self { export, frontmatters })
    }

    /// How many of the export's operations the store has, which must be all that it has.
    pub(crate) fn shared_with(&self, store: &Store) -> Result<usize> {
        let (theirs, ours) = (&self.export.chain.operations, store.operation_count()?);
        let Some(head) = store.head()? else { return Ok(0) };
        if let Some(index) = theirs.iter().position(|(id, _)| *id == head) {
            return Ok(index + 1);
        }
        let mut shared = 0;
        while shared < theirs.len() && store.position(theirs[shared].0)?.is_some() {
            shared += 1;
        }
        let (file, is_older, shared) =
            (self.export.label().to_owned(), shared == theirs.len(), shared as u64);
        Err(match is_older {
            true => AuditError::Older { file, theirs: shared, ours }.into(),
            false => AuditError::Diverged { file, shared, ours }.into(),
        })
    }

    /// How many blobs the export holds and the store lacks, as after an import that withheld them.
    pub(crate) fn lacking_in(&self, store: &Store) -> Result<usize> {
        let mut held = self.export.chain.blobs().filter(|&blob| self.export.holds(blob));
        held.try_fold(0, |count, blob| Ok(count + usize::from(store.offset_of(blob)?.is_none())))
    }

    /// What the operations after the first `shared` purge, and nothing later brings back.
    pub(crate) fn erasures(&self, store: &Store, shared: usize) -> Result<Vec<Absent>> {
        let (chain, absences) = (&self.export.chain, &self.export.absences);
        if shared == 0 || absences.purged.is_empty() {
            return Ok(vec![]);
        }
        let mut purged = HashSet::new();
        for &(id, _) in &chain.operations[shared..] {
            let changes = self.export.source().operation(id)?.changes;
            purged.extend(changes.into_iter().flat_map(|change| change.purged));
        }
        let mut erasures = vec![];
        for absent in &absences.purged {
            if purged.contains(&absent.blob) && store.offset_of(absent.blob)?.is_some() {
                erasures.push(absent.clone());
            }
        }
        Ok(erasures)
    }

    /// Stages the checkout of each skill whose revision is to change. An import logs nothing,
    /// so it has nowhere to save hand edits, and refuses to replace them.
    pub(crate) fn stage(
        &self,
        client: &Client,
        store: &Store,
        staging: &mut Staging<'_>,
    ) -> Result<Memos> {
        let (chain, mut source) = (&self.export.chain, self.export.source());
        let (mut memos, mut edited) = (vec![], vec![]);
        for (index, (name, skill)) in chain.skills.iter().enumerate() {
            client.progress("Unpacking", index, chain.skills.len());
            let (before, after) = (store.skill(name)?.state, skill.state.in_force());
            if before.in_force() == after {
                continue;
            }
            let old = Checkout::survey(&client.profile, store, name)?;
            let tree = after.map(|id| source.tree(chain.revisions[&id].tree)).transpose()?;
            let is_foreign = old.presence != Presence::Absent && before.in_force().is_none();
            match tree {
                // As when the store was lost, and the checkouts were not.
                Some(tree) if old.tree == tree => {}
                _ if is_foreign => return Err(AuditError::InTheWay(old.root).into()),
                _ if old.has_edits() => edited.push(name.clone()),
                _ if !edited.is_empty() => {}
                Some(tree) => {
                    let memo = self.stage_one(staging, (name, before), &old, &tree)?;
                    memos.extend(memo.map(|memo| (name.clone(), memo.to_bytes())));
                }
                None => staging.remove(name, &old, before.in_force())?,
            }
        }
        if edited.is_empty() {
            Ok(memos)
        } else {
            Err(AuditError::WouldReplaceEdits(edited).into())
        }
    }

    fn stage_one(
        &self,
        staging: &mut Staging<'_>,
        (name, before): (&SkillName, SkillState),
        old: &Checkout,
        tree: &Tree,
    ) -> Result<Option<Memo>> {
        let (mut files, mut source) = (BTreeMap::new(), self.export.source());
        for (path, entry) in tree.files.iter().filter(|(path, entry)| !old.has(path, entry)) {
            files.insert(path, source.bytes(Object::Blob(entry.blob))?);
        }
        let bytes = |path: &SkillPath| files.get(path).map(|bytes| &bytes[..]);
        let contents = Contents { tree, bytes: &bytes };
        let stamp = staging.put(name, old, before.in_force(), &contents)?;
        Ok(stamp.map(|stamp| Memo::new(stamp, &self.frontmatters[name])))
    }
}
