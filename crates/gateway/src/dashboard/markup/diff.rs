//! Two states of a skill, side by side. A narrow screen stacks the sides.

use anyy_library::{Diff, FileDiff, Hunk, Line, Side, Sign, SkillName, phrases};
use maud::{Markup, html};

use super::text::{clipped, number, size, visible};
use super::url::Url;
use super::{icons, parts};

const MAX_FILES: usize = 300;
const PAGE_LINES: usize = 4000;
/// While other files wait their turn.
const FILE_LINES: usize = 1000;
const PAGE_BYTES: usize = 1 << 20;
const LINE_BYTES: usize = 4000;

/// A line, and its number.
type Cell<'a> = Option<(usize, &'a Line)>;

/// What the page still has room for.
struct Room {
    lines: usize,
    bytes: usize,
}

/// Asks for no more than a page can use.
pub(crate) fn request(name: &SkillName, from: Side, to: Side) -> Diff {
    let max_lines = Some(50 * PAGE_LINES);
    Diff { name: name.to_string(), from, to, mark_words: true, path: None, max_lines }
}

/// With `alone`, a file that is cut short links to a page of its own.
pub(crate) fn render(files: &[FileDiff], alone: Option<&Url>) -> Markup {
    if files.is_empty() {
        return parts::empty(
            icons::CHECK,
            "No differences",
            html! { p { "Both sides have the same files." } },
        );
    }
    let mut room = Room { lines: PAGE_LINES, bytes: PAGE_BYTES };
    let share = if files.len() == 1 { PAGE_LINES } else { FILE_LINES };
    let sum = |count: fn(&FileDiff) -> usize| files.iter().map(count).sum();
    html! {
        p.tally {
            (phrases::count(files.len(), "file")) " changed"
            (counts(sum(|it| it.insertions), sum(|it| it.deletions)))
        }
        @for file in files.iter().take(MAX_FILES) {
            details.card.diff.single[file.old.is_none() || file.new.is_none()] open {
                summary.heading {
                    span.path { (visible(file.path.as_str())) }
                    (what_else(file))
                    (counts(file.insertions, file.deletions))
                }
                (content(file, share, &mut room, alone.filter(|_| files.len() > 1)))
            }
        }
        @if files.len() > MAX_FILES {
            (too_long(&format!("{} more files are", number(files.len() - MAX_FILES)), None))
        }
    }
}

fn counts(insertions: usize, deletions: usize) -> Markup {
    html! {
        span.counts {
            @if insertions > 0 { span.plus { "+" (number(insertions)) } }
            @if deletions > 0 { span.minus { "−" (number(deletions)) } }
        }
    }
}

fn what_else(file: &FileDiff) -> Markup {
    let [was, is] = [file.old, file.new].map(|side| side.is_some_and(|it| it.executable));
    html! {
        @if file.old.is_none() { (parts::badge("added")) }
        @if file.new.is_none() { (parts::badge("removed")) }
        @if is && !was { span.badge.edited { @if file.old.is_some() { "now " } "executable" } }
        @if was && !is && file.new.is_some() { span.badge { "no longer executable" } }
    }
}

