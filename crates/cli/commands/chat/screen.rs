//! One message's progress in the terminal, and its questions.

use std::io::{self, IsTerminal};

use anyy_library::{Notice, Outcome, hidden_runs};
use anyy_session::{CancellationToken, Consent, Event, Host, Question};

use super::{editor, news};
use crate::output::style::{CAUTION, FAINT, PLAIN, STRONG};
use crate::output::{Terminal, Text, phrases};

pub(super) struct Screen<'a> {
    terminal: &'a mut Terminal,
    cancel: &'a CancellationToken,
    /// `--yes`.
    has_consent: bool,
    /// Whether replies are shown as they come. What was shown cannot be taken back, so a program
    /// that reads the output gets only the whole answer.
    is_live: bool,
    is_inside_line: bool,
    pub(super) changes: Vec<Outcome>,
    pub(super) notices: Vec<Notice>,
}

impl<'a> Screen<'a> {
    pub(super) fn new(
        terminal: &'a mut Terminal,
        cancel: &'a CancellationToken,
        yes: bool,
    ) -> Self {
        Self {
            is_live: !terminal.json && io::stdout().is_terminal(),
            has_consent: yes,
            is_inside_line: false,
            changes: vec![],
            notices: vec![],
            terminal,
            cancel,
        }
    }

    /// Shows the answer, if there is one and it was not shown as it came.
    pub(super) fn finish(&mut self, answer: Option<&str>) {
        if let Some(answer) = answer.filter(|_| !self.is_live && !self.terminal.json) {
            self.write(answer);
        }
        self.end_line();
    }

    /// Each character is made inert by itself, so a sequence that is split across pieces is too.
    fn write(&mut self, text: &str) {
        for line in text.split_inclusive('\n') {
            let whole = line.strip_suffix('\n');
            let end = if whole.is_some() { "\n" } else { "" };
            let text = whole.unwrap_or(line).trim_end_matches('\r');
            self.terminal.line_ending_in(Text::plain(text), end);
            self.is_inside_line = whole.is_none();
        }
        self.terminal.flush();
    }

    fn end_line(&mut self) {
        if self.is_inside_line {
            self.write("\n");
        }
    }

    fn aside(&self, text: Text) {
        self.terminal.stderr().line(&text.clipped(self.terminal.width.unwrap_or(200)));
    }
}

impl Host for Screen<'_> {
    fn tell(&mut self, event: Event<'_>) {
        if !matches!(event, Event::Text(_)) {
            self.end_line();
        }
        let stderr = self.terminal.stderr();
        match event {
            Event::Text(text) if self.is_live => self.write(text),
            Event::Text(_) => {}
            Event::Retrying { cause, after } => {
                stderr.notice(&format!("{cause}; asking again in {} s", after.as_secs_f32()));
            }
            Event::ToolCall { tool, subject } => {
                self.aside(Text::prose(FAINT, &format!("· {tool} {subject}")));
            }
            Event::ToolFailed(cause) => {
                let cause = cause.lines().next().unwrap_or_default();
                self.aside(Text::of(CAUTION, format!("  {cause}")));
            }
            Event::Changed(outcome) => {
                self.terminal.has_changed = true;
                let lines = outcome.changes.iter().flat_map(|it| news::change(&stderr, "", it));
                lines.for_each(|line| stderr.line(&line));
                crate::output::outcome::notices(self.terminal, outcome);
                self.changes.push(outcome.clone());
            }
            Event::Notice(notice) => {
                stderr.notice(&notice.message);
                self.notices.push(notice.clone());
            }
        }
    }

    fn ask(&mut self, question: Question<'_>) -> Consent {
        if self.has_consent {
            return Consent::Given;
        } else if !self.terminal.can_ask() {
            self.terminal.hint("`--yes` allows this without asking");
            return Consent::NobodyToAsk;
        }
        let (lines, prompt) = match question {
            Question::Run { command } => {
                let lines: Vec<Text> = command.split('\n').map(quoted).collect();
                // The count gives away a command whose start has scrolled out of sight.
                let (count, size) = (phrases::count(lines.len(), "line"), command.len());
                (lines, format!("Run this command ({count}, {size} bytes)?"))
            }
            Question::Read { path, why } => {
                let why = Text::of(PLAIN, format!("  It {why}, and would be sent to the model."));
                (vec![quoted(&path.to_string_lossy()), why], "Read it?".into())
            }
            Question::Install { path, may_replace } => {
                let more = if may_replace { ", over any skill of its name" } else { "" };
                (vec![quoted(path)], format!("Install this package{more}?"))
            }
        };
        lines.iter().for_each(|line| self.terminal.stderr().line(line));
        match editor::confirm(&prompt) {
            Some(true) => Consent::Given,
            Some(false) => Consent::Declined,
            None => {
                self.cancel.cancel();
                Consent::Declined
            }
        }
    }
}

/// One line of what a question is about, with its invisible characters spelled out too.
fn quoted(line: &str) -> Text {
    let (mut text, mut done) = (Text::of(CAUTION, "  │ "), 0);
    for run in hidden_runs(line) {
        text = text.and(STRONG, &line[done..run.start]);
        done = run.end;
        text = text.and(STRONG, line[run].escape_unicode());
    }
    text.and(STRONG, &line[done..])
}
