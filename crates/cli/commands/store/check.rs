use anyy_library::{Check, Checked, Fault, SetAside};
use indicatif::HumanBytes;

use crate::commands::Ran;
use crate::context::Context;
use crate::failure::Exit;
use crate::output::style::{ACCENT, ADDED, FAINT, PLAIN, REMOVED};
use crate::output::{Terminal, Text, phrases};

#[derive(clap::Args)]
#[command(after_help = "\
Exits with 1 if it finds a fault. It changes no history.

Example:\n  anyy store check")]
pub(crate) struct Arguments {}

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let checked = context.client.send(Check)?;
        let exit = exit(&checked);
        terminal.show(checked, |terminal, checked| print(terminal, &checked));
        Ok(exit)
    }
}

pub(super) fn exit(checked: &Checked) -> Exit {
    if checked.faults.is_empty() { Exit::Done } else { Exit::Refused }
}

pub(super) fn print(terminal: &mut Terminal, checked: &Checked) {
    for fault in &checked.faults {
        print_fault(terminal, fault);
    }
    for file in &checked.set_aside {
        let what = match SetAside::of(file) {
            Some(SetAside::Tail) => "the torn tail of an interrupted change",
            Some(SetAside::Lost) => "the last operation of a log that was then cut short",
            Some(SetAside::Damage) => "damaged bytes that a repair took out of the log",
            None => "something that anyy did not put there",
        };
        terminal.line(
            Text::of(FAINT, "set aside: ").and(PLAIN, format!("{what}, in {}", file.display())),
        );
    }
    let absent = [(checked.purged, "purged"), (checked.withheld, "withheld or lost")].into_iter();
    let absent =
        absent.filter(|(count, _)| *count > 0).map(|(count, why)| format!(", {count} {why}"));
    let summary = Text::plain(format!(
        "Checked {}, {} and {} ({}{}): ",
        phrases::count(checked.operations, "operation"),
        phrases::count(checked.revisions, "revision"),
        phrases::count(checked.objects, "object"),
        HumanBytes(checked.bytes),
        absent.collect::<String>(),
    ));
    terminal.line(match checked.faults.len() {
        0 => summary.and(ADDED, "no faults"),
        count => summary.and(REMOVED, phrases::count(count, "fault")),
    });
}

fn print_fault(terminal: &mut Terminal, fault: &Fault) {
    terminal.line(Text::of(REMOVED.bold(), "fault: ").and(PLAIN, &fault.message));
    for revisions in super::revisions(&fault.affects) {
        terminal.line(Text::of(FAINT, "  affects ").then(revisions));
    }
    let cure = terminal.stderr().for_this_profile(&fault.cure);
    terminal.line(Text::of(FAINT, "  cure    ").and(ACCENT, cure));
}
