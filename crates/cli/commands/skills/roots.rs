use std::path::PathBuf;

use anyy_library::{Root, RootList, Roots};

use crate::commands::Ran;
use crate::context::Context;
use crate::failure::Exit;
use crate::output::style::{CAUTION, PLAIN, STRONG};
use crate::output::{Terminal, Text, phrases, table};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Offer the skills below a folder, without installing or ever changing them
    #[command(after_help = "Example:\n  anyy skills roots add ~/team/skills")]
    Add {
        /// A folder that has skills below it, at any depth
        dir: PathBuf,
    },
    /// Stop looking in a folder; its files stay as they are
    #[command(after_help = "Example:\n  anyy skills roots remove ~/team/skills")]
    Remove {
        /// One of the folders that `roots list` shows
        dir: PathBuf,
    },
    /// Show the external roots, in order of precedence
    #[command(after_help = "Example:\n  anyy skills roots list")]
    List,
}

impl Command {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let request = match self {
            Self::Add { dir } => Roots::Add(dir),
            Self::Remove { dir } => Roots::Remove(dir),
            Self::List => Roots::List,
        };
        let list = context.client.send(request.clone())?;
        terminal.has_changed = list.changed.is_some();
        let exit = if list.unfinished { Exit::Unfinished } else { Exit::Done };
        terminal.show(list, |terminal, RootList { roots, changed, notices, .. }| {
            match (request, changed) {
                (Roots::List, _) if roots.is_empty() => {
                    terminal.line(Text::plain("No external roots"));
                    terminal.hint("add one with `anyy skills roots add DIR`");
                }
                (Roots::List, _) => {
                    table::print(terminal, ["SKILLS", "ROOT"], roots.iter().map(row).collect());
                }
                (Roots::Add(_), Some(root)) => {
                    let skills = phrases::count(roots.last().map_or(0, |it| it.skills), "skill");
                    let line = Text::plain("Added ").and(STRONG, root);
                    terminal.line(line.and(PLAIN, format!(", with {skills}")));
                }
                (Roots::Add(dir), None) => {
                    terminal.line(Text::of(STRONG, dir.display()).and(PLAIN, " is already a root"));
                }
                (Roots::Remove(_), root) => {
                    terminal.line(Text::plain("Removed ").and(STRONG, root.unwrap_or_default()));
                }
            }
            terminal.notices(&notices);
        });
        Ok(exit)
    }
}

fn row(root: &Root) -> [Text; 2] {
    let skills = if root.exists { Text::plain(root.skills) } else { Text::of(CAUTION, "missing") };
    [skills, Text::plain(&root.path)]
}
