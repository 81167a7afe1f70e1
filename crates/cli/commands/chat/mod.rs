mod editor;
mod interactive;
mod interrupts;
mod news;
mod once;
mod screen;

use std::io::{self, IsTerminal, Read};

use anyy_session::{Chat, Choices, Environment, MAX_MESSAGE_BYTES, Options, Tool};

use super::Ran;
use crate::context::Context;
use crate::failure::{Exit, Failure};
use crate::output::Terminal;

#[derive(clap::Args)]
#[command(after_help = "\
The tools are read, bash, skill_manage and codemode. A message that starts with /skill:NAME loads \
that skill. Piped input is one message.

Keys come from ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY, and for a --base-url on \
another machine only from ANYY_API_KEY. They are never stored.

Example:
  anyy chat --model claude-sonnet-4-5
  anyy chat --model ollama::llama3.2 -p \"/skill:meeting-notes notes.txt\"
  anyy chat --model local --base-url http://localhost:8080/v1 --tools read,bash
  anyy chat --resume last")]
pub(crate) struct Arguments {
    /// Send one message, print the answer, and exit
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// Go on with a conversation: its ID, or `last`
    #[arg(long, value_name = "ID")]
    resume: Option<String>,
    /// The model [default: `name` below `[model]` in config.toml]
    #[arg(long, value_name = "MODEL")]
    model: Option<String>,
    /// The address of an OpenAI-compatible server
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The model's tools, or `none` [default: read,skill_manage]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    tools: Option<Vec<String>>,
    /// Tools that neither the model nor a review may have
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    exclude_tools: Vec<String>,
    /// Tools that the model reaches only from a script
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    codemode: Vec<String>,
    /// Run no self-review unless /review asks for one
    #[arg(long)]
    no_review: bool,
    /// Let the model run commands, install packages and read any file without asking
    #[arg(short, long)]
    yes: bool,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, terminal: &mut Terminal) -> Ran {
        let tools = Choices {
            tools: self.tools.as_deref().map(tools).transpose()?,
            excluded: tools(&self.exclude_tools)?,
            scripted: tools(&self.codemode)?,
        };
        let Self { resume, model, base_url, no_review, .. } = self;
        let options = Options { resume, model, base_url, tools, no_review };
        let chat = Chat::open(&context.client, Environment::new(std::env::vars_os()), options)?;
        if let Some(notice) = chat.key_notice() {
            terminal.stderr().notice(&notice.message);
        }
        let message = match self.prompt {
            Some(message) => message,
            None if !io::stdin().is_terminal() => piped_message()?,
            None if terminal.json => {
                return Err(Failure::misuse("`--json` takes one message", "give it with `-p`"));
            }
            None => return interactive::run(chat, &context.client, terminal, self.yes),
        };
        once::run(chat, &message, terminal, self.yes)
    }
}

fn tools(names: &[String]) -> Result<Vec<Tool>, Failure> {
    let names = names.iter().filter(|name| !matches!(name.trim(), "" | "none"));
    let tools = names.map(|name| name.parse()).collect::<anyy_session::Result<_>>();
    tools.map_err(|error| Failure { exit: Exit::Usage, ..error.into() })
}

fn piped_message() -> Result<String, Failure> {
    let mut bytes = vec![];
    io::stdin().take(MAX_MESSAGE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_MESSAGE_BYTES {
        return Err(anyy_session::Error::MessageTooLarge.into());
    }
    let text = String::from_utf8(bytes).ok().filter(|it| !it.contains('\0')).ok_or_else(|| {
        Failure::new("not_text", "the piped message is not UTF-8 text", "save it as UTF-8")
    })?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").trim_end().to_owned())
}
