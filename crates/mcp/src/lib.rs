//! A profile's skills, served over MCP: the `skill_manage` tool, each skill as a prompt, and the
//! skills extension.
//!
//! Depends on `anyy-library`. Each request goes through its `Client`, so nothing is locked in
//! between. It neither prints nor reads the environment.

mod page;
mod prompts;
mod resources;
mod server;
mod tool;
mod uri;
mod watch;

use std::io;
use std::os::fd::OwnedFd;
use std::time::Duration;

use anyy_library::{Client, Refusal};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio::fs::File;
use tokio::io::AsyncReadExt;
use tokio_util::io::InspectReader;
use tokio_util::sync::CancellationToken;

use server::Server;

/// A read that is waiting for input cannot be cancelled.
const LAST_WAIT: Duration = Duration::from_secs(1);

/// Why the server stopped before its client did.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the MCP server cannot run: {0}")]
    Io(#[from] io::Error),
    #[error("the MCP client's first message was refused: {}", describe(.0))]
    Opening(Box<ServerInitializeError>),
}

/// The library's own words for this case are a dump of the whole message.
fn describe(cause: &ServerInitializeError) -> String {
    match cause {
        ServerInitializeError::ExpectedInitializeRequest(_) => "it does not open a session".into(),
        _ => cause.to_string(),
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let hint = "have an MCP client start `anyy mcp`; `anyy mcp --help` shows how".into();
        Self { code: "mcp_failed".into(), message: error.to_string(), hint }
    }
}

/// Serves one client, until `input` ends and all of it is answered. With `read_only` there is no
/// tool.
pub fn serve(
    client: Client,
    read_only: bool,
    input: OwnedFd,
    output: OwnedFd,
) -> Result<(), Error> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let served = runtime.block_on(async {
        let (hung_up, in_hand) = (CancellationToken::new(), tokio::sync::watch::Sender::new(()));
        let server = Server::new(client, read_only, hung_up.clone(), in_hand.clone());
        // rmcp drops what is unanswered five seconds after the end of input, so it is shown that
        // end only once the work is done.
        let ((end, held_open), asked_last) = (tokio::io::duplex(1), hung_up.clone());
        tokio::spawn(async move {
            asked_last.cancelled().await;
            in_hand.closed().await;
            drop(held_open);
        });
        let input = InspectReader::new(File::from_std(input.into()), move |bytes| {
            if bytes.is_empty() {
                hung_up.cancel();
            }
        });
        match server.serve((input.chain(end), File::from_std(output.into()))).await {
            Ok(running) => {
                running.waiting().await.map(drop).map_err(|it| io::Error::from(it).into())
            }
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(Error::Opening(error.into())),
        }
    });
    runtime.shutdown_timeout(LAST_WAIT);
    served
}
