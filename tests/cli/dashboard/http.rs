//! A Gateway, and ways to ask it things.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::Value;
use ureq::http::{HeaderMap, Request};

use crate::support::{Gateway, PackageBuilder, TestHome};

pub(super) const FORM: &str = "application/x-www-form-urlencoded";
pub(super) const MULTIPART: &str = "multipart/form-data; boundary=cut-here";

pub(super) struct Site {
    pub(super) gateway: Gateway,
    pub(super) home: TestHome,
}

pub(super) struct Reply {
    pub(super) status: u16,
    pub(super) headers: HeaderMap,
    pub(super) bytes: Vec<u8>,
    pub(super) text: String,
}

impl Site {
    pub(super) fn new() -> Self {
        Self::of(TestHome::offline())
    }

    pub(super) fn of(home: TestHome) -> Self {
        Self { gateway: home.gateway(), home }
    }

    /// Has `notes` at v2, whose two revisions say "first" and "second".
    pub(super) fn with_notes() -> Self {
        let home = TestHome::offline();
        home.install(&home.package("notes"));
        home.install(&home.package("notes").saying("second"));
        Self::of(home)
    }

    pub(super) fn bearer(&self) -> String {
        format!("Bearer {}", self.gateway.token)
    }

    /// With only these headers, and so with no token unless they have it.
    pub(super) fn ask(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &[u8],
    ) -> Reply {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let mut request =
            Request::builder().method(method).uri(format!("{}{path}", self.gateway.url));
        for &(name, value) in headers {
            request = request.header(name, value);
        }
        let agent = config.max_redirects(0).build().new_agent();
        let reply = match body {
            [] => agent.run(request.body(()).unwrap()),
            _ => agent.run(request.body(body).unwrap()),
        };
        let (head, mut body) = reply.unwrap().into_parts();
        // An event stream has no end.
        let is_stream =
            head.headers.get("content-type").is_some_and(|it| it == "text/event-stream");
        let bytes = if is_stream { vec![] } else { body.read_to_vec().unwrap() };
        let text = String::from_utf8_lossy(&bytes).into_owned();
        Reply { status: head.status.as_u16(), headers: head.headers, bytes, text }
    }

    pub(super) fn get(&self, path: &str) -> Reply {
        self.ask("GET", path, &[("Authorization", &self.bearer())], b"")
    }

    #[track_caller]
    pub(super) fn page(&self, path: &str) -> String {
        self.get(path).is(200).text
    }

    pub(super) fn post(&self, path: &str, kind: &str, body: impl AsRef<[u8]>) -> Reply {
        let headers = [("Authorization", &*self.bearer()), ("Content-Type", kind)];
        self.ask("POST", path, &headers, body.as_ref())
    }

    pub(super) fn zip(&self, package: &PackageBuilder) -> Vec<u8> {
        fs_err::read(self.home.work().join(package.zip())).unwrap()
    }

    pub(super) fn upload(
        &self,
        path: &str,
        package: &PackageBuilder,
        fields: &[(&str, &str)],
    ) -> Reply {
        self.post(path, MULTIPART, multipart("upload.zip", &self.zip(package), fields))
    }

    pub(super) fn follow_link(&self) -> Reply {
        self.ask("GET", &format!("/?token={}", self.gateway.token), &[], b"").is(303)
    }

    /// The path that the sign-in link leads to, without its last slash, and the `name=value` that
    /// it sets.
    pub(super) fn sign_in(&self) -> (String, String) {
        let reply = self.follow_link();
        let before = |name, end| reply.header(name).split_once(end).unwrap().0.to_owned();
        (before("location", "/#"), before("set-cookie", ";"))
    }

    pub(super) fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(self.gateway.url.trim_start_matches("http://")).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        stream
    }

    /// Sends a request's head, with the token and any `more` lines.
    pub(super) fn begin(&self, line: &str, more: &str) -> TcpStream {
        let mut stream = self.connect();
        let (host, bearer) = (stream.peer_addr().unwrap(), self.bearer());
        write!(stream, "{line} HTTP/1.1\r\nHost: {host}\r\nAuthorization: {bearer}\r\n{more}\r\n")
            .unwrap();
        stream
    }
}

impl Reply {
    #[track_caller]
    pub(super) fn is(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.text);
        self
    }

    #[track_caller]
    pub(super) fn refuses(self, status: u16, code: &str) {
        let error = &self.is(status).json()["error"];
        assert_eq!(error["code"], code);
        assert!(error["message"].is_string() && error["hint"].is_string(), "{error}");
    }

    #[track_caller]
    pub(super) fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("not JSON: {}", self.text))
    }

    #[track_caller]
    pub(super) fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }
}

pub(super) fn multipart(file: &str, package: &[u8], fields: &[(&str, &str)]) -> Vec<u8> {
    let start = "--cut-here\r\nContent-Disposition: form-data; name=";
    let mut body = format!("{start}\"package\"; filename=\"{file}\"\r\n\r\n").into_bytes();
    body.extend(package);
    for (name, value) in fields {
        write!(body, "\r\n{start}\"{name}\"\r\n\r\n{value}").unwrap();
    }
    body.extend(b"\r\n--cut-here--\r\n");
    body
}

pub(super) fn status_line(stream: &TcpStream) -> String {
    BufReader::new(stream).lines().next().unwrap().unwrap()
}

/// The text that follows the first `before`, up to a double quote.
#[track_caller]
pub(super) fn quoted_after(page: &str, before: &str) -> String {
    let (_, rest) = page.split_once(before).unwrap_or_else(|| panic!("no {before} in {page}"));
    rest.split('"').next().unwrap().replace("&amp;", "&")
}
