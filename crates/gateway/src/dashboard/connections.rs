//! Accepting connections, and how long each may take.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::guard::Admitted;
use super::visit::wants_page;
use super::{Site, WORKERS, policy, routes};

/// More wait their turn, so that the Gateway never runs out of descriptors for its store.
const MAX_CONNECTIONS: usize = 128;
/// For a request's head to arrive, and so also for an idle connection.
const HEAD_PATIENCE: Duration = Duration::from_secs(10);
const LINGER: Duration = Duration::from_secs(10);
/// After a stop: for the work in hand, and then for its answers to be sent.
const WORK_GRACE: Duration = Duration::from_secs(10);
const SEND_GRACE: Duration = Duration::from_millis(250);

/// Serves until the site is told to stop.
pub(crate) async fn serve(listener: TcpListener, site: Arc<Site>) {
    let router = routes::router(site.clone());
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            () = site.stop.cancelled() => break,
            Some(_) = connections.join_next() => {}
            accepted = listener.accept(), if connections.len() < MAX_CONNECTIONS => match accepted {
                Ok((stream, _)) => {
                    connections.spawn(converse(stream, router.clone(), site.clone()));
                }
                Err(_) => sleep(Duration::from_millis(20)).await,
            },
        }
    }
    drop(listener);
    let _ = timeout(WORK_GRACE, site.workers.acquire_many(WORKERS)).await;
    let _ = timeout(SEND_GRACE, connections.join_all()).await;
}

async fn converse(mut stream: TcpStream, router: Router, site: Arc<Site>) {
    let stop = &site.stop;
    let _ = stream.set_nodelay(true);
    // Drops a client that has stopped reading its answer.
    #[cfg(target_os = "linux")]
    let _ = rustix::net::sockopt::set_tcp_user_timeout(&stream, 30_000);
    {
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(HEAD_PATIENCE).half_close(true);
        let service = service_fn(|request| answer(&site, &router, request.map(Body::new)));
        let mut connection = pin!(http.serve_connection(TokioIo::new(&mut stream), service));
        match stop.run_until_cancelled(connection.as_mut()).await {
            Some(Err(error)) if error.is_timeout() => return,
            Some(_) => {}
            None => {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
            }
        }
    }
    // Closing with bytes unread would reset the connection, and a client that is still sending
    // would never see why it was refused.
    let mut nowhere = tokio::io::sink();
    stop.run_until_cancelled(timeout(LINGER, tokio::io::copy(&mut stream, &mut nowhere))).await;
}

/// The only way to the routes.
async fn answer(site: &Site, router: &Router, request: Request) -> Result<Response, Infallible> {
    let is_page = wants_page(request.method(), request.headers());
    Ok(policy::apply(match site.guard.admit(request) {
        Ok(Admitted::Request(it)) => TowerToHyperService::new(router.clone()).call(it).await?,
        Ok(Admitted::SignedIn(response)) => response,
        Err(refused) if is_page => policy::locked(refused),
        Err(refused) => refused.into_response(),
    }))
}
