//! A conversation at a prompt, with its reviews running behind it.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyy_library::Client;
use anyy_session::{CancellationToken, Chat, Error, Review};
use parking_lot::Mutex;
use rustyline::ExternalPrinter;
use rustyline::error::ReadlineError;

use super::interrupts::Interrupts;
use super::screen::Screen;
use super::{editor, news};
use crate::commands::Ran;
use crate::failure::{Exit, Failure};
use crate::output::style::{ACCENT, FAINT, PLAIN, STRONG};
use crate::output::{Stderr, Terminal, Text, phrases};

const HELP: [(&str, &str); 5] = [
    ("/skill:NAME TEXT", "Send TEXT with that skill loaded; Tab completes the name"),
    ("/review", "Look for a lesson in this conversation, and record it in a skill"),
    ("/help", "Show this"),
    ("/exit", "Leave; so does Ctrl-D"),
    ("Ctrl-C", "Stop the answer or the command in hand"),
];

/// Runs reviews one after another, on a thread of their own.
struct Background {
    queue: mpsc::Sender<Review>,
    thread: JoinHandle<()>,
    shared: Arc<Shared>,
    stderr: Stderr,
}

#[derive(Default)]
struct Shared {
    /// The reviews that ended while an answer was being printed. `None` at the prompt, above which
    /// a notice can go at once.
    untold: Mutex<Option<Vec<Review>>>,
    unfinished: AtomicUsize,
    stop: CancellationToken,
}

pub(super) fn run(mut chat: Chat, client: &Client, terminal: &mut Terminal, yes: bool) -> Ran {
    let stderr = terminal.stderr();
    let interrupts = Interrupts::watch()?;
    let mut editor = editor::new(client).map_err(editor_failure)?;
    for input in chat.inputs() {
        let _ = editor.add_history_entry(input);
    }
    greet(&stderr, &chat);
    let background = Background::start(&stderr, editor.create_external_printer().ok())?;
    news::catch_up(&stderr, &chat).1.into_iter().for_each(|review| background.add(review));
    let ending = loop {
        let line = match background.at_prompt(|| editor.readline("> ")) {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => {
                stderr.line(&Text::of(FAINT, "/exit or Ctrl-D leaves"));
                continue;
            }
            Err(ReadlineError::Eof) => break Ok(Exit::Done),
            Err(error) => break Err(editor_failure(error)),
        };
        let _ = editor.add_history_entry(&line);
        let review = match line.trim() {
            "" => continue,
            "/exit" | "/quit" => break Ok(Exit::Done),
            "/help" => {
                for (command, purpose) in HELP {
                    stderr.line(&Text::of(ACCENT, format!("  {command:18}")).and(PLAIN, purpose));
                }
                continue;
            }
            "/review" => chat.request_review().map(Some).inspect(|_| {
                stderr.line(&Text::of(FAINT, "Reviewing in the background"));
            }),
            _ => interrupts.during(|cancel| {
                let mut screen = Screen::new(terminal, cancel, yes);
                let answer = chat.send(&line, &mut screen, cancel);
                screen.finish(answer.as_ref().ok().map(|it| it.text.as_str()));
                chat.review_after(&answer?)
            }),
        };
        match review {
            Ok(review) => review.into_iter().for_each(|review| background.add(review)),
            Err(Error::Interrupted) => stderr.line(&Text::of(FAINT, "Interrupted")),
            Err(error) => stderr.failure(&error.into()),
        }
        stderr.line(&Text::default());
    };
    interrupts.during(|cancel| background.finish(cancel));
    news::how_to_resume(&stderr, &chat);
    ending
}

fn greet(stderr: &Stderr, chat: &Chat) {
    let server = format!(" at {}", chat.server());
    stderr.line(&Text::of(STRONG, &chat.model().name).and(FAINT, server));
    let so_far = match chat.inputs().count() {
        0 => String::new(),
        count => format!(", after {}", phrases::count(count, "message")),
    };
    let (id, tools) = (chat.id(), chat.selection());
    stderr.line(&Text::of(FAINT, format!("Conversation {id}{so_far}. Tools: {tools}")));
    stderr.line(&Text::of(FAINT, "/help lists the commands"));
    stderr.line(&Text::default());
}

fn editor_failure(error: ReadlineError) -> Failure {
    io::Error::other(format!("failed to read from the terminal: {error}")).into()
}

impl Background {
    /// With no `printer`, as on a dumb terminal, each notice waits for the next prompt.
    fn start(
        stderr: &Stderr,
        mut printer: Option<impl ExternalPrinter + Send + 'static>,
    ) -> io::Result<Self> {
        let (queue, reviews) = mpsc::channel::<Review>();
        let shared = Arc::new(Shared { untold: Mutex::new(Some(vec![])), ..Shared::default() });
        let ours = (shared.clone(), stderr.clone());
        let stderr = stderr.clone();
        let thread = thread::Builder::new().spawn(move || {
            for mut review in reviews {
                review.run(&shared.stop);
                match (&mut *shared.untold.lock(), &mut printer) {
                    (None, Some(printer)) => drop(news::tell(&stderr, &mut review, |lines| {
                        let text = lines.iter().map(|line| stderr.render(line) + "\n").collect();
                        printer.print(text).is_ok()
                    })),
                    (untold, _) => untold.get_or_insert_default().push(review),
                }
                shared.unfinished.fetch_sub(1, SeqCst);
            }
        })?;
        Ok(Self { queue, thread, shared: ours.0, stderr: ours.1 })
    }

    fn add(&self, review: Review) {
        self.shared.unfinished.fetch_add(1, SeqCst);
        let _ = self.queue.send(review);
    }

    fn at_prompt<T>(&self, read: impl FnOnce() -> T) -> T {
        self.tell_untold();
        let answer = read();
        self.shared.untold.lock().get_or_insert_default();
        answer
    }

    fn tell_untold(&self) {
        let mut untold = self.shared.untold.lock();
        for mut review in untold.take().into_iter().flatten() {
            news::print(&self.stderr, &mut review);
        }
    }

    fn finish(&self, cancel: &CancellationToken) {
        let is_busy = || self.shared.unfinished.load(SeqCst) > 0 && !self.thread.is_finished();
        if is_busy() {
            let waiting = "Finishing a review; Ctrl-C leaves it for the next chat";
            self.stderr.line(&Text::of(FAINT, waiting));
        }
        while is_busy() {
            if cancel.is_cancelled() {
                self.shared.stop.cancel();
            }
            thread::sleep(Duration::from_millis(20));
        }
        self.tell_untold();
    }
}
