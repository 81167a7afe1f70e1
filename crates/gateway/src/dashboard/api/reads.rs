//! The same objects that the commands print with `--json`.

use anyy_library::{History, List, ListAt, SkillName, Status, Statuses};
use axum::Json;
use axum::response::IntoResponse;
use serde::Deserialize;

use super::{flag, query};
use crate::dashboard::refused::{Answer, Refused};
use crate::dashboard::visit::Visit;

/// Up to this many skills are looked at one by one, which lets a change in between any two.
const FEW: usize = 100;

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
            edits_among(visit, names.split(',').map(parse).collect::<Answer<_>>()?)?
        }
    };
    Ok(Json(statuses).into_response())
}

/// A name that is not that of an installed skill has no edits.
pub(crate) fn edits_among(visit: &Visit, mut names: Vec<SkillName>) -> Answer<Statuses> {
    names.sort();
    let mut skills = vec![];
    // One folder that cannot be read fails the look at all, and must not hide the others' edits.
    if names.len() > FEW
        && let Ok(all) = visit.send(Status::default())
    {
        skills = all.skills;
        skills.retain(|it| names.binary_search(&it.name).is_ok());
        return Ok(Statuses { skills });
    }
    for name in names {
        match visit.send(Status { name: Some(name.to_string()) }) {
            Ok(found) => skills.extend(found.skills),
            Err(refused) if refused.status.is_client_error() => {}
            Err(failed) => return Err(failed),
        }
    }
    Ok(Statuses { skills })
}
