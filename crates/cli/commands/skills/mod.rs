mod catalog;
mod diff;
mod history;
mod inspect;
mod install;
mod link;
mod list;
mod lock;
mod pack;
mod reload;
mod revert;
mod rollback;
mod roots;
mod save;
mod status;
mod switch;
mod sync;
mod trust;
mod uninstall;
pub(super) mod view;

use clap::Subcommand;

use super::Ran;
use crate::context::Context;
use crate::output::Terminal;

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Show every skill: managed, local, external and bundled
    List(list::Arguments),
    /// Show a skill's SKILL.md, or another of its files
    View(view::Arguments),
    /// Show whether a skill would install, and what it says that it does
    Inspect(inspect::Arguments),
    /// Install skills from local ZIP files
    Install(install::Arguments),
    /// Return a skill to an earlier revision, or restore an uninstalled one
    Rollback(rollback::Arguments),
    /// Take back what one revision changed, and keep what came after it
    Revert(revert::Arguments),
    /// Remove a skill, keeping its history, hand edits and local files
    Uninstall(uninstall::Arguments),
    /// Turn a disabled skill on again
    #[command(after_help = "Example:\n  anyy skills enable meeting-notes")]
    Enable(switch::Arguments),
    /// Turn a skill off, and keep it off through any install or rollback
    #[command(after_help = "Example:\n  anyy skills disable meeting-notes -m \"under review\"")]
    Disable(switch::Arguments),
    /// Keep agents from changing a skill through skill_manage
    #[command(after_help = "Example:\n  anyy skills protect meeting-notes")]
    Protect(switch::Arguments),
    /// Let agents change a protected skill again
    #[command(after_help = "Example:\n  anyy skills unprotect meeting-notes")]
    Unprotect(switch::Arguments),
    /// Show a skill's revisions, and the moves between them
    History(history::Arguments),
    /// Compare two states of a skill
    Diff(diff::Arguments),
    /// Show hand edits that no revision holds yet
    Status(status::Arguments),
    /// Record hand edits as a revision
    Save(save::Arguments),
    /// Have the Gateway look at every skill again, hand edits included
    Reload(reload::Arguments),
    /// Print the list of skills that a model is given
    Catalog(catalog::Arguments),
    /// Use the skills in other folders, read-only
    #[command(subcommand, after_help = "Example:\n  anyy skills roots add ~/team/skills")]
    Roots(roots::Command),
    /// Let a model use the skills that come with a project
    Trust(trust::Arguments),
    /// Give another agent this library's skills, and keep them up to date
    Link(link::LinkArguments),
    /// Remove the links that `link` made, and make no more
    Unlink(link::UnlinkArguments),
    /// Make a ZIP package of a folder or a skill
    Pack(pack::Arguments),
    /// Print a lock file: each skill's tree ID, and whether it is enabled, protected or removed
    Lock(lock::Arguments),
    /// Make the skills in a lock file match it exactly, or check that they do
    Sync(sync::Arguments),
}

impl Command {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        match self {
            Self::List(arguments) => arguments.run(context, terminal),
            Self::View(arguments) => arguments.run(context, terminal),
            Self::Inspect(arguments) => arguments.run(context, terminal),
            Self::Pack(arguments) => arguments.run(context, terminal),
            Self::Install(arguments) => arguments.run(context, terminal),
            Self::Rollback(arguments) => arguments.run(context, terminal),
            Self::Revert(arguments) => arguments.run(context, terminal),
            Self::Uninstall(arguments) => arguments.run(context, terminal),
            Self::Enable(arguments) => arguments.enable(true, context, terminal),
            Self::Disable(arguments) => arguments.enable(false, context, terminal),
            Self::Protect(arguments) => arguments.protect(true, context, terminal),
            Self::Unprotect(arguments) => arguments.protect(false, context, terminal),
            Self::Reload(arguments) => arguments.run(context, terminal),
            Self::History(arguments) => arguments.run(context, terminal),
            Self::Diff(arguments) => arguments.run(context, terminal),
            Self::Status(arguments) => arguments.run(context, terminal),
            Self::Save(arguments) => arguments.run(context, terminal),
            Self::Catalog(arguments) => arguments.run(context, terminal),
            Self::Roots(command) => command.run(context, terminal),
            Self::Trust(arguments) => arguments.run(context, terminal),
            Self::Link(arguments) => arguments.run(context, terminal),
            Self::Unlink(arguments) => arguments.run(context, terminal),
            Self::Lock(arguments) => arguments.run(context, terminal),
            Self::Sync(arguments) => arguments.run(context, terminal),
        }
    }
}
