//! Runs the real binary on real folders. One module for each feature, in one program, so that
//! linking stays quick.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod audit;
mod catalog;
mod chat;
mod checkouts;
mod completions;
mod damage;
mod dashboard;
mod discovery;
mod durability;
mod findings;
mod flipped_bytes;
mod format;
mod gateway;
mod git_export;
mod hand_edits;
mod inspect;
mod install;
mod kills;
mod links;
mod local_files;
mod lock;
mod looking;
mod lost_history;
mod manage;
mod manual;
mod mcp;
mod old_stores;
mod pack;
mod purge;
mod rare_errors;
mod recovery;
mod reference;
mod revert;
mod rollback;
mod slips;
mod stats;
mod support;
mod sync;
mod sync_git;
