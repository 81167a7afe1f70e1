//! Who may ask, and what a browser may do with the answer.
//!
//! A browser sends its cookies to every port of a host, so whoever listens on another can come by
//! ours. The cookie is therefore not the token, and only lets its holder read. Pages keep the token
//! in storage that belongs to this one port, and show it with each change.

use std::io;
use std::sync::Arc;

use axum::extract::{Query, Request, State};
use axum::http::header::{self, AsHeaderName};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use constant_time_eq::constant_time_eq;

use super::Site;
use super::markup::layout;
use super::refused::{Answer, Refused};
use super::visit::wants_html;
use crate::token::{Token, random};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const ALWAYS: [(&str, &str); 6] = [
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

pub(super) struct Guard {
    token: Token,
    port: u16,
    /// As `name=value`. The name has the port, so that two Gateways do not clash.
    cookie: String,
}

#[derive(serde::Deserialize)]
struct Link {
    token: Option<String>,
}

enum Proof {
    Header,
    Link,
    Cookie,
}

impl Guard {
    pub(super) fn new(token: Token, port: u16) -> io::Result<Self> {
        Ok(Self { token, port, cookie: format!("anyy-{port}={}", random()?) })
    }

    fn admit(&self, request: &Request) -> Answer<Proof> {
        let headers = request.headers();
        let host = text(headers, header::HOST).unwrap_or_default().to_ascii_lowercase();
        let (name, port) = host.split_once(':').unwrap_or((&host, "80"));
        let forbid = |code, message: &str| {
            let hint = format!("use the Dashboard at http://127.0.0.1:{}", self.port);
            Err(Refused::new(StatusCode::FORBIDDEN, code, message, hint))
        };
        if !matches!(name, "127.0.0.1" | "localhost") || port.parse() != Ok(self.port) {
            return forbid("wrong_host", "the request is addressed to another host");
        }
        let is_embedded =
            matches!(text(headers, "sec-fetch-site"), Some("same-site" | "cross-site"))
                && text(headers, "sec-fetch-dest") != Some("document");
        let origin = format!("http://{host}");
        if is_embedded || headers.get_all(header::ORIGIN).iter().any(|it| *it != origin) {
            return forbid("wrong_origin", "the request comes from another site's page");
        }
        self.proof(request).ok_or_else(|| {
            let message = "the request does not have this Gateway's token";
            let hint = "`anyy dashboard` signs a browser in; a script sends the token from \
                        `anyy gateway status --json` as `Authorization: Bearer TOKEN`";
            Refused::new(StatusCode::UNAUTHORIZED, "unauthorized", message, hint)
        })
    }

    fn proof(&self, request: &Request) -> Option<Proof> {
        let is_token = |it: &str| constant_time_eq(it.as_bytes(), self.token.as_str().as_bytes());
        let is_cookie = |it: &[u8]| constant_time_eq(it.trim_ascii(), self.cookie.as_bytes());
        let headers = request.headers();
        let bearer = text(headers, header::AUTHORIZATION).and_then(|it| it.split_once(' '));
        let link = Query::try_from_uri(request.uri()).ok().map(|Query(link)| link);
        let cookies = headers.get_all(header::COOKIE).into_iter();
        if bearer.is_some_and(|(scheme, it)| scheme.eq_ignore_ascii_case("bearer") && is_token(it))
        {
            Some(Proof::Header)
        } else if !request.method().is_safe() || link.is_none() {
            None
        } else if let Some(Link { token: Some(token) }) = link {
            // The page will keep it, so a wrong one must not pass on the strength of a cookie.
            is_token(&token).then_some(Proof::Link)
        } else {
            let mut cookies = cookies.flat_map(|it| it.as_bytes().split(|&byte| byte == b';'));
            cookies.any(is_cookie).then_some(Proof::Cookie)
        }
    }
}

/// Stands before every route, and before the answer that there is none.
pub(super) async fn check(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let is_page = request.method().is_safe() && wants_html(request.headers());
    let mut response = match site.guard.admit(&request) {
        Ok(Proof::Link) => {
            let is_handed_over = text(request.headers(), "sec-fetch-site") == Some("cross-site");
            let mut response = next.run(request).await;
            let cookie = format!("{}; Path=/; HttpOnly; SameSite=Strict", site.guard.cookie);
            set(&mut response, "set-cookie", &cookie);
            if is_handed_over {
                // A browser withholds the cookie from each reload of a page that a file led it to.
                set(&mut response, "refresh", "0; url=/");
            }
            response
        }
        Ok(_) => next.run(request).await,
        Err(refused) if is_page => locked(refused),
        Err(refused) => refused.into_response(),
    };
    if response.status() == StatusCode::UNAUTHORIZED {
        set(&mut response, "www-authenticate", "Bearer");
    }
    for (name, value) in ALWAYS {
        set(&mut response, name, value);
    }
    let policy = response.headers_mut().entry(header::CONTENT_SECURITY_POLICY);
    policy.or_insert(HeaderValue::from_static(POLICY));
    response
}

/// The stylesheet needs the token like all else, so this page brings its own copy.
fn locked(refused: Refused) -> Response {
    let Ok(nonce) = random() else { return refused.into_response() };
    let policy = POLICY.replace("style-src 'self'", &format!("style-src 'nonce-{nonce}'"));
    let page = layout::locked(&refused, &nonce);
    (refused.status, [(header::CONTENT_SECURITY_POLICY, policy)], page).into_response()
}

fn text(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

fn set(response: &mut Response, name: &'static str, value: &str) {
    if let Ok(value) = HeaderValue::from_str(value) {
        response.headers_mut().insert(name, value);
    }
}
