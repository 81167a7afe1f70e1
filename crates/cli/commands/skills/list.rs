use anyy_library::{DayEdge, List, ListAt, Listed, Listing, Source};

use crate::commands::Ran;
use crate::context::Context;
use crate::output::style::{CAUTION, FAINT, PLAIN, REMOVED, REVISION, STRONG};
use crate::output::{Terminal, Text, phrases, table};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  anyy skills list\n  anyy skills list --removed\n  anyy skills list --at \"3 days ago\""
)]
pub(crate) struct Arguments {
    /// Show the uninstalled skills instead
    #[arg(long)]
    removed: bool,
    /// Show the managed skills as they stood at this time; a date means its end
    #[arg(long, value_name = "TIME")]
    at: Option<String>,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let Self { removed, at } = self;
        let at = at.map(|text| context.time(&text, DayEdge::End)).transpose()?;
        let listing = match at {
            Some(time) => context.client.send(ListAt { time, removed })?,
            None => context.client.send(List { removed })?,
        };
        Ok(terminal
            .show(listing, |terminal, listing| print(terminal, listing, removed, at.is_some())))
    }
}

fn print(
    terminal: &mut Terminal,
    Listing { skills, notices }: Listing,
    removed: bool,
    is_past: bool,
) {
    if skills.is_empty() {
        let state = if removed { "uninstalled" } else { "installed" };
        let verb = if is_past { "were" } else { "are" };
        terminal.line(Text::plain(format!("No skills {verb} {state}")));
    } else {
        let headings = ["NAME", "SOURCE", "REV", "STATE", "DESCRIPTION"];
        table::print(terminal, headings, skills.iter().map(row).collect());
    }
    terminal.notices(&notices);
    if skills.iter().any(|it| !it.trusted && !it.shadowed) {
        terminal.hint(super::trust::HINT);
    } else if matches!(&skills[..], [only] if only.source == Source::Bundled) {
        terminal.hint("install a skill with `anyy skills install FILE.zip`");
    }
}

fn row(skill: &Listed) -> [Text; 5] {
    let states: Vec<&str> = phrases::states(skill).collect();
    [
        Text::of(if skill.enabled && !skill.shadowed { STRONG } else { FAINT }, &skill.name),
        Text::of(FAINT, phrases::source(skill.source)),
        Text::of(REVISION, skill.number.map(|number| format!("v{number}")).unwrap_or_default()),
        Text::of(CAUTION, states.join(", ")),
        match (&skill.problem, &skill.location) {
            (None, _) => Text::prose(PLAIN, &skill.description),
            (Some(problem), _) if skill.shadowed => Text::prose(FAINT, problem),
            (Some(problem), Some(location)) if skill.source != Source::Managed => {
                Text::prose(REMOVED, problem).and(FAINT, format!(" ({location})"))
            }
            (Some(problem), _) => Text::prose(REMOVED, problem),
        },
    ]
}
