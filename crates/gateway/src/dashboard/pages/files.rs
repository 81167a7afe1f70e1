//! A skill's files.

use anyy_library::{SkillPath, View, Viewed, readable};
use maud::{Markup, html};
use serde::Deserialize;

use super::frame::{Frame, Tab};
use crate::dashboard::markup::text::{number, size, visible};
use crate::dashboard::markup::url::Url;
use crate::dashboard::markup::{code, icons, parts};
use crate::dashboard::refused::Answer;
use crate::dashboard::visit::Visit;

/// How many files are listed around the one that is open.
const LISTED: usize = 300;

#[derive(Default, Deserialize)]
pub(super) struct Wanted {
    path: Option<String>,
    /// Counted from 1. By default the one that has `line`.
    part: Option<usize>,
    line: Option<usize>,
}

pub(crate) fn browse(visit: &Visit) -> Answer {
    let (frame, wanted): (_, Wanted) = (Frame::new(visit, Tab::Files)?, visit.query()?);
    let (target, revision) = (frame.name().to_string(), frame.revision.clone());
    let viewed = visit.send(View { target, path: wanted.path.clone(), revision, list_files: true });
    let content = viewed.map(|Viewed { path, content, files, .. }| {
        let (bytes, browser) = (content.into_bytes(), frame.url("/files"));
        html! {
            div.browser {
                (list(files, &path, &browser))
                article.card {
                    div.heading { h2.path { (visible(path.as_str())) } span.end.faint { (size(bytes.len() as u64)) } }
                    (file(&path, &bytes, &wanted, Some(&browser.with("path", &path))))
                }
            }
        }
    });
    frame.around(visit, content)
}

/// A file's content. With no `url` of its own, a long one shows only its start.
pub(super) fn file(path: &SkillPath, bytes: &[u8], wanted: &Wanted, url: Option<&Url>) -> Markup {
    let Some(text) = readable(path, bytes) else {
        return parts::empty(
            icons::FILE,
            "Not a text file",
            html! { p { "It is in the ZIP, and is never opened here." } },
        );
    };
    let parts = code::parts(&text);
    let with_line =
        wanted.line.map(|line| match parts.iter().position(|it| it.first_line >= line) {
            Some(at) if parts[at].first_line == line => at + 1,
            later => later.unwrap_or(parts.len()),
        });
    let part = wanted.part.or(with_line).unwrap_or(1).clamp(1, parts.len());
    let step =
        |to: usize| url.filter(|_| (1..=parts.len()).contains(&to)).map(|it| it.with("part", to));
    let place = format!("Part {} of {}", number(part), number(parts.len()));
    html! {
        @if parts.len() > 1 {
            p.caption {
                (place) " of a long file. "
                @if url.is_some() { "Only the first is coloured." } @else { "See the whole with " code { "anyy skills view" } "." }
            }
        }
        (code::listing(path, &parts[part - 1], part == 1))
        (parts::pager(&place, [("Previous", step(part - 1)), ("Next", step(part + 1))]))
    }
}

/// The entry file, the others at the top, and then each folder.
fn list(mut files: Vec<SkillPath>, open: &SkillPath, browser: &Url) -> Markup {
    fn folder(path: &SkillPath) -> &str {
        path.folders().last().unwrap_or_default()
    }
    files.sort_by_cached_key(|it| (folder(it).to_owned(), !it.is_entry_file()));
    let start = files.iter().position(|it| it == open).unwrap_or(0) / LISTED * LISTED;
    let end = files.len().min(start + LISTED);
    let more = |file: Option<&SkillPath>, count: usize, label: &str| {
        html! { @if let Some(file) = file { a.more href=(browser.with("path", file)) { (number(count)) (label) } } }
    };
    html! {
        nav.tree aria-label="Files" {
            (more(files[..start].last(), start, " earlier files"))
            @for group in files[start..end].chunk_by(|a, b| folder(a) == folder(b)) {
                @let name = folder(&group[0]);
                @if !name.is_empty() { p.folder { (icons::FOLDER) span { (visible(name)) } } }
                ul.files.inner[!name.is_empty()] {
                    @for file in group {
                        li {
                            a href=(browser.with("path", file)) aria-current=[(file == open).then_some("page")] {
                                (icons::FILE) span { (visible(file.file_name())) }
                            }
                        }
                    }
                }
            }
            (more(files.get(end), files.len() - end, " more files"))
        }
    }
}
