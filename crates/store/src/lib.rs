//! The store: immutable objects and a hash-chained history in one append-only log, and an
//! index that is a function of that log. `store-format.md` specifies every byte.
//!
//! Depends on `anyy-names` and `anyy-parallel` alone. It knows no ZIP and no YAML, never prints,
//! and never reads the environment or the clock.

mod batch;
pub mod disk;
mod error;
mod history;
mod index;
mod lock;
mod log;
mod loss;
mod objects;
mod repair;
mod replay;
mod rewrite;
mod set_aside;
mod store;
mod survey;

pub use batch::{Batch, Encoded};
pub use error::StoreError;
pub use history::{
    Action, Actor, BlobId, Change, Channel, Commit, Difference, Kind, Need, Needs, Operation,
    OperationId, Origin, RequestId, Revision, RevisionId, SkillState, TextError, Time, Tree,
    TreeEntry, TreeId,
};
pub use index::Ref;
pub use lock::{Ownership, ReadLock};
pub use log::object::Effort;
pub use objects::Objects;
pub use rewrite::Rewrite;
pub use set_aside::SetAside;
pub use store::Store;
pub use survey::{Damage, Gap, GapKind, Held, Loss, Lost, Spare, Survey, Use};
