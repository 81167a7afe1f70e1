use std::path::PathBuf;

use anyy_names::SkillName;
use anyy_store::{Store, disk};
use serde::{Deserialize, Serialize};

use super::status::{self, Edits};
use crate::{Client, Locked, Request, Result, lockfile, sync};

/// Compares the skills that a lock file names with it, and changes nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CheckLock {
    #[serde(with = "crate::rpc::paths")]
    pub lock: PathBuf,
}

/// The answer to [`CheckLock`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LockChecked {
    pub matches: bool,
    /// How many skills the lock names.
    pub checked: usize,
    /// Only those that differ.
    pub skills: Vec<Drift>,
    /// The installed skills that the lock does not name. They are no difference.
    pub unlisted: Vec<SkillName>,
}

/// How one skill differs from its line in the lock.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Drift {
    pub name: SkillName,
    pub differences: Vec<Mismatch>,
    pub locked: Locked,
    /// The line that the skill would have now, if it was ever installed.
    pub actual: Option<Locked>,
    pub edits: Option<Edits>,
}

/// One way in which a skill is not as the lock has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mismatch {
    NotInstalled,
    /// The lock has it removed, and it is installed, or a folder of its name is there.
    NotRemoved,
    Tree,
    Enabled,
    Protected,
    Edits,
}

impl Request for CheckLock {
    type Response = LockChecked;

    fn serve(self, client: &Client) -> Result<LockChecked> {
        let lock = lockfile::read(client, &self.lock)?;
        client.read(|store| {
            let mut skills = vec![];
            for (done, locked) in lock.iter().enumerate() {
                client.progress("Checking", done, lock.len());
                let drift = compare(client, store, locked.clone())?;
                skills.extend((!drift.differences.is_empty()).then_some(drift));
            }
            let unlisted = sync::unlisted(store, &lock)?;
            Ok(LockChecked { matches: skills.is_empty(), checked: lock.len(), skills, unlisted })
        })
    }
}

fn compare(client: &Client, store: &Store, locked: Locked) -> Result<Drift> {
    let name = locked.name.clone();
    let state = store.skill(&name)?.state;
    let revision = state.revision.map(|id| store.revision(id)).transpose()?;
    let actual = revision.map(|revision| Locked::new(name.clone(), revision.tree, state));
    let installed = actual.as_ref().and_then(Locked::in_force);
    let files = match (locked.in_force(), installed) {
        (Some(_), None) => Some(Mismatch::NotInstalled),
        (Some(wanted), Some(tree)) => (wanted != tree).then_some(Mismatch::Tree),
        (None, Some(_)) => Some(Mismatch::NotRemoved),
        (None, None) => {
            disk::exists(&client.profile.checkout(&name))?.then_some(Mismatch::NotRemoved)
        }
    };
    let mut differences = Vec::from_iter(files);
    if let Some(actual) = &actual {
        differences.extend((actual.enabled != locked.enabled).then_some(Mismatch::Enabled));
        differences.extend((actual.protected != locked.protected).then_some(Mismatch::Protected));
    }
    let edits = installed.map_or(Ok(None), |_| status::edits(client, store, name.clone()))?;
    differences.extend(edits.is_some().then_some(Mismatch::Edits));
    Ok(Drift { name, differences, locked, actual, edits })
}
