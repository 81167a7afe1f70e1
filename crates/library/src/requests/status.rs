use std::collections::BTreeSet;

use anyy_names::{SkillName, SkillPath};
use anyy_store::Store;
use serde::{Deserialize, Serialize};

use crate::checkout::edited::{self, Cache};
use crate::checkout::{Checkout, Presence};
use crate::select::Managed;
use crate::{Client, Request, Result};

/// Finds the hand edits in one skill, or in all.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Status {
    pub name: Option<String>,
}

/// [`Status`] of some skills. A name that is not that of an installed one has no edits.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StatusAmong {
    pub names: BTreeSet<SkillName>,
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
            let Some(name) = &self.name else { return edits_among(client, store, |_| true) };
            let name = Managed::find(&client.profile, store, name)?.installed()?.name;
            Ok(Vec::from_iter(edits(client, store, name)?))
        })?;
        Ok(Statuses { skills })
    }
}

impl Request for StatusAmong {
    type Response = Statuses;

    fn serve(self, client: &Client) -> Result<Statuses> {
        let is_wanted = |name: &SkillName| self.names.contains(name);
        Ok(Statuses { skills: client.read(|store| edits_among(client, store, is_wanted))? })
    }
}

fn edits_among(
    client: &Client,
    store: &Store,
    is_wanted: impl Fn(&SkillName) -> bool,
) -> Result<Vec<Edits>> {
    let describe = |name: &SkillName, checkout: Result<_>| Ok(describe(name.clone(), &checkout?));
    edited::find(&client.profile, store, Cache::Update, is_wanted, describe)?.into_iter().collect()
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
