//! One file for each command: its arguments, its request, and how its answer is printed.
//!
//! Only the command that is run has its arguments built, so each summary stands in its group's list.

mod audit;
mod chat;
pub(crate) mod completions;
mod dashboard;
mod gateway;
mod mcp;
mod reference;
mod skills;
mod store;
pub(crate) mod tips;

use anyy_library::Outcome;
use clap::{Args, Subcommand};

use crate::context::Context;
use crate::failure::{Exit, Failure};
use crate::output::{Terminal, outcome};

type Ran = Result<Exit, Failure>;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Install, read, change and roll back skills
    #[command(subcommand, after_help = "Example:\n  anyy skills install ./meeting-notes.zip")]
    Skills(skills::Command),
    /// See who changed what, and when
    #[command(subcommand, after_help = "Example:\n  anyy audit log --since \"3 days ago\"")]
    Audit(audit::Command),
    /// Check, repair and measure the store, or erase a leaked key from it
    #[command(subcommand, after_help = "Example:\n  anyy store check")]
    Store(store::Command),
    /// Keep the library resident, for the Dashboard and for conversations
    #[command(subcommand, after_help = "Example:\n  anyy gateway start")]
    Gateway(gateway::Command),
    /// Talk to a model that uses your skills, and improves them
    Chat(chat::Arguments),
    /// Open the library in a browser
    Dashboard(dashboard::Arguments),
    /// Serve the skills to an agent, over MCP
    Mcp(mcp::Arguments),
    Completions(completions::Arguments),
    /// Print the command reference as Markdown, or write it as man pages
    #[command(hide = true)]
    Reference(reference::Arguments),
}

// What every command that makes a change takes. A doc comment would become their help.
#[derive(Args)]
struct Reason {
    /// Say why, for the history
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
}

// What install, rollback and uninstall take.
#[derive(Args)]
struct Now {
    /// Exit 3 unless a Gateway has reloaded its catalog
    #[arg(long)]
    now: bool,
}

impl Now {
    fn show(&self, context: &Context, terminal: &mut Terminal, mut outcome: Outcome) -> Ran {
        if self.now {
            context.client.reload_now(&mut outcome);
        }
        Ok(outcome::show(terminal, outcome))
    }
}

impl Command {
    pub(crate) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        match self {
            Self::Skills(command) => command.run(context, terminal),
            Self::Audit(command) => command.run(context, terminal),
            Self::Chat(arguments) => arguments.run(context, terminal),
            Self::Completions(arguments) => arguments.run(terminal),
            Self::Dashboard(arguments) => arguments.run(context, terminal),
            Self::Gateway(command) => command.run(context, terminal),
            Self::Mcp(arguments) => arguments.run(context, terminal),
            Self::Reference(arguments) => arguments.run(terminal),
            Self::Store(command) => command.run(context, terminal),
        }
    }
}
