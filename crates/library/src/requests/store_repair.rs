use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use anyy_store::{Lost, Ownership, Store, Survey};
use serde::{Deserialize, Serialize};

use crate::upkeep::heal::{self, Sources};
use crate::upkeep::{self, fault};
use crate::{Checked, Client, Fault, Notice, Request, Result};

/// Rebuilds the index and missing checkouts, and heals what a good copy can be found of.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Repair {
    /// Packages and exports to take copies from, beside the checkouts.
    #[serde(with = "crate::rpc::paths")]
    pub from: Vec<PathBuf>,
}

/// The answer to [`Repair`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Repaired {
    /// The faults that are gone.
    pub healed: Vec<Fault>,
    /// The store as it is now, with the faults that remain.
    #[serde(flatten)]
    pub after: Checked,
    pub notices: Vec<Notice>,
}

impl Request for Repair {
    type Response = Repaired;

    fn serve(self, client: &Client) -> Result<Repaired> {
        let sources = Sources::open(client, &self.from)?;
        if !client.profile.exists()? {
            return Ok(Repaired::default());
        }
        let result = client.maintain("repairing", |owner, store| {
            client.about_to_commit(None)?;
            repair(client, owner, store, &sources)
        });
        result.inspect(|_| client.reload_or_notify())
    }
}

fn repair(
    client: &Client,
    owner: &Ownership,
    store: &mut Store,
    sources: &Sources,
) -> Result<Repaired> {
    let survey = |store: &Store| store.survey(upkeep::through_log(client, "Checking"));
    let first = survey(store)?;
    let mut healed = fault::all(&client.profile, store, &first)?;
    store.repair(
        owner,
        &mut |id| sources.exported(id),
        upkeep::through_log(client, "Rewriting"),
    )?;
    let mut latest = match first.damage.is_empty() && first.gaps.is_empty() {
        true => Survey { index_fault: None, ..first.clone() },
        false => survey(store)?,
    };
    // A healed tree can show that its files are lost too, so this goes round until none is new.
    let mut tried = BTreeSet::new();
    loop {
        let lost = first.losses.iter().filter(|it| !it.is_mendable).chain(&latest.losses);
        // After one repair, a snapshot's lost file cannot be told from a withheld one.
        let absent = latest.withheld.iter().map(|&blob| Lost::Blob(blob));
        let wanted: BTreeSet<Lost> =
            lost.map(|it| it.object).chain(absent).filter(|it| tried.insert(*it)).collect();
        if wanted.is_empty() {
            break;
        }
        sources.heal(client, store.batch(owner), &wanted)?;
        latest = survey(store)?;
    }
    let missing = fault::missing_checkouts(&client.profile, store)?;
    let notices = heal::restore_checkouts(client, store, &missing)?;

    let mut after = Checked::new(client, store, &latest)?;
    // With its record set aside, a snapshot's lost file looks withheld: this is its last report.
    for loss in &first.losses {
        if let Lost::Blob(blob) = loss.object
            && store.offset_of(blob)?.is_none()
            && latest.losses.binary_search_by_key(&loss.object, |it| it.object).is_err()
        {
            after.faults.push(Fault::of_loss(loss, false));
        }
    }
    let identity = |it: &Fault| it.object.clone().unwrap_or_else(|| it.message.clone());
    let remaining: HashSet<String> = after.faults.iter().map(identity).collect();
    healed.retain(|fault| !remaining.contains(&identity(fault)));
    for &blob in &first.withheld {
        healed.extend(store.offset_of(blob)?.map(|_| Fault::of_absent(blob)));
    }
    Ok(Repaired { healed, after, notices })
}
