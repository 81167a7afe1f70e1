use std::path::PathBuf;

use anyy_store::{OperationId, Store, Survey, disk};
use serde::{Deserialize, Serialize};

use crate::upkeep::{self, fault};
use crate::{Client, Fault, Request, Result};

/// Reads and verifies the whole store.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Check;

/// The answer to [`Check`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Checked {
    pub head: Option<OperationId>,
    pub bytes: u64,
    pub operations: usize,
    pub revisions: usize,
    pub objects: usize,
    /// How many files' contents are absent by design, which is no fault.
    pub purged: usize,
    pub withheld: usize,
    pub faults: Vec<Fault>,
    /// Torn tails, and what a repair found damaged. Neither is a fault.
    pub set_aside: Vec<PathBuf>,
}

impl Request for Check {
    type Response = Checked;

    fn serve(self, client: &Client) -> Result<Checked> {
        client.read(|store| {
            Checked::new(client, store, &store.survey(upkeep::through_log(client, "Checking"))?)
        })
    }
}

impl Checked {
    pub(super) fn new(client: &Client, store: &Store, survey: &Survey) -> Result<Self> {
        let &Survey { bytes, operations, revisions, objects, purged, .. } = survey;
        Ok(Self {
            head: store.head()?,
            bytes,
            operations,
            revisions,
            objects,
            purged,
            withheld: survey.withheld.len(),
            faults: fault::all(&client.profile, store, survey)?,
            set_aside: disk::children(&store.set_aside_folder())?,
        })
    }
}
