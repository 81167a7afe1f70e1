use std::path::{Path, PathBuf};

use anyy_store::{Actor, RequestId, Time};
use serde::{Deserialize, Serialize};

use crate::Observation;

/// Who is asking, and from where.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Caller {
    pub actor: Actor,
    /// Where relative paths start.
    #[serde(with = "crate::rpc::paths")]
    pub folder: PathBuf,
    /// What `~` stands for.
    #[serde(with = "crate::rpc::paths")]
    pub home: Option<PathBuf>,
    /// The permissions that are withheld from the files that it makes.
    pub umask: Option<u32>,
    /// With an ID, a change that is sent again returns its first outcome and is not repeated.
    pub request: Option<RequestId>,
    /// The time to record instead of the system clock's.
    pub clock: Option<Time>,
    /// A change is refused unless this is still true, so that it is the one that was previewed.
    /// A purge and an import do not look at it: they have confirmations of their own.
    pub expects: Option<Observation>,
}

impl Caller {
    /// One with no home, umask, request ID, clock or expectation.
    pub fn new(actor: Actor, folder: PathBuf) -> Self {
        Self { actor, folder, home: None, umask: None, request: None, clock: None, expects: None }
    }

    /// What `path` means, if it begins with a `~` that no shell has seen.
    pub fn expand_home(&self, path: &Path) -> Option<PathBuf> {
        Some(self.home.as_ref()?.join(path.strip_prefix("~").ok()?))
    }
}
