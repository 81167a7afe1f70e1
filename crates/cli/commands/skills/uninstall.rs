use anyy_library::Uninstall;

use crate::commands::{Now, Ran, Reason};
use crate::context::Context;
use crate::output::Terminal;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  anyy skills uninstall meeting-notes
  anyy skills rollback meeting-notes    (brings it back)")]
pub(crate) struct Arguments {
    /// The skill
    name: String,
    #[command(flatten)]
    reason: Reason,
    #[command(flatten)]
    now: Now,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let request = Uninstall { name: self.name, message: self.reason.message };
        self.now.show(context, terminal, context.client.send(request)?)
    }
}
