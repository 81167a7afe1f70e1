mod checked;
mod lots;

use std::path::PathBuf;

use anyy_store::{Action, Change, Store};
use serde::{Deserialize, Serialize};

pub(super) use checked::Checked;
use checked::check_all;
pub(super) use lots::install_all;

use crate::{ChangeView, Client, Outcome, Reload, Request, Result};

/// Installs ZIP packages, all in one operation or none at all.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Install {
    #[serde(with = "crate::rpc::paths")]
    pub packages: Vec<PathBuf>,
    /// Allows a skill, its hand edits or an unmanaged folder to be replaced.
    pub force: bool,
    /// Says what would happen, and changes nothing.
    pub dry_run: bool,
    pub message: Option<String>,
}

impl Request for Install {
    type Response = Outcome;

    fn serve(self, client: &Client) -> Result<Outcome> {
        if !self.dry_run
            && let Some(first) = client.first_outcome(Reload::default())?
        {
            return Ok(first);
        }
        let packages = check_all(client, &self.packages)?;
        if self.dry_run {
            return client.read(|store| preview(client, store, packages, self.force));
        }
        client.change("installing", self.message, |transaction| {
            // So that a refusal of the last comes before anything is staged for the first.
            if !self.force && packages.len() > 1 {
                for package in &packages {
                    package.decide(client, transaction.store(), false)?;
                }
            }
            install_all(transaction, packages, self.force)
        })
    }
}

fn preview(
    client: &Client,
    store: &Store,
    packages: Vec<Checked<'_>>,
    force: bool,
) -> Result<Outcome> {
    let reload = if client.resident.is_some() { Reload::Skipped } else { Reload::Offline };
    let mut outcome = Outcome { reload, ..Outcome::default() };
    for mut package in packages {
        let name = package.name.clone();
        let state = store.skill(&name)?.state;
        let (action, old) = package.decide(client, store, force)?;
        outcome.notices.extend(package.take_notices(client, store, action, &old)?);
        let Some(action) = action else {
            outcome.changes.push(ChangeView::unchanged(store, name, state)?);
            continue;
        };
        let mut change = Change::new(name, action, state);
        change.state.revision = state.revision.filter(|_| action == Action::Reset);
        let mut view = ChangeView::stored(store, &change)?;
        view.tree = Some(package.tree_id);
        view.describe_files(&old, &package.tree);
        outcome.changes.push(view);
    }
    Ok(outcome)
}
