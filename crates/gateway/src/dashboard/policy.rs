//! What a browser may do with an answer.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::markup::layout;
use super::refused::Refused;
use crate::token::random;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'self'; frame-ancestors 'none'";
const ALWAYS: [(&str, &str); 6] = [
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    // A page's address has the cookie's path in it.
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

pub(super) fn apply(mut response: Response) -> Response {
    let challenge =
        (response.status() == StatusCode::UNAUTHORIZED).then_some(("www-authenticate", "Bearer"));
    let headers = response.headers_mut();
    for (name, value) in ALWAYS.into_iter().chain(challenge) {
        headers.insert(name, HeaderValue::from_static(value));
    }
    headers.entry(header::CONTENT_SECURITY_POLICY).or_insert(HeaderValue::from_static(POLICY));
    response
}

/// Files need the token like all else, so this page brings its own style and script.
pub(super) fn locked(refused: Refused) -> Response {
    let Ok(nonce) = random() else { return refused.into_response() };
    let policy = format!(
        "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; \
         form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
    );
    let page = layout::locked(&refused, &nonce);
    (refused.status, [(header::CONTENT_SECURITY_POLICY, policy)], page).into_response()
}
