//! A skill's Markdown, for a person who is deciding whether to trust it.
//!
//! Its HTML is shown as the text that a model reads, comments and all. Nothing in it is fetched.

use std::ops::Range;

use anyy_library::{SkillPath, split_frontmatter};
use maud::{Markup, PreEscaped, html};
use percent_encoding::percent_decode_str;
use pulldown_cmark::{
    CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd, html::push_html,
};

use super::code::Painter;
use super::text::{size, visible};
use super::url::Url;

const MAX_BYTES: usize = 200 << 10;

/// A link to another file of the skill leads to `files`, if that is given.
pub(crate) fn render(text: &str, files: Option<&Url>) -> Markup {
    let (shown, rest) = text.split_at(text.floor_char_boundary(MAX_BYTES));
    let (frontmatter, body) = split_frontmatter(shown);
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let events = Vec::from_iter(Parser::new_ext(body, options).into_offset_iter());
    let mut unrendered = unrendered(body, &events).into_iter().peekable();
    let mut up_to = |end: usize| {
        html! {
            @while let Some((_, line)) = unrendered.next_if(|(start, _)| *start < end) { p.literal { (visible(line)) } }
        }
    };

    let mut writer = Writer { files, painter: Painter::new(), block: None, links: vec![] };
    let frontmatter = (!frontmatter.is_empty()).then(|| writer.code("yaml", frontmatter));
    let (mut markup, mut depth) = (String::new(), 0);
    let events = events.into_iter().flat_map(|(event, range)| {
        let between_blocks = (depth == 0).then(|| Event::InlineHtml(up_to(range.start).0.into()));
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        between_blocks.into_iter().chain(writer.disarm(event))
    });
    push_html(&mut markup, events);
    html! {
        @if let Some(frontmatter) = frontmatter {
            details.frontmatter open[body.trim().is_empty()] { summary { "Frontmatter" } (frontmatter) }
        }
        div.prose {
            (PreEscaped(markup))
            (up_to(body.len()))
        }
        @if !rest.is_empty() {
            p.caption { "The last " (size(rest.len() as u64)) " is not shown here. Files has the whole text." }
        }
    }
}

/// What a model reads and Markdown leaves out, each line with where it starts: link definitions,
/// and a table's cells past its last column. Those would be a place to hide instructions.
fn unrendered<'a>(body: &'a str, events: &[(Event<'_>, Range<usize>)]) -> Vec<(usize, &'a str)> {
    let rendered = events.iter().filter(|(event, _)| match event {
        Event::Start(tag) => {
            matches!(tag, Tag::Link { .. } | Tag::Image { .. } | Tag::CodeBlock(_))
        }
        event => !matches!(event, Event::End(_)),
    });
    let is_syntax = |it: char| it.is_ascii_digit() || " \t\r>-+*_~#=|:.)\\".contains(it);
    let (mut lines, mut reached) = (vec![], 0);
    for (start, end) in rendered.map(|(_, it)| (it.start, it.end)).chain([(body.len(), 0)]) {
        let gap = body.get(reached..start).unwrap_or_default();
        let words = gap.lines().filter(|line| !line.chars().all(is_syntax));
        lines.extend(words.map(|line| (reached, line.trim_matches([' ', '|']))));
        reached = reached.max(end);
    }
    lines
}

/// A link or an image that is open.
struct Link {
    /// Its address, if it can be followed.
    followed: Option<String>,
    words: String,
    end: Markup,
}

struct Writer<'a> {
    files: Option<&'a Url>,
    painter: Painter,
    /// The language and text so far of the block of code or HTML that is open.
    block: Option<(String, String)>,
    links: Vec<Link>,
}

