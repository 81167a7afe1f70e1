use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, LazyLock, OnceLock};

use anstream::{AutoStream, ColorChoice};
use anstyle::Style;
use anyy_library::{Progress, phrases};
use indicatif::{ProgressBar, ProgressStyle};

use super::Text;
use super::style::{ACCENT, CAUTION, PLAIN, REMOVED};
use crate::failure::Failure;

/// Fewer steps than this are over before a bar could be read.
const MANY: u64 = 10;

static IS_WATCHED: LazyLock<bool> = LazyLock::new(|| io::stderr().is_terminal());

/// Notices, errors and progress.
#[derive(Clone)]
pub(crate) struct Stderr {
    /// As it was given on the command line, where a suggested command must give it too.
    profile: Option<String>,
    bar: Arc<OnceLock<ProgressBar>>,
}

impl Stderr {
    pub(super) fn new(profile: Option<&str>) -> Self {
        Self { profile: profile.map(String::from), bar: Arc::default() }
    }

    /// How a command that is suggested must start.
    pub(crate) fn command(&self) -> String {
        phrases::command(self.profile.as_deref())
    }

    pub(crate) fn progress(&self, Progress { stage, done, total }: Progress<'_>) {
        if total >= MANY && *IS_WATCHED {
            let bar = self.bar.get_or_init(|| {
                let style =
                    ProgressStyle::with_template("{msg:10} {wide_bar:.cyan/dim} {pos}/{len}");
                ProgressBar::new(total)
                    .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            });
            bar.set_message(stage.to_owned());
            bar.set_length(total);
            bar.set_position(done);
        }
    }

    pub(super) fn clear_progress(&self) {
        if let Some(bar) = self.bar.get() {
            bar.finish_and_clear();
        }
    }

    pub(crate) fn notice(&self, message: &str) {
        self.labelled(CAUTION, "note", message);
    }

    pub(crate) fn hint(&self, message: &str) {
        self.labelled(ACCENT, "hint", message);
    }

    pub(crate) fn line(&self, text: &Text) {
        let _ = self.try_line(text);
    }

    pub(crate) fn try_line(&self, text: &Text) -> io::Result<()> {
        self.clear_progress();
        writeln!(io::stderr(), "{}", self.render(text))
    }

    /// What [`Self::line`] would write, for a line editor to put above its prompt.
    pub(crate) fn render(&self, text: &Text) -> String {
        text.render(AutoStream::choice(&io::stderr()) != ColorChoice::Never)
    }

    pub(crate) fn failure(&self, failure: &Failure) {
        self.clear_progress();
        self.labelled(REMOVED, "error", &failure.message);
        self.hint(&failure.hint);
    }

    /// Makes each command that `message` suggests reach the profile in use.
    pub(crate) fn for_this_profile(&self, message: &str) -> String {
        phrases::for_profile(message, self.profile.as_deref())
    }

    fn labelled(&self, style: Style, label: &str, message: &str) {
        let mut out = String::new();
        let message = super::phrases::with_local_times(&self.for_this_profile(message));
        for (index, line) in message.lines().enumerate() {
            let start = if index == 0 {
                Text::of(style.bold(), format!("{label}:"))
            } else {
                Text::plain(' ')
            };
            out += &self.render(&start.and(PLAIN, format!(" {line}")));
            out.push('\n');
        }
        let write = || drop(io::stderr().write_all(out.as_bytes()));
        self.bar.get().map_or_else(write, |bar| bar.suspend(write));
    }
}
