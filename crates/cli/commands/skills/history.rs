use anyy_library::{History, Label, Move, RevisionView, Timeline, TimelineEntry};

use crate::commands::Ran;
use crate::context::Context;
use crate::output::style::{ADDED, FAINT, PLAIN};
use crate::output::{Terminal, Text, diff, graph, phrases};

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  anyy skills history meeting-notes
  anyy skills history meeting-notes template.md -n 3 --patch")]
pub(crate) struct Arguments {
    /// The skill
    name: String,
    /// Only the revisions that changed this file
    file_path: Option<String>,
    /// Only the newest COUNT revisions
    #[arg(short = 'n', long, value_name = "COUNT")]
    count: Option<usize>,
    /// Also show what each revision changed
    #[arg(short, long)]
    patch: bool,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let is_filtered = self.file_path.is_some();
        let Self { name, file_path: path, count: limit, patch } = self;
        let mark_words = terminal.in_colour;
        let request = History { name, path, limit, max_moves: None, patch, mark_words };
        let timeline = context.client.send(request)?;
        Ok(terminal.show(timeline, |terminal, timeline| print(terminal, &timeline, is_filtered)))
    }
}

fn print(terminal: &mut Terminal, timeline: &Timeline, is_filtered: bool) {
    for row in timeline.rows(!is_filtered) {
        let below = Text::of(FAINT, graph::margin(&row));
        let revision = match row.entry {
            TimelineEntry::Revision(revision) => revision,
            TimelineEntry::Move(step) => {
                print_move(terminal, &below, step);
                continue;
            }
        };
        let node = graph::node(&row, if revision.current { "● " } else { "○ " });
        let (what, how) = headline(revision);
        print_in_two(terminal, Text::plain(node).then(what), &below, how);
        print_message(terminal, &below, revision.message.as_deref());
        diff::print(
            terminal,
            &below.clone().and(PLAIN, "  "),
            revision.patch.as_deref().unwrap_or_default(),
        );
        if let Some(join) = graph::join(&row) {
            terminal.line(Text::of(FAINT, join));
        }
    }
}

/// One line if the terminal has room for it.
fn print_in_two(terminal: &mut Terminal, first: Text, margin: &Text, second: Text) {
    if terminal.width.is_none_or(|width| first.width() + second.width() < width) {
        terminal.line(first.and(PLAIN, ' ').then(second));
    } else {
        terminal.fitted_line(first);
        terminal.fitted_line(margin.clone().and(PLAIN, "  ").then(second));
    }
}

/// Which revision it is, and how it came about.
fn headline(revision: &RevisionView) -> (Text, Text) {
    let how = phrases::making(revision);
    let label = phrases::label(Label { id: revision.id, number: revision.number });
    let state = Text::of(ADDED.bold(), if revision.current { "current, " } else { "" });
    (label.and(FAINT, format!(" {}", phrases::time(revision.time))), state.and(PLAIN, how))
}

fn print_move(terminal: &mut Terminal, margin: &Text, step: &Move) {
    let what = margin.clone().and(FAINT, "· ").then(phrases::change(&step.change)).and(FAINT, ',');
    let context = format!("{}, by {}", phrases::time(step.time), phrases::actor(&step.actor));
    print_in_two(terminal, what, margin, Text::of(FAINT, context));
    print_message(terminal, margin, step.message.as_deref());
}

fn print_message(terminal: &mut Terminal, margin: &Text, message: Option<&str>) {
    for line in message.unwrap_or_default().lines() {
        terminal.line(margin.clone().and(PLAIN.italic(), format!("  {line}")));
    }
}
