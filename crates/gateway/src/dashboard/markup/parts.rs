//! Small things that several pages have.

use std::fmt::Display;

use anyy_library::{Listed, Notice, Refusal, SkillName, phrases};
use maud::{Markup, Render, html};

use super::icons::{self, Icon};
use super::text::{capitalized, number, words};
use super::url::Url;
use crate::dashboard::visit::Visit;

pub(crate) const ROWS: usize = 50;
const MAX_NOTICES: usize = 40;

/// Initials, in a colour that the name decides.
pub(crate) fn monogram(name: &SkillName) -> Markup {
    let hue = name.as_str().bytes().fold(0, |sum, byte| (sum * 31 + u32::from(byte)) % 1009) % 8;
    let initials: String = name.as_str().split('-').filter_map(|it| it.get(..1)).take(2).collect();
    html! { span.monogram data-hue=(hue) data-initials=(initials) aria-hidden="true" {} }
}

pub(crate) fn badge(word: &str) -> Markup {
    html! { span class={ "badge " (word) } { (word) } }
}

pub(crate) fn badges(skill: &Listed) -> Markup {
    html! {
        @if let Some(number) = skill.number { span.version { "v" (number) } }
        @for state in phrases::states(skill) { (badge(state)) }
    }
}

pub(crate) fn switches(Listed { name, enabled, protected, .. }: &Listed) -> Markup {
    html! {
        form method="post" action=(Url::api(name, if *protected { "unprotect" } else { "protect" })) {
            button.lock role="switch" aria-checked=(protected) aria-label={ "Protect " (name) }
                title="Agents cannot change a protected skill" {
                (if *protected { icons::LOCK } else { icons::UNLOCK })
                span.label { "Protect" }
            }
        }
        form method="post" action=(Url::api(name, if *enabled { "disable" } else { "enable" })) {
            button.switch role="switch" aria-checked=(enabled) aria-label={ (name) " enabled" }
                title="Agents are offered only enabled skills" {
                span.track {}
                span.label { "Enabled" }
            }
        }
    }
}

/// For a skill that is uninstalled.
pub(crate) fn restore(skill: &Listed) -> Markup {
    html! {
        form method="post" action=(Url::api(&skill.name, "rollback")) {
            (hidden("revision", skill.revision))
            button.button aria-label={ "Restore " (skill.name) } { (icons::UNDO) "Restore" }
        }
    }
}

pub(crate) fn hidden(name: &str, value: Option<impl Display>) -> Markup {
    html! { @if let Some(value) = value { input type="hidden" name=(name) value=(value); } }
}

pub(crate) fn message_field() -> Markup {
    html! {
        input.grow type="text" name="message" maxlength="1000" autocomplete="off"
            aria-label="Message" placeholder="Say why, for the history (optional)";
    }
}

/// `tone` is `plain`, `care` or `bad`.
pub(crate) fn note(tone: &str, content: impl Render) -> Markup {
    html! {
        div class={ "note " (tone) } {
            (if tone == "plain" { icons::INFO } else { icons::ALERT })
            div { (content) }
        }
    }
}

pub(crate) fn notices(visit: &Visit, notices: &[Notice]) -> Markup {
    let list = html! {
        @for notice in notices.iter().take(MAX_NOTICES) { p { (words(visit, &notice.message)) } }
        @if notices.len() > MAX_NOTICES { p { "and " (number(notices.len() - MAX_NOTICES)) " more" } }
    };
    html! { @if !notices.is_empty() { (note("care", list)) } }
}

pub(crate) fn refusal(visit: &Visit, Refusal { message, hint, .. }: &Refusal) -> Markup {
    problem(visit, message, hint)
}

pub(crate) fn problem(visit: &Visit, message: &str, hint: &str) -> Markup {
    let (message, hint) = (words(visit, message), words(visit, &capitalized(hint)));
    note("bad", html! { p { b { (message) } } p { (hint) } })
}

pub(crate) fn empty(icon: Icon, title: &str, rest: Markup) -> Markup {
    html! { section.empty { span.emblem { (icon) } h2 { (title) } (rest) } }
}

/// One page of a long list.
pub(crate) struct Paged<'a, T> {
    pub(crate) rows: &'a [T],
    pub(crate) start: usize,
    total: usize,
    is_open_ended: bool,
}

impl<'a, T> Paged<'a, T> {
    /// Pages count from 1. One past the end is the last, since a list can shrink while it is open.
    pub(crate) fn new(all: &'a [T], page: Option<usize>) -> Self {
        let pages = all.len().div_ceil(ROWS).max(1);
        let start = (page.unwrap_or(1).clamp(1, pages) - 1) * ROWS;
        Self {
            rows: &all[start..all.len().min(start + ROWS)],
            start,
            total: all.len(),
            is_open_ended: false,
        }
    }

    /// For a list of which only the start was read, so that its length is not known.
    pub(crate) fn open_ended(self, is_open_ended: bool) -> Self {
        Self { is_open_ended, ..self }
    }

    pub(crate) fn pager(&self, url: &Url) -> Markup {
        let (page, end) = (self.start / ROWS + 1, self.start + self.rows.len());
        let total =
            if self.is_open_ended { String::new() } else { format!(" of {}", number(self.total)) };
        let place = format!("{}–{}{total}", number(self.start + 1), number(end));
        let previous = (page > 1).then(|| url.with("page", page - 1));
        let next = (end < self.total).then(|| url.with("page", page + 1));
        pager(&place, [("Previous", previous), ("Next", next)])
    }
}

/// Nothing, unless there is somewhere to go.
pub(crate) fn pager(place: &str, steps: [(&str, Option<Url>); 2]) -> Markup {
    html! {
        @if steps.iter().any(|(_, url)| url.is_some()) {
            nav.pager aria-label="Pages" {
                span.faint { (place) }
                @for (label, url) in steps {
                    @if let Some(url) = url {
                        a.button href=(url) { (label) }
                    } @else {
                        button.button disabled { (label) }
                    }
                }
            }
        }
    }
}
