use std::fmt;

use anyy_names::SkillName;
use anyy_store::{RevisionId, Store, Tree, TreeId};
use serde::{Deserialize, Serialize};

use crate::checkout::Checkout;
use crate::{ChangeView, Client, Error, Request, Result};

/// Notes how a name stands, before a change to it is previewed. See [`crate::Caller::expects`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Observe {
    pub name: SkillName,
}

/// A name's revision and the files in its folder at one moment. It need have neither.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Observation {
    name: SkillName,
    digest: String,
}

impl Request for Observe {
    type Response = Observation;

    fn serve(self, client: &Client) -> Result<Observation> {
        client.read(|store| Observation::take(client, store, self.name))
    }
}

impl Observation {
    /// How a change that replaced or removed a skill's folder left it, whatever has happened since.
    pub fn after(change: &ChangeView) -> Self {
        let files = change.tree.unwrap_or_else(|| Tree::default().id());
        Self::of(change.name.clone(), change.revision, files)
    }

    /// Reads what `Display` writes.
    pub fn parse(text: &str) -> Option<Self> {
        let (name, digest) = text.split_once(':')?;
        Some(Self { name: name.parse().ok()?, digest: digest.to_owned() })
    }

    pub(crate) fn require_still_true(&self, client: &Client, store: &Store) -> Result<()> {
        let now = Self::take(client, store, self.name.clone())?;
        if now == *self { Ok(()) } else { Err(Error::ChangedSince(now.name)) }
    }

    fn take(client: &Client, store: &Store, name: SkillName) -> Result<Self> {
        let revision = store.skill(&name)?.state.in_force();
        let files = Checkout::survey(&client.profile, store, &name)?.tree.id();
        Ok(Self::of(name, revision, files))
    }

    fn of(name: SkillName, revision: Option<RevisionId>, files: TreeId) -> Self {
        Self { name, digest: blake3::hash(format!("{revision:?} {files}").as_bytes()).to_string() }
    }
}

impl fmt::Display for Observation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.name, self.digest)
    }
}
