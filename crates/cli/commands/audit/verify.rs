use std::path::PathBuf;

use anyy_library::{Signers, Verified, Verify};
use jiff::tz::TimeZone;

use crate::commands::Ran;
use crate::context::Context;
use crate::output::style::{ADDED, CAUTION, FAINT, PLAIN, STRONG};
use crate::output::{Terminal, Text, phrases};

#[derive(clap::Args)]
#[command(after_help = "\
It needs no profile. Alone it proves that the export is whole and agrees with itself, which a \
history that was made up afresh also does: --extends shows that an earlier head is unaltered, \
and --signers who vouches for it.

Example:
  anyy audit verify audit.zip
  anyy audit verify audit.zip --extends \"$(cat last-head.txt)\" --signers allowed_signers")]
pub(crate) struct Arguments {
    /// The export
    file: PathBuf,
    /// Require that this earlier head is part of its history
    #[arg(long, value_name = "OPERATION_ID")]
    extends: Option<String>,
    /// Require a signature beside it, by a key in this SSH "allowed signers" file
    #[arg(long, value_name = "FILE")]
    signers: Option<PathBuf>,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let offset = || TimeZone::system().to_offset(context.client.now().timestamp());
        let signers = self.signers.map(|path| Signers { path, offset_seconds: offset().seconds() });
        let file = Text::of(STRONG, self.file.display());
        let request = Verify { file: self.file, extends: self.extends, signers };
        let verified = context.client.send(request)?;
        Ok(terminal.show(verified, |terminal, verified| print(terminal, file, verified)))
    }
}

fn print(terminal: &mut Terminal, file: Text, verified: Verified) {
    let counts = format!(
        ": {}, {}, {} installed",
        phrases::count(verified.operations, "operation"),
        phrases::count(verified.revisions, "revision"),
        phrases::count(verified.skills, "skill"),
    );
    terminal.line(Text::of(ADDED, "Verified ").then(file).and(PLAIN, counts));
    let time = format!(" ({})", phrases::time(verified.time));
    terminal.line(Text::plain("Head: ").and(CAUTION, verified.head).and(FAINT, time));
    if let Some(position) = verified.extends {
        let later = phrases::count(verified.operations - position, "operation");
        terminal.line(Text::plain(format!("Extends the earlier head by {later}")));
    }
    if let Some(signer) = verified.signer {
        let key = format!(" ({})", signer.key);
        terminal.line(Text::plain("Signed by ").and(STRONG, signer.principals).and(FAINT, key));
    }
    for (label, list) in [("Purged", verified.purged), ("Withheld", verified.withheld)] {
        for absent in list {
            let id = format!(" ({})", absent.blob.short());
            terminal.line(Text::plain(format!("{label}: {absent}")).and(FAINT, id));
        }
    }
    terminal.notices(&verified.notices);
}
