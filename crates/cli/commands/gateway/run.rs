use jiff::tz::TimeZone;

use super::{Port, status};
use crate::commands::Ran;
use crate::context::Context;
use crate::failure::Exit;
use crate::output::Terminal;

#[derive(clap::Args)]
#[command(after_help = "\
While it runs, every command goes through it, and the catalog is read again only after a change \
or `anyy skills reload`.

Example:
  anyy gateway run
  anyy gateway run --port 0")]
pub(crate) struct Arguments {
    #[command(flatten)]
    port: Port,
    /// For `start`: leaves the terminal's session, so as to outlive it.
    #[arg(long, hide = true)]
    detach: bool,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        if self.detach {
            let _ = rustix::process::setsid();
        }
        anyy_gateway::run(&context.client, self.port.port, TimeZone::system, |status| {
            terminal.show(status, status::print);
            terminal.flush();
        })?;
        Ok(Exit::Done)
    }
}
