//! The library's phrases, dressed for a terminal.

use anyy_library::phrases::{self, Piece};
pub(crate) use anyy_library::phrases::{absence, actor, count, making, source, states};
use anyy_library::{ChangeView, Label, Time};
use jiff::tz::TimeZone;

use super::Text;
use super::style::{FAINT, PLAIN, REVISION};

pub(crate) fn time(time: Time) -> String {
    TimeZone::system().to_datetime(time.timestamp()).strftime("%F %T").to_string()
}

pub(crate) fn label(label: Label) -> Text {
    Text::of(REVISION, format!("v{}", label.number)).and(FAINT, format!(" ({})", label.id.short()))
}

pub(crate) fn change(change: &ChangeView) -> Text {
    phrases::change(change).into_iter().fold(Text::default(), |text, piece| match piece {
        Piece::Words(words) => text.and(PLAIN, words),
        Piece::Version(version) => text.and(REVISION, version),
        Piece::Arrow => text.and(PLAIN, " -> "),
    })
}
