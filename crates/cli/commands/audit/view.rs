use std::path::PathBuf;

use anyy_library::{Error, Rev, ViewExport};

use crate::commands::Ran;
use crate::commands::skills::view::show;
use crate::context::Context;
use crate::output::Terminal;

#[derive(clap::Args)]
#[command(after_help = "\
It verifies the export first, and needs no profile. Piped or redirected, the output is exactly the \
file's bytes.

Example:
  anyy audit view audit.zip meeting-notes
  anyy audit view audit.zip meeting-notes template.md --revision v1")]
pub(crate) struct Arguments {
    /// The export
    file: PathBuf,
    /// The skill
    #[arg(value_name = "NAME")]
    skill: String,
    /// A file in the skill [default: SKILL.md]
    file_path: Option<String>,
    /// The revision's number, such as v3 [default: the one in force at the export's end]
    #[arg(short = 'r', long = "revision", value_parser = number)]
    number: Option<u64>,
}

fn number(text: &str) -> Result<u64, &'static str> {
    match Rev::parse(text, |time| Err(Error::BadTime(time.into()))) {
        Ok(Rev::Number(number)) => Ok(number),
        _ if let Ok(number) = text.trim().parse() => Ok(number),
        _ => Err("give a number such as v3; the export's REPORT.txt lists them"),
    }
}

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let Self { file, skill, file_path, number } = self;
        let lists_files = terminal.json || file_path.is_none();
        let request = ViewExport { file, name: skill, path: file_path, number };
        let mut viewed = context.client.send(request)?;
        viewed.files.retain(|_| lists_files);
        Ok(show(terminal, viewed))
    }
}
