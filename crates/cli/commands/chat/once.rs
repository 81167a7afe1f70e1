//! One message: the answer on stdout, then any review.

use anyy_library::{Notice, Outcome};
use anyy_session::{CancellationToken, Chat, Report};
use serde::Serialize;

use super::interrupts::Interrupts;
use super::news;
use super::screen::Screen;
use crate::commands::Ran;
use crate::failure::Failure;
use crate::output::Terminal;

#[derive(Default, Serialize)]
struct Exchange {
    conversation: String,
    /// `None` for `/review`.
    answer: Option<String>,
    tool_calls: usize,
    changes: Vec<Outcome>,
    reviews: Vec<Report>,
    notices: Vec<Notice>,
}

pub(super) fn run(mut chat: Chat, message: &str, terminal: &mut Terminal, yes: bool) -> Ran {
    let interrupts = Interrupts::watch()?;
    match interrupts.during(|cancel| exchange(&mut chat, message, terminal, yes, cancel)) {
        Ok(exchange) => {
            Ok(terminal
                .show(exchange, |terminal, _| news::how_to_resume(&terminal.stderr(), &chat)))
        }
        Err(mut failure) => {
            if chat.inputs().next().is_some() {
                failure.hint += &format!("\n`anyy chat --resume {}` goes on from here", chat.id());
            }
            Err(failure)
        }
    }
}

fn exchange(
    chat: &mut Chat,
    message: &str,
    terminal: &mut Terminal,
    yes: bool,
    cancel: &CancellationToken,
) -> Result<Exchange, Failure> {
    let stderr = terminal.stderr();
    let (reviews, mut to_run) = news::catch_up(&stderr, chat);
    let (conversation, notices) = (chat.id().into(), chat.key_notice().into_iter().collect());
    let mut exchange = Exchange { conversation, reviews, notices, ..Exchange::default() };
    if message.trim() == "/review" {
        to_run.push(chat.request_review()?);
    } else {
        let mut screen = Screen::new(terminal, cancel, yes);
        let answer = chat.send(message, &mut screen, cancel);
        screen.finish(answer.as_ref().ok().map(|it| it.text.as_str()));
        let answer = answer?;
        exchange.changes = screen.changes;
        exchange.notices.extend(screen.notices);
        match chat.review_after(&answer) {
            Ok(review) => to_run.extend(review),
            Err(error) => stderr.notice(&format!("no review was started: {error}")),
        }
        (exchange.answer, exchange.tool_calls) = (Some(answer.text), answer.tool_calls);
    }
    for mut review in to_run {
        review.run(cancel);
        let report = news::print(&stderr, &mut review);
        terminal.has_changed |= report.as_ref().is_some_and(|it| !it.operations.is_empty());
        exchange.reviews.extend(report);
    }
    match exchange.reviews.last().filter(|_| exchange.answer.is_none()) {
        Some(Report { id, error: Some(error), .. }) => {
            let message = format!("review {id} did not finish: {error}");
            Err(Failure::new("review_unfinished", message, "try again in a while"))
        }
        _ => Ok(exchange),
    }
}
