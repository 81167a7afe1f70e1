//! The history as a Git repository: one commit for each operation. `docs/teams.md` specifies the
//! format. The same history must always give the same commit IDs, so none of it may change.

mod commit;
mod error;
mod export;
mod names;
mod pack;
mod repository;
mod trees;

pub(crate) use commit::trees_claimed;
pub use error::GitError;
pub(crate) use export::export;
pub(crate) use names::unescape;
pub(crate) use repository::{Repository, with_cause};

const SHA1: gix_hash::Kind = gix_hash::Kind::Sha1;
