//! A timeline as it is drawn, from the newest down, with lines that join revisions to their parents.

use anyy_store::RevisionId;

use crate::{Move, RevisionView, Timeline};

/// One revision or move, and the lanes that cross it.
pub struct TimelineRow<'a> {
    pub entry: TimelineEntry<'a>,
    /// For each lane, whether a line comes down it from the row above.
    pub above: Vec<bool>,
    /// And whether one leaves this row's middle. There are at least as many lanes as above.
    pub below: Vec<bool>,
    /// A revision's own lane.
    pub dot: Option<usize>,
    /// A lane that ends at the foot of this row, and the one to its left that it runs into.
    pub join: Option<(usize, usize)>,
}

#[derive(Clone, Copy)]
pub enum TimelineEntry<'a> {
    Revision(&'a RevisionView),
    Move(&'a Move),
}

/// Each runs down to the revision that it waits for. No two wait for the same one.
struct Lanes(Vec<Option<RevisionId>>);

impl Timeline {
    /// Newest first. With revisions left out, a line to a parent would lead nowhere, so lines are
    /// drawn only `with_parents`.
    pub fn rows(&self, with_parents: bool) -> impl Iterator<Item = TimelineRow<'_>> {
        let mut lanes = Lanes(vec![None]);
        let (mut revisions, mut moves) =
            (self.revisions.iter().peekable(), self.moves.iter().peekable());
        std::iter::from_fn(move || {
            let next = revisions.peek()?.number;
            Some(match moves.next_if(|step| step.after >= next) {
                Some(step) => lanes.pass(step),
                None => lanes.stop_at(revisions.next()?, with_parents),
            })
        })
    }
}

impl Lanes {
    fn pass<'a>(&self, step: &'a Move) -> TimelineRow<'a> {
        let entry = TimelineEntry::Move(step);
        TimelineRow { entry, above: self.open(), below: self.open(), dot: None, join: None }
    }

    fn stop_at<'a>(&mut self, revision: &'a RevisionView, with_parent: bool) -> TimelineRow<'a> {
        let (above, parent) = (self.open(), revision.parent.filter(|_| with_parent));
        let lane = self.find(Some(revision.id)).or_else(|| self.find(None)).unwrap_or_else(|| {
            self.0.push(None);
            self.0.len() - 1
        });
        let sibling = parent.and_then(|_| self.find(parent));
        self.0[lane] = parent;
        let (below, join) = (self.open(), sibling.map(|it| (lane.max(it), lane.min(it))));
        if let Some((ending, _)) = join {
            self.0[ending] = None;
        }
        while self.0.len() > 1 && self.0.last() == Some(&None) {
            self.0.pop();
        }
        let entry = TimelineEntry::Revision(revision);
        TimelineRow { entry, above, below, dot: Some(lane), join }
    }

    fn open(&self) -> Vec<bool> {
        self.0.iter().map(Option::is_some).collect()
    }

    fn find(&self, id: Option<RevisionId>) -> Option<usize> {
        self.0.iter().position(|&lane| lane == id)
    }
}
