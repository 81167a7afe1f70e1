use anyy_store::{Action, BlobId, Change, Commit, Operation, Ownership, Store};
use serde::{Deserialize, Serialize};

use crate::select::{self, Managed};
use crate::upkeep;
use crate::upkeep::copies::Sought;
use crate::{ChangeView, Client, Erasure, Outcome, Request, Result, Rev, UpkeepError, change};

/// Shows what a [`Purge`] would erase, and changes nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PlanPurge {
    pub name: String,
    pub path: String,
    /// By default, every version of the path that is not current.
    pub revision: Option<Rev>,
}

/// Erases a file's content from the profile for good. Every ID stays valid.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Purge {
    pub of: PlanPurge,
    /// What the user agreed to. If the purge would now erase anything else, it is refused.
    pub approved: Vec<BlobId>,
    pub message: Option<String>,
}

/// The answer to [`Purge`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Purged {
    #[serde(flatten)]
    pub outcome: Outcome,
    pub erased: Erasure,
}

impl Request for PlanPurge {
    type Response = Erasure;

    fn serve(self, client: &Client) -> Result<Erasure> {
        client.read(|store| {
            let erasure = self.plan(client, store)?;
            // Here and not in the purge, so that its notices come once, and before the question.
            if let Some(rev) = &self.revision {
                Managed::find(&client.profile, store, &self.name)?
                    .resolve_for(client, store, rev)?;
            }
            Ok(erasure)
        })
    }
}

impl PlanPurge {
    fn plan(&self, client: &Client, store: &Store) -> Result<Erasure> {
        let path = select::path(&self.path)?;
        store.require_intact_log()?;
        let skill = Managed::find(&client.profile, store, &self.name)?;
        Erasure::plan(&client.profile, store, &skill, path, self.revision.as_ref())
    }
}

impl Request for Purge {
    type Response = Purged;

    fn serve(mut self, client: &Client) -> Result<Purged> {
        self.message = change::check_message(self.message)?;
        client.require_profile_with(&self.of.name)?;
        let mut purged =
            client.maintain("purging", |owner, store| self.purge(client, owner, store))?;
        client.reload_after(&mut purged.outcome);
        Ok(purged)
    }
}

impl Purge {
    fn purge(self, client: &Client, owner: &Ownership, store: &mut Store) -> Result<Purged> {
        if let Some(outcome) = Outcome::first_of(store, client.caller.request.as_ref())? {
            let name = Managed::find(&client.profile, store, &self.of.name)?.name;
            let erased = Erasure::past(&client.profile, store, name, select::path(&self.of.path)?)?;
            return Ok(Purged { outcome, erased });
        }
        let mut erased = self.of.plan(client, store)?;
        let (name, blobs) = (erased.name.clone(), erased.blobs());
        let state = store.skill(&name)?.state;
        if blobs.is_empty() {
            let changes = vec![ChangeView::unchanged(store, name, state)?];
            erased.set_aside.clear();
            Sought::purged(store)?.delete_displaced(&client.profile, owner)?;
            return Ok(Purged { outcome: Outcome { changes, ..Outcome::default() }, erased });
        } else if !blobs.iter().all(|blob| self.approved.contains(blob)) {
            return Err(UpkeepError::Outdated.into());
        }
        let recorded = erased.versions.iter().filter(|it| !it.used_by.is_empty());
        let change = Change {
            path: Some(erased.path.clone()),
            purged: recorded.map(|it| it.blob).collect(),
            ..Change::new(name, Action::Purged, state)
        };
        let changes = vec![ChangeView::stored(store, &change)?];
        let operation = Operation {
            parent: store.head()?,
            time: client.now(),
            actor: client.caller.actor.clone(),
            message: self.message,
            request: client.caller.request.clone(),
            changes: vec![change],
        };
        let mut rewrite = store.rewrite(owner, blobs, upkeep::through_log(client, "Rewriting"))?;
        let id = rewrite.add_commit(Commit { operation, revisions: vec![] })?;
        client.about_to_commit(Some(id))?;
        erased.sought().delete_displaced(&client.profile, owner)?;
        // The commit point, and the last step: no crash leaves the purge logged and half done.
        rewrite.switch()?;
        let outcome = Outcome { changes, operation: Some(id), ..Outcome::default() };
        Ok(Purged { outcome, erased })
    }
}
