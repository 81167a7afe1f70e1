//! The differences between two texts, line by line and word by word.

use std::ops::Range;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use similar::{ChangeTag, DiffOp, DiffTag, TextDiff};

const CONTEXT_LINES: usize = 3;
/// After this long on one file, the search for the shortest diff settles for a correct one.
const PATIENCE: Duration = Duration::from_secs(1);

/// A run of changed lines, with a few unchanged ones around it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hunk {
    /// The lines that it covers on each side, counted from 0.
    pub old: Range<usize>,
    pub new: Range<usize>,
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Line {
    pub sign: Sign,
    /// With its line end, unless it is a file's last line and has none.
    pub text: String,
    /// The bytes of `text` that are changed words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<Range<usize>>,
}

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

/// The hunks break off after `room` lines.
pub(crate) fn compare(old: &str, new: &str, mark_words: bool, mut room: usize) -> Compared {
    // As for `patch` and Git, only a line feed ends a line.
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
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
