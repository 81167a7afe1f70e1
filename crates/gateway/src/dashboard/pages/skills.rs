//! The catalog.

use anyy_library::{List, Listed, Source, phrases};
use maud::{Markup, html};

use super::search::{Filter, Found, Row, SOURCES, STATES, edited, search};
use crate::dashboard::markup::parts::{self, Paged};
use crate::dashboard::markup::text::{capitalized, clipped, number, with_code, words};
use crate::dashboard::markup::url::Url;
use crate::dashboard::markup::{icons, layout};
use crate::dashboard::refused::Answer;
use crate::dashboard::visit::Visit;

/// As much of a description as two lines could show.
const DESCRIPTION_BYTES: usize = 1024;

pub(crate) fn list(visit: &Visit) -> Answer {
    let filter = Filter::of(visit)?;
    let Filter { q, state, source, page } = &filter;
    let listing = visit.send(List { removed: false })?;
    let removed = (state == "removed").then(|| visit.send(List { removed: true })).transpose()?;
    let listed = search(&listing.skills, q);
    let edited = (state == "edited").then(|| edited(visit, &listed)).transpose()?;
    let found = Found { listed, edited, removed: removed.as_ref().map(|it| search(&it.skills, q)) };
    let rows = Vec::from_iter(found.rows(source, state).into_iter().flatten());

    let is_filtered = [q, state, source].iter().any(|it| !it.is_empty());
    let is_new = !is_filtered && listing.skills.iter().all(|it| it.source == Source::Bundled);
    let paged = Paged::new(&rows, *page);
    let here = Url::to("./").with("q", q).with("state", state).with("source", source);
    let content = html! {
        div #skills {
            header.title {
                h1 { "Skills" }
                p.faint role="status" { (number(rows.len())) @if is_filtered { " found" } @else { " in all" } }
                form.end method="post" action="api/reload" {
                    button.button title="Look again for hand edits, new folders and config.toml" {
                        (icons::RELOAD) "Reload"
                    }
                }
            }
            div.catalog {
                (filters(&filter, &found))
                div #results {
                    (parts::notices(visit, &listing.notices))
                    @if is_new { (welcome(visit)) }
                    @if !rows.is_empty() {
                        ul.card.skills { @for &it in paged.rows { (row(it)) } }
                    } @else if !is_new {
                        (nothing_found(&filter))
                    }
                    (paged.pager(&here))
                }
            }
        }
    };
    layout::page(visit, "Skills", content)
}

/// Each choice says how many it would find.
fn filters(filter: &Filter, found: &Found<'_>) -> Markup {
    let count = |source: &str, state: &str| found.rows(source, state).map(Iterator::count);
    let choice = |name: &str, value: &str, chosen: &str, count: Option<usize>| {
        html! {
            label {
                input type="radio" name=(name) value=(value) checked[value == chosen];
                (if value.is_empty() { "All".into() } else { capitalized(value) })
                span.count data-count-of=[count.is_none().then_some(value)] aria-hidden="true" { (count.map(number).unwrap_or_default()) }
            }
        }
    };
    html! {
        form.filters data-live role="search" action="./" {
            div.search {
                (icons::SEARCH)
                input #search type="search" name="q" value=(filter.q) placeholder="Search by name or description"
                    aria-label="Search skills" aria-keyshortcuts="/" autocomplete="off" spellcheck="false";
                kbd.wide aria-hidden="true" { "/" }
            }
            div.choices {
                fieldset {
                    legend { "State" }
                    div { @for it in STATES { (choice("state", it, &filter.state, count(&filter.source, it))) } }
                }
                fieldset {
                    legend { "Source" }
                    div {
                        @for it in [""].into_iter().chain(SOURCES.map(phrases::source)) {
                            (choice("source", it, &filter.source, count(it, &filter.state)))
                        }
                    }
                }
            }
        }
    }
}

fn row((skill, has_the_name): Row<'_>) -> Markup {
    let Listed { name, source, .. } = skill;
    let is_installed = *source == Source::Managed && !skill.removed;
    let page = Url::skill(name, "");
    let page =
        page.with_some("rev", skill.number.filter(|_| skill.removed).map(|it| format!("v{it}")));
    html! {
        li.off[!skill.enabled || !has_the_name || skill.removed] id=[has_the_name.then(|| format!("skill-{name}"))] {
            (parts::monogram(name))
            div.about {
                div.line {
                    @if has_the_name { a.name href=(page) { (name) } } @else { span.name { (name) } }
                    (parts::badges(skill))
                    @if is_installed { span.badge.edited data-edits-of=(name) hidden { "edited" } }
                }
                @match &skill.problem {
                    Some(problem) => p.problem[!skill.shadowed] { (with_code(&capitalized(problem))) },
                    None => p { (clipped(&skill.description, DESCRIPTION_BYTES)) },
                }
                @if let Some(location) = skill.location.as_ref().filter(|_| !has_the_name) {
                    p.code { (clipped(location, DESCRIPTION_BYTES)) }
                }
            }
            span.source { (phrases::source(*source)) }
            div.controls {
                @if skill.removed { (parts::restore(skill)) } @else if has_the_name { (parts::switches(skill)) }
            }
        }
    }
}

fn welcome(visit: &Visit) -> Markup {
    let rest = html! {
        p { "A skill is a ZIP with a SKILL.md in it. Drop one anywhere on this page, and read what it does before it is installed." }
        a.button.primary href="install" { (icons::UPLOAD) "Choose a ZIP" }
        p.faint { (words(visit, "Have folders of skills already? `anyy skills roots add DIR` lists them here.")) }
    };
    parts::empty(icons::LAYERS, "Install your first skill", rest)
}

fn nothing_found(Filter { q, state, source, .. }: &Filter) -> Markup {
    let (icon, title, why) = match &**state {
        _ if !q.is_empty() || !source.is_empty() => {
            (icons::SEARCH, "No skill matches", "Try fewer words, or other filters.")
        }
        "removed" => (
            icons::TRASH,
            "Nothing is removed",
            "An uninstalled skill waits here, with its history, until you restore it.",
        ),
        "edited" => (
            icons::CHECK,
            "No unsaved edits",
            "Every skill's folder is just as its revision has it.",
        ),
        _ => (icons::CHECK, &*format!("No skill is {state}"), ""),
    };
    parts::empty(icon, title, html! { p { (why) } a.button href="./" { "Show all skills" } })
}
