mod conversation;
mod export;
mod git_export;
mod import;
mod log;
mod verify;
mod view;

use clap::Subcommand;

use super::Ran;
use crate::context::Context;
use crate::output::Terminal;

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// List every change to this profile, newest first
    Log(log::Arguments),
    /// Write this profile's history as one file that anyone can verify
    Export(export::Arguments),
    /// Check every hash of an export, its chain, its completeness and its report
    Verify(verify::Arguments),
    /// Show a skill's SKILL.md, or another of its files, as an export has it
    View(view::Arguments),
    /// Restore an export into an empty profile, or into one whose history it extends
    Import(import::Arguments),
}

impl Command {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        match self {
            Self::Log(arguments) => arguments.run(context, terminal),
            Self::Export(arguments) => arguments.run(context, terminal),
            Self::Import(arguments) => arguments.run(context, terminal),
            Self::Verify(arguments) => arguments.run(context, terminal),
            Self::View(arguments) => arguments.run(context, terminal),
        }
    }
}
