//! One request that has been let in, as the function that answers it sees it.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use anyy_library::{
    Actor, Caller, Channel, Client, DayEdge, Error, Notice, Rev, SkillName, Time, parse_time,
    phrases,
};
use axum::body::Bytes;
use axum::extract::{FromRequest, Path, Query, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use jiff::ZonedDateTime;
use jiff::tz::TimeZone;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tokio::runtime::Handle;

use super::markup::layout;
use super::refused::{Answer, Refused};
use super::{Site, body};

pub(super) type Job = fn(&Visit) -> Answer;

pub(crate) struct Visit {
    /// It has no folder, and so no workspace, and no file that a name could be taken for.
    pub(super) client: Client,
    /// Read before anything else, so that a page is never older than it claims.
    pub(super) edition: i64,
    /// What every address in a page is relative to.
    pub(super) home: String,
    pub(super) head: Parts,
    pub(super) body: Bytes,
    /// What the library has said of the profile itself, such as that its log is damaged.
    pub(super) notices: Arc<Mutex<Vec<Notice>>>,
    zone: TimeZone,
}

/// Runs `job` where it may block.
pub(super) async fn answer(site: Arc<Site>, request: Request, job: Job) -> Answer {
    let (head, body) = request.into_parts();
    let turn = async { (body::read(body).await, site.workers.clone().acquire_owned().await) };
    let Some((body, worker)) = site.stop.run_until_cancelled(turn).await else {
        let (message, hint) = ("the Gateway is stopping", "`anyy dashboard` starts it again");
        return Err(Refused::new(StatusCode::SERVICE_UNAVAILABLE, "no_gateway", message, hint));
    };
    let work = tokio::task::spawn_blocking(move || {
        let _worker = worker;
        let mut visit = Visit::new(&site, head);
        let answer = body.and_then(|body| {
            visit.body = body;
            job(&visit)
        });
        answer.unwrap_or_else(|refused| visit.refuse(refused))
    });
    Ok(work.await.map_err(io::Error::other)?)
}

pub(super) fn wants_html(headers: &HeaderMap) -> bool {
    let accept = headers.get(header::ACCEPT).and_then(|it| it.to_str().ok());
    accept.is_some_and(|it| it.starts_with("text/html"))
}

pub(super) fn wants_page(method: &Method, headers: &HeaderMap) -> bool {
    method.is_safe() && wants_html(headers)
}

impl Visit {
    fn new(site: &Site, head: Parts) -> Self {
        let host = site.client.caller().clone();
        let actor = Actor { channel: Channel::Dashboard, via: None, ..host.actor.clone() };
        let notices = Arc::new(Mutex::new(vec![]));
        let heard = notices.clone();
        let client = site.client.for_caller(Caller { actor, folder: PathBuf::new(), ..host });
        let client = client.on_notice(move |notice| {
            let mut heard = heard.lock();
            if !heard.contains(&notice) {
                heard.push(notice);
            }
        });
        let (edition, zone) = (*site.edition.borrow(), (site.zone)());
        let home = site.guard.home.clone();
        Self { client, edition, home, head, body: Bytes::new(), notices, zone }
    }

    pub(super) fn send<R: anyy_library::Request>(&self, request: R) -> Answer<R::Response> {
        Ok(self.client.send(request)?)
    }

    pub(super) fn extract<T: FromRequest<(), M>, M>(&self) -> Answer<T>
    where
        T::Rejection: Display,
    {
        let request = Request::from_parts(self.head.clone(), self.body.clone().into());
        Handle::current().block_on(T::from_request(request, &())).map_err(Refused::malformed)
    }

    pub(super) fn query<T: DeserializeOwned>(&self) -> Answer<T> {
        Ok(Query::try_from_uri(&self.head.uri).map_err(Refused::malformed)?.0)
    }

    /// The skill in the address. Several requests take a name or a path, and must get a name.
    pub(super) fn name(&self) -> Answer<SkillName> {
        let Path(name): Path<String> = self.extract()?;
        name.parse().map_err(|_| Error::NoSuchSkill { name, similar: None }.into())
    }

    /// A place in this very page. A bare `#id` would lead to [`Self::home`].
    pub(super) fn anchor(&self, id: &str) -> String {
        format!(".{}#{id}", self.head.uri)
    }

    pub(super) fn local(&self, time: Time) -> ZonedDateTime {
        time.timestamp().to_zoned_datetime(self.zone.clone())
    }

    /// A date stands for its end.
    pub(super) fn time(&self, text: &str) -> Result<Time, Error> {
        parse_time(text, &self.local(self.client.now()), DayEdge::End)
    }

    pub(super) fn rev(&self, text: &str) -> Result<Rev, Error> {
        Rev::parse(text, |time| self.time(time))
    }

    /// Makes each command that `message` suggests reach this profile.
    pub(super) fn for_this_profile(&self, message: &str) -> String {
        phrases::for_profile(
            message,
            Some(self.client.profile().name()).filter(|it| *it != "default"),
        )
    }

    fn refuse(&self, mut refused: Refused) -> Response {
        if wants_page(&self.head.method, &self.head.headers) {
            (refused.status, layout::failed(self, &refused)).into_response()
        } else {
            refused.refusal.hint = self.for_this_profile(&refused.refusal.hint);
            refused.into_response()
        }
    }
}
