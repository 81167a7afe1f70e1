//! A skill's timeline, and the differences between any two of its revisions.

use std::collections::HashMap;

use anyy_library::{
    Diff, History, Kind, Move, Rev, RevisionId, RevisionView, Side, SkillPath, Timeline,
    TimelineEntry, phrases,
};
use maud::{Markup, html};
use serde::Deserialize;

use super::frame::{Frame, Tab};
use crate::dashboard::markup::graph::Slice;
use crate::dashboard::markup::parts::{self, Paged, ROWS};
use crate::dashboard::markup::text::{DATE_AND_TIME, capitalized, change, time, visible};
use crate::dashboard::markup::url::Url;
use crate::dashboard::markup::{diff, icons};
use crate::dashboard::refused::Answer;
use crate::dashboard::visit::Visit;

#[derive(Deserialize)]
struct Wanted {
    page: Option<usize>,
    from: Option<String>,
    to: Option<String>,
    path: Option<SkillPath>,
}

pub(crate) fn timeline(visit: &Visit) -> Answer {
    let (frame, Wanted { page, .. }) = (Frame::new(visit, Tab::History)?, visit.query()?);
    // One more than the pages up to this one could hold, which shows whether there is a next.
    let max_moves = page.unwrap_or(1).max(1).saturating_mul(ROWS).saturating_add(1);
    let content = load(visit, &frame, max_moves).map(|timeline| {
        let entries = Vec::from_iter(timeline.rows(true).map(|it| (Slice::of(&it), it.entry)));
        let paged = Paged::new(&entries, page).open_ended(timeline.moves.len() == max_moves);
        let width = paged.rows.iter().map(|(slice, _)| slice.width()).max().unwrap_or(0);
        let numbers = timeline.revisions.iter().map(|it| (it.id, it.number)).collect();
        let (from, to) = latest_step(&frame, &timeline);
        html! {
            @if timeline.revisions.len() > 1 { (chooser(&timeline, [&from, &to], false)) }
            ol.card.timeline {
                @for (slice, entry) in paged.rows {
                    @match entry {
                        TimelineEntry::Revision(it) => li.revision.current[it.current] id={ "v" (it.number) } {
                            (slice.draw(width)) (revision(visit, &frame, it, &numbers))
                        },
                        TimelineEntry::Move(it) => li.move { (slice.draw(width)) (step(visit, it)) },
                    }
                }
            }
            (paged.pager(&Url::skill(frame.name(), "/history")))
        }
    });
    frame.around(visit, content)
}

pub(crate) fn compare(visit: &Visit) -> Answer {
    let (frame, Wanted { from, to, path, .. }) = (Frame::new(visit, Tab::History)?, visit.query()?);
    let content = load(visit, &frame, 0).and_then(|timeline| {
        let usual = latest_step(&frame, &timeline);
        let (from, to) = (from.unwrap_or(usual.0), to.unwrap_or(usual.1));
        let side = |text: &str| Side::parse(text, |time| visit.time(time));
        let request = diff::request(frame.name(), side(&from)?, side(&to)?);
        let diffed = visit.send(Diff { path: path.clone(), ..request })?;
        let here = Url::skill(frame.name(), "/diff").with("from", &from).with("to", &to);
        Ok(html! {
            (chooser(&timeline, [&from, &to], true))
            @if path.is_some() {
                (parts::note("plain", html! { "Only one file is shown. " a href=(here) { "Show all" } }))
            }
            (diff::render(&diffed.files, Some(&here)))
        })
    });
    frame.around(visit, content)
}

/// Every revision, and the newest moves.
pub(super) fn load(visit: &Visit, frame: &Frame, max_moves: usize) -> Answer<Timeline> {
    let (name, max_moves) = (frame.name().to_string(), Some(max_moves));
    visit.send(History { name, max_moves, ..History::default() })
}

/// The current revision and its parent, or else the two newest.
fn latest_step(frame: &Frame, timeline: &Timeline) -> (String, String) {
    let find = |id: Option<RevisionId>| timeline.revisions.iter().find(|it| Some(it.id) == id);
    let step = find(frame.skill.revision).and_then(|it| Some((find(it.parent)?.number, it.number)));
    let newest = timeline.revisions.first().map_or(1, |it| it.number);
    let (from, to) = step.unwrap_or(((newest - 1).max(1), newest));
    (format!("v{from}"), format!("v{to}"))
}

/// A live one takes effect as soon as a side is chosen.
fn chooser(timeline: &Timeline, [from, to]: [&str; 2], is_live: bool) -> Markup {
    let mut sides =
        Vec::from_iter((!timeline.removed).then(|| (Side::DISK.to_owned(), " (its folder now)")));
    sides.extend(timeline.revisions.iter().map(|it| {
        let remark = if it.kind == Kind::Snapshot { " (snapshot)" } else { "" };
        (format!("v{}", it.number), if it.current { " (current)" } else { remark })
    }));
    html! {
        form.chooser data-live[is_live] action=(Url::skill(&timeline.name, "/diff")) {
            @for (label, name, chosen) in [("From", "from", from), ("To", "to", to)] {
                span {
                    label for=(name) { (label) }
                    select id=(name) name=(name) {
                        @if sides.iter().all(|(side, _)| side != chosen) { option selected { (chosen) } }
                        @for (side, remark) in &sides {
                            option value=(side) selected[side == chosen] { (side) (remark) }
                        }
                    }
                }
            }
            @if is_live {
                a.end href=(Url::skill(&timeline.name, "/history")) { "Back to the timeline" }
            } @else {
                button.button { "Compare" }
            }
        }
    }
}

fn revision(
    visit: &Visit,
    frame: &Frame,
    revision: &RevisionView,
    numbers: &HashMap<RevisionId, u64>,
) -> Markup {
    let (name, this) = (frame.name(), Rev::Number(revision.number));
    let parent = revision.parent.and_then(|id| numbers.get(&id)).map(|&it| Rev::Number(it));
    let making = visible(&capitalized(&phrases::making(revision)));
    html! {
        div.about {
            div.line {
                a.name href=(Url::skill(name, "").with("rev", &this)) { (this) }
                @if revision.current { (parts::badge("current")) }
                @if revision.kind == Kind::Snapshot { (parts::badge("snapshot")) }
                @if let Some(message) = &revision.message { span.message { (visible(message)) } }
            }
            p { (making) " · " (time(visit, revision.time, DATE_AND_TIME)) " · " span.code { (revision.id.short()) } }
        }
        div.controls {
            @if let Some(parent) = parent {
                a.button.quiet href=(Url::skill(name, "/diff").with("from", parent).with("to", &this))
                    aria-label={ "Changes in " (this) } { "Changes" }
            }
            @if !revision.current {
                a.button href=(Url::skill(name, "/rollback").with("to", &this))
                    aria-label={ "Roll back to " (this) } { (icons::UNDO) "Roll back" }
            }
        }
    }
}

fn step(visit: &Visit, step: &Move) -> Markup {
    html! {
        p.about {
            b { (change(&step.change)) } " by " (visible(&phrases::actor(&step.actor)))
            " · " (time(visit, step.time, DATE_AND_TIME))
            @if let Some(message) = &step.message { " · " q { (visible(message)) } }
        }
    }
}
