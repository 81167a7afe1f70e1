use anyy_library::SetProtected;

use crate::commands::{Ran, Reason};
use crate::context::Context;
use crate::output::style::{PLAIN, STRONG};
use crate::output::{Terminal, Text, outcome};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The skill
    name: String,
    #[command(flatten)]
    reason: Reason,
}

impl Arguments {
    pub(super) fn run(self, protected: bool, context: &Context, terminal: &mut Terminal) -> Ran {
        let request = SetProtected { name: self.name, protected, message: self.reason.message };
        let outcome = context.client.send(request)?;
        if let ([change], None, false) = (&outcome.changes[..], outcome.operation, terminal.json) {
            let state = if protected { " is already protected" } else { " is not protected" };
            terminal.line(Text::of(STRONG, &change.name).and(PLAIN, state));
            outcome::notices(terminal, &outcome);
            return Ok(outcome::exit(&outcome));
        }
        Ok(outcome::show(terminal, outcome))
    }
}