fn content(file: &FileDiff, share: usize, room: &mut Room, alone: Option<&Url>) -> Markup {
    if let Some(why) = file.absent {
        return html! { p.caption { "Its content was " (phrases::absence(why)) ", and cannot be compared." } };
    } else if file.insertions + file.deletions == 0 {
        let sizes = [file.old, file.new].into_iter().flatten().map(|it| size(it.size));
        let what = if file.binary { "Not text" } else { "No line differs" };
        return html! { p.caption { (what) ": " (sizes.collect::<Vec<_>>().join(" → ")) } };
    }
    let floor = room.lines.saturating_sub(share);
    let mut left = file.insertions + file.deletions;
    let (mut shown, mut reached) = (vec![], 0);
    for hunk in &file.hunks {
        let fitting = rows(hunk, room.lines - floor).take_while(|cells| {
            let fits = room.lines > floor && room.bytes > 0;
            if fits {
                let lines = cells.iter().flatten().map(|(_, line)| line);
                let bytes = lines.clone().map(|it| it.text.len().min(LINE_BYTES)).sum();
                left -= lines.clone().filter(|it| it.sign != Sign::Same).count();
                (room.lines, room.bytes) = (room.lines - 1, room.bytes.saturating_sub(bytes));
            }
            fits
        });
        let rows: Vec<Markup> = fitting.map(row).collect();
        if rows.is_empty() {
            break;
        }
        shown.push((hunk.old.start - reached, rows));
        reached = hunk.old.end;
    }
    html! {
        div.code {
            @for (skipped, rows) in shown {
                @if skipped > 0 { div.gap { (phrases::count(skipped, "unchanged line")) } }
                @for row in rows { (row) }
            }
        }
        @if left > 0 {
            (too_long(&format!("{} more changed lines are", number(left)), alone.map(|it| it.with("path", &file.path))))
        }
    }
}

fn too_long(what: &str, alone: Option<Url>) -> Markup {
    html! {
        p.caption {
            (what) " not shown. "
            @if let Some(url) = alone { a href=(url) { "Show this file alone" } ", or see" } @else { "See" }
            " the whole with " code { "anyy skills diff" } "."
        }
    }
}

/// Sets each run of removed lines beside the added lines that follow it. No more than `limit` of
/// a run are looked at.
fn rows(hunk: &Hunk, limit: usize) -> impl Iterator<Item = [Cell<'_>; 2]> {
    let mut next = [hunk.old.start + 1, hunk.new.start + 1];
    let runs = hunk.lines.chunk_by(|a, b| (a.sign == Sign::Same) == (b.sign == Sign::Same));
    runs.flat_map(move |run| {
        let [mut old, mut new] = [(0, Sign::Added), (1, Sign::Removed)].map(|(side, absent)| {
            let lines = run.iter().filter(move |it| it.sign != absent).take(limit);
            let first = next[side];
            next[side] += lines.clone().count();
            (first..).zip(lines)
        });
        std::iter::from_fn(move || {
            Some([old.next(), new.next()]).filter(|it| it.iter().any(Option::is_some))
        })
    })
}

fn row(cells: [Cell<'_>; 2]) -> Markup {
    html! {
        div.pair {
            @for cell in cells {
                @match cell {
                    Some((number, line)) => @match line.sign {
                        Sign::Same => div.same data-number=(number) { span { (text(line)) } },
                        Sign::Removed => div.old data-number=(number) { del { (text(line)) } },
                        Sign::Added => div.new data-number=(number) { ins { (text(line)) } },
                    },
                    None => div.none {},
                }
            }
        }
    }
}

fn text(line: &Line) -> Markup {
    let (body, end) = line.split();
    let end = match end {
        "\r\n" => Some("CRLF"),
        "" => Some("no newline"),
        _ => None,
    };
    let mut words = Vec::from_iter(line.words_before_end().filter(|_| body.len() <= LINE_BYTES));
    // Changed words with one space between them read as one change.
    words.dedup_by(|next, last| {
        let is_joined = matches!(&body[last.end..next.start], "" | " ");
        last.end = if is_joined { next.end } else { last.end };
        is_joined
    });
    let starts = [0].into_iter().chain(words.iter().map(|word| word.end));
    html! {
        @for (start, word) in starts.zip(&words) {
            (visible(&body[start..word.start])) mark { (visible(&body[word.clone()])) }
        }
        (clipped(&body[words.last().map_or(0, |word| word.end)..], LINE_BYTES))
        // Or a change of line ends alone would look like no change.
        @if let Some(end) = end.filter(|_| line.sign != Sign::Same) { span.cut { (end) } }
    }
}
