//! Walking a history from its first operation to its head, and holding it to the format's rules.
//! Export and verify take this same walk, so anyy never writes an export that it would refuse.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use anyy_names::{SkillName, SkillPath};
use anyy_store::{
    Action, BlobId, Change, Kind, Need, Needs, Operation, OperationId, Revision, RevisionId,
    SkillState, TextError, Time, Tree, TreeId,
};
use serde::{Deserialize, Serialize};

use super::Fault;
use super::entry_name::{EntryName, ObjectId};
use super::live::{self, Live};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Object {
    Operation(OperationId),
    Revision(RevisionId),
    Tree(TreeId),
    Blob(BlobId),
}

/// Where a history's objects are: a store, or an export.
pub(crate) trait Source {
    /// An object's bytes, checked against its ID.
    fn bytes(&mut self, object: Object) -> Result<Arc<Vec<u8>>>;

    /// The error for a history that breaks a rule.
    fn reject(&self, fault: Fault) -> Error;

    fn operation(&mut self, id: OperationId) -> Result<Operation> {
        parse(self, Object::Operation(id), Operation::from_text, Operation::to_text)
    }

    fn revision(&mut self, id: RevisionId) -> Result<Revision> {
        parse(self, Object::Revision(id), Revision::from_text, Revision::to_text)
    }

    fn tree(&mut self, id: TreeId) -> Result<Tree> {
        parse(self, Object::Tree(id), Tree::from_text, Tree::to_text)
    }
}

/// What a sound history amounts to. It holds no text, so it stays small.
#[derive(Default)]
pub(crate) struct Chain {
    /// Oldest first, and never empty.
    pub(crate) operations: Vec<(OperationId, Time)>,
    pub(crate) revisions: HashMap<RevisionId, Recorded>,
    /// Every name that the history has, by name.
    pub(crate) skills: BTreeMap<SkillName, Skill>,
    pub(crate) needs: Needs,
    /// Every object, in the order in which history first reaches it. A file can have the very
    /// bytes of a text, and then that ID is here twice, once as each.
    pub(super) objects: Vec<Reached>,
    pub(super) periods: Vec<Period>,
}

pub(crate) struct Recorded {
    pub(crate) name: SkillName,
    pub(crate) number: u64,
    pub(crate) parent: Option<RevisionId>,
    pub(crate) tree: TreeId,
    is_reached: bool,
}

#[derive(Default)]
pub(crate) struct Skill {
    pub(crate) state: SkillState,
    newest: u64,
    /// The index of the last operation that left the folder as the record has it.
    settled: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Reached {
    pub(super) object: Object,
    /// What trees say of a blob.
    pub(super) size: u32,
}

/// A time in which a skill's folder came to differ from the record. The ends index operations.
pub(super) struct Period {
    pub(super) name: SkillName,
    pub(super) from: Option<usize>,
    pub(super) to: usize,
    pub(super) recorded_as: Option<RevisionId>,
}

/// A file's content that an export lacks, and the first revision that has it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Absent {
    pub blob: BlobId,
    pub name: SkillName,
    pub number: u64,
    pub path: SkillPath,
}

struct Walk<'a, S> {
    source: &'a mut S,
    chain: Chain,
    trees: HashSet<TreeId>,
    sizes: HashMap<BlobId, u32>,
}

impl Chain {
    pub(super) fn read(
        source: &mut impl Source,
        head: OperationId,
        progress: impl Fn(usize, usize),
    ) -> Result<Self> {
        let mut ids = vec![head];
        while let Some(parent) = parent_in(&source.bytes(Object::Operation(ids[ids.len() - 1]))?) {
            ids.push(parent);
        }
        let (chain, trees, sizes) = Default::default();
        let mut walk = Walk { source, chain, trees, sizes };
        let (mut needs, mut live, mut has_purged) = (Needs::default(), Live::default(), false);
        for (index, &id) in ids.iter().rev().enumerate() {
            progress(index, ids.len());
            let operation = walk.operation(id)?;
            needs.add(&operation, |revision| walk.tree_of(revision).map(Some))?;
            live.follow(walk.source, &walk.chain, &operation)?;
            has_purged |= operation.changes.iter().any(|change| !change.purged.is_empty());
        }
        let chain = Self { needs, ..walk.chain };
        // Only a purge makes a blob that came into force anything but required.
        for (name, revision) in chain.in_force().filter(|_| has_purged) {
            let files = source.tree(chain.revisions[&revision].tree)?.files;
            let may_lack = |blob| chain.needs.of(blob) != Some(Need::Required);
            if let Some((path, entry)) = files.iter().find(|(_, it)| may_lack(it.blob)) {
                return Err(source.reject(live::purged_in_force(entry.blob, name, path)));
            }
        }
        Ok(chain)
    }

