use anyy_gateway::Status;

use crate::commands::Ran;
use crate::context::Context;
use crate::failure::Failure;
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
    if status.token.is_some() {
        terminal.hint("`anyy dashboard` opens the Dashboard, signed in");
    } else {
        let Failure { message, hint, .. } = no_token();
        terminal.stderr().notice(&message);
        terminal.hint(&hint);
    }
}

pub(crate) fn no_token() -> Failure {
    Failure::new(
        "no_token",
        "the Gateway's token file was deleted, so no browser can be signed in",
        "run `anyy gateway stop`; `anyy dashboard` then starts a Gateway with a new token",
    )
}
