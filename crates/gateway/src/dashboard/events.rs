//! Telling open pages that something has changed.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures_util::{StreamExt, stream};

use super::Site;

/// Sends the edition now, and after each change, until the Gateway stops.
pub(super) async fn stream(State(site): State<Arc<Site>>) -> impl IntoResponse {
    let mut editions = site.edition.clone();
    editions.mark_changed();
    let events = stream::unfold(editions, |mut editions| async move {
        editions.changed().await.ok()?;
        let event = Event::default().data(editions.borrow_and_update().to_string());
        Some((Ok::<_, Infallible>(event), editions))
    });
    // Only a write shows that a client has gone.
    let pulse = KeepAlive::new().interval(Duration::from_secs(2));
    Sse::new(events.take_until(site.stop.clone().cancelled_owned())).keep_alive(pulse)
}
