use std::collections::BTreeSet;

use anyy_names::SkillName;
use anyy_store::Store;
use serde::{Deserialize, Serialize};

use crate::checkout::Checkout;
use crate::select::Managed;
use crate::{Client, Locked, Notice, Request, Result, some_of};

/// Says what a lock file of the managed skills holds, uninstalled ones included.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lock {
    /// With none, every skill.
    pub names: Vec<String>,
}

/// The answer to [`Lock`]. The file is [`LOCK_HEADER`](crate::LOCK_HEADER), then each skill's line.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LockFile {
    /// Sorted by name.
    pub skills: Vec<Locked>,
    pub notices: Vec<Notice>,
}

impl Request for Lock {
    type Response = LockFile;

    fn serve(self, client: &Client) -> Result<LockFile> {
        client.read(|store| {
            let (mut skills, mut edited) = (vec![], vec![]);
            for name in self.names(client, store)? {
                let state = store.skill(&name)?.state;
                let Some(revision) = state.revision else { continue };
                if !state.removed && !Checkout::survey(&client.profile, store, &name)?.is_pristine()
                {
                    edited.push(name.clone());
                }
                skills.push(Locked::new(name, store.revision(revision)?.tree, state));
            }
            let notice = (!edited.is_empty()).then(|| {
                let message = format!(
                    "the lock does not capture the hand edits in {}; `anyy skills status` shows \
                     them, and `anyy skills save` records them",
                    some_of(&edited)
                );
                Notice::new("edits_not_locked", message)
            });
            Ok(LockFile { skills, notices: notice.into_iter().collect() })
        })
    }
}

impl Lock {
    fn names(&self, client: &Client, store: &Store) -> Result<BTreeSet<SkillName>> {
        if self.names.is_empty() {
            return Ok(store.skills()?.into_iter().map(|(name, _)| name).collect());
        }
        let skills = self.names.iter().map(|name| Managed::find(&client.profile, store, name));
        skills.map(|skill| Ok(skill?.name)).collect()
    }
}
