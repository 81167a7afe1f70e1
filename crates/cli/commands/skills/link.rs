use std::path::PathBuf;

use anyy_library::{Agent, Link, Linked, Unlink, some_of};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::commands::Ran;
use crate::context::Context;
use crate::failure::{Exit, Failure};
use crate::output::style::{PLAIN, STRONG};
use crate::output::{Terminal, Text, phrases};

#[derive(clap::Args)]
#[command(after_help = "\
Each enabled managed or external skill gets a link in the agent's skills folder. What anyy did \
not make there is never overwritten or removed.

Example:
  anyy skills link claude
  anyy skills link --dir ~/.my-agent/skills --adopt")]
pub(crate) struct LinkArguments {
    #[command(flatten)]
    place: Place,
    /// Move aside each folder whose files equal the installed skill's, and bring its local files,
    /// such as .env, along
    #[arg(long)]
    adopt: bool,
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  anyy skills unlink claude")]
pub(crate) struct UnlinkArguments {
    #[command(flatten)]
    place: Place,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Place {
    /// The agent
    #[arg(value_parser = agents())]
    agent: Option<Agent>,
    /// The skills folder of any other agent
    #[arg(long)]
    dir: Option<PathBuf>,
}

fn agents() -> impl TypedValueParser<Value = Agent> {
    PossibleValuesParser::new(Agent::ALL.map(Agent::name))
        .try_map(|name| Agent::ALL.into_iter().find(|it| it.name() == name).ok_or("no such agent"))
}

impl Place {
    fn folder(self, context: &Context) -> Result<PathBuf, Failure> {
        match self.agent {
            Some(agent) => context.skills_folder(agent),
            None => Ok(self.dir.unwrap_or_default()),
        }
    }
}

impl LinkArguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let request = Link { folder: self.place.folder(context)?, adopt: self.adopt };
        let linked = context.client.send(request)?;
        let skills = phrases::count(linked.skills.len(), "skill");
        let mut lines =
            vec![Text::plain(format!("{skills} linked in ")).and(STRONG, &linked.folder)];
        let blocked = linked.blocked.iter().map(|it| it.name.clone()).collect();
        for (verb, names) in [
            ("added", &linked.added),
            ("adopted", &linked.adopted),
            ("removed", &linked.removed),
            ("blocked", &blocked),
        ] {
            if !names.is_empty() {
                lines.push(Text::plain(format!("  {verb}: ")).and(PLAIN, some_of(names)));
            }
        }
        let found_nothing = self.adopt && linked.skills.is_empty() && linked.blocked.is_empty();
        let exit = show(terminal, linked, lines);
        if found_nothing && !terminal.json {
            terminal.hint(
                "only a skill that is installed is adopted; first run \
                 `anyy skills pack FOLDER/*/ -o packages/` and `anyy skills install packages/*.zip`",
            );
        }
        Ok(exit)
    }
}

impl UnlinkArguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let linked = context.client.send(Unlink { folder: self.place.folder(context)? })?;
        let links = phrases::count(linked.removed.len(), "link");
        let line = Text::plain(format!("Removed {links} from ")).and(STRONG, &linked.folder);
        Ok(show(terminal, linked, vec![line]))
    }
}

fn show(terminal: &mut Terminal, linked: Linked, lines: Vec<Text>) -> Exit {
    let made = [&linked.added, &linked.adopted, &linked.removed];
    terminal.has_changed = made.iter().any(|it| !it.is_empty());
    let exit = if linked.unfinished { Exit::Unfinished } else { Exit::Done };
    terminal.show(linked, |terminal, linked| {
        lines.into_iter().for_each(|line| terminal.line(line));
        let Linked { blocked, notices, .. } = linked;
        let mut notices = phrases::folded(&notices, "moved_aside", |more| {
            format!("{more} more folders were moved to the profile's kept/")
        });
        if blocked.iter().all(|it| it.reason == blocked[0].reason) {
            notices = phrases::folded(&notices, "link_blocked", |more| {
                format!("{more} more are not linked, for the same reason")
            });
        }
        terminal.notices(&notices);
    });
    exit
}
