//! The library's errors, each with its HTTP status.

use std::fmt::Display;
use std::io;

use anyy_library::{Error, Refusal};
use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

pub(crate) type Answer<T = Response> = Result<T, Refused>;

pub(crate) struct Refused {
    pub(super) status: StatusCode,
    pub(super) refusal: Refusal,
}

impl Refused {
    pub(super) fn new(
        status: StatusCode,
        code: &str,
        message: impl Display,
        hint: impl Into<String>,
    ) -> Self {
        let refusal =
            Refusal { code: code.into(), message: message.to_string(), hint: hint.into() };
        Self { status, refusal }
    }

    pub(super) fn malformed(cause: impl Display) -> Self {
        let hint = "the manual's page on the Dashboard says what each route takes";
        Self::new(StatusCode::BAD_REQUEST, "malformed_request", cause, hint)
    }

    pub(super) fn not_found() -> Self {
        let message = "there is nothing at this address";
        Self::new(StatusCode::NOT_FOUND, "not_found", message, "check its spelling")
    }
}

impl From<Error> for Refused {
    fn from(error: Error) -> Self {
        let status = match error.code() {
            "archive_too_large" | "content_too_large" => StatusCode::PAYLOAD_TOO_LARGE,
            _ if matches!(error, Error::Package { .. } | Error::ExportSource(_)) => {
                StatusCode::UNPROCESSABLE_ENTITY
            }
            "invalid_time"
            | "invalid_revision"
            | "invalid_path"
            | "message_too_long"
            | "ambiguous_revision"
            | "ambiguous_operation" => StatusCode::BAD_REQUEST,
            "local_file" | "leaves_skill" => StatusCode::FORBIDDEN,
            "no_such_skill" | "no_such_revision" | "no_such_file" | "no_such_operation"
            | "no_history" => StatusCode::NOT_FOUND,
            "purged_content" | "withheld_content" => StatusCode::GONE,
            "busy" => StatusCode::SERVICE_UNAVAILABLE,
            _ if matches!(error, Error::Store(_) | Error::NoContent { .. }) => {
                StatusCode::INTERNAL_SERVER_ERROR
            }
            _ => StatusCode::CONFLICT,
        };
        Self { status, refusal: error.into() }
    }
}

impl From<io::Error> for Refused {
    fn from(error: io::Error) -> Self {
        Error::from(error).into()
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        (self.status, Json(serde_json::json!({ "error": self.refusal }))).into_response()
    }
}
