//! The same objects that the commands print with `--json`.

use anyy_library::{History, List, ListAt, Status, StatusAmong};
use axum::Json;
use axum::response::IntoResponse;
use serde::Deserialize;

use super::{flag, query};
use crate::dashboard::refused::{Answer, Refused};
use crate::dashboard::visit::Visit;

#[derive(Deserialize)]
struct Wanted {
    removed: Option<String>,
    at: Option<String>,
    names: Option<String>,
}

pub(crate) fn list(visit: &Visit) -> Answer {
    let Wanted { removed, at, .. } = query(visit, &["removed", "at"])?;
    let removed = flag("removed", removed.as_deref())?;
    let listing = match at {
        Some(time) => visit.send(ListAt { time: visit.time(&time)?, removed })?,
        None => visit.send(List { removed })?,
    };
    Ok(Json(listing).into_response())
}

pub(crate) fn history(visit: &Visit) -> Answer {
    query::<Wanted>(visit, &[])?;
    let history = History { name: visit.name()?.to_string(), ..History::default() };
    Ok(Json(visit.send(history)?).into_response())
}

pub(crate) fn status(visit: &Visit) -> Answer {
    let statuses = match query::<Wanted>(visit, &["names"])?.names {
        None => visit.send(Status::default())?,
        Some(names) => {
            let parse = |name: &str| {
                name.parse().map_err(|why| Refused::malformed(format!("the name {name:?} {why}")))
            };
            visit
                .send(StatusAmong { names: names.split(',').map(parse).collect::<Answer<_>>()? })?
        }
    };
    Ok(Json(statuses).into_response())
}
