//! Reading a package before it is installed.
//!
//! Nothing is kept between requests: the page holds the package's bytes, and sends them each time.

use anyy_library::{
    Action, ChangeView, Effect, Error, FileFacts, Inspect, Inspection, Install, Observation,
    Observe, Outcome, Rev, Side, SkillName, View, readable, some_of,
};
use axum::response::IntoResponse;
use maud::{Markup, html};

use super::files;
use crate::dashboard::markup::text::{clipped, number, visible};
use crate::dashboard::markup::url::Url;
use crate::dashboard::markup::{diff, findings, icons, layout, markdown, parts};
use crate::dashboard::refused::Answer;
use crate::dashboard::upload::Upload;
use crate::dashboard::visit::Visit;

const MAX_FILES: usize = 1000;
const DESCRIPTION_BYTES: usize = 2048;

pub(crate) fn start(visit: &Visit) -> Answer {
    let content = html! {
        div.stack #install {
            header.title { h1 { "Install Skill" } }
            label.drop {
                input #package type="file" accept=".zip,.skill,application/zip";
                span.emblem { (icons::UPLOAD) }
                span { b { "Drop a ZIP here" } ", or choose a file" }
                span.faint { "One skill, up to 10 MiB. You see what it holds before anything is installed, and nothing in it is run." }
            }
            div.stack #preview data-keep tabindex="-1" {}
        }
    };
    layout::page(visit, "Install Skill", content)
}

/// The package as a whole, or with a `path`, that one of its files.
pub(crate) fn preview(visit: &Visit) -> Answer {
    let mut upload = Upload::receive(visit, &["path"])?;
    let target = upload.file.clone();
    if let Some(path) = upload.fields.remove("path") {
        let viewed = upload.client.send(View { target, path: Some(path), ..View::default() })?;
        let bytes = viewed.content.into_bytes();
        return Ok(files::file(&viewed.path, &bytes, &Default::default(), None).into_response());
    }
    let content = match upload.client.send(Inspect { target, revision: None }) {
        Ok(inspection) => match inspection.name.as_ref().filter(|_| inspection.installs) {
            Some(name) => sound(visit, &upload, name, &inspection)?,
            None => unsound(&upload, findings::problems(visit, &inspection.problems)),
        },
        Err(error) => unsound(&upload, parts::refusal(visit, &error.into())),
    };
    Ok(content.into_response())
}

fn unsound(upload: &Upload, problems: Markup) -> Markup {
    html! { h2 { (visible(&upload.file)) " cannot be installed" } (problems) }
}

fn sound(
    visit: &Visit,
    upload: &Upload,
    name: &SkillName,
    inspection: &Inspection,
) -> Answer<Markup> {
    let (client, target) = (&upload.client, upload.file.clone());
    let expected = client.send(Observe { name: name.clone() })?;
    let try_out = |force| {
        client.send(Install {
            packages: vec![target.clone().into()],
            force,
            dry_run: true,
            message: None,
        })
    };
    let (Outcome { changes, notices, .. }, replaces) = match try_out(false) {
        Ok(outcome) => (outcome, false),
        Err(
            Error::AlreadyInstalled { .. } | Error::InTheWay { .. } | Error::WouldReplaceEdits(_),
        ) => (try_out(true)?, true),
        Err(error) => return Err(error.into()),
    };
    let before =
        changes.iter().find(|it| it.previous.is_some() && replaces).map(|it| match it.action {
            Effect::Did(Action::Reset) => Side::Disk,
            _ => Side::Revision(Rev::Current),
        });
    let diffed = before.map(|from| {
        let to = Side::Package(target.clone().into());
        client.send(diff::request(name, from, to))
    });
    let entry = client.send(View { target: target.clone(), ..View::default() })?;
    let bytes = entry.content.into_bytes();
    let instructions = readable(&entry.path, &bytes).unwrap_or_default();
    let description = inspection.description.as_deref().unwrap_or_default();
    Ok(html! {
        div.columns.previewed {
            div.stack {
                div.subject {
                    (parts::monogram(name))
                    div.about {
                        div.line { h2 { (name) } span.faint { "from " (visible(&target)) } }
                        p { (clipped(description, DESCRIPTION_BYTES)) }
                    }
                }
                (parts::notices(visit, &notices))
            }
            aside aria-label="Decision" {
                @for change in &changes { (decision(change, replaces, &expected)) }
            }
            div.stack {
                @if let Some(diffed) = diffed.transpose()? {
                    h2.section { "What changes" }
                    (diff::render(&diffed.files, None))
                }
                h2.section { "Inspection" }
                (findings::render(&inspection.findings, None))
                h2.section { "Files" }
                (file_list(&inspection.findings.files))
                h2.section { "Instructions" }
                article.card { (markdown::render(&instructions, None)) }
            }
        }
    })
}

fn decision(change: &ChangeView, replaces: bool, expected: &Observation) -> Markup {
    let page = Url::skill(&change.name, "");
    if change.action == Effect::Unchanged {
        return parts::note(
            "plain",
            html! {
                "These very files are already installed, as " span.version { "v" (change.number.unwrap_or_default()) } ". "
                a href=(page) { "Open " (change.name) }
            },
        );
    }
    let edits = visible(&some_of(&change.edited));
    html! {
        form.card.decision #confirm method="post" action="api/skills" data-then=(page) {
            h2 { (if replaces { "This is a replacement" } else { "Ready to install" }) }
            p { "Install only what you trust. Installing runs nothing, and can be undone." }
            (parts::hidden("expect", Some(expected)))
            @if replaces {
                label.check {
                    input type="checkbox" name="force" value="true" required;
                    span {
                        @match change.previous_number {
                            Some(_) if change.action == Effect::Did(Action::Reset) => {
                                b { "Replace your hand edits." } " They are kept in history first."
                            }
                            Some(number) => {
                                b { "Replace the installed v" (number) "." } " It stays in history"
                                @if !change.edited.is_empty() { ", and so do your edits to " (edits) } "."
                            }
                            None => { b { "Replace the folder that has this name." } " It is kept in history first." }
                        }
                    }
                }
            }
            (parts::message_field())
            div.inline {
                button.button.primary { (if replaces { "Replace" } else { "Install" }) }
                a.button href="./" { "Cancel" }
            }
        }
    }
}

/// The page fetches a file when it is unfolded.
fn file_list(files: &[FileFacts]) -> Markup {
    html! {
        div.card.unfolding {
            @for file in files.iter().take(MAX_FILES) {
                details data-path=(file.path) {
                    summary { span.path { (visible(file.path.as_str())) } span.end.faint { (findings::about(file)) } }
                }
            }
            @if files.len() > MAX_FILES {
                p.caption {
                    (number(files.len() - MAX_FILES)) " more are not shown. See them with "
                    code { "anyy skills inspect --all" } "."
                }
            }
        }
    }
}
