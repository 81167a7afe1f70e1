//! The library in a browser.

use anyy_library::Client;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::token::Token;

/// What every route needs.
pub(crate) struct Dashboard {
    /// Its requests block, and are served on the thread that sends them.
    pub(crate) client: Client,
    pub(crate) token: Token,
    /// Marked after every change and reload.
    pub(crate) changes: watch::Receiver<()>,
}

/// Serves until `stop`.
pub(crate) async fn serve(listener: TcpListener, dashboard: Dashboard, stop: CancellationToken) {
    let Dashboard { client, token, changes } = dashboard;
    stop.cancelled().await;
    drop((listener, client, token, changes));
}