    pub(crate) fn head(&self) -> OperationId {
        self.operations[self.operations.len() - 1].0
    }

    /// The installed skills at the head, by name.
    pub(crate) fn in_force(&self) -> impl Iterator<Item = (&SkillName, RevisionId)> {
        self.skills.iter().filter_map(|(name, skill)| Some((name, skill.state.in_force()?)))
    }

    pub(crate) fn is_purged(&self, blob: BlobId) -> bool {
        self.needs.of(blob) == Some(Need::Purged)
    }

    /// Every blob, in the order in which history first reaches it.
    pub(super) fn blobs(&self) -> impl Iterator<Item = BlobId> {
        self.objects.iter().filter_map(|reached| match reached.object {
            Object::Blob(id) => Some(id),
            _ => None,
        })
    }

    /// Says where history first has each blob that `is_wanted`, in the order of [`Self::blobs`].
    pub(super) fn describe(
        &self,
        source: &mut impl Source,
        is_wanted: impl Fn(BlobId) -> bool,
    ) -> Result<Vec<Absent>> {
        let mut described = vec![];
        let (mut revision, mut paths) = (None::<&Recorded>, HashMap::new());
        for reached in &self.objects {
            match (reached.object, revision) {
                (Object::Revision(id), _) => {
                    (revision, paths) = (self.revisions.get(&id), HashMap::new());
                }
                (Object::Blob(blob), Some(Recorded { name, number, tree, .. }))
                    if is_wanted(blob) =>
                {
                    if paths.is_empty() {
                        let files = source.tree(*tree)?.files.into_iter().rev();
                        paths = files.map(|(path, entry)| (entry.blob, path)).collect();
                    }
                    let absent = |path| Absent { blob, name: name.clone(), number: *number, path };
                    described.extend(paths.get(&blob).cloned().map(absent));
                }
                _ => {}
            }
        }
        Ok(described)
    }
}

