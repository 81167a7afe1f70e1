use std::collections::{BTreeMap, HashMap};

use anyy_names::{SkillName, SkillPath};
use anyy_store::{
    Action, Actor, Kind, OperationId, Origin, Revision, RevisionId, Store, Time, Tree, TreeId,
};
use serde::{Deserialize, Serialize};

use super::diff::{self, FileDiff, Files};
use crate::select::{self, Managed};
use crate::{ChangeView, Client, Request, Result};

/// Lists a skill's revisions, and the moves between them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct History {
    pub name: String,
    /// Only the revisions that changed this file, and no moves.
    pub path: Option<String>,
    /// At most this many revisions.
    pub limit: Option<usize>,
    /// At most this many moves, the newest.
    pub max_moves: Option<usize>,
    /// Also compares each revision with its parent.
    pub patch: bool,
    pub mark_words: bool,
}

/// Both lists are newest first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timeline {
    pub name: SkillName,
    pub removed: bool,
    pub revisions: Vec<RevisionView>,
    pub moves: Vec<Move>,
}

/// One version of a skill.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RevisionView {
    pub id: RevisionId,
    pub number: u64,
    pub parent: Option<RevisionId>,
    pub tree: TreeId,
    pub kind: Kind,
    pub time: Time,
    /// For hand edits, who recorded them.
    pub actor: Actor,
    /// `unknown` for hand edits, and otherwise the actor's user.
    pub author: String,
    pub origin: Option<Origin>,
    pub message: Option<String>,
    /// For hand edits, the modification time of each added or changed file.
    pub modified: BTreeMap<SkillPath, Time>,
    pub current: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub patch: Option<Vec<FileDiff>>,
}

/// A change that made no revision current that was new: a rollback, an uninstall, a switch.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Move {
    pub operation: OperationId,
    pub time: Time,
    pub actor: Actor,
    pub message: Option<String>,
    /// The number of the newest revision at that moment.
    pub after: u64,
    #[serde(flatten)]
    pub change: ChangeView,
}

impl Request for History {
    type Response = Timeline;

    fn serve(self, client: &Client) -> Result<Timeline> {
        let path = self.path.as_deref().map(select::path).transpose()?;
        client.read(|store| {
            let skill = Managed::find(&client.profile, store, &self.name)?;
            let ids = store.revision_ids(&skill.name, usize::MAX)?;
            let mut revisions = vec![];
            for &(_, id) in &ids {
                if self.limit.is_some_and(|limit| revisions.len() >= limit) {
                    break;
                }
                revisions.extend(self.describe(store, &skill, id, path.as_ref())?);
            }
            let moves = match (&path, revisions.last()) {
                (None, Some(oldest)) => self.moves(store, &skill.name, &ids, oldest.number)?,
                (Some(path), None) if self.limit != Some(0) => {
                    let files = store.tree_of(skill.last.id)?.files.into_keys();
                    let place = format!("the history of {}", skill.name);
                    return Err(select::no_such_file(place, path.clone(), files.collect()));
                }
                _ => vec![],
            };
            Ok(Timeline { name: skill.name, removed: skill.state.removed, revisions, moves })
        })
    }
}

impl History {
    /// `None` if the revision did not change `path`.
    fn describe(
        &self,
        store: &Store,
        skill: &Managed,
        id: RevisionId,
        path: Option<&SkillPath>,
    ) -> Result<Option<RevisionView>> {
        let revision = store.revision(id)?;
        let mut patch = None;
        if self.patch || path.is_some() {
            let parent = revision.parent.map(|id| store.tree_of(id));
            let (old, new): (Tree, _) =
                (parent.transpose()?.unwrap_or_default(), store.tree(revision.tree)?);
            if path.is_some_and(|path| old.files.get(path) == new.files.get(path)) {
                return Ok(None);
            } else if self.patch {
                let (old, new) = (Files::stored(old), Files::stored(new));
                patch = Some(diff::compare(store, &old, &new, path, self.mark_words, None)?);
            }
        }
        let Revision { number, parent, tree, kind, time, actor, message, origin, modified, .. } =
            revision;
        let author = if kind.is_hand_edit() { "unknown".to_owned() } else { actor.user.clone() };
        let current = skill.state.in_force() == Some(id);
        Ok(Some(RevisionView {
            id,
            number,
            parent,
            tree,
            kind,
            time,
            actor,
            author,
            origin,
            message,
            modified,
            current,
            patch,
        }))
    }

    /// The moves since revision `oldest` was made. No earlier operation is read.
    fn moves(
        &self,
        store: &Store,
        name: &SkillName,
        ids: &[(u64, RevisionId)],
        oldest: u64,
    ) -> Result<Vec<Move>> {
        use Action::{Edited, Installed, Replaced, Saved, Synced};
        let numbers: HashMap<RevisionId, u64> =
            ids.iter().map(|&(number, id)| (id, number)).collect();
        let mut newest = ids.first().map_or(0, |&(number, _)| number);
        let mut moves = vec![];
        for position in store.positions_of_skill(name)?.into_iter().rev() {
            let (id, operation) = store.operation(position)?;
            for change in operation.changes.iter().rev().filter(|change| change.name == *name) {
                if newest < oldest || self.max_moves == Some(moves.len()) {
                    return Ok(moves);
                }
                let makes_one =
                    matches!(change.action, Installed | Replaced | Saved | Edited | Synced);
                let made = change.state.revision.filter(|_| makes_one);
                if made.is_none() {
                    moves.push(Move {
                        operation: id,
                        time: operation.time,
                        actor: operation.actor.clone(),
                        message: operation.message.clone(),
                        after: newest,
                        change: ChangeView::stored(store, change)?,
                    });
                }
                let made =
                    [change.snapshot, made].into_iter().flatten().filter_map(|it| numbers.get(&it));
                newest = made.min().map_or(newest, |first| first.saturating_sub(1));
            }
        }
        Ok(moves)
    }
}
