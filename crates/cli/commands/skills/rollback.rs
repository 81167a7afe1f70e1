use anyy_library::Rollback;

use crate::commands::{Now, Ran, Reason};
use crate::context::Context;
use crate::output::Terminal;

#[derive(clap::Args)]
#[command(after_help = "\
Without --revision it goes to the current revision's parent, so repeating it walks back. \
Later revisions stay in history, and hand edits are saved there first.

Example:
  anyy skills rollback meeting-notes
  anyy skills rollback --revision v3 meeting-notes
  anyy skills rollback --revision current meeting-notes    (only set hand edits aside)")]
pub(crate) struct Arguments {
    /// The skill
    name: String,
    /// The revision: v3, an ID or its start, current, or @TIME
    #[arg(short, long, value_name = "REV")]
    revision: Option<String>,
    #[command(flatten)]
    reason: Reason,
    #[command(flatten)]
    now: Now,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let revision = self.revision.map(|text| context.rev(&text)).transpose()?;
        let request = Rollback { name: self.name, revision, message: self.reason.message };
        self.now.show(context, terminal, context.client.send(request)?)
    }
}
