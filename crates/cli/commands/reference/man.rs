use std::io;
use std::path::Path;

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::{Note, notes};

pub(super) fn write_pages(commands: &[&Command], folder: &Path) -> io::Result<()> {
    fs_err::create_dir_all(folder)?;
    for &command in commands {
        // clap_mangen would run the lines of an example together.
        let man = Man::new(command.clone().after_help(None).after_long_help(None))
            // An empty date is left out, and the source then takes its place.
            .date(" ")
            .source(concat!("anyy ", env!("CARGO_PKG_VERSION")));
        let mut page = vec![];
        man.render(&mut page)?;
        closing_sections(command).to_writer(&mut page)?;
        fs_err::write(folder.join(man.get_filename()), page)?;
    }
    Ok(())
}

fn closing_sections(command: &Command) -> Roff {
    let (mut roff, mut section) = (Roff::new(), "");
    for note in notes(command) {
        let heading = if matches!(note, Note::Prose(_)) { "NOTES" } else { "EXAMPLES" };
        if std::mem::replace(&mut section, heading) == heading {
            roff.control("PP", []);
        } else {
            roff.control("SH", [heading]);
        }
        match note {
            Note::Prose(text) => roff.text([roman(text)]),
            Note::Example(lines) => {
                roff.control("nf", []).text([roman(lines.join("\n"))]).control("fi", [])
            }
        };
    }
    roff
}
