//! The library in a browser, and over HTTP for scripts.
//!
//! A request passes `connections` and `guard`, and `routes` hands it to a plain function on a
//! thread of its own. That sends the library's requests, and answers with JSON or with markup.

mod api;
mod assets;
mod body;
mod connections;
mod events;
mod guard;
mod markup;
mod pages;
mod refused;
mod routes;
mod upload;
mod visit;

use std::sync::Arc;

use anyy_library::Client;
use jiff::tz::TimeZone;
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, watch};
use tokio_util::sync::CancellationToken;

use self::guard::Guard;
use crate::token::Token;

/// How many requests are worked on at once. That bounds the memory which they take.
const WORKERS: u32 = 8;

/// What every route needs.
pub(crate) struct Dashboard {
    /// Its requests block, and are served on the thread that sends them.
    pub(crate) client: Client,
    pub(crate) token: Token,
    /// Marked after every change and reload.
    pub(crate) changes: watch::Receiver<()>,
    pub(crate) zone: fn() -> TimeZone,
}

struct Site {
    client: Client,
    guard: Guard,
    /// Differs after every change, so that a page can tell whether it is behind.
    edition: watch::Receiver<i64>,
    zone: fn() -> TimeZone,
    workers: Arc<Semaphore>,
    stop: CancellationToken,
}

/// Serves until `stop`.
pub(crate) async fn serve(listener: TcpListener, dashboard: Dashboard, stop: CancellationToken) {
    let Dashboard { client, token, changes, zone } = dashboard;
    let Ok(guard) = listener.local_addr().and_then(|it| Guard::new(token, it.port())) else {
        return stop.cancel();
    };
    let (edition, workers) = (events::editions(changes), Semaphore::new(WORKERS as usize).into());
    let site = Site { client, guard, edition, zone, workers, stop };
    connections::serve(listener, site.into()).await;
}
