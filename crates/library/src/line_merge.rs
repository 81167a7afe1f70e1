//! Merging two texts that came from one, line by line.
//!
//! Git and `similar` take changes to neighbouring lines for a conflict. A skill mostly grows by a
//! line at its end, so here only changes to the same lines are one.

use std::ops::Range;
use std::time::Instant;

use similar::{DiffTag, TextDiff};

use crate::line_diff::{MAX_SEARCHED_LINES, PATIENCE, as_text, lines};

/// Some lines of the base, and those that take their place.
type Edit<'a> = (Range<usize>, &'a [&'a str]);

/// `base` with the changes of both sides. `None` if they conflict, or any is binary or too long.
pub(crate) fn merge(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    let texts = [as_text(base)?, as_text(ours)?, as_text(theirs)?];
    if texts.into_iter().flat_map(lines).nth(MAX_SEARCHED_LINES).is_some() {
        return None;
    }
    // Or adding a line after one that has no end would change that one too.
    let end = if texts[1].contains("\r\n") { "\r\n" } else { "\n" };
    let is_open = texts.map(|it| !it.is_empty() && !it.ends_with('\n'));
    let closed = [0, 1, 2].map(|at| [texts[at], if is_open[at] { end } else { "" }].concat());
    let [base, ours, theirs] = closed.each_ref().map(|it| Vec::from_iter(lines(it)));

    let mut all = [edits(&base, &ours), edits(&base, &theirs)].concat();
    all.sort_by_key(|(range, _)| (range.start, range.end));
    all.dedup();
    if all.windows(2).any(|it| it[1].0.start < it[0].0.end || it[1].0 == it[0].0) {
        return None;
    }
    let (mut merged, mut done) = (String::new(), 0);
    for (range, new) in all {
        merged.extend(base[done..range.start].iter().chain(new).copied());
        done = range.end;
    }
    merged.extend(base[done..].iter().copied());
    let stays_open = if is_open[1] == is_open[0] { is_open[2] } else { is_open[1] };
    Some(merged.strip_suffix(end).filter(|_| stays_open).unwrap_or(&merged).into())
}

fn edits<'a>(base: &[&str], side: &'a [&'a str]) -> Vec<Edit<'a>> {
    let diff = TextDiff::configure().deadline(Instant::now() + PATIENCE).diff_slices(base, side);
    let changes = diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal);
    changes.map(|op| (op.old_range(), &side[op.new_range()])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(base: &str, ours: &str, theirs: &str) -> Option<String> {
        let bytes = merge(base.as_bytes(), ours.as_bytes(), theirs.as_bytes())?;
        Some(String::from_utf8(bytes).unwrap())
    }

    #[test]
    fn only_changes_to_the_same_lines_conflict() {
        for (base, ours, theirs, expected) in [
            ("a\nb\n", "A\nb\n", "a\nB\n", Some("A\nB\n")),
            ("a\nb\n", "a\nb\nc\n", "a\n", Some("a\nc\n")),
            ("a\nb", "a\nb\nc", "a", Some("a\nc")),
            ("a\r\nb", "a\r\nb\r\nc\r\n", "a", Some("a\r\nc\r\n")),
            ("a\nb\nc\n", "A\nb\nC\n", "A\nb\nc\n", Some("A\nb\nC\n")),
            ("a\n", "b\n", "c\n", None),
            ("a\n", "a\nb\n", "a\nc\n", None),
            ("a\nb\n", "a\nnew\nb\n", "", None),
            ("a\n", "a\n\0", "", None),
        ] {
            assert_eq!(merged(base, ours, theirs).as_deref(), expected, "{ours:?} {theirs:?}");
        }
    }

    #[test]
    fn a_change_on_one_side_alone_is_taken_exactly() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = || {
            let pieces = ["a", "b", "\n", "\n", "\r\n", "\r"];
            String::from_iter((0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]))
        };
        for _ in 0..2000 {
            let (base, side) = (text(), text());
            assert_eq!(merged(&base, &base, &side), Some(side.clone()), "{base:?}");
            assert_eq!(merged(&base, &side, &base), Some(side.clone()), "{base:?}");
        }
    }
}
