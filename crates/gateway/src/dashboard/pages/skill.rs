//! A skill's instructions, and its inspection.

use anyy_library::{Inspect, Listed, Rev, Source, View, Viewed, phrases, readable};
use maud::{Markup, html};

use super::frame::{Frame, Tab};
use super::history;
use crate::dashboard::markup::text::{DATE_AND_TIME, capitalized, time, visible};
use crate::dashboard::markup::{findings, icons, markdown, parts};
use crate::dashboard::refused::Answer;
use crate::dashboard::visit::Visit;

const FILES_NAMED: usize = 8;

pub(crate) fn instructions(visit: &Visit) -> Answer {
    let frame = Frame::new(visit, Tab::Instructions)?;
    let (target, revision) = (frame.name().to_string(), frame.revision.clone());
    let viewed = visit.send(View { target, path: None, revision, list_files: true });
    frame.around(visit, viewed.and_then(|viewed| overview(visit, &frame, viewed)))
}

pub(crate) fn inspection(visit: &Visit) -> Answer {
    let frame = Frame::new(visit, Tab::Inspection)?;
    let request = Inspect { target: frame.name().to_string(), revision: frame.revision.clone() };
    let content = visit.send(request).map(|mut inspection| {
        // The frame says so.
        inspection.notices.retain(|it| it.code != "has_edits");
        html! {
            (findings::problems(visit, &inspection.problems))
            (parts::notices(visit, &inspection.notices))
            (findings::render(&inspection.findings, Some(&frame.url("/files"))))
        }
    });
    frame.around(visit, content)
}

fn overview(visit: &Visit, frame: &Frame, viewed: Viewed) -> Answer<Markup> {
    let Viewed { path, content, files, .. } = viewed;
    let (bytes, browser) = (content.into_bytes(), frame.url("/files"));
    Ok(html! {
        div.columns {
            article.card {
                div.heading { span.path { (path) } a.end href=(browser) { "View source" } }
                (markdown::render(&readable(&path, &bytes).unwrap_or_default(), Some(&browser)))
            }
            aside aria-label="About this skill" {
                (facts(visit, frame)?)
                h2 { "Files" span.count { (files.len()) } }
                ul.files {
                    @for file in files.iter().take(FILES_NAMED) {
                        li { a href=(browser.with("path", file)) { (icons::FILE) span { (visible(file.as_str())) } } }
                    }
                    @if files.len() > FILES_NAMED { li { a.faint href=(browser) { "All files…" } } }
                }
            }
        }
    })
}

fn facts(visit: &Visit, frame: &Frame) -> Answer<Markup> {
    let Listed { source, location, model_invocable, problem, .. } = &frame.skill;
    let number = match frame.revision {
        Some(Rev::Number(number)) => Some(number),
        Some(_) => None,
        None => frame.skill.number,
    };
    let timeline = number.map(|_| history::load(visit, frame, 0)).transpose()?;
    let revision =
        timeline.and_then(|it| it.revisions.into_iter().find(|it| Some(it.number) == number));
    Ok(html! {
        dl.facts {
            dt { "Source" }
            dd {
                (capitalized(phrases::source(*source)))
                @if *source != Source::Managed { span.faint { ", so anyy only reads it" } }
            }
            @if let Some(revision) = revision {
                dt { "Revision" }
                dd { span.version { "v" (revision.number) } " " (time(visit, revision.time, DATE_AND_TIME)) }
                @if let Some(message) = &revision.message { dd.message { (visible(message)) } }
                dd.faint { (visible(&capitalized(&phrases::making(&revision)))) }
            }
            @if !model_invocable && problem.is_none() && frame.revision.is_none() {
                dt { "Loaded" }
                dd { "Only when you ask for it" }
            }
            @if let Some(location) = location.as_ref().filter(|_| frame.revision.is_none()) {
                dt { "Location" }
                dd.code.faint { @for step in location.split_inclusive('/') { (visible(step)) wbr; } }
            }
        }
    })
}
