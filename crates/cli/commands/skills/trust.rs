use std::path::PathBuf;

use anyy_library::{Trust, some_of};

use crate::commands::Ran;
use crate::context::Context;
use crate::output::style::{PLAIN, STRONG};
use crate::output::{Terminal, Text, phrases};

pub(super) const HINT: &str =
    "read this workspace's skills, then let a model use them with `anyy skills trust`";

#[derive(clap::Args)]
#[command(after_help = "\
Those in .agents/skills and .claude/skills are always listed, but enter the catalog only once \
their repository is trusted. That includes the skills that it gains later.

Example:\n  anyy skills trust\n  anyy skills trust ~/src/app --revoke")]
pub(crate) struct Arguments {
    /// Any folder of the repository [default: the working folder]
    dir: Option<PathBuf>,
    /// Take the trust back
    #[arg(long)]
    revoke: bool,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let answer = context.client.send(Trust { folder: self.dir, revoke: self.revoke })?;
        terminal.has_changed = answer.changed;
        Ok(terminal.show(answer, |terminal, answer| {
            let state = match (answer.trusted, answer.changed) {
                (true, true) => " is now trusted",
                (true, false) => " is already trusted",
                (false, true) => " is no longer trusted",
                (false, false) => " was not trusted",
            };
            let mut skills = format!(", with {}", phrases::count(answer.skills.len(), "skill"));
            if !answer.skills.is_empty() {
                skills += &format!(": {}", some_of(&answer.skills));
            }
            terminal.line(Text::of(STRONG, answer.workspace).and(PLAIN, state).and(PLAIN, skills));
        }))
    }
}
