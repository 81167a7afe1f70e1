//! A profile's skills, and everything that can be asked of them.
//!
//! Each action is one serialisable [`Request`] with one response, sent through a [`Client`].
//! Depends on `anyy-package` and `anyy-store`. It is synchronous, and neither prints nor reads
//! the environment.
//!
//! # Using it
//!
//! A [`Profile`] says where the skills are, and a [`Caller`] says who is asking. The `anyy` command
//! keeps its profiles in `~/.anyy`. A program may share one with it: the client goes through the
//! Gateway if one is running, and otherwise locks the profile for each request.
//!
//! ```
//! use anyy_library::{Actor, Caller, Channel, Client, Profile};
//! use anyy_library::{History, Install, Pack, Rollback, View};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let folder = tempfile::tempdir()?;
//! let profile = Profile::new(&folder.path().join("anyy"), "default")?;
//! let actor = Actor { user: "ci".into(), host: "box".into(), channel: Channel::Cli, via: None };
//! // Relative paths in requests start at the caller's folder.
//! let client = Client::new(profile, Caller::new(actor, folder.path().into()));
//!
//! // Pack and install two versions of a skill.
//! fs_err::create_dir(folder.path().join("notes"))?;
//! for body in ["Be brief.", "Be thorough."] {
//!     let text = format!("---\nname: notes\ndescription: Takes notes\n---\n{body}");
//!     fs_err::write(folder.path().join("notes/SKILL.md"), text)?;
//!     let (targets, packages) = (vec!["./notes".into()], vec!["notes.zip".into()]);
//!     client.send(Pack { targets, output: "notes.zip".into(), revision: None })?;
//!     client.send(Install { packages, force: true, ..Install::default() })?;
//! }
//!
//! // Go back to the first. The second stays in the history.
//! let rollback = Rollback { name: "notes".into(), ..Rollback::default() };
//! client.send(rollback.clone())?;
//! let viewed = client.send(View { target: "notes".into(), ..View::default() })?;
//! assert!(viewed.content.into_bytes().ends_with(b"Be brief."));
//! let history = client.send(History { name: "notes".into(), ..History::default() })?;
//! assert_eq!(history.revisions.len(), 2);
//!
//! // A refusal has a stable code.
//! assert_eq!(client.send(rollback).unwrap_err().code(), "no_previous_revision");
//! # Ok(())
//! # }
//! ```
//!
//! | To | Send |
//! |---|---|
//! | Look | [`List`], [`View`], [`Inspect`], [`Status`], [`Diff`], [`History`], [`Catalog`] |
//! | Change | [`Install`], [`Rollback`], [`Revert`], [`Uninstall`], [`Save`], [`SetEnabled`], [`SetProtected`] |
//! | Prove | [`AuditLog`], [`ListAt`], [`Export`], [`Verify`], [`ViewExport`], [`Import`] |
//! | Share | [`Pack`], [`Link`], [`Lock`], [`SyncToLock`], [`GitExport`] |
//! | Maintain | [`Check`], [`Repair`], [`Stats`], [`Purge`] |
//!
//! A change answers with an [`Outcome`], which holds its notices. News of the profile itself goes
//! to [`Client::on_notice`]. An [`Error`] has a [code](Error::code) to match on and a
//! [hint](Error::hint) to show. Every call blocks, so keep it off an async runtime's own threads.

mod audit;
mod cache;
mod catalog;
mod change;
mod checkout;
mod client;
mod config;
mod discovery;
mod entry;
mod error;
mod git;
mod lanes;
mod line_diff;
mod line_merge;
mod links;
mod lockfile;
mod manage;
mod news;
mod notice;
mod output;
mod packing;
mod paths;
pub mod phrases;
mod profile;
mod requests;
mod resident;
mod rpc;
mod select;
mod source;
mod stamp;
mod sync;
mod upkeep;
mod when;

pub use anyy_names::{ENTRY_FILE, SkillName, SkillPath};
pub use anyy_package::{
    FileFacts, Finding, FindingKind, Findings, hidden_runs, readable, split_frontmatter,
};
use anyy_parallel as parallel;
pub use anyy_store::{
    Action, Actor, BlobId, Channel, Kind, OperationId, Origin, RequestId, RevisionId, SetAside,
    Time, TreeEntry, TreeId, disk,
};
pub use audit::{Absent, AuditError, Signer, SigningKey, Until};
pub use change::{ChangeView, Effect, Outcome, Reload, Undo};
pub use checkout::local::is_env_file;
pub use client::{Caller, Client, Progress, Request};
pub use config::{ChatSettings, ReviewSettings};
pub use discovery::DiscoveryError;
pub use entry::EntryProblem;
pub use error::{Error, Refusal};
pub use git::GitError;
pub use lanes::{TimelineEntry, TimelineRow};
pub use line_diff::{Hunk, Line, Sign};
pub use links::Agent;
pub use lockfile::{LOCK_HEADER, LineFault, LockError, Locked};
pub use manage::{ManageAction, ManageArguments, ManageError};
pub use notice::Notice;
pub use packing::PackError;
pub use phrases::some_of;
pub use profile::Profile;
pub use requests::*;
pub use resident::Resident;
pub use rpc::{Answered, Connection, GatewayError, Greeting, Socket};
pub use select::{Label, Rev};
pub use sync::SyncError;
pub use upkeep::{Affected, Erasure, Fault, FaultKind, UpkeepError, Version};
pub use when::{DayEdge, parse_time};

/// What a request gives.
pub type Result<T, E = Error> = std::result::Result<T, E>;
