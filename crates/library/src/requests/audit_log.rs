use anyy_store::{Actor, OperationId, Time};
use serde::{Deserialize, Serialize};

use crate::{ChangeView, Client, Request, Result, select};

/// Lists operations: who changed what, when and why.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct AuditLog {
    /// Only the operations that name this skill, each with only its changes.
    pub name: Option<String>,
    /// Both ends are included.
    pub since: Option<Time>,
    pub until: Option<Time>,
    /// Starts at this operation, to go on where an earlier answer ended.
    pub from: Option<OperationId>,
    pub limit: Option<usize>,
}

/// The answer to [`AuditLog`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Operations {
    /// Newest first.
    pub operations: Vec<OperationView>,
}

/// One entry of the log.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OperationView {
    pub id: OperationId,
    pub parent: Option<OperationId>,
    pub time: Time,
    pub actor: Actor,
    pub message: Option<String>,
    pub changes: Vec<ChangeView>,
}

impl Request for AuditLog {
    type Response = Operations;

    fn serve(self, client: &Client) -> Result<Operations> {
        client.read(|store| {
            let name = self.name.as_ref().map(|name| select::known_name(client, store, name));
            let name = name.transpose()?;
            let positions = match &name {
                Some(name) => store.positions_of_skill(name)?,
                None => (1..=store.operation_count()?).collect(),
            };
            let newest = match self.from {
                Some(id) => store.position(id)?.unwrap_or_default(),
                None => u64::MAX,
            };
            let mut operations = vec![];
            for position in positions.into_iter().rev().filter(|&it| it <= newest) {
                if self.limit.is_some_and(|limit| operations.len() >= limit) {
                    break;
                }
                let (id, operation) = store.operation(position)?;
                let time = operation.time;
                if self.since.is_some_and(|it| time < it) || self.until.is_some_and(|it| time > it)
                {
                    continue;
                }
                let changes = operation.changes.iter();
                let changes =
                    changes.filter(|it| name.as_ref().is_none_or(|name| it.name == *name));
                let changes =
                    changes.map(|it| ChangeView::stored(store, it)).collect::<Result<_>>()?;
                let (parent, actor, message) =
                    (operation.parent, operation.actor, operation.message);
                operations.push(OperationView { id, parent, time, actor, message, changes });
            }
            Ok(Operations { operations })
        })
    }
}
