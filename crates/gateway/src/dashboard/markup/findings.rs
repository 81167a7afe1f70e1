//! An inspection as a person takes it in: by topic, with each thing once and counted.

use anyy_library::{FileFacts, Finding, Findings, Problem, phrases};
use maud::{Markup, html};

use super::parts;
use super::text::{clipped, number, size, visible};
use super::url::Url;
use crate::dashboard::visit::Visit;

/// Of each topic: how many are in plain sight, and how many can be unfolded.
const IN_SIGHT: usize = 8;
const MAX_ROWS: usize = 300;
const MAX_TEXT_BYTES: usize = 2000;

pub(crate) fn problems(visit: &Visit, problems: &[Problem]) -> Markup {
    html! {
        @for Problem { message, hint, .. } in problems.iter().take(MAX_ROWS) {
            (parts::problem(visit, message, hint))
        }
    }
}

/// Each place links to `files`, if that is given.
pub(crate) fn render(findings: &Findings, files: Option<&Url>) -> Markup {
    let scripts = Vec::from_iter(findings.files.iter().filter(|it| it.script.is_some()));
    let (mut empty, mut topics): (Vec<_>, Vec<_>) =
        phrases::topics(findings).into_iter().partition(|it| it.things.is_empty());
    topics.sort_by_key(|it| !it.needs_care);
    let no_scripts = scripts.is_empty().then(|| "scripts".to_owned());
    let empty = no_scripts.into_iter().chain(empty.drain(..).map(|it| it.title.to_lowercase()));
    html! {
        @for topic in &topics {
            (card(topic.title, topic.needs_care, &topic.things, |&(it, places)| finding(it, places, files)))
        }
        @if !scripts.is_empty() { (card("Scripts", false, &scripts, |it| script(it, files))) }
        (parts::note("plain", html! {
            @for line in phrases::not_listed(findings, &empty.collect::<Vec<_>>()) { p { (line) "." } }
            p { "These are facts, not a verdict on its safety. Nothing was run." }
        }))
    }
}

pub(crate) fn about(file: &FileFacts) -> String {
    [vec![size(file.size)], phrases::file_remarks(file)].concat().join(" · ")
}

fn card<T>(title: &str, needs_care: bool, things: &[T], row: impl Fn(&T) -> Markup) -> Markup {
    let (first, rest) = things.split_at(things.len().min(IN_SIGHT));
    html! {
        section.card.topic.care[needs_care] {
            div.heading { h2 { (title) } span.count { (number(things.len())) } }
            ul { @for thing in first { (row(thing)) } }
            @if !rest.is_empty() {
                details {
                    summary { (number(rest.len())) " more" }
                    ul { @for thing in rest.iter().take(MAX_ROWS) { (row(thing)) } }
                    @if rest.len() > MAX_ROWS {
                        p.caption {
                            (number(rest.len() - MAX_ROWS)) " are not shown. See them with "
                            code { "anyy skills inspect --all" } "."
                        }
                    }
                }
            }
        }
    }
}

fn finding(finding: &Finding, places: usize, files: Option<&Url>) -> Markup {
    let place = visible(&phrases::place(finding));
    let file = files.map(|it| it.with("path", &finding.file).with_some("line", finding.line));
    html! {
        li {
            span.code { (clipped(&finding.text, MAX_TEXT_BYTES)) }
            span.place {
                @for remark in phrases::finding_remarks(finding, places) { (remark) " · " }
                @match file {
                    Some(file) => a href={ (file) "#L" (finding.line.unwrap_or(1)) } { (place) },
                    None => (place),
                }
            }
        }
    }
}

fn script(file: &FileFacts, files: Option<&Url>) -> Markup {
    let path = visible(file.path.as_str());
    html! {
        li {
            @match files {
                Some(files) => a.code href=(files.with("path", &file.path)) { (path) },
                None => span.code { (path) },
            }
            span.place { (about(file)) }
        }
    }
}
