use std::path::PathBuf;

use anyy_library::{Action, Effect, Error, Import, Imported, some_of};

use crate::commands::Ran;
use crate::context::Context;
use crate::output::style::{CAUTION, PLAIN, STRONG};
use crate::output::{Terminal, Text, erasure, outcome, phrases};

#[derive(clap::Args)]
#[command(after_help = "\
It verifies the export first, and records nothing of its own, so the profile then exports to \
the same bytes. It refuses, changing nothing, to replace hand edits or another history.

Example:
  anyy audit import backup.zip
  anyy --profile review audit import audit.zip")]
pub(crate) struct Arguments {
    /// The export
    file: PathBuf,
    /// Do not ask before erasing what the export records as purged
    #[arg(short, long)]
    yes: bool,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let send =
            |allow_purge| context.client.send(Import { file: self.file.clone(), allow_purge });
        let imported = match send(self.yes) {
            Err(error) if error.code() == "needs_confirmation" && agrees(terminal, &error) => {
                send(true)
            }
            other => other,
        }?;
        terminal.has_changed = imported.added + imported.recovered > 0;
        let exit = outcome::exit(&imported.outcome);
        terminal.show(imported, print);
        Ok(exit)
    }
}

fn agrees(terminal: &mut Terminal, warning: &Error) -> bool {
    terminal.can_ask() && {
        terminal.stderr().notice(&warning.to_string());
        terminal.confirm("Erase it?")
    }
}

fn print(terminal: &mut Terminal, imported: Imported) {
    terminal.line(Text::plain(match (imported.added, imported.recovered) {
        (0, 0) => "Nothing to import: this profile already has that history".to_owned(),
        (0, files) => {
            format!("Imported {} that this history lacked", phrases::count(files, "file"))
        }
        (added, _) => format!("Imported {}", phrases::count(added, "operation")),
    }));
    for change in &imported.outcome.changes {
        let name = Text::plain("  ").and(STRONG, &change.name).and(PLAIN, ' ');
        let is_also_off = !change.enabled && change.action != Effect::Did(Action::Disabled);
        let state = if is_also_off { ", disabled" } else { "" };
        terminal.line(name.then(phrases::change(change)).and(PLAIN, state));
    }
    terminal.line(Text::plain("Head: ").and(CAUTION, imported.head));
    if !imported.withheld.is_empty() {
        let withheld = some_of(&imported.withheld);
        terminal.line(Text::plain(format!("Withheld from the export: {withheld}")));
    }
    if !imported.erased.is_empty() {
        terminal.line(Text::plain(format!("Erased: {}", some_of(&imported.erased))));
        erasure::set_aside(&imported.set_aside).for_each(|line| terminal.line(line));
        erasure::not_cleaned(terminal, vec![], &imported.not_cleaned);
    }
    outcome::notices(terminal, &imported.outcome);
}
