use serde::{Deserialize, Serialize};

use crate::change::Transaction;
use crate::checkout::Checkout;
use crate::select::Managed;
use crate::{Client, Outcome, Request, Result};

/// Tombstones a skill and removes its checkout. Its history and its local files are kept.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Uninstall {
    pub name: String,
    pub message: Option<String>,
}

impl Request for Uninstall {
    type Response = Outcome;

    fn serve(self, client: &Client) -> Result<Outcome> {
        client.change_existing(&self.name, "uninstalling", self.message, |transaction| {
            uninstall(transaction, &self.name)
        })
    }
}

pub(super) fn uninstall(transaction: &mut Transaction<'_>, name: &str) -> Result<()> {
    let (profile, store) = (&transaction.client.profile, transaction.store());
    let skill = Managed::find(profile, store, name)?.installed()?;
    let old = Checkout::survey(profile, store, &skill.name)?;
    transaction.remove(&skill.name, &old)
}
