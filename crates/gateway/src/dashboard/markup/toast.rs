//! What a page says after a change, and the way to take it back.

use anyy_library::{
    Action, ChangeView, Effect, Notice, Observation, Observe, Outcome, Reloaded, phrases,
};
use maud::{Markup, html};

use super::text::{change, words};
use super::url::Url;
use super::{icons, parts};
use crate::dashboard::visit::Visit;

const MAX_NOTICES: usize = 5;

pub(crate) fn changed(visit: &Visit, outcome: &Outcome) -> Markup {
    let is_brief = outcome.is_complete()
        && outcome.notices.is_empty()
        && outcome.changes.iter().all(is_switch);
    let said = html! {
        @for it in &outcome.changes { p { b { (it.name) } " " (change(it)) } }
        (notices(visit, &outcome.notices))
        @if let Some(cause) = &outcome.reload_error {
            p.aside { "The catalog was not reloaded: " (words(visit, cause)) }
        }
    };
    let undoable = outcome.changes.first().filter(|_| outcome.operation.is_some());
    toast(is_brief, said, undoable.and_then(|it| undo(visit, it)))
}

pub(crate) fn reloaded(visit: &Visit, reloaded: &Reloaded) -> Markup {
    let said = html! {
        p { "Reloaded the catalog: " (phrases::count(reloaded.skills, "skill")) }
        (notices(visit, &reloaded.notices))
    };
    toast(reloaded.notices.is_empty(), said, None)
}

/// A blank, for the page to fill in with an error's message and hint.
pub(crate) fn failure() -> Markup {
    html! { div.toast.bad { (icons::ALERT) div.said { p {} p.aside {} } (dismiss()) } }
}

/// A brief one goes away by itself.
fn toast(is_brief: bool, said: Markup, undo: Option<Markup>) -> Markup {
    html! {
        div.toast data-brief[is_brief] {
            (icons::CHECK)
            div.said { (said) }
            (undo.unwrap_or_default())
            (dismiss())
        }
    }
}

/// It may stay on show for hours, and must not then take back somebody's later change too.
fn undo(visit: &Visit, change: &ChangeView) -> Option<Markup> {
    let undo = change.undo()?;
    let expected = match is_switch(change) {
        // Its outcome says nothing of hand edits, and its Undo takes back only the switch.
        true => visit.send(Observe { name: change.name.clone() }).ok()?,
        false => Observation::after(change),
    };
    Some(html! {
        form method="post" action=(Url::api(&change.name, undo.command)) {
            (parts::hidden("revision", undo.revision.map(|number| format!("v{number}"))))
            (parts::hidden("expect", Some(expected)))
            button.undo { "Undo" }
        }
    })
}

fn is_switch(change: &ChangeView) -> bool {
    use Action::{Disabled, Enabled, Protected, Unprotected};
    matches!(change.action, Effect::Did(Enabled | Disabled | Protected | Unprotected))
}

fn notices(visit: &Visit, notices: &[Notice]) -> Markup {
    html! {
        @for it in notices.iter().take(MAX_NOTICES) { p.aside { (words(visit, &it.message)) } }
        @if notices.len() > MAX_NOTICES { p.aside { "and " (notices.len() - MAX_NOTICES) " more" } }
    }
}

fn dismiss() -> Markup {
    html! { button.dismiss type="button" aria-label="Dismiss" { (icons::CLOSE) } }
}
