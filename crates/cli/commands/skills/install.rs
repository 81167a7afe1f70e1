use std::path::PathBuf;

use anyy_library::Install;

use crate::commands::{Now, Ran, Reason};
use crate::context::Context;
use crate::failure::Failure;
use crate::output::Terminal;

#[derive(clap::Args)]
#[command(after_help = "\
Each ZIP holds one skill. Several are installed as one operation: all of them, or none. \
Installing runs nothing, and never enables a skill that you have disabled. A replacement says \
which hosts, scripts, credentials, hooks and allowed tools are new.

Example:
  anyy skills install ./meeting-notes.zip
  anyy skills install --force -m \"shorter summaries\" ./meeting-notes.zip")]
pub(crate) struct Arguments {
    /// The packages; a .skill file is a ZIP too
    #[arg(value_name = "ZIP", required_unless_present = "all")]
    packages: Vec<PathBuf>,
    /// Replace a skill that is already there; it stays in history, hand edits included
    #[arg(short, long)]
    force: bool,
    /// Say what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Other skill managers have this, so it gets an answer of its own.
    #[arg(long, hide = true)]
    all: bool,
    #[command(flatten)]
    reason: Reason,
    #[command(flatten)]
    now: Now,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let Self { packages, force, dry_run, all, reason, mut now } = self;
        now.now &= !dry_run;
        if all {
            return Err(Failure::new(
                "all_unsupported",
                "`--all` is not supported, since a package holds exactly one skill",
                "name each package, as in `anyy skills install packages/*.zip`",
            ));
        }
        let request = Install { packages, force, dry_run, message: reason.message };
        now.show(context, terminal, context.client.send(request)?)
    }
}
