//! What a conversation or a review did to a skill. Every word comes from a committed operation.

use anyy_library::{ChangeView, Effect};
use anyy_session::{Chat, Report, Review, State};

use crate::output::style::{ACCENT, CAUTION, FAINT, PLAIN, STRONG};
use crate::output::{Stderr, Text, outcome, phrases};

/// The change, and the commands that show it and undo it.
pub(super) fn change(stderr: &Stderr, lead: &str, change: &ChangeView) -> Vec<Text> {
    let Effect::Did(action) = change.action else { return vec![] };
    let name = &change.name;
    let see = match (change.previous_number, change.number) {
        (Some(from), Some(to)) if from != to => format!("diff {name} v{from} v{to}"),
        _ => format!("history --patch {name}"),
    };
    let ways_back = outcome::ways_back(change, action).into_iter();
    let ways_back = ways_back.map(|(purpose, arguments)| (purpose, format!("{arguments} {name}")));
    let commands =
        [("To see".to_owned(), see)].into_iter().chain(ways_back).map(|(purpose, it)| {
            let command = format!("{} skills {it}", stderr.command());
            Text::of(FAINT, format!("  {purpose}: ")).and(ACCENT, command)
        });
    let headline = Text::plain(lead).and(STRONG, name).and(PLAIN, ": ");
    [headline.then(phrases::change(change))].into_iter().chain(commands).collect()
}

/// None for a review that came unasked and ended with no change.
fn lines(stderr: &Stderr, report: &Report) -> Vec<Text> {
    let changes = report.operations.iter().flat_map(|operation| &operation.changes);
    let mut lines: Vec<Text> =
        changes.flat_map(|it| change(stderr, "Review updated ", it)).collect();
    let id = &report.id;
    let trouble =
        |what: &str, error| Text::of(CAUTION, format!("Review {id} {what}: ")).and(PLAIN, error);
    lines.extend(match (report.state, &report.error) {
        (State::Pending, Some(error)) => Some(trouble("will go on in the next chat", error)),
        (_, Some(error)) => Some(trouble("was given up", error)),
        (State::Finished, None) if report.requested && lines.is_empty() => {
            Some(Text::plain("Review finished, with nothing new to record"))
        }
        _ => None,
    });
    lines
}

/// Tells the user of a review through `print`. Whatever fails here is left for the next chat.
pub(super) fn tell(
    stderr: &Stderr,
    review: &mut Review,
    print: impl FnOnce(&[Text]) -> bool,
) -> Option<Report> {
    let report = review.report().ok()?;
    let lines = lines(stderr, &report);
    if lines.is_empty() || print(&lines) {
        let _ = review.acknowledge(&report);
    }
    Some(report)
}

/// [`tell`], on stderr.
pub(super) fn print(stderr: &Stderr, review: &mut Review) -> Option<Report> {
    tell(stderr, review, |lines| lines.iter().all(|line| stderr.try_line(line).is_ok()))
}

/// Tells of the reviews that earlier chats left. Returns what was told, and those to go on with.
pub(super) fn catch_up(stderr: &Stderr, chat: &Chat) -> (Vec<Report>, Vec<Review>) {
    let (mut reports, mut unfinished) = (vec![], vec![]);
    for mut review in chat.leftover_reviews() {
        let Some(report) = print(stderr, &mut review) else { continue };
        let is_pending = report.state == State::Pending;
        unfinished.extend((is_pending && chat.reviews_by_itself()).then_some(review));
        reports.extend((!is_pending || !report.operations.is_empty()).then_some(report));
    }
    (reports, unfinished)
}

pub(super) fn how_to_resume(stderr: &Stderr, chat: &Chat) {
    if chat.inputs().next().is_some() {
        let command = format!("{} chat --resume {}", stderr.command(), chat.id());
        stderr.line(&Text::of(FAINT, "To go on: ").and(ACCENT, command));
    }
}
