//! A Gateway's life, from taking the profile to letting it go.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use anyy_library::{Client, Greeting, Resident, Socket};
use jiff::tz::TimeZone;
use tokio::signal::unix::signal;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use crate::dashboard::{self, Site};
use crate::token::Token;
use crate::{Error, Status, ending_signals, rpc};

/// Tried first, so that a bookmark keeps working. If it is taken, any free port will do.
const USUAL_PORT: u16 = 2699;
/// How long requests that only read may go on after a stop. A change is always waited for.
const GRACE: Duration = Duration::from_secs(10);
const BETWEEN_LOOKS: Duration = Duration::from_secs(1);

/// Owns the client's profile and serves it, until a signal or a caller says to stop, or the
/// profile is moved or deleted. `on_ready` is called once requests are being taken. Pages show
/// times in the `zone` of the moment.
pub fn run(
    client: &Client,
    port: Option<u16>,
    zone: fn() -> TimeZone,
    on_ready: impl FnOnce(Status),
) -> Result<(), Error> {
    // From the clock, so that a later Gateway repeats no number.
    let (counter, edition) = watch::channel(jiff::Timestamp::now().as_microsecond());
    let resident = Resident::open(client, move || counter.send_modify(|it| *it += 1))?;
    // Requests run on threads of their own, so the connections need only one.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (waiting, callers_waiting) = mpsc::unbounded_channel();
    let served = runtime.block_on(async {
        let stop = CancellationToken::new();
        for kind in ending_signals() {
            let (mut signal, stop) = (signal(kind)?, stop.clone());
            tokio::spawn(async move { signal.recv().await.inspect(|()| stop.cancel()) });
        }
        let web = listen(port)?;
        let (socket, local) = Socket::bind(client.profile())?;
        web.set_nonblocking(true)?;
        local.set_nonblocking(true)?;
        let web = tokio::net::TcpListener::from_std(web)?;
        let local = tokio::net::UnixListener::from_std(local)?;

        let (token, address) = (Token::issue(client.profile())?, web.local_addr()?);
        let greeting = Greeting::new(format!("http://{address}"));
        let status = Status::running(greeting.clone(), Some(&token));
        let client = resident.client(client.caller().clone());
        let site = Site::new(client, token, address.port(), edition, zone, stop.clone())?;
        on_ready(status);
        tokio::join!(
            rpc::serve(local, resident.clone(), greeting, stop.clone(), waiting),
            dashboard::serve(web, site),
            stop_if_unreachable(&resident, socket, &stop),
        );
        Ok(())
    });
    runtime.shutdown_timeout(GRACE);
    resident.close();
    // In this order, so that whoever waits finds the profile free.
    drop((resident, callers_waiting));
    served
}

fn listen(port: Option<u16>) -> Result<TcpListener, Error> {
    let bind = |port| {
        TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|cause| Error::Port { port, cause })
    };
    port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind)
}

/// A Gateway that nobody can reach would only keep everybody out of the profile.
async fn stop_if_unreachable(resident: &Arc<Resident>, socket: Socket, stop: &CancellationToken) {
    while resident.is_in_place() && socket.exists() && !stop.is_cancelled() {
        stop.run_until_cancelled(tokio::time::sleep(BETWEEN_LOOKS)).await;
    }
    stop.cancel();
    if resident.is_in_place() {
        socket.remove();
    }
}
