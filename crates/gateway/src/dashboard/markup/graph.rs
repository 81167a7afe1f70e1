//! A timeline's lanes, as a drawing for each row.

use anyy_library::TimelineRow;
use maud::{Markup, html};

/// Any further lanes are drawn on top of the last.
const MAX_LANES: usize = 5;
const LANE_WIDTH: usize = 16;
/// How far down its row a dot is, and where a line that changes lanes has arrived.
const DOT: usize = 26;
const JOINED: usize = 54;

/// The lanes that cross one row.
pub(crate) struct Slice {
    above: Vec<usize>,
    below: Vec<usize>,
    dot: Option<usize>,
    /// A lane that ends here, and the one that it runs into.
    join: Option<(usize, usize)>,
}

impl Slice {
    pub(crate) fn of(row: &TimelineRow<'_>) -> Self {
        let open = |lanes: &[bool]| {
            Vec::from_iter((0..lanes.len().min(MAX_LANES)).filter(|&lane| lanes[lane]))
        };
        let mut below = open(&row.below);
        below.retain(|&lane| row.join.is_none_or(|(ending, _)| lane != ending));
        Self { above: open(&row.above), below, dot: row.dot, join: row.join }
    }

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
