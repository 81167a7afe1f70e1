use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;

use anyy_library::Refusal;
use parking_lot::Mutex;

use super::Ran;
use crate::context::Context;
use crate::failure::Exit;
use crate::output::Terminal;

#[derive(clap::Args)]
#[command(after_help = "\
An agent starts this itself, and speaks to it on standard input and output. It gets each skill as \
a prompt and as resources, and the tool skill_manage, whose every change is a revision.

Example:
  claude mcp add --scope user anyy -- anyy mcp
  codex mcp add anyy -- anyy mcp
  pi mcp add anyy --exposure direct -- anyy mcp")]
pub(crate) struct Arguments {
    /// Leave out skill_manage
    #[arg(long)]
    read_only: bool,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        // Standard output is the protocol's alone, so even a failure goes to standard error.
        terminal.json = false;
        if io::stdin().is_terminal() {
            terminal.hint("this waits for an MCP client; Ctrl-D ends it, and `--help` says more");
        }
        // The server looks at the profile again and again, and would meet the same damage each time.
        let (stderr, told) = (terminal.stderr(), Mutex::new(HashSet::new()));
        let client = context.client.clone().on_notice(move |notice| {
            if told.lock().insert(notice.message.clone()) {
                stderr.notice(&notice.message);
            }
        });
        let serve = || {
            // Copies, since the terminal holds standard output's lock.
            let input = io::stdin().as_fd().try_clone_to_owned()?;
            let output = io::stdout().as_fd().try_clone_to_owned()?;
            anyy_mcp::serve(client, self.read_only, input, output)
        };
        serve().map_err(Refusal::from)?;
        Ok(Exit::Done)
    }
}
