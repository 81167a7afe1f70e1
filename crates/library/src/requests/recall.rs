use anyy_store::OperationId;
use serde::{Deserialize, Serialize};

use crate::{Client, Outcome, Request, Result};

/// Says what an operation did, if it is in the log.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recall {
    pub operation: OperationId,
}

impl Request for Recall {
    type Response = Option<Outcome>;

    fn serve(self, client: &Client) -> Result<Option<Outcome>> {
        client.read(|store| {
            store.position(self.operation)?.map(|it| Outcome::recorded(store, it)).transpose()
        })
    }
}
