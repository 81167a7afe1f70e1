//! The library's phrases, dressed for a terminal.

use anyy_library::phrases::{self, Piece};
pub(crate) use anyy_library::phrases::{absence, actor, count, making, source, states};
use anyy_library::{ChangeView, Label, Notice, Time};
use jiff::tz::TimeZone;

use super::Text;
use super::style::{FAINT, PLAIN, REVISION};

/// So many lines that are alike are each printed. More are said once.
pub(super) const FEW: usize = 3;

/// `notices`, but of many that have `code` only the first, and then `rest` of how many more there are.
pub(crate) fn folded(
    notices: &[Notice],
    code: &str,
    rest: impl FnOnce(usize) -> String,
) -> Vec<Notice> {
    let (alike, mut shown): (Vec<_>, Vec<_>) =
        notices.iter().cloned().partition(|it| it.code == code);
    if alike.len() <= FEW {
        return notices.to_vec();
    }
    shown.extend([alike[0].clone(), Notice { code: code.into(), message: rest(alike.len() - 1) }]);
    shown
}

pub(crate) fn time(time: Time) -> String {
    TimeZone::system().to_datetime(time.timestamp()).strftime("%F %T").to_string()
}

/// The library knows no time zone, so its messages give each time as a [`Time`] writes it.
pub(super) fn with_local_times(message: &str) -> String {
    let local = |word: &str| {
        let text = word.trim_end_matches([' ', '\n', ',', ';', ':', ')']);
        let utc = text.parse::<Time>().ok().filter(|it| it.to_string() == text)?;
        Some(time(utc) + &word[text.len()..])
    };
    let words = message.split_inclusive([' ', '\n']);
    words.map(|word| local(word).unwrap_or_else(|| word.to_owned())).collect()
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
