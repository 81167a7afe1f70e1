use anyy_library::Connection;
use serde_json::json;

use crate::commands::Ran;
use crate::context::Context;
use crate::output::{Terminal, Text};

pub(super) fn run(context: &Context, terminal: &mut Terminal) -> Ran {
    let gateway = Connection::open(context.client.profile())?;
    let pid = gateway.as_ref().map(|it| it.greeting.pid);
    gateway.map(Connection::stop).transpose()?;
    Ok(terminal.show(json!({ "running": false, "stopped": pid }), |terminal, _| {
        terminal.line(Text::plain(match pid {
            Some(pid) => format!("Stopped the Gateway (process {pid})"),
            None => "No Gateway is running".into(),
        }));
    }))
}
