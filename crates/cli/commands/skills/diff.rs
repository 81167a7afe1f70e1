use std::path::Path;

use anyy_library::{DayEdge, Diff, Error, Rev, Side};

use crate::commands::Ran;
use crate::context::Context;
use crate::output::{Terminal, Text, diff};

#[derive(clap::Args)]
#[command(after_help = "\
Each side is a revision (v3, an ID or its start, current, or @TIME), a ZIP, or `disk` for the \
skill's folder with its hand edits.

Example:
  anyy skills diff meeting-notes                      (your hand edits)
  anyy skills diff meeting-notes v1 v3 --stat
  anyy skills diff meeting-notes current ./new.zip    (what an update would change)")]
pub(crate) struct Arguments {
    /// The skill
    name: String,
    /// The old side [default: current]
    from: Option<String>,
    /// The new side [default: disk]
    to: Option<String>,
    /// Only count the changed lines in each file
    #[arg(long)]
    stat: bool,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let request = Diff {
            name: self.name,
            from: self.from.map_or(Ok(Side::Revision(Rev::Current)), |text| side(context, text))?,
            to: self.to.map_or(Ok(Side::Disk), |text| side(context, text))?,
            mark_words: terminal.in_colour && !self.stat,
            path: None,
            max_lines: None,
        };
        Ok(terminal.show(context.client.send(request)?, |terminal, diffed| {
            if diffed.files.is_empty() {
                terminal
                    .stderr()
                    .notice(&format!("{} and {} have the same files", diffed.from, diffed.to));
            } else if self.stat {
                diff::print_stat(terminal, &diffed.files);
            } else {
                diff::print(terminal, &Text::default(), &diffed.files);
            }
        }))
    }
}

fn side(context: &Context, text: String) -> Result<Side, Error> {
    let is_range = text.split_once("..").is_some_and(|(from, _)| context.rev(from).is_ok());
    let is_path = text.contains(['.', '/']) && !is_range;
    match Side::parse(&text, |time| context.time(time, DayEdge::End)) {
        Err(Error::BadRev(_)) if is_path || Path::new(&text).exists() => {
            Ok(Side::Package(text.into()))
        }
        side => side,
    }
}
