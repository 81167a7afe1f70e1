//! Changes that are seen before they are made: saving hand edits, and rolling back.
//!
//! Each page observes the skill first, and its form is refused if that has since changed.

use anyy_library::{Error, Observation, Observe, Rev, RollbackTarget, Side, Status, some_of};
use maud::{Markup, html};
use serde::Deserialize;

use super::frame::{Frame, Tab};
use crate::dashboard::markup::text::visible;
use crate::dashboard::markup::url::Url;
use crate::dashboard::markup::{diff, icons, parts};
use crate::dashboard::refused::Answer;
use crate::dashboard::visit::Visit;

#[derive(Deserialize)]
struct Wanted {
    to: Option<String>,
}

pub(crate) fn edits(visit: &Visit) -> Answer {
    let expected = visit.send(Observe { name: visit.name()? })?;
    let frame = Frame::new(visit, Tab::Edits)?;
    frame.around(visit, unsaved(visit, &frame, &expected))
}

pub(crate) fn rollback(visit: &Visit) -> Answer {
    let expected = visit.send(Observe { name: visit.name()? })?;
    let (frame, Wanted { to }) = (Frame::new(visit, Tab::History)?, visit.query()?);
    let content = target(visit, &frame, to).and_then(|to| preview(visit, &frame, &expected, to));
    frame.around(visit, content)
}

fn unsaved(visit: &Visit, frame: &Frame, expected: &Observation) -> Answer<Markup> {
    let name = frame.name();
    let Some(edits) = visit.send(Status { name: Some(name.to_string()) })?.skills.pop() else {
        let rest = html! { p { "Whatever you or an agent change in its folder shows here, until it is saved." } };
        return Ok(parts::empty(icons::CHECK, "No unsaved edits", rest));
    };
    let diffed = visit.send(diff::request(name, Side::Revision(Rev::Current), Side::Disk))?;
    let (history, whole) = (Url::skill(name, "/history"), Url::skill(name, "/diff"));
    Ok(html! {
        section.card.decision {
            h2 { (icons::PENCIL) "Unsaved edits" }
            p { "Agents already read these. Save makes them a revision. Set aside keeps them in history too, and puts " (diffed.from) " back." }
            form.inline method="post" action=(Url::api(name, "save")) data-then=(history) {
                (parts::hidden("expect", Some(expected)))
                (parts::message_field())
                button.button.primary { "Save" }
                button.button formaction=(Url::api(name, "rollback")) name="revision" value=(Rev::Current) {
                    "Set aside"
                }
            }
        }
        @if !edits.unstorable.is_empty() {
            (parts::note("care", html! { "History cannot hold " (visible(&some_of(&edits.unstorable))) }))
        }
        (diff::render(&diffed.files, Some(&whole.with("from", Rev::Current).with("to", Side::DISK))))
    })
}

/// By default, where `anyy skills rollback` would go.
fn target(visit: &Visit, frame: &Frame, to: Option<String>) -> Answer<Rev> {
    if let Some(text) = to {
        return match visit.rev(&text)? {
            // What a time such as `@1 hour ago` stands for could change before the confirm.
            Rev::At(_) => Err(Error::BadRev(text).into()),
            rev => Ok(rev),
        };
    }
    Ok(Rev::Number(visit.send(RollbackTarget { name: frame.name().to_string() })?.number))
}

fn preview(visit: &Visit, frame: &Frame, expected: &Observation, to: Rev) -> Answer<Markup> {
    let name = frame.name();
    let diffed = visit.send(diff::request(name, Side::Disk, Side::Revision(to.clone())))?;
    let (history, whole) = (Url::skill(name, "/history"), Url::skill(name, "/diff"));
    let is_current = frame.skill.number.map(Rev::Number).as_ref() == Some(&to);
    if is_current && diffed.files.is_empty() && !frame.has_edits {
        let rest = html! { a.button href=(history) { "Back to the timeline" } };
        return Ok(parts::empty(icons::CHECK, &format!("{name} is already at {to}"), rest));
    }
    let verb = if frame.skill.removed { "Restore " } else { "Roll back to " };
    Ok(html! {
        section.card.decision {
            h2 { (icons::UNDO) (verb) (diffed.to) }
            p {
                "Its folder changes as shown below. "
                @if frame.has_edits { b { "Your unsaved edits are kept in history first. " } }
                "No revision is lost, and you can undo this."
            }
            form.inline method="post" action=(Url::api(name, "rollback")) data-then=(history) {
                (parts::hidden("expect", Some(expected)))
                (parts::hidden("revision", Some(&to)))
                (parts::message_field())
                button.button.primary { (verb) (to) }
                a.button href=(history) { "Cancel" }
            }
        }
        (diff::render(&diffed.files, Some(&whole.with("from", Side::DISK).with("to", &to))))
    })
}
