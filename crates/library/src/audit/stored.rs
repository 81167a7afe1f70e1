//! A store, as the source of a history that is held to the rules of an export.

use std::sync::Arc;

use anyy_store::{BlobId, Objects, OperationId, RevisionId, Store, StoreError};

use super::{AuditError, Chain, Fault, Object, Source};
use crate::{Error, Result};

pub(crate) struct Stored<'a> {
    store: &'a Store,
    objects: Objects<'a>,
}

impl<'a> Stored<'a> {
    pub(super) fn new(store: &'a Store) -> Self {
        Self { store, objects: store.objects() }
    }

    /// Whether the store can read an object of any kind with this ID.
    pub(super) fn has(&mut self, id: BlobId) -> bool {
        let (operation, revision) = (OperationId::from_blob(id), RevisionId::from_blob(id));
        // Trees lie among the blobs.
        let kinds = [Object::Operation(operation), Object::Revision(revision), Object::Blob(id)];
        kinds.into_iter().any(|it| self.bytes(it).is_ok())
    }
}

impl Source for Stored<'_> {
    fn bytes(&mut self, object: Object) -> Result<Arc<Vec<u8>>> {
        Ok(match object {
            Object::Operation(id) => {
                let missing = || StoreError::Missing(format!("operation {id}"));
                Arc::new(self.store.operation_text(self.store.position(id)?.ok_or_else(missing)?)?)
            }
            Object::Revision(id) => Arc::new(self.store.revision_text(id)?),
            Object::Tree(id) => self.objects.tree_text(id)?,
            Object::Blob(id) => self.objects.blob(id)?,
        })
    }

    fn reject(&self, fault: Fault) -> Error {
        AuditError::UnsoundHistory(fault).into()
    }
}

/// The rule that the store's history breaks, if any, and for which an export would refuse it.
/// Whatever cannot be read ends the search, and is a fault of another kind.
pub(crate) fn unsoundness(store: &Store) -> Result<Option<String>> {
    let Some(head) = store.head()? else { return Ok(None) };
    match Chain::read(&mut Stored::new(store), head, |_, _| ()) {
        Err(Error::Audit(AuditError::UnsoundHistory(fault))) => Ok(Some(fault.to_string())),
        Err(Error::Store(error)) if error.is_lost() => Ok(None),
        other => other.map(|_| None),
    }
}
