//! The files that pages load. All are in the binary.

use axum::extract::Path;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;

use super::refused::{Answer, Refused};
use super::visit::Visit;

pub(super) const STYLE: &str = concat!(
    include_str!("assets/base.css"),
    include_str!("assets/controls.css"),
    include_str!("assets/parts.css"),
    include_str!("assets/toast.css"),
    include_str!("assets/reading.css"),
    include_str!("assets/catalog.css"),
    include_str!("assets/skill.css"),
    include_str!("assets/install.css"),
    include_str!("assets/activity.css"),
);
pub(super) const LOCKED_SCRIPT: &str = include_str!("assets/locked.js");
const SCRIPT: &str = "text/javascript; charset=utf-8";

pub(super) fn file(visit: &Visit) -> Answer {
    let Path(name): Path<String> = visit.extract()?;
    let (kind, text) = match &*name {
        "style.css" => ("text/css; charset=utf-8", STYLE),
        "icon.svg" => ("image/svg+xml", include_str!("assets/icon.svg")),
        "main.js" => (SCRIPT, include_str!("assets/main.js")),
        "changes.js" => (SCRIPT, include_str!("assets/changes.js")),
        "install.js" => (SCRIPT, include_str!("assets/install.js")),
        "live.js" => (SCRIPT, include_str!("assets/live.js")),
        "page.js" => (SCRIPT, include_str!("assets/page.js")),
        "server.js" => (SCRIPT, include_str!("assets/server.js")),
        "skills.js" => (SCRIPT, include_str!("assets/skills.js")),
        _ => return Err(Refused::not_found()),
    };
    Ok(([(CONTENT_TYPE, kind)], text).into_response())
}
