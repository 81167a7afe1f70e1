//! What all of one skill's pages share: which skill is meant, its heading, and its tabs.

use std::path::Path;

use anyy_library::{Error, List, Listed, Notice, Rev, SkillName, Source, Status};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use maud::{Markup, html};
use serde::Deserialize;

use crate::dashboard::markup::text::{capitalized, clipped, words};
use crate::dashboard::markup::url::Url;
use crate::dashboard::markup::{icons, layout, parts};
use crate::dashboard::refused::Answer;
use crate::dashboard::visit::Visit;

const DESCRIPTION_BYTES: usize = 2048;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tab {
    Instructions,
    Files,
    Inspection,
    Edits,
    History,
}

pub(super) struct Frame {
    pub(super) skill: Listed,
    /// What to read instead of its folder.
    pub(super) revision: Option<Rev>,
    pub(super) has_edits: bool,
    tab: Tab,
}

#[derive(Deserialize)]
struct Wanted {
    rev: Option<String>,
}

impl Frame {
    pub(super) fn new(visit: &Visit, tab: Tab) -> Answer<Self> {
        let (name, Wanted { rev }) = (visit.name()?, visit.query()?);
        let revision = rev.map(|text| visit.rev(&text)).transpose()?;
        let find = |removed| -> Answer<_> {
            Ok(visit.send(List { removed })?.skills.into_iter().find(|it| it.name == name))
        };
        // An uninstalled skill keeps its history, even once another has its name.
        let wants_history = tab == Tab::History || revision.is_some();
        let skill = match find(false)? {
            Some(skill) if skill.source == Source::Managed || !wants_history => Some(skill),
            other => find(true)?.or(other),
        };
        let skill =
            skill.ok_or_else(|| Error::NoSuchSkill { name: name.to_string(), similar: None })?;
        let revision = revision.or(skill.number.filter(|_| skill.removed).map(Rev::Number));
        let mut frame = Self { skill, revision, has_edits: false, tab };
        if frame.is_installed() {
            match visit.client.send(Status { name: Some(name.to_string()) }) {
                Ok(statuses) => frame.has_edits = !statuses.skills.is_empty(),
                // Its history may still be readable.
                Err(error) => {
                    let (code, message) = (error.code().into(), error.to_string());
                    visit.notices.lock().push(Notice { code, message });
                }
            }
        }
        Ok(frame)
    }

    pub(super) fn name(&self) -> &SkillName {
        &self.skill.name
    }

    /// Another of its pages, at the same revision.
    pub(super) fn url(&self, page: &'static str) -> Url {
        Url::skill(self.name(), page).with_some("rev", self.revision.as_ref())
    }

    /// What cannot be shown leaves the rest of the page standing, since that may hold the cure.
    pub(super) fn around(&self, visit: &Visit, content: Answer<Markup>) -> Answer {
        let (status, content) = match content {
            Ok(content) => (StatusCode::OK, content),
            Err(refused) => (refused.status, parts::refusal(visit, &refused.refusal)),
        };
        let content = html! {
            (self.heading())
            (self.tabs())
            div.stack #content { (self.banners(visit)) (content) }
        };
        Ok((status, layout::page(visit, self.name().as_str(), content)?).into_response())
    }

    fn is_installed(&self) -> bool {
        self.skill.source == Source::Managed && !self.skill.removed
    }

    fn heading(&self) -> Markup {
        let Self { skill, revision, .. } = self;
        let package = Url::api(&skill.name, "package").with_some("revision", revision.as_ref());
        html! {
            header.subject {
                (parts::monogram(&skill.name))
                div.about {
                    div.line {
                        h1 { (skill.name) }
                        (parts::badges(skill))
                        @if self.has_edits { (parts::badge("edited")) }
                    }
                    p title=(skill.description) { (clipped(&skill.description, DESCRIPTION_BYTES)) }
                }
                div.controls {
                    @if skill.removed { (parts::restore(skill)) } @else { (parts::switches(skill)) }
                    a.button href=(package) title="As a ZIP. Unsaved edits are not in it" { (icons::DOWNLOAD) "Download" }
                    @if self.is_installed() {
                        form method="post" action=(Url::api(&skill.name, "uninstall")) data-then="./" {
                            button.button.danger { (icons::TRASH) "Uninstall" }
                        }
                    }
                }
            }
        }
    }

    fn tabs(&self) -> Markup {
        let is_managed = self.skill.source == Source::Managed;
        let has_edits = self.has_edits || self.tab == Tab::Edits;
        let tabs = [
            (Tab::Instructions, "Instructions", self.url(""), true),
            (Tab::Files, "Files", self.url("/files"), true),
            (Tab::Inspection, "Inspection", self.url("/inspection"), true),
            (Tab::History, "History", Url::skill(self.name(), "/history"), is_managed),
            (Tab::Edits, "Edits", Url::skill(self.name(), "/edits"), has_edits),
        ];
        html! {
            nav.tabs aria-label="Skill" {
                @for (tab, label, url, _) in tabs.into_iter().filter(|it| it.3) {
                    a.alert[tab == Tab::Edits && self.has_edits] href=(url)
                        aria-current=[(tab == self.tab).then_some("page")] { (label) }
                }
            }
        }
    }

    fn banners(&self, visit: &Visit) -> Markup {
        let Self { skill, .. } = self;
        let current = skill.number.map(Rev::Number);
        let is_reading = !matches!(self.tab, Tab::Edits | Tab::History);
        let other = self.revision.as_ref().filter(|_| !skill.removed || self.revision != current);
        let folder = skill.location.as_deref().and_then(|it| Path::new(it).parent());
        let is_dropped_in = skill.source == Source::Local
            && folder.is_some_and(|it| {
                *it == visit.client.profile().checkout(&skill.name) && !it.is_symlink()
            });
        html! {
            @if let Some(problem) = &skill.problem { (parts::note("bad", words(visit, &capitalized(problem)))) }
            @if let Some(revision) = other.filter(|_| is_reading) {
                (parts::note("plain", html! {
                    "You are reading " span.version { (revision) } " from its history. "
                    a href=(Url::skill(&skill.name, "")) { "Back to the skill as it is" }
                }))
            } @else if skill.removed {
                (parts::note("plain", "This skill is uninstalled, so no agent has it. Its history is kept, and Restore brings it back."))
            } @else if self.has_edits && is_reading {
                (parts::note("care", html! {
                    "This includes hand edits that are not in its history yet. "
                    a href=(Url::skill(&skill.name, "/edits")) { "Review and save them" }
                }))
            } @else if is_dropped_in {
                (parts::note("plain", html! {
                    form.inline method="post" action=(Url::api(&skill.name, "save")) {
                        span.grow { "This folder was put among your skills by hand, and has no history." }
                        button.button { "Take over" }
                    }
                }))
            }
        }
    }
}
