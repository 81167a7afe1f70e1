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
mod policy;
mod refused;
mod routes;
mod upload;
mod visit;

use std::io;
use std::sync::Arc;

use anyy_library::Client;
use jiff::tz::TimeZone;
use tokio::sync::{Semaphore, watch};
use tokio_util::sync::CancellationToken;

pub(crate) use self::connections::serve;
use self::guard::Guard;
use crate::token::Token;

/// How many requests are worked on at once. That bounds the memory which they take.
const WORKERS: u32 = 8;

/// What every route needs.
pub(crate) struct Site {
    /// Its requests block, and are served on the thread that sends them.
    client: Client,
    guard: Guard,
    /// Differs after every change and reload, so that a page can tell whether it is behind.
    edition: watch::Receiver<i64>,
    zone: fn() -> TimeZone,
    workers: Arc<Semaphore>,
    stop: CancellationToken,
}

impl Site {
    pub(crate) fn new(
        client: Client,
        token: Token,
        port: u16,
        edition: watch::Receiver<i64>,
        zone: fn() -> TimeZone,
        stop: CancellationToken,
    ) -> io::Result<Arc<Self>> {
        let (guard, workers) = (Guard::new(token, port)?, Semaphore::new(WORKERS as usize).into());
        Ok(Arc::new(Self { client, guard, edition, zone, workers, stop }))
    }
}
