//! Who may ask.
//!
//! A browser sends a cookie to every port of a host, but only for paths below the cookie's own. So
//! its pages live below a path that nobody can guess, and no other server here can ask for the
//! cookie. Even that only reads: pages keep the token in storage that belongs to this one port, and
//! show it with each change.

use std::io;

use axum::extract::{Query, Request};
use axum::http::header::{self, AsHeaderName};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use constant_time_eq::constant_time_eq;

use super::refused::{Answer, Refused};
use crate::token::{Token, random};

pub(super) struct Guard {
    token: Token,
    port: u16,
    /// Where a browser's pages are, with a slash at each end. New at each start, since an open tab
    /// shows it to whoever has the port next.
    pub(super) home: String,
    /// As `name=value`.
    cookie: String,
}

pub(super) enum Admitted {
    /// With its address as the routes know it.
    Request(Request),
    /// It was the sign-in link, and this is its answer.
    SignedIn(Response),
}

#[derive(serde::Deserialize)]
struct Link {
    token: String,
}

impl Guard {
    pub(super) fn new(token: Token, port: u16) -> io::Result<Self> {
        let (home, cookie) = (format!("/{:.16}/", random()?), format!("anyy={}", random()?));
        Ok(Self { token, port, home, cookie })
    }

    pub(super) fn admit(&self, mut request: Request) -> Answer<Admitted> {
        self.refuse_other_sites(request.headers())?;
        let (at_home, is_read) = (self.below_home(request.uri()), request.method().is_safe());
        let headers = request.headers();
        if is_read && self.is_link(request.uri()) {
            Ok(Admitted::SignedIn(self.sign_in()))
        } else if self.has_token(headers)
            || is_read && at_home.is_some() && self.has_cookie(headers)
        {
            if let Some(uri) = at_home {
                *request.uri_mut() = uri;
            }
            Ok(Admitted::Request(request))
        } else {
            let message = "the request does not have this Gateway's token";
            let hint = "`anyy dashboard` signs a browser in; a script sends the token from \
                        `anyy gateway status --json` as `Authorization: Bearer TOKEN`";
            Err(Refused::new(StatusCode::UNAUTHORIZED, "unauthorized", message, hint))
        }
    }

    fn refuse_other_sites(&self, headers: &HeaderMap) -> Answer<()> {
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
        Ok(())
    }

    /// The rest of an address that starts with [`Self::home`].
    fn below_home(&self, uri: &Uri) -> Option<Uri> {
        let address = uri.path_and_query()?.as_str();
        let (start, rest) = address.split_at_checked(self.home.len())?;
        is_same(start, &self.home).then(|| format!("/{rest}").parse().ok())?
    }

    fn is_link(&self, uri: &Uri) -> bool {
        let link = Query::<Link>::try_from_uri(uri);
        uri.path() == "/" && link.is_ok_and(|it| is_same(&it.token, self.token.as_str()))
    }

    fn has_token(&self, headers: &HeaderMap) -> bool {
        let bearer = text(headers, header::AUTHORIZATION).and_then(|it| it.split_once(' '));
        bearer.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer") && is_same(token, self.token.as_str())
        })
    }

    fn has_cookie(&self, headers: &HeaderMap) -> bool {
        let lines = headers.get_all(header::COOKIE).into_iter();
        let mut cookies = lines.flat_map(|it| it.as_bytes().split(|&byte| byte == b';'));
        cookies.any(|it| is_same(it.trim_ascii(), &self.cookie))
    }

    /// Not `SameSite=Strict`, which is withheld from a page that a file has led the browser to.
    fn sign_in(&self) -> Response {
        let Self { token, home, cookie, .. } = self;
        let cookie = format!("{cookie}; Path={home}; HttpOnly; SameSite=Lax");
        let first_page = Redirect::to(&format!("{home}#token={}", token.as_str()));
        ([(header::SET_COOKIE, cookie)], first_page).into_response()
    }
}

fn is_same(shown: impl AsRef<[u8]>, secret: &str) -> bool {
    constant_time_eq(shown.as_ref(), secret.as_bytes())
}

fn text(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}
