use anyy_library::ReloadCatalog;

use crate::commands::Ran;
use crate::context::Context;
use crate::output::{Terminal, Text, phrases};

#[derive(clap::Args)]
#[command(after_help = "\
A Gateway reloads by itself after each change that anyy makes. This is for hand edits, new \
folders and config.toml. It makes no revision, and leaves alone what a waiting message or review \
was already given.

Example:
  anyy skills reload")]
pub(crate) struct Arguments;

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        Ok(terminal.show(context.client.send(ReloadCatalog)?, |terminal, reloaded| {
            let skills = phrases::count(reloaded.skills, "skill");
            terminal.line(Text::plain(format!("Reloaded the catalog: {skills}")));
            terminal.notices(&reloaded.notices);
        }))
    }
}
