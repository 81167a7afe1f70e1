//! A profile's skills, and everything that can be asked of them.
//!
//! Each action is one serialisable [`Request`] with one response, sent through a [`Client`].
//! Depends on `anyy-package` and `anyy-store`. It is synchronous, and neither prints nor reads
//! the environment.

mod audit;
mod catalog;
mod change;
mod checkout;
mod client;
mod config;
mod discovery;
mod entry;
mod error;
mod git;
mod line_diff;
mod links;
mod lockfile;
mod manage;
mod news;
mod notice;
mod packing;
mod parallel;
pub mod phrases;
mod profile;
mod requests;
mod resident;
mod rpc;
mod select;
mod source;
mod sync;
mod upkeep;
mod when;

pub use anyy_names::{SkillName, SkillPath};
pub use anyy_package::{
    FileFacts, Finding, FindingKind, Findings, hidden_runs, readable, split_frontmatter,
};
pub use anyy_store::{
    Action, Actor, BlobId, Channel, Kind, OperationId, Origin, RequestId, RevisionId, Time,
    TreeEntry, TreeId, disk,
};
pub use audit::{Absent, AuditError, Signer, SigningKey, Until};
pub use change::{ChangeView, Effect, Outcome, Reload, Undo};
pub use checkout::local::is_env_file;
pub use client::{Caller, Client, Progress, Request};
pub use config::{ChatSettings, ReviewSettings};
pub use discovery::DiscoveryError;
pub use error::{Error, Refusal};
pub use git::GitError;
pub use line_diff::{Hunk, Line, Sign};
pub use links::Agent;
pub use lockfile::{LOCK_HEADER, LockError, Locked};
pub use manage::{ManageAction, ManageArguments, ManageError};
pub use notice::{Notice, some_of};
pub use packing::PackError;
pub use profile::Profile;
pub use requests::*;
pub use resident::Resident;
pub use rpc::{Answered, Connection, GatewayError, Greeting, Socket};
pub use select::{Label, Rev};
pub use sync::SyncError;
pub use upkeep::{Affected, Erasure, Fault, FaultKind, UpkeepError, Version};
pub use when::{DayEdge, parse_time};

pub type Result<T, E = Error> = std::result::Result<T, E>;
