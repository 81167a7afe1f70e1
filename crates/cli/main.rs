//! The `anyy` command: arguments in, text or JSON out. The work is done by `anyy-library`, and
//! this is the only code that reads the environment or prints.

mod commands;
mod context;
mod failure;
mod output;

use std::process::ExitCode;

use clap::Parser;

use commands::Command;
use context::Context;
use failure::Failure;
use output::Terminal;

/// A versioned library for agent skills: nothing is lost, and any past state comes back exactly
#[derive(Parser)]
#[command(
    name = "anyy",
    version,
    after_help = "\
Example:
  anyy skills install ./meeting-notes.zip
  anyy skills history meeting-notes
  anyy skills rollback meeting-notes

Profiles are kept in $ANYY_HOME, by default ~/.anyy."
)]
struct Arguments {
    /// The profile to use [default: $ANYY_PROFILE, or "default"]
    #[arg(long, global = true, value_name = "NAME", help_heading = "Global options")]
    profile: Option<String>,
    /// Print one JSON object instead of text
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    commands::completions::answer_shell();
    let Arguments { profile, json, command } = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) if error.use_stderr() && std::env::args_os().any(|it| it == "--json") => {
            return Terminal::new(true, None).finish(Err(Failure::usage(&error)));
        }
        Err(error) => commands::tips::improve(error).exit(),
    };
    let mut terminal = Terminal::new(json, profile.as_deref());
    let result = Context::new(profile, &terminal).and_then(|mut context| {
        if matches!(&command, Command::Store(command) if command.tells_of_damage()) {
            context = context.without_notice("damaged_log", &terminal);
        }
        command.run(&context, &mut terminal)
    });
    terminal.finish(result)
}
