//! `docs/commands.md` and the man pages, both made from the definitions that `--help` prints.

mod man;
mod markdown;

use std::path::PathBuf;

use clap::{Command, CommandFactory};

use super::Ran;
use crate::output::Terminal;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Write a man page for each command into this folder
    #[arg(long, value_name = "DIR")]
    man: Option<PathBuf>,
}

impl Arguments {
    pub(super) fn run(self, terminal: &mut Terminal) -> Ran {
        let mut root = crate::Arguments::command().disable_help_subcommand(true);
        // Arguments are otherwise built only for the command that is run.
        root.build();
        let commands = with_descendants(&root);
        if let Some(folder) = self.man {
            man::write_pages(&commands, &folder)?;
            return Ok(terminal.show(serde_json::json!({ "pages": commands.len() }), |_, _| ()));
        }
        let page = markdown::page(&commands);
        let answer = serde_json::json!({ "markdown": page });
        Ok(terminal.show(answer, |terminal, _| terminal.bytes(page.as_bytes())))
    }
}

fn with_descendants(command: &Command) -> Vec<&Command> {
    std::iter::once(command).chain(children(command).flat_map(with_descendants)).collect()
}

fn children(command: &Command) -> impl Iterator<Item = &Command> {
    command.get_subcommands().filter(|it| !it.is_hide_set())
}

/// A paragraph of the text that follows a command's options.
enum Note {
    Prose(String),
    Example(Vec<String>),
}

fn notes(command: &Command) -> Vec<Note> {
    let text = command.get_after_long_help().or(command.get_after_help());
    let text = text.map(ToString::to_string).unwrap_or_default();
    let note = |paragraph: &str| match paragraph.strip_prefix("Example:\n") {
        Some(lines) => Note::Example(lines.lines().map(|it| it.trim().to_owned()).collect()),
        None => Note::Prose(paragraph.to_owned()),
    };
    text.split_terminator("\n\n").map(note).collect()
}
