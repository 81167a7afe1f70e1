use anyy_names::SkillName;
use serde::{Deserialize, Serialize};

use crate::change::Transaction;
use crate::checkout::Checkout;
use crate::select::Managed;
use crate::{Client, Error, Notice, Outcome, Request, Result, entry, packing, some_of};

/// Records hand edits as a revision, or takes over a folder that was dropped among the skills.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Save {
    /// `None` for every managed skill that has edits.
    pub name: Option<String>,
    pub message: Option<String>,
}

impl Request for Save {
    type Response = Outcome;

    fn serve(self, client: &Client) -> Result<Outcome> {
        let Some(name) = &self.name else {
            if !client.profile.exists()? {
                return Ok(Outcome::default());
            }
            return client.change("saving", self.message, save_all);
        };
        client.change_existing(name, "saving", self.message, |transaction| {
            let name = match Managed::find(&client.profile, transaction.store(), name) {
                Err(Error::NotManaged(name)) if !client.profile.checkout(&name).is_symlink() => {
                    name
                }
                Ok(skill) if client.profile.checkout(&skill.name).is_dir() => skill.name,
                other => other?.installed()?.name,
            };
            if !save(transaction, &name)? {
                transaction.unchanged(&name)?;
            }
            Ok(())
        })
    }
}

/// One skill that is half-written must not keep the others from being saved.
fn save_all(transaction: &mut Transaction<'_>) -> Result<()> {
    for (name, skill) in transaction.store().skills()? {
        if skill.state.in_force().is_some() {
            match save(transaction, &name) {
                Err(refusal @ (Error::UnusableEdits { .. } | Error::NoCheckout { .. })) => {
                    transaction.outcome.notices.push(Notice::new("not_saved", refusal));
                }
                other => drop(other?),
            }
        }
    }
    Ok(())
}

/// Whether there was anything to save.
fn save(transaction: &mut Transaction<'_>, name: &SkillName) -> Result<bool> {
    let checkout = Checkout::survey(&transaction.client.profile, transaction.store(), name)?
        .require_folder(name)?;
    let differs = checkout.tree != checkout.expected || checkout.tree.files.is_empty();
    if differs {
        entry::read(name, checkout.entry_file())
            .map_err(|problem| Error::UnusableEdits { name: name.clone(), problem })?;
        transaction.save(name, &checkout)?;
        let nested = packing::nested_entry_files(checkout.tree.files.keys());
        if !nested.is_empty() {
            let message = format!(
                "{name} is saved with {}, but a package has only one SKILL.md, so this revision \
                 cannot be packed; move or rename each other one, and save again",
                some_of(&nested)
            );
            transaction.outcome.notices.push(Notice::new("nested_skill", message));
        }
    }
    if !checkout.unstorable.is_empty() {
        let notice = Notice::not_recorded(name, &checkout.describe_unstorable());
        transaction.outcome.notices.push(notice);
    }
    Ok(differs)
}