impl Writer<'_> {
    /// Every event that carries the skill's own text becomes markup of ours.
    fn disarm<'e>(&mut self, event: Event<'e>) -> Option<Event<'e>> {
        let lower = |level: HeadingLevel| (level as usize + 1).try_into().unwrap_or(level);
        if let (Event::Text(text) | Event::Code(text), Some(link)) = (&event, self.links.last_mut())
        {
            link.words.push_str(text);
        }
        let markup = match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                self.block = Some((info.into_string(), String::new()));
                return None;
            }
            Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) => {
                self.block = Some(Default::default());
                return None;
            }
            Event::Text(text) | Event::Html(text) if self.block.is_some() => {
                self.block.as_mut()?.1.push_str(&text);
                return None;
            }
            Event::End(TagEnd::CodeBlock) => {
                let (language, text) = self.block.take()?;
                self.code(language.trim(), &text)
            }
            Event::End(TagEnd::HtmlBlock) => {
                html! { p.literal { (visible(self.block.take()?.1.trim_end())) } }
            }
            Event::Text(text) => visible(&text),
            Event::Code(text) => html! { code { (visible(&text)) } },
            Event::Html(text) | Event::InlineHtml(text) => {
                html! { span.literal { (visible(&text)) } }
            }
            Event::Start(Tag::Link { dest_url, title, .. }) => self.open_link(&dest_url, &title),
            Event::Start(Tag::Image { dest_url, title, .. }) => {
                self.open(None, html! { (remark(&dest_url)) (remark(&title)) });
                html! { span.badge { "image" } " " }
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                let Link { followed, words, end } = self.links.pop()?;
                let is_untold = |target: &String| {
                    words.trim().is_empty() || target.starts_with("https://") && words != *target
                };
                html! { (end) (remark(&followed.filter(is_untold).unwrap_or_default())) }
            }
            // The page has the one first-level heading.
            Event::Start(Tag::Heading { level, .. }) => PreEscaped(format!("<{}>", lower(level))),
            Event::End(TagEnd::Heading(level)) => PreEscaped(format!("</{}>", lower(level))),
            // Its columns' alignment would be written as a style, which the content policy forbids.
            Event::Start(Tag::Table(_)) => {
                PreEscaped(r#"<div class="table" tabindex="0"><table>"#.into())
            }
            Event::End(TagEnd::Table) => PreEscaped("</tbody></table></div>".into()),
            event => return Some(event),
        };
        Some(Event::InlineHtml(markup.into_string().into()))
    }

    fn open(&mut self, followed: Option<String>, end: Markup) {
        self.links.push(Link { followed, words: String::new(), end });
    }

    /// Plain `http` is no link, since it could lead to a server on this machine.
    fn open_link(&mut self, target: &str, title: &str) -> Markup {
        let file = target.split(['#', '?']).next().filter(|it| !it.contains(':'));
        let file = file.and_then(|it| percent_decode_str(it).decode_utf8().ok());
        let file = file.and_then(|it| SkillPath::normalize(&it).ok());
        let href = match (file, self.files) {
            _ if target.starts_with("https://") => target.to_owned(),
            (Some(path), Some(files)) => files.with("path", path).to_string(),
            _ => {
                self.open(None, html! { (remark(target)) (remark(title)) });
                return Markup::default();
            }
        };
        self.open(Some(target.to_owned()), html! { (PreEscaped("</a>")) (remark(title)) });
        let (href, target) = (html! { (href) }.0, html! { (target) }.0);
        PreEscaped(format!(r#"<a href="{href}" title="{target}" rel="noreferrer">"#))
    }

    fn code(&mut self, language: &str, text: &str) -> Markup {
        let lines = self.painter.lines(language.split([' ', ',']).next().unwrap_or_default(), text);
        html! {
            div.block {
                @if !language.is_empty() { span.language { (visible(language)) } }
                pre.code { code { @for line in lines { (line) "\n" } } }
            }
        }
    }
}

fn remark(text: &str) -> Markup {
    html! { @if !text.is_empty() { " " span.literal { "(" (visible(text)) ")" } } }
}
