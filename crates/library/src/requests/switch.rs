use anyy_names::SkillName;
use anyy_store::{Action, Change, SkillState};
use serde::{Deserialize, Serialize};

use crate::change::Transaction;
use crate::{Client, Outcome, Request, Result, discovery, select};

/// Enables or disables a name, whether its skill is managed or discovered. That outlives
/// replacement, rollback, uninstall and reinstall.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SetEnabled {
    pub name: String,
    pub enabled: bool,
    pub message: Option<String>,
}

/// Puts a name beyond the reach of `skill_manage`, or back within it. That lasts as
/// [`SetEnabled`] does.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SetProtected {
    pub name: String,
    pub protected: bool,
    pub message: Option<String>,
}

impl Request for SetEnabled {
    type Response = Outcome;

    fn serve(self, client: &Client) -> Result<Outcome> {
        switch(
            client,
            &self.name,
            self.message,
            |it| it.disabled,
            |transaction, name| set_enabled(transaction, name, self.enabled),
        )
    }
}

impl Request for SetProtected {
    type Response = Outcome;

    fn serve(self, client: &Client) -> Result<Outcome> {
        switch(
            client,
            &self.name,
            self.message,
            |it| it.protected,
            |transaction, name| set_protected(transaction, name, self.protected),
        )
    }
}

fn switch(
    client: &Client,
    name: &str,
    message: Option<String>,
    is_set: fn(SkillState) -> bool,
    set: impl FnOnce(&mut Transaction<'_>, &SkillName) -> Result<()>,
) -> Result<Outcome> {
    if !client.profile.exists()? {
        // A refusal must not leave a new profile behind.
        client.read(|store| select::known_name(client, store, name))?;
    }
    client.change("switching a skill", message, |transaction| {
        let name = select::known_name(client, transaction.store(), name)?;
        // A switch that is set can be cleared again, whatever the name now stands for.
        if !is_set(transaction.state(&name)?) {
            discovery::refuse_folder_name(client, transaction.store(), &name)?;
        }
        set(transaction, &name)?;
        if transaction.outcome.changes.is_empty() {
            transaction.unchanged(&name)?;
        }
        Ok(())
    })
}

/// Adds a change, if one is needed.
pub(super) fn set_enabled(to: &mut Transaction<'_>, name: &SkillName, on: bool) -> Result<()> {
    let action = if on { Action::Enabled } else { Action::Disabled };
    let mut change = Change::new(name.clone(), action, to.state(name)?);
    let was_on = !std::mem::replace(&mut change.state.disabled, !on);
    if was_on == on { Ok(()) } else { to.push(change, None) }
}

/// Adds a change, if one is needed.
pub(super) fn set_protected(to: &mut Transaction<'_>, name: &SkillName, on: bool) -> Result<()> {
    let action = if on { Action::Protected } else { Action::Unprotected };
    let mut change = Change::new(name.clone(), action, to.state(name)?);
    let was_on = std::mem::replace(&mut change.state.protected, on);
    if was_on == on { Ok(()) } else { to.push(change, None) }
}
