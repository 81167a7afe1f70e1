//! Every address. Only a POST changes anything.

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::StatusCode;
use axum::routing::{self, MethodFilter, MethodRouter};

use super::api::{changes, downloads, reads};
use super::pages::{activity, changes as previews, files, history, install, search, skill, skills};
use super::refused::Refused;
use super::visit::{self, Job};
use super::{Site, assets, events};

pub(super) fn router(site: Arc<Site>) -> Router {
    Router::new()
        .route("/", get(skills::list))
        .route("/skills", get(skills::list))
        .route("/skills/{name}", get(skill::instructions))
        .route("/skills/{name}/files", get(files::browse))
        .route("/skills/{name}/inspection", get(skill::inspection))
        .route("/skills/{name}/edits", get(previews::edits))
        .route("/skills/{name}/history", get(history::timeline))
        .route("/skills/{name}/diff", get(history::compare))
        .route("/skills/{name}/rollback", get(previews::rollback))
        .route("/counts", get(search::counts))
        .route("/install", get(install::start))
        .route("/install/preview", post(install::preview))
        .route("/activity", get(activity::log))
        .route("/activity/library", get(activity::library))
        .route("/assets/{name}", get(assets::file))
        .route("/api/skills", get(reads::list))
        .route("/api/skills", post(changes::install))
        .route("/api/skills/{name}/history", get(reads::history))
        .route("/api/skills/{name}/package", get(downloads::package))
        .route("/api/skills/{name}/enable", post(|it| changes::enable(it, true)))
        .route("/api/skills/{name}/disable", post(|it| changes::enable(it, false)))
        .route("/api/skills/{name}/protect", post(|it| changes::protect(it, true)))
        .route("/api/skills/{name}/unprotect", post(|it| changes::protect(it, false)))
        .route("/api/skills/{name}/save", post(changes::save))
        .route("/api/skills/{name}/rollback", post(changes::rollback))
        .route("/api/skills/{name}/uninstall", post(changes::uninstall))
        .route("/api/status", get(reads::status))
        .route("/api/reload", post(changes::reload))
        .route("/api/export", get(downloads::export))
        .route("/api/events", routing::get(events::stream))
        .fallback(|State(site): State<Arc<Site>>, request: Request| {
            visit::answer(site, request, |_| Err(Refused::not_found()))
        })
        .method_not_allowed_fallback(|| async {
            let message = "this address does not take that method";
            let hint = "read with GET, and change with POST";
            Refused::new(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", message, hint)
        })
        // `body` has the limit.
        .layer(DefaultBodyLimit::disable())
        .with_state(site)
}

fn get(job: Job) -> MethodRouter<Arc<Site>> {
    on(MethodFilter::GET, job)
}

fn post(job: Job) -> MethodRouter<Arc<Site>> {
    on(MethodFilter::POST, job)
}

fn on(method: MethodFilter, job: Job) -> MethodRouter<Arc<Site>> {
    routing::on(method, move |State(site): State<Arc<Site>>, request: Request| {
        visit::answer(site, request, job)
    })
}
