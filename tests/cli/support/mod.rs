//! A throwaway profile, packages built in code, and the real binary to run on them.

pub(crate) mod damage;
pub(crate) mod format_1;
mod gateway;
mod git;
mod home;
mod interrupted;
mod mcp;
mod package;
mod run;
mod sharing;

pub(crate) use gateway::Gateway;
pub(crate) use home::{Files, TestHome, files_in};
pub(crate) use interrupted::Interrupted;
pub(crate) use mcp::{ERAS, Era, Mcp};
pub(crate) use package::{PackageBuilder, noise, skill_md, write_skill};
pub(crate) use run::{Run, notice_codes};
