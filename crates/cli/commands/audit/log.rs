use anyy_library::{AuditLog, DayEdge, OperationView};
use anyy_session::Trail;

use crate::commands::Ran;
use crate::context::Context;
use crate::output::style::{CAUTION, FAINT, PLAIN, STRONG};
use crate::output::{Terminal, Text, phrases, table};

#[derive(clap::Args)]
#[command(after_help = "\
A TIME is RFC 3339, a local date and time, a date, or a span such as \"3 days ago\".

Example:
  anyy audit log
  anyy audit log meeting-notes --since 2027-01-01 --until \"3 days ago\"
  anyy audit log --conversation last")]
pub(crate) struct Arguments {
    /// Only the changes to this skill
    name: Option<String>,
    /// Only from this time on; a date means its start
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Only up to this time; a date means its end
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// Only this conversation's and its reviews', with the skills that they had and read
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
    /// Only the newest COUNT operations
    #[arg(short = 'n', long, value_name = "COUNT")]
    count: Option<usize>,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let request = AuditLog {
            name: self.name,
            since: self.since.map(|text| context.time(&text, DayEdge::Start)).transpose()?,
            until: self.until.map(|text| context.time(&text, DayEdge::End)).transpose()?,
            from: None,
            limit: self.count,
        };
        if let Some(id) = self.conversation {
            return Ok(terminal.show(
                Trail::of(&context.client, &id, request)?,
                |terminal, trail| {
                    super::conversation::print(terminal, &trail);
                    print(terminal, &trail.operations);
                },
            ));
        }
        let log = context.client.send(request)?;
        Ok(terminal.show(log, |terminal, log| print(terminal, &log.operations)))
    }
}

fn print(terminal: &mut Terminal, operations: &[OperationView]) {
    if operations.is_empty() {
        return terminal.line(Text::plain("No operations"));
    }
    let headings = ["ID", "TIME", "BY", "CHANGE"];
    table::print(terminal, headings, operations.iter().flat_map(rows).collect());
}

/// One row for each change, and one for the message.
fn rows(operation: &OperationView) -> impl Iterator<Item = [Text; 4]> {
    let mut first = Some([
        Text::of(CAUTION, operation.id.short()),
        Text::of(FAINT, phrases::time(operation.time)),
        Text::prose(PLAIN, &phrases::actor(&operation.actor)),
    ]);
    let changes = operation.changes.iter();
    let changes =
        changes.map(|it| Text::of(STRONG, &it.name).and(PLAIN, ' ').then(phrases::change(it)));
    let message = operation.message.as_deref().map(|message| Text::prose(PLAIN.italic(), message));
    changes.chain(message).map(move |text| {
        let [id, time, actor] = first.take().unwrap_or_default();
        [id, time, actor, text]
    })
}
