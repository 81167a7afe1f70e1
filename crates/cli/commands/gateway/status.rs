use anyy_gateway::Status;

use crate::commands::Ran;
use crate::context::Context;
use crate::output::style::{ACCENT, FAINT};
use crate::output::{Terminal, Text};

pub(super) fn run(context: &Context, terminal: &mut Terminal) -> Ran {
    Ok(terminal.show(Status::of(context.client.profile())?, print))
}

pub(super) fn print(terminal: &mut Terminal, status: Status) {
    let (Some(pid), Some(url)) = (status.pid, status.url) else {
        terminal.line(Text::plain("No Gateway is running"));
        return terminal.hint("`anyy gateway start` starts one");
    };
    let running = Text::plain("The Gateway is running at ").and(ACCENT, url);
    terminal.line(running.and(FAINT, format!(" (process {pid})")));
    terminal.hint("`anyy dashboard` opens the Dashboard, signed in");
}
