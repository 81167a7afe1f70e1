use anyy_names::ENTRY_FILE;
use anyy_store::{Action, RevisionId, Store};
use serde::{Deserialize, Serialize};

use crate::change::{Target, TargetRevision, Transaction};
use crate::checkout::Checkout;
use crate::select::Managed;
use crate::{Client, Error, Label, Outcome, Request, Result, Rev, entry};

/// Moves a skill's ref to a stored revision, and its checkout with it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rollback {
    pub name: String,
    /// By default the current revision's parent, or the last revision of an uninstalled skill.
    pub revision: Option<Rev>,
    pub message: Option<String>,
}

/// Says where a [`Rollback`] that names no revision would go.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RollbackTarget {
    pub name: String,
}

impl Request for Rollback {
    type Response = Outcome;

    fn serve(self, client: &Client) -> Result<Outcome> {
        client.change_existing(&self.name, "rolling back", self.message, |transaction| {
            roll_back(transaction, &self.name, self.revision)
        })
    }
}

impl Request for RollbackTarget {
    type Response = Label;

    fn serve(self, client: &Client) -> Result<Label> {
        client.read(|store| {
            let skill = Managed::find(&client.profile, store, &self.name)?;
            let survey = || Checkout::survey(&client.profile, store, &skill.name);
            let id = default_target(store, &skill, || Ok(!survey()?.is_pristine()))?;
            Ok(Label { id, number: store.revision(id)?.number })
        })
    }
}

/// Only a refusal asks whether the skill `has_edits`.
fn default_target(
    store: &Store,
    skill: &Managed,
    has_edits: impl FnOnce() -> Result<bool>,
) -> Result<RevisionId> {
    if skill.state.removed {
        return Ok(skill.last.id);
    } else if let Some(parent) = store.revision(skill.last.id)?.parent {
        return Ok(parent);
    }
    let (name, has_edits) = (skill.name.clone(), has_edits()?);
    Err(Error::NoPreviousRevision { name, current: skill.last, has_edits })
}

pub(super) fn roll_back(
    transaction: &mut Transaction<'_>,
    name: &str,
    rev: Option<Rev>,
) -> Result<()> {
    let store = transaction.store();
    let skill = Managed::find(&transaction.client.profile, store, name)?;
    let old = Checkout::survey(&transaction.client.profile, store, &skill.name)?;
    let id = match rev {
        Some(rev) if rev != Rev::Current || !skill.state.removed => {
            skill.resolve_for(transaction.client, store, &rev)?.0.id
        }
        _ => default_target(store, &skill, || Ok(!old.is_pristine()))?,
    };
    let action = match skill.state.in_force() {
        None => Action::Restored,
        Some(current) if current != id => Action::RolledBack,
        Some(_) if old.is_pristine() => return transaction.unchanged(&skill.name),
        Some(_) => Action::Reset,
    };
    let revision = store.revision(id)?;
    let label = Label { id, number: revision.number };
    let place = format!("{label} of {}", skill.name);
    let (tree, fetched) = transaction.fetch(revision.tree, &place, &old)?;
    let entry_file = old.entry_file_of(&tree, fetched.get(ENTRY_FILE).map(Vec::as_slice));
    let frontmatter = entry::read(&skill.name, entry_file).map_err(|problem| {
        Error::UnusableRevision { name: skill.name.clone(), revision: label, problem }
    })?;
    let bytes = fetched.iter().map(|(path, bytes)| (path, &bytes[..])).collect();
    let target =
        Target { tree, frontmatter: &frontmatter, bytes, revision: TargetRevision::Stored(id) };
    transaction.tell_if_disabled(&skill.name)?;
    transaction.put(&skill.name, action, &old, target)
}
