//! The differences between two texts, line by line and word by word.

use std::ops::Range;
use std::str::SplitInclusive;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use similar::{ChangeTag, DiffOp, DiffTag, TextDiff};

const CONTEXT_LINES: usize = 3;
/// After this long on one file, the search for the shortest diff settles for a correct one.
pub(crate) const PATIENCE: Duration = Duration::from_secs(1);
/// The search takes some 50 bytes a line. Past this many on both sides together, it looks only at
/// what lies between the first and the last difference, and gives up if that has as many.
pub(crate) const MAX_SEARCHED_LINES: usize = 1_000_000;

/// A run of changed lines, with a few unchanged ones around it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hunk {
    /// The lines that it covers on each side, counted from 0.
    pub old: Range<usize>,
    pub new: Range<usize>,
    pub lines: Vec<Line>,
}

/// One line of a [`Hunk`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Line {
    pub sign: Sign,
    /// With its line end, unless it is a file's last line and has none.
    pub text: String,
    /// The bytes of `text` that are changed words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<Range<usize>>,
}

/// Which sides have a [`Line`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sign {
    Same,
    Removed,
    Added,
}

/// The hunks of one file, and how many lines they would add and remove if none were left off.
#[derive(Default)]
pub(crate) struct Compared {
    pub(crate) hunks: Vec<Hunk>,
    pub(crate) insertions: usize,
    pub(crate) deletions: usize,
}

impl Line {
    /// The text before the line end, and that end, which may be empty.
    pub fn split(&self) -> (&str, &str) {
        let body = self.text.strip_suffix("\r\n").or_else(|| self.text.strip_suffix('\n'));
        self.text.split_at(body.map_or(self.text.len(), str::len))
    }

    /// The changed words, as far as they lie before the line end.
    pub fn words_before_end(&self) -> impl Iterator<Item = Range<usize>> {
        let len = self.split().0.len();
        self.words.iter().map(move |it| it.start..it.end.min(len)).filter(|it| !it.is_empty())
    }
}

/// `None` for a binary file.
pub(crate) fn as_text(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'))
}

/// The hunks break off after `room` lines.
pub(crate) fn compare(old: &str, new: &str, mark_words: bool, room: usize) -> Compared {
    let is_searchable = |old, new| lines(old).chain(lines(new)).nth(MAX_SEARCHED_LINES).is_none();
    if is_searchable(old, new) {
        return search(old, new, mark_words, room);
    }
    let (skipped, [old, new]) = without_same_ends([old, new], CONTEXT_LINES);
    let mut compared = match is_searchable(old, new) {
        true => search(old, new, mark_words, room),
        false => replace(old, new, room),
    };
    for range in compared.hunks.iter_mut().flat_map(|it| [&mut it.old, &mut it.new]) {
        *range = range.start + skipped..range.end + skipped;
    }
    compared
}

/// As for `patch` and Git, only a line feed ends a line.
pub(crate) fn lines(text: &str) -> SplitInclusive<'_, char> {
    text.split_inclusive('\n')
}

/// Drops all but `context` of the lines with which both start, and likewise end. Also says how many
/// it dropped at the start.
fn without_same_ends(texts: [&str; 2], context: usize) -> (usize, [&str; 2]) {
    let is_same = |(old, new): &(&str, &str)| old == new;
    let first = lines(texts[0]).zip(lines(texts[1])).take_while(is_same).count();
    let start = |count| lines(texts[0]).take(count).map(str::len).sum::<usize>();
    let same_bytes = start(first);
    let [old, new] = texts.map(|it| lines(&it[same_bytes..]).rev());
    let last = old.zip(new).take_while(is_same).count();
    let end: usize = lines(texts[0]).rev().take(last.saturating_sub(context)).map(str::len).sum();
    let skipped = first.saturating_sub(context);
    let start = start(skipped);
    (skipped, texts.map(|it| &it[start..it.len() - end]))
}

/// One hunk, in which all from the first difference to the last is removed and added.
fn replace(old: &str, new: &str, room: usize) -> Compared {
    let (before, [removed, added]) = without_same_ends([old, new], 0);
    let [deletions, insertions] = [removed, added].map(|it| lines(it).count());
    let all = (lines(old).take(before).map(|it| (ChangeTag::Equal, it)))
        .chain(lines(removed).map(|it| (ChangeTag::Delete, it)))
        .chain(lines(added).map(|it| (ChangeTag::Insert, it)))
        .chain(lines(old).skip(before + deletions).map(|it| (ChangeTag::Equal, it)));
    let [old, new] = [old, new].map(|it| 0..lines(it).count());
    let lines = Vec::from_iter(all.take(room).map(|(tag, text)| line(tag, &[(false, text)])));
    let hunks = Vec::from_iter((!lines.is_empty()).then_some(Hunk { old, new, lines }));
    Compared { hunks, insertions, deletions }
}

fn search(old: &str, new: &str, mark_words: bool, mut room: usize) -> Compared {
    let [old, new] = [old, new].map(|text| lines(text).collect::<Vec<_>>());
    let deadline = Instant::now() + PATIENCE;
    let diff = TextDiff::configure().deadline(deadline).diff_slices(&old, &new);
    let mut lines_of = |op: &DiffOp| -> Vec<Line> {
        let lines: Vec<_> = if mark_words && op.old_range().len() + op.new_range().len() <= room {
            let changes = diff.iter_inline_changes_deadline(op, Some(deadline));
            changes.map(|change| line(change.tag(), change.values())).collect()
        } else {
            let changes = diff.iter_changes(op).take(room);
            changes.map(|change| line(change.tag(), &[(false, change.value())])).collect()
        };
        room -= lines.len();
        lines
    };
    let hunks = diff.grouped_ops(CONTEXT_LINES).into_iter().filter_map(|ops| {
        let (first, last) = (ops.first()?, ops.last()?);
        Some(Hunk {
            old: first.old_range().start..last.old_range().end,
            new: first.new_range().start..last.new_range().end,
            lines: ops.iter().flat_map(&mut lines_of).collect(),
        })
    });
    let changes = diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal);
    Compared {
        hunks: hunks.take_while(|hunk| !hunk.lines.is_empty()).collect(),
        insertions: changes.clone().map(|op| op.new_range().len()).sum(),
        deletions: changes.map(|op| op.old_range().len()).sum(),
    }
}

fn line(tag: ChangeTag, pieces: &[(bool, &str)]) -> Line {
    let sign = match tag {
        ChangeTag::Equal => Sign::Same,
        ChangeTag::Delete => Sign::Removed,
        ChangeTag::Insert => Sign::Added,
    };
    let mut line = Line { sign, text: String::new(), words: vec![] };
    for &(is_changed, piece) in pieces {
        let start = line.text.len();
        line.text.push_str(piece);
        line.words.extend(is_changed.then_some(start..line.text.len()));
    }
    line
}
