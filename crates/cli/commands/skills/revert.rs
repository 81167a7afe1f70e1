use anyy_library::Revert;

use crate::commands::{Ran, Reason};
use crate::context::Context;
use crate::output::{Terminal, outcome};

#[derive(clap::Args)]
#[command(after_help = "\
It makes a new revision, and saves any hand edits as one of their own first. If the same lines have \
changed again since, it names their files and changes nothing.

Example:
  anyy skills revert meeting-notes v2")]
pub(crate) struct Arguments {
    /// The skill
    name: String,
    /// The revision to take back: v3, an ID or its start, current, or @TIME
    #[arg(value_name = "REV")]
    revision: String,
    #[command(flatten)]
    reason: Reason,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let revision = context.rev(&self.revision)?;
        let request = Revert { name: self.name, revision, message: self.reason.message };
        Ok(outcome::show(terminal, context.client.send(request)?))
    }
}
