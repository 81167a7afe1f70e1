//! The operation log, and the library as it stood.

use anyy_library::{
    Action, AuditLog, ChangeView, Effect, ListAt, Listed, OperationId, OperationView, Rev, phrases,
};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use maud::{Markup, html};
use serde::Deserialize;

use crate::dashboard::markup::icons::{self, Icon};
use crate::dashboard::markup::layout;
use crate::dashboard::markup::parts::{self, Paged, ROWS};
use crate::dashboard::markup::text::{DATE_AND_TIME, change, clipped, number, time, visible};
use crate::dashboard::markup::url::Url;
use crate::dashboard::refused::Answer;
use crate::dashboard::visit::Visit;

/// Of one operation's changes: how many are in plain sight, and how many can be unfolded.
const IN_SIGHT: usize = 4;
const MAX_CHANGES: usize = 100;
const DESCRIPTION_BYTES: usize = 1024;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wanted {
    name: String,
    until: String,
    from: Option<OperationId>,
    at: String,
    page: Option<usize>,
}

pub(crate) fn log(visit: &Visit) -> Answer {
    let Wanted { name, until, from, .. } = visit.query()?;
    let found = visit.send(AuditLog {
        name: Some(name.trim().to_owned()).filter(|it| !it.is_empty()),
        since: None,
        until: (!until.is_empty()).then(|| visit.time(&until)).transpose()?,
        from,
        limit: Some(ROWS + 1),
    });
    let is_filtered = !name.is_empty() || !until.is_empty() || from.is_some();
    if !is_filtered && found.as_ref().is_ok_and(|it| it.operations.is_empty()) {
        let rest = html! { p { "Each install, rollback and switch is recorded here: who made it, when, and why." } };
        let empty = parts::empty(icons::LAYERS, "Nothing has happened yet", rest);
        return layout::page(
            visit,
            "Activity",
            html! { header.title { h1 { "Activity" } } (empty) },
        );
    }
    let here = Url::to("activity").with("name", &name).with("until", &until);
    let content = html! {
        header.title { h1 { "Activity" } a.end.to-aside href=(visit.anchor("past")) { "By date, and export" } }
        div.columns {
            div.stack {
                form.chooser action="activity" {
                    input.grow type="search" name="name" value=(name) aria-label="Skill" placeholder="One skill's name"
                        autocomplete="off" spellcheck="false";
                    span { label for="until" { "Up to" } input #until type="date" name="until" value=(until); }
                    button.button { "Filter" }
                }
                @match &found {
                    Ok(found) => (operations(visit, &found.operations, &here, from.is_some())),
                    Err(refused) => (parts::refusal(visit, &refused.refusal)),
                }
            }
            aside.stack #past aria-label="The past" { (date_card(visit, "")) (export_card(None)) }
        }
    };
    let status = found.map_or_else(|refused| refused.status, |_| StatusCode::OK);
    Ok((status, layout::page(visit, "Activity", content)?).into_response())
}

pub(crate) fn library(visit: &Visit) -> Answer {
    let Wanted { at, page, .. } = visit.query()?;
    let moment = visit.time(if at.is_empty() { "now" } else { &at })?;
    let listing = visit.send(ListAt { time: moment, removed: false })?;
    let paged = Paged::new(&listing.skills, page);
    let content = html! {
        header.title {
            h1 { "The library on " (time(visit, moment, DATE_AND_TIME)) }
            p.faint { (phrases::count(listing.skills.len(), "managed skill")) }
        }
        div.columns {
            div.stack {
                (parts::notices(visit, &listing.notices))
                @if paged.rows.is_empty() {
                    (parts::empty(icons::LAYERS, "No skills were installed", html! { p { "Try a later date." } }))
                } @else {
                    ul.card.skills { @for skill in paged.rows { (as_it_was(skill)) } }
                }
                (paged.pager(&Url::to("activity/library").with("at", &at)))
            }
            aside.stack aria-label="The past" {
                (date_card(visit, &visit.local(moment).date().to_string()))
                (export_card(Some(&moment.to_string())))
            }
        }
    };
    layout::page(visit, "The library on a date", content)
}

/// `found` has one more than a page, unless this is the last.
fn operations(visit: &Visit, found: &[OperationView], here: &Url, is_later_page: bool) -> Markup {
    let (shown, older) = found.split_at(found.len().min(ROWS));
    let day = |it: &OperationView| visit.local(it.time).date();
    let newest = is_later_page.then(|| here.clone());
    html! {
        @if shown.is_empty() {
            (parts::empty(icons::SEARCH, "No operation matches", html! { a.button href="activity" { "Show all activity" } }))
        }
        @for same_day in shown.chunk_by(|a, b| day(a) == day(b)) {
            h2.section { (time(visit, same_day[0].time, "%A, %-d %B %Y")) }
            ol.card.log { @for it in same_day { (operation(visit, it)) } }
        }
        (parts::pager("", [("Newest", newest), ("Older", older.first().map(|it| here.with("from", it.id)))]))
    }
}

fn operation(visit: &Visit, operation: &OperationView) -> Markup {
    let (first, rest) = operation.changes.split_at(operation.changes.len().min(IN_SIGHT));
    let (icon, tone) = first.first().map_or((icons::INFO, ""), emblem);
    html! {
        li {
            span class={ "emblem " (tone) } { (icon) }
            div.about {
                @for it in first { (one_change(it)) }
                @if !rest.is_empty() {
                    details {
                        summary { (number(rest.len())) " more" }
                        @for it in rest.iter().take(MAX_CHANGES) { (one_change(it)) }
                        @if rest.len() > MAX_CHANGES { p { "See the rest with " code { "anyy audit log" } "." } }
                    }
                }
                @if let Some(message) = &operation.message { div { q.message { (visible(message)) } } }
                p { (visible(&phrases::actor(&operation.actor))) " · " span.code { (operation.id.short()) } }
            }
            span.faint { (time(visit, operation.time, "%H:%M")) }
        }
    }
}

fn one_change(it: &ChangeView) -> Markup {
    let has_history = it.revision.or(it.previous).is_some();
    let page = Url::skill(&it.name, if has_history { "/history" } else { "" });
    html! { div { a.name href=(page) { (it.name) } " " (change(it)) } }
}

fn emblem(change: &ChangeView) -> (Icon, &'static str) {
    let Effect::Did(action) = change.action else { return (icons::CHECK, "") };
    match action {
        Action::Installed => (icons::PLUS, "good"),
        Action::Replaced | Action::Synced => (icons::UPLOAD, "accent"),
        Action::Saved | Action::Edited | Action::Rescued => (icons::PENCIL, "accent"),
        Action::RolledBack | Action::Restored | Action::Reset => (icons::UNDO, "care"),
        Action::Uninstalled | Action::Purged => (icons::TRASH, "bad"),
        Action::Enabled => (icons::CHECK, ""),
        Action::Disabled => (icons::CLOSE, ""),
        Action::Protected => (icons::LOCK, ""),
        Action::Unprotected => (icons::UNLOCK, ""),
    }
}

fn as_it_was(skill: &Listed) -> Markup {
    let page = Url::skill(&skill.name, "").with_some("rev", skill.number.map(Rev::Number));
    html! {
        li.off[!skill.enabled] {
            (parts::monogram(&skill.name))
            div.about {
                div.line { a.name href=(page) { (skill.name) } (parts::badges(skill)) }
                p { (clipped(skill.problem.as_ref().unwrap_or(&skill.description), DESCRIPTION_BYTES)) }
            }
        }
    }
}

fn date_card(visit: &Visit, date: &str) -> Markup {
    let today = visit.local(visit.client.now()).date().to_string();
    html! {
        form.card.decision action="activity/library" {
            h2 { "The library on a date" }
            p { "Which skills were installed at the end of that day, and at which revisions." }
            input type="date" name="at" aria-label="Date" required value=(if date.is_empty() { &today } else { date });
            button.button { "Show the library" }
        }
    }
}

fn export_card(at: Option<&str>) -> Markup {
    html! {
        form.card.decision action="api/export" {
            h2 { "Audit export" }
            p {
                (if at.is_some() { "The history up to this date" } else { "The whole history" })
                " as one ZIP, which anyone can verify. Unsaved edits are not in it."
            }
            (parts::hidden("at", at))
            label.check { input type="checkbox" name="with_snapshots" value="true"; span { "With snapshots, for a backup" } }
            button.button { (icons::DOWNLOAD) "Download export" }
        }
    }
}
