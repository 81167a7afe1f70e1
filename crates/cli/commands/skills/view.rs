use anyy_library::{Content, View, Viewed};

use crate::commands::Ran;
use crate::context::Context;
use crate::failure::Exit;
use crate::output::style::FAINT;
use crate::output::{Terminal, Text, phrases};

/// More files than this would push the text off the screen.
const MAX_FILES_SHOWN: usize = 12;

#[derive(clap::Args)]
#[command(after_help = "\
Piped or redirected, the output is exactly the file's bytes.

Example:
  anyy skills view ./meeting-notes.zip    (read it before you install it)
  anyy skills view meeting-notes template.md --revision v1 > old-template.md")]
pub(crate) struct Arguments {
    /// A skill, or a package
    #[arg(value_name = "NAME|ZIP")]
    target: String,
    /// A file in the skill [default: SKILL.md]
    file_path: Option<String>,
    /// Show it as it was in this revision: v3, an ID or its start, current, or @TIME
    #[arg(short, long, value_name = "REV")]
    revision: Option<String>,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let is_piped = terminal.width.is_none();
        let request = View {
            list_files: terminal.json || (!is_piped && self.file_path.is_none()),
            target: self.target,
            path: self.file_path,
            revision: self.revision.map(|text| context.rev(&text)).transpose()?,
        };
        Ok(show(terminal, context.client.send(request)?))
    }
}

pub(crate) fn show(terminal: &mut Terminal, viewed: Viewed) -> Exit {
    terminal.show(viewed, |terminal, viewed| match terminal.width {
        None => terminal.bytes(&viewed.content.into_bytes()),
        Some(_) => print(terminal, viewed),
    })
}

fn print(terminal: &mut Terminal, Viewed { path, content, mut files, .. }: Viewed) {
    let Content::Text(text) = content else {
        let size = phrases::count(content.into_bytes().len(), "byte");
        return terminal
            .hint(&format!("{path} is not text ({size}); redirect the output to get it"));
    };
    for line in text.trim_start_matches('\u{feff}').lines() {
        terminal.line(Text::plain(line));
    }
    files.retain(|file| *file != path);
    if !files.is_empty() {
        terminal.line(Text::default());
        terminal.line(Text::of(
            FAINT,
            format!("{} in this skill:", phrases::count(files.len(), "other file")),
        ));
        for file in files.iter().take(MAX_FILES_SHOWN) {
            terminal.line(Text::of(FAINT, format!("  {file}")));
        }
        if files.len() > MAX_FILES_SHOWN {
            terminal.line(Text::of(FAINT, "  … (`--json` lists them all)"));
        }
    }
}
