//! From whatever `genai` and `reqwest` say went wrong to an error of ours.

use std::time::Duration;

use serde_json::Value;

use super::{Model, Route};
use crate::Error;

const MAX_EXCERPT_CHARACTERS: usize = 400;

/// Why one try failed, and how long the server asked to be left alone.
pub(super) struct Setback(pub(super) Error, pub(super) Option<Duration>);

impl Model {
    pub(super) fn setback(&self, error: &genai::Error) -> Setback {
        let server = self.server();
        let error = match error {
            genai::Error::WebStream { error: inner, cause, .. } => {
                match (inner.downcast_ref(), inner.downcast_ref::<reqwest::Error>()) {
                    (Some(error), _) => return self.setback(error),
                    (_, Some(error)) if error.is_connect() => unreachable(&self.route, error),
                    (_, Some(error)) => self.broken_off(&root_cause(error)),
                    // The type of a timeout is private.
                    _ if cause.ends_with("timed out") => {
                        Error::Silent { server, seconds: self.timeout.as_secs() }
                    }
                    _ => self.broken_off(cause),
                }
            }
            genai::Error::HttpError { status, canonical_reason, body, headers } => {
                let said = self.excerpt(if body.is_empty() { canonical_reason } else { body });
                let pause =
                    headers.get("retry-after").and_then(|it| it.to_str().ok()?.parse().ok());
                let (status, key_advice) = (status.as_u16(), self.route.key_advice());
                let error = Error::Rejected { server, status, said, key_advice };
                return Setback(error, pause.map(Duration::from_secs));
            }
            genai::Error::ChatResponse { body, .. } => self.broken_off(&body.to_string()),
            genai::Error::StreamParse { serde_error, .. } => {
                self.broken_off(&serde_error.to_string())
            }
            other => self.broken_off(&other.to_string()),
        };
        Setback(error, None)
    }

    pub(super) fn broken_off(&self, cause: &str) -> Error {
        Error::BrokenOff { server: self.server(), cause: self.excerpt(cause) }
    }

    /// The message in what a server said, on one line, and without the key, which some repeat.
    fn excerpt(&self, body: &str) -> String {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let places = ["/error/message", "/0/error/message", "/error", "/message"];
        let mut message =
            places.iter().find_map(|it| json.pointer(it)?.as_str()).unwrap_or(body).to_owned();
        if let Some(key) = self.route.key.as_ref().filter(|key| key.len() >= 8) {
            message = message.replace(key, "[key]");
        }
        let words = message.split_whitespace().flat_map(|word| [" ", word]).skip(1);
        words.flat_map(str::chars).take(MAX_EXCERPT_CHARACTERS).collect()
    }
}

pub(super) fn unreachable(route: &Route, error: &reqwest::Error) -> Error {
    Error::Unreachable { server: route.server(), cause: root_cause(error) }
}

fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
