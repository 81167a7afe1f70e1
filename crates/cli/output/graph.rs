//! A timeline's lanes, as margins of text.

use anyy_library::TimelineRow;

/// For any line about the row but its first.
pub(crate) fn margin(row: &TimelineRow<'_>) -> String {
    row.below.iter().map(|&is_open| lane(is_open)).collect()
}

pub(crate) fn node(row: &TimelineRow<'_>, mark: &str) -> String {
    let lanes = row.below.iter().enumerate();
    lanes.map(|(at, &is_open)| if row.dot == Some(at) { mark } else { lane(is_open) }).collect()
}

/// A line to end with, if the row's branch joins another.
pub(crate) fn join(row: &TimelineRow<'_>) -> Option<String> {
    let (right, left) = row.join?;
    let cells = row.below.iter().enumerate().map(|(at, &is_open)| match is_open {
        _ if at == left => "├─",
        _ if at == right => "╯ ",
        _ if !(left..right).contains(&at) => lane(is_open),
        true => "│─",
        false => "──",
    });
    Some(cells.collect::<String>().trim_end().to_owned())
}

fn lane(is_open: bool) -> &'static str {
    if is_open { "│ " } else { "  " }
}
