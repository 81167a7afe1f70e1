//! Reading a request's body, within a size and a time.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::StatusCode;
use futures_util::StreamExt;

use super::refused::{Answer, Refused};

const MAX_BYTES: usize = 10 << 20;
const PATIENCE: Duration = Duration::from_secs(30);

pub(super) async fn read(body: Body) -> Answer<Bytes> {
    tokio::time::timeout(PATIENCE, collect(body)).await.unwrap_or_else(|_| {
        let message = format!("the request did not arrive within {} seconds", PATIENCE.as_secs());
        Err(Refused::new(StatusCode::REQUEST_TIMEOUT, "request_timeout", message, "send it again"))
    })
}

async fn collect(body: Body) -> Answer<Bytes> {
    let too_large = || {
        let message = "the request is larger than 10 MiB, which is the limit";
        let hint = "leave large files out of the package";
        Refused::new(StatusCode::PAYLOAD_TOO_LARGE, "request_too_large", message, hint)
    };
    if body.size_hint().lower() > MAX_BYTES as u64 {
        return Err(too_large());
    }
    let (mut chunks, mut bytes) = (body.into_data_stream(), vec![]);
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(Refused::malformed)?;
        if bytes.len() + chunk.len() > MAX_BYTES {
            return Err(too_large());
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes.into())
}
