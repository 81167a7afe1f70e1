use std::path::PathBuf;

use anyy_store::OperationId;
use serde::{Deserialize, Serialize};

use crate::{Client, Notice, Request, Result, Until, audit, git, parallel};

/// Writes the history as a bare Git repository, or adds to one that it wrote before.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GitExport {
    #[serde(with = "crate::rpc::paths")]
    pub output: PathBuf,
    pub until: Option<Until>,
}

/// The answer to [`GitExport`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GitExported {
    pub file: String,
    /// The last operation, and its commit.
    pub head: OperationId,
    pub commit: String,
    pub operations: u64,
    /// How many of the commits are new.
    pub added: u64,
    pub notices: Vec<Notice>,
}

impl Request for GitExport {
    type Response = GitExported;

    fn serve(self, client: &Client) -> Result<GitExported> {
        client.read(|store| {
            let (head, moment) = audit::head(client, store, self.until.as_ref())?;
            let (exported, edited) = parallel::join(
                true,
                || git::export(client, store, &self.output, head),
                || audit::edited_skills(client, store),
            );
            let mut exported = exported?;
            audit::warn(&mut exported.notices, moment, &edited?)?;
            Ok(exported)
        })
    }
}