impl<S: Source> Walk<'_, S> {
    fn operation(&mut self, id: OperationId) -> Result<Operation> {
        let operation = self.source.operation(id)?;
        self.chain.operations.push((id, operation.time));
        self.reach(Object::Operation(id), 0);
        if operation.changes.is_empty() {
            return Err(self.reject(id.as_blob(), "changes nothing"));
        }
        operation.changes.iter().try_for_each(|change| self.change(id, change))?;
        Ok(operation)
    }

    fn change(&mut self, operation: OperationId, change: &Change) -> Result<()> {
        let Change { name, state, .. } = change;
        let before = self.chain.skills.entry(name.clone()).or_default().state;
        if change.previous != before.in_force() {
            return Err(
                self.reject(operation.as_blob(), format!("misstates what {name} was at before"))
            );
        } else if state.revision.is_none() && (before.revision.is_some() || state.removed) {
            return Err(self.reject(operation.as_blob(), format!("leaves {name} with no revision")));
        }
        let mut edits = None;
        if let Some(id) = change.snapshot {
            self.new_revision(name, id, true)?;
            edits = Some(id);
        }
        if let Some(id) = state.revision.filter(|id| !self.chain.revisions.contains_key(id))
            && self.new_revision(name, id, false)?.is_hand_edit()
        {
            edits = Some(id);
        }
        if state.revision.is_some_and(|id| self.chain.revisions[&id].name != *name) {
            return Err(
                self.reject(operation.as_blob(), format!("gives {name} another skill's revision"))
            );
        }
        let (to, skill) = (self.chain.operations.len() - 1, self.skill(name));
        let from = skill.settled;
        skill.state = *state;
        skill.settled = if settles_folder(change.action) { Some(to) } else { from };
        if edits.is_some() || change.action == Action::Reset {
            self.chain.periods.push(Period { name: name.clone(), from, to, recorded_as: edits });
        }
        Ok(())
    }

    fn new_revision(&mut self, skill: &SkillName, id: RevisionId, snapshot: bool) -> Result<Kind> {
        let Revision { name, number, parent, tree, kind, .. } = self.source.revision(id)?;
        self.skill(skill).newest += 1;
        let next = self.skill(skill).newest;
        let is_ours = |id| self.chain.revisions.get(&id).is_some_and(|it| it.name == name);
        if name != *skill || number != next {
            return Err(self.reject(
                id.as_blob(),
                format!("is {name} v{number}, where {skill} v{next} is due"),
            ));
        } else if snapshot != (kind == Kind::Snapshot) {
            return Err(self.reject(id.as_blob(), "is not of the kind that its operation says"));
        } else if !parent.is_none_or(is_ours) {
            return Err(self.reject(id.as_blob(), format!("has a parent that {name} never had")));
        }
        self.chain.revisions.insert(id, Recorded { name, number, parent, tree, is_reached: false });
        Ok(kind)
    }

    /// The tree of a revision that [`Self::change`] has accepted.
    fn tree_of(&mut self, revision: RevisionId) -> Result<(TreeId, Tree)> {
        let recorded = self.chain.revisions.get_mut(&revision).expect("its change was checked");
        let (id, is_reached) = (recorded.tree, std::mem::replace(&mut recorded.is_reached, true));
        let tree = self.source.tree(id)?;
        if !is_reached {
            self.reach(Object::Revision(revision), 0);
        }
        if self.trees.insert(id) {
            self.reach(Object::Tree(id), 0);
            let fits = tree.check_layout();
            fits.map_err(|why| self.reject(id.as_blob(), format!("cannot be a skill: {why}")))?;
            for (path, entry) in &tree.files {
                let size = entry.size as u32;
                match self.sizes.insert(entry.blob, size) {
                    None => self.reach(Object::Blob(entry.blob), size),
                    Some(earlier) if earlier == size => {}
                    Some(_) => {
                        return Err(
                            self.reject(id.as_blob(), format!("misstates the size of {path}"))
                        );
                    }
                }
            }
        }
        Ok((id, tree))
    }

    fn reach(&mut self, object: Object, size: u32) {
        self.chain.objects.push(Reached { object, size });
    }

    fn skill(&mut self, name: &SkillName) -> &mut Skill {
        self.chain.skills.entry(name.clone()).or_default()
    }

    fn reject(&self, id: ObjectId, why: impl fmt::Display) -> Error {
        self.source.reject(Fault::new(EntryName::Object(id), why))
    }
}

impl Object {
    pub(super) fn id(self) -> ObjectId {
        match self {
            Self::Operation(id) => id.as_blob(),
            Self::Revision(id) => id.as_blob(),
            Self::Tree(id) => id.as_blob(),
            Self::Blob(id) => id,
        }
    }
}

/// Whether a change of this kind first compares the skill's folder with the record, and leaves
/// the two the same.
pub(super) fn settles_folder(action: Action) -> bool {
    use Action::{Disabled, Enabled, Protected, Purged, Rescued, Unprotected};
    !matches!(action, Enabled | Disabled | Protected | Unprotected | Purged | Rescued)
}

/// An operation's parent, from where a canonical text has it. The walk refuses any other text.
fn parent_in(text: &[u8]) -> Option<OperationId> {
    let id = text.strip_prefix(b"anyy operation 1\n{\"parent\":\"")?.get(..64)?;
    str::from_utf8(id).ok()?.parse().ok()
}

/// Reads a text, which must be the one way of writing its value.
fn parse<T>(
    source: &mut (impl Source + ?Sized),
    object: Object,
    read: fn(&[u8]) -> Result<T, TextError>,
    write: fn(&T) -> Vec<u8>,
) -> Result<T> {
    let text = source.bytes(object)?;
    let why = match read(&text) {
        Ok(value) if write(&value) == *text => return Ok(value),
        Ok(_) => "is not written in the canonical form".to_owned(),
        Err(cause) => {
            format!("cannot be read: {:.200}", cause.to_string().escape_debug().to_string())
        }
    };
    Err(source.reject(Fault::new(EntryName::Object(object.id()), why)))
}

impl fmt::Display for Absent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} v{}", self.path, self.name, self.number)
    }
}
