//! The model's tools. Every call, from the model or from its script, passes [`Turn::call`].

mod bash;
mod clip;
mod codemode;
mod manage;
mod place;
mod read;

use std::path::Path;

use anyy_library::{Client, Examine, Examined, ManageArguments, Refusal, SkillName};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::storage::Call;
use crate::turn::Turn;
use crate::{Consent, Event, Question, Selection, Tool};

/// The most that one call gives a model.
const MAX_OUTPUT_BYTES: usize = 64 << 10;

/// What the model is told, either way.
type Answered<T = String> = Result<T, String>;

pub(crate) fn definitions(selection: &Selection) -> Vec<genai::chat::Tool> {
    let define = |tool: Tool| {
        let (description, schema) = describe(tool, selection);
        genai::chat::Tool::new(tool.name()).with_description(description).with_schema(schema)
    };
    selection.direct().map(define).collect()
}

fn describe(tool: Tool, selection: &Selection) -> (String, Value) {
    match tool {
        Tool::Read => (read::DESCRIPTION.into(), read::schema()),
        Tool::Bash => (bash::DESCRIPTION.into(), bash::schema()),
        Tool::SkillManage => (ManageArguments::DESCRIPTION.into(), ManageArguments::schema()),
        Tool::Codemode => (codemode::description(selection), codemode::schema()),
    }
}

impl Turn<'_> {
    pub(crate) fn call_directly(&mut self, call: Call) -> Answered {
        let tool = self.admission.selection.direct().find(|tool| tool.name() == call.tool);
        let Some(tool) = tool else {
            let cause = format!(
                "there is no tool `{:.64}` to call. The tools here are: {}",
                call.tool, self.admission.selection
            );
            self.host.tell(Event::ToolFailed(&cause));
            return Err(cause);
        };
        self.call(tool, call.arguments)
    }

    fn call(&mut self, tool: Tool, arguments: Value) -> Answered {
        self.progress.tool_calls += 1;
        let subject = ["action", "name", "file_path", "path", "command"].into_iter();
        let subject: Vec<&str> = subject.filter_map(|key| arguments[key].as_str()).collect();
        self.host.tell(Event::ToolCall { tool: tool.name(), subject: &subject.join(" ") });
        let answer = match tool {
            Tool::Read => parse(arguments).and_then(|it| self.read(it)),
            Tool::Bash => parse(arguments).and_then(|it| self.bash(it)),
            Tool::SkillManage => self.manage(arguments),
            Tool::Codemode => parse(arguments).and_then(|it| self.codemode(it)),
        };
        let hide = |text| self.environment.hide_keys(text);
        answer.map(hide).map_err(hide).inspect_err(|it| self.host.tell(Event::ToolFailed(it)))
    }

    fn ask(&mut self, question: Question<'_>) -> Answered<()> {
        let what = match question {
            Question::Run { .. } => "running a command".into(),
            Question::Read { why, .. } => format!("reading a file that {why}"),
            Question::Install { .. } => "installing a package".into(),
        };
        match self.host.ask(question) {
            Consent::Given => Ok(()),
            Consent::Declined => Err(format!("the user declined {what}")),
            Consent::NobodyToAsk => {
                Err(format!("refused: {what} needs the user's consent, and there is nobody to ask"))
            }
        }
    }
}

fn parse<T: DeserializeOwned>(arguments: Value) -> Answered<T> {
    if !arguments.is_object() {
        return Err("the arguments are not a JSON object".into());
    }
    serde_json::from_value(arguments).map_err(|error| format!("bad arguments: {error}"))
}

fn refusal(error: anyy_library::Error) -> String {
    let Refusal { code, message, hint } = error.into();
    format!("{message} ({code})\nhint: {hint}")
}

pub(crate) fn examine(
    client: &Client,
    name: &SkillName,
    folder: &Path,
    path: &str,
) -> anyy_library::Result<Examined> {
    client.send(Examine { name: name.clone(), folder: folder.to_owned(), path: path.to_owned() })
}
