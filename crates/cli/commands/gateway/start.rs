use std::io::{self, BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use anyy_gateway::Status;
use anyy_library::Refusal;
use serde::Deserialize;

use super::{Port, status};
use crate::commands::Ran;
use crate::context::Context;
use crate::failure::Failure;
use crate::output::Terminal;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  anyy gateway start\n  anyy gateway start --port 8080")]
pub(crate) struct Arguments {
    #[command(flatten)]
    port: Port,
}

/// What `gateway run --json` prints.
#[derive(Deserialize)]
#[serde(untagged)]
enum FirstWord {
    Failed { error: Refusal },
    Ready(Status),
}

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let status = in_background(context, terminal, self.port.port)?;
        Ok(terminal.show(status, status::print))
    }
}

/// Starts a Gateway that outlives this command, and waits until it takes requests.
pub(crate) fn in_background(
    context: &Context,
    terminal: &Terminal,
    port: Option<u16>,
) -> Result<Status, Failure> {
    let (notices, last_line) = spawn(context, port)?;
    for notice in notices {
        terminal.stderr().notice(notice.trim_start_matches("note: "));
    }
    match serde_json::from_str(&last_line) {
        Ok(FirstWord::Ready(status)) => Ok(status),
        Ok(FirstWord::Failed { error }) => Err(error.into()),
        Err(_) => Err(Failure::new(
            "gateway_lost",
            "the Gateway ended as it started",
            "`anyy gateway run` shows why",
        )),
    }
}

/// Returns what the Gateway said before its line of JSON, and that line.
fn spawn(context: &Context, port: Option<u16>) -> io::Result<(Vec<String>, String)> {
    let profile = context.client.profile();
    let (output, into) = io::pipe()?;
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["--json", "gateway", "run", "--detach"]);
    command.args(port.map(|port| format!("--port={port}")));
    // The working folder may be deleted or unmounted long before the Gateway stops.
    command.env("ANYY_HOME", profile.home()).env("ANYY_PROFILE", profile.name()).current_dir("/");
    command.stdin(Stdio::null()).stdout(into.try_clone()?).stderr(into).spawn()?;
    drop(command);

    let mut notices = vec![];
    for line in BufReader::new(output.take(1 << 20)).lines() {
        match line? {
            line if line.starts_with('{') => return Ok((notices, line)),
            line => notices.push(line),
        }
    }
    Ok((notices, String::new()))
}
