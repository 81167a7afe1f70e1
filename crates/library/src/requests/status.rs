use anyy_names::{SkillName, SkillPath};
use anyy_store::Store;
use serde::{Deserialize, Serialize};

use crate::checkout::edited::Stamps;
use crate::checkout::{Checkout, Presence};
use crate::select::Managed;
use crate::{Client, Request, Result};

/// Finds the hand edits in one skill, or in all.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Status {
    pub name: Option<String>,
}

/// The answer to [`Status`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Statuses {
    /// Only those with edits.
    pub skills: Vec<Edits>,
}

/// How a checkout differs from its revision.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edits {
    pub name: SkillName,
    pub added: Vec<SkillPath>,
    pub changed: Vec<SkillPath>,
    pub removed: Vec<SkillPath>,
    /// What history cannot hold, each with the reason.
    pub unstorable: Vec<String>,
}

impl Request for Status {
    type Response = Statuses;

    fn serve(self, client: &Client) -> Result<Statuses> {
        let skills = client.read(|store| {
            if let Some(name) = &self.name {
                let name = Managed::find(&client.profile, store, name)?.installed()?.name;
                return Ok(Vec::from_iter(edits(client, store, name)?));
            }
            let mut stamps = Stamps::load(&client.profile);
            let edited = stamps.edited(&client.profile, store, |name, checkout| {
                Ok(describe(name.clone(), &checkout?))
            })?;
            // Without it, the next call is only slower.
            let _ = stamps.save(&client.profile);
            edited.into_iter().collect()
        })?;
        Ok(Statuses { skills })
    }
}

pub(super) fn edits(client: &Client, store: &Store, name: SkillName) -> Result<Option<Edits>> {
    let checkout = Checkout::survey(&client.profile, store, &name)?;
    Ok((!checkout.is_pristine()).then(|| describe(name, &checkout)))
}

fn describe(name: SkillName, checkout: &Checkout) -> Edits {
    let unstorable = checkout.describe_unstorable();
    let mut edits = Edits { name, added: vec![], changed: vec![], removed: vec![], unstorable };
    if checkout.presence == Presence::Other {
        edits.unstorable.push("the skill's folder (a link or a file stands in its place)".into());
    }
    for difference in checkout.expected.differences(&checkout.tree) {
        let list = match (difference.old, difference.new) {
            (None, _) => &mut edits.added,
            (_, None) if checkout.why_unstorable(difference.path).is_some() => &mut edits.changed,
            (_, None) => &mut edits.removed,
            _ => &mut edits.changed,
        };
        list.push(difference.path.clone());
    }
    edits
}
