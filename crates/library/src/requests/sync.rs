use std::path::PathBuf;

use anyy_store::{Action, Kind, RevisionId};
use serde::{Deserialize, Serialize};

use crate::change::{Target, TargetRevision, Transaction};
use crate::checkout::{Checkout, Presence};
use crate::sync::{self, Supply};
use crate::{Client, Locked, Notice, Outcome, Reload, Request, Result, TreeId, lockfile, news};

/// Makes the skills that a lock file names match it, all in one operation or none at all.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SyncToLock {
    #[serde(with = "crate::rpc::paths")]
    pub lock: PathBuf,
    /// Where the trees are that the store lacks: an export, a Git repository, or packages.
    #[serde(with = "crate::rpc::paths")]
    pub from: PathBuf,
    pub message: Option<String>,
}

impl Request for SyncToLock {
    type Response = Outcome;

    fn serve(self, client: &Client) -> Result<Outcome> {
        if let Some(first) = client.first_outcome(Reload::default())? {
            return Ok(first);
        }
        let lock = lockfile::read(client, &self.lock)?;
        let mut supply = Supply::open(client, &self.from)?;
        supply.gather(&lock)?;
        client.change("syncing", self.message, |transaction| {
            for (done, locked) in lock.iter().enumerate() {
                client.progress("Syncing", done, lock.len());
                let changes_before = transaction.outcome.changes.len();
                match locked.in_force() {
                    Some(tree) => bring_in(transaction, &mut supply, locked, tree)?,
                    None => retire(transaction, locked)?,
                }
                set_switches(transaction, locked)?;
                if transaction.outcome.changes.len() == changes_before {
                    transaction.unchanged(&locked.name)?;
                }
            }
            let unlisted = sync::unlisted(transaction.store(), &lock)?;
            if !unlisted.is_empty() {
                let names = unlisted.iter().map(|name| name.as_str()).collect::<Vec<_>>();
                let message = format!("not in the lock, and left alone: {}", names.join(", "));
                transaction.outcome.notices.push(Notice::new("not_in_lock", message));
            }
            Ok(())
        })
    }
}

fn bring_in(
    transaction: &mut Transaction<'_>,
    supply: &mut Supply<'_>,
    Locked { name, .. }: &Locked,
    tree: TreeId,
) -> Result<()> {
    let store = transaction.store();
    let state = transaction.state(name)?;
    let old = Checkout::survey(&transaction.client.profile, store, name)?;
    let has_tree = |id: &RevisionId| store.revision(*id).is_ok_and(|it| it.tree == tree);
    let same = state.revision.filter(has_tree);
    let action = match same {
        None => Action::Synced,
        Some(_) if state.removed => Action::Restored,
        Some(_) if old.is_pristine() => return Ok(()),
        Some(_) => Action::Reset,
    };
    let skill = supply.take(store, name, tree)?;
    if action == Action::Synced && state.in_force().is_some() {
        let news = news::notices(store, &old, name, &skill.files, &skill.tree);
        transaction.outcome.notices.extend(news);
    }
    let target = Target {
        tree: skill.tree,
        frontmatter: &skill.frontmatter,
        bytes: skill.files.iter().map(|(path, file)| (path, &file.bytes[..])).collect(),
        revision: same
            .map_or(TargetRevision::New(Kind::Sync, skill.origin), TargetRevision::Stored),
    };
    transaction.put(name, action, &old, target)
}

fn retire(transaction: &mut Transaction<'_>, Locked { name, .. }: &Locked) -> Result<()> {
    let state = transaction.state(name)?;
    let old = Checkout::survey(&transaction.client.profile, transaction.store(), name)?;
    if state.in_force().is_none() && old.presence == Presence::Absent {
        return Ok(());
    } else if state.revision.is_some() {
        return transaction.remove(name, &old);
    }
    // With no history under this name, no rollback could bring the folder back.
    let message = format!(
        "the lock removes {name}, but {} is not a managed skill and was left alone; \
         run `anyy skills save {name}` and sync again to remove it",
        old.root.display()
    );
    transaction.outcome.notices.push(Notice::new("not_managed", message));
    Ok(())
}

fn set_switches(transaction: &mut Transaction<'_>, locked: &Locked) -> Result<()> {
    if transaction.state(&locked.name)?.revision.is_none() {
        return Ok(());
    }
    super::switch::set_enabled(transaction, &locked.name, locked.enabled)?;
    super::switch::set_protected(transaction, &locked.name, locked.protected)
}
