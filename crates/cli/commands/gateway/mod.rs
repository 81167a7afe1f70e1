mod run;
pub(super) mod start;
pub(super) mod status;
mod stop;

use clap::Subcommand;

use super::Ran;
use crate::context::Context;
use crate::output::Terminal;

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Own the profile and serve it, until Ctrl-C
    Run(run::Arguments),
    /// Run the Gateway in the background
    Start(start::Arguments),
    /// Stop the Gateway, once it has finished the change in hand
    #[command(after_help = "Example:\n  anyy gateway stop")]
    Stop,
    /// Show whether a Gateway is running, and where
    #[command(
        after_help = "With --json, it also gives the Dashboard's token.\n\nExample:\n  anyy gateway status"
    )]
    Status,
}

// What `run` and `start` take. A doc comment would become their help.
#[derive(clap::Args)]
struct Port {
    /// The Dashboard's port on 127.0.0.1; 0 picks a free one [default: 2699, or a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
}

impl Command {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        match self {
            Self::Run(arguments) => arguments.run(context, terminal),
            Self::Start(arguments) => arguments.run(context, terminal),
            Self::Stop => stop::run(context, terminal),
            Self::Status => status::run(context, terminal),
        }
    }
}
