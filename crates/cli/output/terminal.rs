use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use anyy_library::Notice;
use serde::Serialize;

use super::stderr::Stderr;
use super::text::disarm_json;
use super::{Text, question};
use crate::failure::{Exit, Failure};

/// Standard output, and how it wants things written.
pub(crate) struct Terminal {
    pub(crate) json: bool,
    pub(crate) in_colour: bool,
    /// `None` unless a person is reading, so that piped output is never cut.
    pub(crate) width: Option<usize>,
    /// Set once a change is saved, after which a failure must not claim that nothing changed.
    pub(crate) has_changed: bool,
    out: BufWriter<StdoutLock<'static>>,
    write_error: Option<io::Error>,
    stderr: Stderr,
}

impl Terminal {
    pub(crate) fn new(json: bool, profile: Option<&str>) -> Self {
        let stdout = io::stdout();
        let columns = || terminal_size::terminal_size().map_or(80, |(width, _)| width.0.into());
        Self {
            json,
            in_colour: !json && AutoStream::choice(&stdout) != ColorChoice::Never,
            width: stdout.is_terminal().then(columns),
            has_changed: false,
            out: BufWriter::with_capacity(64 << 10, stdout.lock()),
            write_error: None,
            stderr: Stderr::new(profile),
        }
    }

    pub(crate) fn stderr(&self) -> Stderr {
        self.stderr.clone()
    }

    /// Prints `response` as JSON if that was asked for, and otherwise through `as_text`.
    pub(crate) fn show<T: Serialize>(
        &mut self,
        response: T,
        as_text: impl FnOnce(&mut Self, T),
    ) -> Exit {
        self.stderr.clear_progress();
        if self.json {
            self.write_json(&response);
        } else {
            as_text(self, response);
        }
        Exit::Done
    }

    pub(crate) fn line(&mut self, text: Text) {
        self.line_ending_in(text, "\n");
    }

    pub(crate) fn line_ending_in(&mut self, text: Text, end: &'static str) {
        self.bytes((text.render(self.in_colour) + end).as_bytes());
    }

    /// A line that is cut to the terminal's width.
    pub(crate) fn fitted_line(&mut self, text: Text) {
        self.line(text.clipped(self.width.unwrap_or(usize::MAX)));
    }

    /// Says on stderr what to do next, after all that was printed so far.
    pub(crate) fn hint(&mut self, message: &str) {
        self.flush();
        self.stderr.hint(message);
    }

    /// Prints notices on stderr, after all that was printed so far.
    pub(crate) fn notices(&mut self, notices: &[Notice]) {
        self.flush();
        notices.iter().for_each(|notice| self.stderr.notice(&notice.message));
    }

    /// Whether a person is there to answer a question.
    pub(crate) fn can_ask(&self) -> bool {
        !self.json && io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    /// Asks a question on stderr.
    pub(crate) fn confirm(&mut self, question: &str) -> bool {
        self.flush();
        self.stderr.clear_progress();
        let answer = question::confirm(&Text::plain(question).render(false), |prompt| {
            write!(io::stderr(), "{prompt}")?;
            io::stdin().lines().next().unwrap_or_else(|| Ok(String::new()))
        });
        answer.unwrap_or(false)
    }

    /// Writes bytes as they are. A skill's own may go only to a pipe or a file.
    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        if self.write_error.is_none() {
            self.write_error = self.out.write_all(bytes).err();
        }
    }

    pub(crate) fn flush(&mut self) {
        if self.write_error.is_none() {
            self.write_error = self.out.flush().err();
        }
    }

    /// Reports a failure if there was one, and gives the exit status.
    pub(crate) fn finish(mut self, result: Result<Exit, Failure>) -> ExitCode {
        let mut exit = result.unwrap_or_else(|mut failure| {
            if self.json {
                self.stderr.clear_progress();
                failure.hint = self.stderr.for_this_profile(&failure.hint);
                self.write_json(&serde_json::json!({ "error": failure }));
            } else {
                self.stderr.failure(&failure);
            }
            if self.has_changed { Exit::Unfinished } else { failure.exit }
        });
        self.flush();
        if let Some(error) = self.write_error.filter(|it| it.kind() != io::ErrorKind::BrokenPipe) {
            let hint = if self.has_changed {
                "the change itself is saved"
            } else {
                "send it somewhere else"
            };
            self.stderr.failure(&Failure::new(
                "io",
                format!("failed to write the output: {error}"),
                hint,
            ));
            exit = if self.has_changed { Exit::Unfinished } else { Exit::Refused };
        }
        ExitCode::from(exit as u8)
    }

    fn write_json(&mut self, value: &impl Serialize) {
        match serde_json::to_string(value) {
            Ok(json) => self.bytes((disarm_json(json) + "\n").as_bytes()),
            Err(error) => self.write_error = Some(error.into()),
        }
    }
}
