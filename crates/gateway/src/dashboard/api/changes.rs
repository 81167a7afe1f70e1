//! Each change answers with its outcome: as JSON, or for a page, as the message to show.

use anyy_library::{
    Caller, Client, Install, Observation, Outcome, ReloadCatalog, Request, Rollback, Save,
    SetEnabled, SetProtected, Uninstall,
};
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::{Form, Json};
use serde::Deserialize;

use super::flag;
use crate::dashboard::markup::toast;
use crate::dashboard::refused::{Answer, Refused};
use crate::dashboard::upload::Upload;
use crate::dashboard::visit::{Visit, wants_html};

/// A misspelt field is refused, since a change without it would be another change.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    message: Option<String>,
    revision: Option<String>,
    expect: Option<String>,
}

pub(crate) fn install(visit: &Visit) -> Answer {
    refuse_query(visit)?;
    let mut upload = Upload::receive(visit, &["force", "dry_run", "message", "expect"])?;
    let [force, dry_run] =
        ["force", "dry_run"].map(|it| flag(it, upload.fields.get(it).map(String::as_str)));
    let request = Install {
        packages: vec![upload.file.clone().into()],
        force: force?,
        dry_run: dry_run?,
        message: upload.fields.remove("message"),
    };
    make(visit, &upload.client, upload.fields.remove("expect"), request)
}

pub(crate) fn enable(visit: &Visit, enabled: bool) -> Answer {
    change(visit, |name, message| SetEnabled { name, enabled, message })
}

pub(crate) fn protect(visit: &Visit, protected: bool) -> Answer {
    change(visit, |name, message| SetProtected { name, protected, message })
}

pub(crate) fn save(visit: &Visit) -> Answer {
    change(visit, |name, message| Save { name: Some(name), message })
}

pub(crate) fn uninstall(visit: &Visit) -> Answer {
    change(visit, |name, message| Uninstall { name, message })
}

pub(crate) fn rollback(visit: &Visit) -> Answer {
    let Fields { message, revision, expect } = fields(visit)?;
    let revision = revision.map(|text| visit.rev(&text)).transpose()?;
    let request = Rollback { name: visit.name()?.to_string(), revision, message };
    make(visit, &visit.client, expect, request)
}

pub(crate) fn reload(visit: &Visit) -> Answer {
    fields(visit)?;
    let reloaded = visit.send(ReloadCatalog)?;
    Ok(match wants_html(&visit.head.headers) {
        true => toast::reloaded(visit, &reloaded).into_response(),
        false => Json(reloaded).into_response(),
    })
}

/// `request` is given the skill's name and the message.
fn change<R: Request<Response = Outcome>>(
    visit: &Visit,
    request: impl FnOnce(String, Option<String>) -> R,
) -> Answer {
    let Fields { message, revision: None, expect } = fields(visit)? else {
        return Err(Refused::malformed("only a rollback takes a revision"));
    };
    make(visit, &visit.client, expect, request(visit.name()?.to_string(), message))
}

fn make(
    visit: &Visit,
    client: &Client,
    expect: Option<String>,
    request: impl Request<Response = Outcome>,
) -> Answer {
    let unreadable = || Refused::malformed("expect is not as a preview gave it");
    let expects = expect.map(|it| Observation::parse(&it).ok_or_else(unreadable)).transpose()?;
    let outcome = client.for_caller(Caller { expects, ..client.caller().clone() }).send(request)?;
    Ok(match wants_html(&visit.head.headers) {
        true => toast::changed(visit, &outcome).into_response(),
        false => Json(outcome).into_response(),
    })
}

fn fields(visit: &Visit) -> Answer<Fields> {
    refuse_query(visit)?;
    let kind = visit.head.headers.get(CONTENT_TYPE);
    if visit.body.is_empty() {
        Ok(Fields::default())
    } else if kind.is_some_and(|it| it.as_bytes().starts_with(b"application/json")) {
        visit.extract().map(|Json(fields)| fields)
    } else {
        visit.extract().map(|Form(fields)| fields)
    }
}

fn refuse_query(visit: &Visit) -> Answer<()> {
    match visit.head.uri.query() {
        None | Some("") => Ok(()),
        Some(_) => {
            Err(Refused::malformed("a change takes its fields in the body, not the address"))
        }
    }
}
