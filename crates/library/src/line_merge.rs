//! Merging two texts that came from one, line by line.
//!
//! Git and `similar` take changes to neighbouring lines for a conflict. A skill mostly grows by a
//! line at its end, so here only changes to the same lines are one.

use std::collections::HashSet;
use std::ops::Range;
use std::time::Instant;

use similar::{DiffTag, TextDiff};

use crate::line_diff::{MAX_SEARCHED_LINES, as_text, lines};

/// Some lines of the base, and those that take their place.
type Edit<'a> = (Range<usize>, &'a [&'a str]);

/// Why there is no merge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unmerged {
    Conflict,
    /// One of the three is not UTF-8 text, or is too long to search.
    NoLines,
}

/// `base` with the changes of both sides. Past the `deadline` it finds conflicts more readily.
pub(crate) fn merge(
    [base, ours, theirs]: [&[u8]; 3],
    deadline: Instant,
) -> Result<Vec<u8>, Unmerged> {
    let [Some(base), Some(ours), Some(theirs)] = [base, ours, theirs].map(as_text) else {
        return Err(Unmerged::NoLines);
    };
    let texts = [base, ours, theirs];
    if texts.into_iter().flat_map(lines).nth(MAX_SEARCHED_LINES).is_some() {
        return Err(Unmerged::NoLines);
    }
    // Or adding a line after one that has no end would change that one too.
    let end = if texts[1].contains("\r\n") { "\r\n" } else { "\n" };
    let is_open = texts.map(|it| !it.is_empty() && !it.ends_with('\n'));
    let closed = [0, 1, 2].map(|at| [texts[at], if is_open[at] { end } else { "" }].concat());
    let [base, ours, theirs] = closed.each_ref().map(|it| Vec::from_iter(lines(it)));

    let mut all = [&ours, &theirs].map(|side| edits(&base, side, deadline)).concat();
    all.sort_by_key(|(range, _)| (range.start, range.end));
    all.dedup();
    if all.windows(2).any(|pair| conflict(&base, &pair[0], &pair[1])) {
        return Err(Unmerged::Conflict);
    }
    let (mut merged, mut done) = (Vec::<&str>::new(), 0);
    for (range, new) in all {
        merged.extend(base[done..range.start].iter().chain(new));
        done = range.end;
    }
    merged.extend(&base[done..]);
    let ends_as_theirs = is_open[1] == is_open[0] && merged.last() == theirs.last();
    let (stays_open, merged) = (is_open[if ends_as_theirs { 2 } else { 1 }], merged.concat());
    Ok(merged.strip_suffix(end).filter(|_| stays_open).unwrap_or(&merged).into())
}

fn edits<'a>(base: &[&str], side: &'a [&'a str], deadline: Instant) -> Vec<Edit<'a>> {
    let diff = TextDiff::configure().deadline(deadline).diff_slices(base, side);
    let changes = diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal);
    changes.map(|op| (op.old_range(), &side[op.new_range()])).collect()
}

/// Neighbours that add or remove the same words may be one change, which must not be made twice.
fn conflict(base: &[&str], (first, first_new): &Edit<'_>, (next, next_new): &Edit<'_>) -> bool {
    let share_words = |one: &[&str], other: &[&str]| {
        let one = HashSet::<_>::from_iter(one.iter().filter(|line| !line.trim().is_empty()));
        other.iter().any(|line| one.contains(line))
    };
    let is_repeat = || {
        share_words(first_new, next_new) || share_words(&base[first.clone()], &base[next.clone()])
    };
    next.start < first.end || next == first || next.start == first.end && is_repeat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(base: &str, ours: &str, theirs: &str) -> Option<String> {
        let deadline = Instant::now() + std::time::Duration::from_hours(1);
        let bytes = merge([base, ours, theirs].map(str::as_bytes), deadline).ok()?;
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
            ("d\n", "d\ne\n", "d", Some("d\ne\n")),
            ("a\nb\n", "a\nrule\nB\n", "a\nrule\nb\n", None),
            ("h\nx\nx\nt\n", "H\nx\nt\n", "h\nx\nt\n", None),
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
