//! The lines that join revisions to their parents, drawn from the newest down.

use anyy_library::RevisionId;
use maud::{Markup, html};

/// Any further lanes are drawn on top of the last.
const MAX_LANES: usize = 5;
const LANE_WIDTH: usize = 16;
/// How far down its row a dot is, and where a line that changes lanes has arrived.
const DOT: usize = 26;
const JOINED: usize = 54;

/// Each lane runs down to the revision that it waits for. No two wait for the same one.
#[derive(Default)]
pub(crate) struct Graph {
    lanes: Vec<Option<RevisionId>>,
}

/// The lanes that cross one row.
pub(crate) struct Slice {
    above: Vec<usize>,
    below: Vec<usize>,
    dot: Option<usize>,
    /// A lane that ends here, and the one that it runs into.
    join: Option<(usize, usize)>,
}

impl Graph {
    /// For a row that is no revision.
    pub(crate) fn between(&self) -> Slice {
        Slice { above: self.open(), below: self.open(), dot: None, join: None }
    }

    pub(crate) fn revision(&mut self, id: RevisionId, parent: Option<RevisionId>) -> Slice {
        let above = self.open();
        let lane = self.lane_of(Some(id)).or_else(|| self.lane_of(None)).unwrap_or_else(|| {
            self.lanes.push(None);
            self.lanes.len() - 1
        });
        let sibling = parent.and_then(|_| self.lane_of(parent));
        self.lanes[lane] = parent;
        let join = sibling.map(|other| (lane.max(other), lane.min(other)));
        if let Some((ending, _)) = join {
            self.lanes[ending] = None;
        }
        Slice { above, below: self.open(), dot: Some(lane), join }
    }

    fn open(&self) -> Vec<usize> {
        (0..self.lanes.len().min(MAX_LANES)).filter(|&lane| self.lanes[lane].is_some()).collect()
    }

    fn lane_of(&self, id: Option<RevisionId>) -> Option<usize> {
        self.lanes.iter().position(|&lane| lane == id)
    }
}

impl Slice {
    /// In pixels.
    pub(crate) fn width(&self) -> usize {
        let lanes = self.above.iter().chain(&self.below).copied().chain(self.dot);
        x(lanes.max().unwrap_or(0)) + LANE_WIDTH / 2
    }

    pub(crate) fn draw(&self, width: usize) -> Markup {
        html! {
            span.lanes {
                svg width=(width) height="100%" aria-hidden="true" {
                    @for &lane in &self.above { line x1=(x(lane)) x2=(x(lane)) y1="0" y2=(DOT) {} }
                    @for &lane in &self.below { line x1=(x(lane)) x2=(x(lane)) y1=(DOT) y2="100%" {} }
                    @if let Some((from, to)) = self.join.map(|(from, to)| (x(from), x(to))) {
                        @let middle = (DOT + JOINED) / 2;
                        path d=(format!("M{from} {DOT}C{from} {middle} {to} {middle} {to} {JOINED}")) {}
                    }
                    @if let Some(lane) = self.dot { circle cx=(x(lane)) cy=(DOT) r="5" {} }
                }
                // Gives the drawing its room, and leaves the row's height to its text.
                svg width=(width) height="0" aria-hidden="true" {}
            }
        }
    }
}

fn x(lane: usize) -> usize {
    lane.min(MAX_LANES - 1) * LANE_WIDTH + LANE_WIDTH / 2
}
