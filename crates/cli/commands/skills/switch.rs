//! `enable`, `disable`, `protect` and `unprotect`.

use anyy_library::{SetEnabled, SetProtected};

use crate::commands::{Ran, Reason};
use crate::context::Context;
use crate::output::{Terminal, outcome};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The skill
    name: String,
    #[command(flatten)]
    reason: Reason,
}

impl Arguments {
    pub(super) fn enable(self, enabled: bool, context: &Context, terminal: &mut Terminal) -> Ran {
        let request = SetEnabled { name: self.name, enabled, message: self.reason.message };
        Ok(outcome::show(terminal, context.client.send(request)?))
    }

    pub(super) fn protect(
        self,
        protected: bool,
        context: &Context,
        terminal: &mut Terminal,
    ) -> Ran {
        let request = SetProtected { name: self.name, protected, message: self.reason.message };
        Ok(outcome::show(terminal, context.client.send(request)?))
    }
}
