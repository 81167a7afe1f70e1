//! Line editing, with Tab for commands and skills.

use anyy_library::Client;
use anyy_session::Chat;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::DefaultHistory;
use rustyline::validate::Validator;
use rustyline::{Behavior, CompletionType, Config, Context, DefaultEditor, Helper};

use crate::output::question;

pub(super) type Editor = rustyline::Editor<Commands, DefaultHistory>;

const COMMANDS: [&str; 4] = ["/exit", "/help", "/review", "/skill:"];

pub(super) struct Commands(Client);

/// It draws on the terminal itself, wherever stdout goes.
fn config() -> Config {
    Config::builder().behavior(Behavior::PreferTerm).completion_type(CompletionType::List).build()
}

pub(super) fn new(client: &Client) -> rustyline::Result<Editor> {
    let mut editor = Editor::with_config(config())?;
    // A notice would land in the middle of the line.
    editor.set_helper(Some(Commands(client.clone().on_notice(drop))));
    Ok(editor)
}

/// `None` for Ctrl-C.
pub(super) fn confirm(question: &str) -> Option<bool> {
    let ask = |prompt: &str| DefaultEditor::with_config(config())?.readline(prompt);
    match question::confirm(question, ask) {
        Err(ReadlineError::Interrupted) => None,
        answer => Some(answer.unwrap_or(false)),
    }
}

impl Completer for Commands {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = &line[..at];
        let mut choices: Vec<String> = if typed.starts_with("/skill:") {
            let names = Chat::invocable(&self.0).unwrap_or_default();
            names.iter().map(|name| format!("/skill:{name} ")).collect()
        } else {
            COMMANDS.map(String::from).into()
        };
        choices.retain(|choice| choice.starts_with(typed));
        Ok((0, choices))
    }
}

impl Hinter for Commands {
    type Hint = String;
}

impl Highlighter for Commands {}
impl Validator for Commands {}
impl Helper for Commands {}
