use std::io;
use std::path::PathBuf;

use anyy_library::{DayEdge, Export, Exported, GitExport, SigningKey, Until, some_of};
use indicatif::HumanBytes;

use super::git_export;
use crate::commands::Ran;
use crate::context::Context;
use crate::failure::Failure;
use crate::output::style::{CAUTION, FAINT, PLAIN, STRONG};
use crate::output::{Terminal, Text, phrases};

#[derive(clap::Args)]
#[command(after_help = "\
The same history always gives the same bytes. Give the auditor the head's ID to keep: \
`audit verify --extends ID` later proves that nothing before it was rewritten.

Example:
  anyy audit export -o audit.zip --sign ~/.ssh/id_ed25519
  anyy audit export -o january.zip --at 2027-01-31
  anyy audit export -o backup.zip --with-snapshots
  anyy audit export -o team.git --format git")]
pub(crate) struct Arguments {
    /// Where to write it
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// End the history at this time, or at the operation with this ID or short ID; a date means its end
    #[arg(long, value_name = "TIME")]
    at: Option<String>,
    /// Include hand edits that were only ever set aside, as a backup should
    #[arg(long)]
    with_snapshots: bool,
    /// Also write FILE.sig, a signature by this SSH private key
    #[arg(long, value_name = "KEY")]
    sign: Option<PathBuf>,
    /// What to write
    #[arg(long, value_enum, default_value_t = Format::Zip)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One file, for an auditor or a backup
    Zip,
    /// A bare repository with a commit for each operation, for a team; a second run adds to it
    Git,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let time = |text: &str| context.time(text, DayEdge::End);
        let until = self.at.as_deref().map(|text| Until::parse(text, time)).transpose()?;
        match self.format {
            Format::Zip => self.zip(until, context, terminal),
            Format::Git if self.with_snapshots || self.sign.is_some() => {
                let message = "a Git export holds no snapshots, and is not signed";
                let hint = "leave out `--with-snapshots` and `--sign`, or leave out `--format git`";
                Err(Failure::misuse(message, hint))
            }
            Format::Git => {
                git_export::run(GitExport { output: self.output, until }, context, terminal)
            }
        }
    }

    fn zip(self, until: Option<Until>, context: &Context, terminal: &mut Terminal) -> Ran {
        let send = |passphrase| {
            let sign = self.sign.clone().map(|path| SigningKey { path, passphrase });
            let (output, with_snapshots) = (self.output.clone(), self.with_snapshots);
            context.client.send(Export { output, until: until.clone(), with_snapshots, sign })
        };
        let exported = match send(None) {
            Err(error) if error.code() == "needs_passphrase" && terminal.can_ask() => {
                send(Some(ask_passphrase()?))
            }
            other => other,
        };
        Ok(terminal.show(exported?, |terminal, exported| self.print(terminal, exported)))
    }

    fn print(&self, terminal: &mut Terminal, exported: Exported) {
        let operations = phrases::count(exported.operations, "operation");
        let summary = Text::plain(format!("Exported {operations} to ")).and(STRONG, exported.file);
        terminal.line(summary.and(FAINT, format!(" ({})", HumanBytes(exported.bytes))));
        terminal.line(Text::plain("Head: ").and(CAUTION, exported.head));
        if let Some(signature) = exported.signature {
            terminal.line(Text::plain("Signature: ").and(STRONG, signature));
        }
        if !exported.purged.is_empty() {
            terminal
                .line(Text::plain("Purged, and so absent: ").and(PLAIN, some_of(&exported.purged)));
        }
        if !exported.withheld.is_empty() {
            let what = some_of(&exported.withheld);
            terminal.line(Text::plain("Withheld, since only snapshots hold it: ").and(PLAIN, what));
            if !self.with_snapshots {
                terminal.hint("for a backup, add `--with-snapshots`");
            }
        }
        terminal.notices(&exported.notices);
    }
}

fn ask_passphrase() -> io::Result<String> {
    let terminal = console::Term::stderr();
    terminal.write_str("Passphrase for the key: ")?;
    terminal.read_secure_line()
}
