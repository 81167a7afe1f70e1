//! Text from skills, from people and from the library, as it is shown.

use anyy_library::phrases::{self, Piece};
use anyy_library::{ChangeView, Time, hidden_runs};
use maud::{Markup, html};

use crate::dashboard::visit::Visit;

/// With a mark for each run of characters that would be unseen, or would reorder the rest.
pub(crate) fn visible(text: &str) -> Markup {
    let runs = hidden_runs(text);
    let starts = [0].into_iter().chain(runs.iter().map(|run| run.end));
    html! {
        @for (start, run) in starts.zip(&runs) {
            (text[start..run.start])
            span.unseen title="Hidden characters" { (spelled(&text[run.clone()])) }
        }
        (text[runs.last().map_or(0, |run| run.end)..])
    }
}

fn spelled(run: &str) -> String {
    let first = run.chars().next().map_or(0, u32::from);
    match run.chars().count() {
        1 => format!("U+{first:04X}"),
        count => format!("U+{first:04X} and {} more", count - 1),
    }
}

/// At most about so many bytes, and a mark if there were more.
pub(crate) fn clipped(text: &str, bytes: usize) -> Markup {
    let (shown, rest) = text.split_at(text.floor_char_boundary(bytes));
    html! {
        (visible(shown))
        @if !rest.is_empty() { span.cut { "… " (size(rest.len() as u64)) " more" } }
    }
}

/// A message of ours, whose commands stand in backticks. They are made to reach this profile.
pub(crate) fn words(visit: &Visit, text: &str) -> Markup {
    with_code(&visit.for_this_profile(text))
}

pub(crate) fn with_code(text: &str) -> Markup {
    html! {
        @for (index, piece) in text.split('`').enumerate() {
            @if index % 2 == 0 { (visible(piece)) } @else { code { (visible(piece)) } }
        }
    }
}

pub(crate) fn capitalized(text: &str) -> String {
    let mut text = text.to_owned();
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}

pub(crate) fn change(change: &ChangeView) -> Markup {
    html! {
        @for piece in phrases::change(change) {
            @match piece {
                Piece::Words(words) => (visible(words)),
                Piece::Version(version) => span.version { (version) },
                Piece::Arrow => " → ",
            }
        }
    }
}

pub(crate) const DATE_AND_TIME: &str = "%-d %b %Y, %H:%M";

pub(crate) fn time(visit: &Visit, time: Time, format: &str) -> Markup {
    let local = visit.local(time);
    html! { time datetime=(time) title=(local.strftime("%F %T %Z")) { (local.strftime(format)) } }
}

pub(crate) fn size(bytes: u64) -> String {
    match bytes {
        0..1024 => format!("{bytes} B"),
        1024..1_048_576 => format!("{:.1} KiB", bytes as f64 / 1024.0),
        _ => format!("{:.1} MiB", bytes as f64 / 1_048_576.0),
    }
}

/// As `10,000`.
pub(crate) fn number(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", self::number(number / 1000), number % 1000),
    }
}
