use std::io;
use std::path::PathBuf;

use anyy_library::Refusal;

/// Why a chat could not start, or a message or a review got no whole answer.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Library(#[from] anyy_library::Error),

    #[error("no model is chosen")]
    NoModel { config: PathBuf },
    #[error("cannot tell who serves the model {0:?}")]
    UnknownModel(String),
    #[error("the base URL {0}")]
    BadBaseUrl(&'static str),
    #[error("{model} needs a key, and {variable} is not set")]
    NoKey { model: String, variable: &'static str },
    #[error("{0} holds characters that no key has")]
    BadKey(&'static str),
    #[error("there is no tool {0:?}")]
    UnknownTool(String),
    #[error("`toolsets` in {} names {name:?}, which is no tool", config.display())]
    UnknownToolset { config: PathBuf, name: String },

    #[error("cannot reach {server}: {cause}")]
    Unreachable { server: String, cause: String },
    #[error("{server} answered {status}: {said}")]
    Rejected { server: String, status: u16, said: String, key_advice: String },
    #[error("the answer from {server} broke off: {cause}")]
    BrokenOff { server: String, cause: String },
    #[error("{server} was silent for {seconds} s")]
    Silent { server: String, seconds: u64 },
    #[error("the model stopped before the end of its answer ({0})")]
    Incomplete(String),
    #[error("the model was still using tools after {0} steps")]
    TooManySteps(usize),
    #[error("interrupted")]
    Interrupted,

    #[error("the message is empty")]
    EmptyMessage,
    #[error("the message is larger than the limit of 1 MiB")]
    MessageTooLarge,
    #[error("there is no conversation {0:?}")]
    NoSuchConversation(String),
    #[error("{0:?} is the start of several conversations' IDs")]
    AmbiguousConversation(String),
    #[error("conversation {0} is open in another chat")]
    InUse(String),
    #[error("{} is in format {format}, which this anyy does not know", path.display())]
    NewerFormat { path: PathBuf, format: u64 },
    #[error("there is nothing to review yet")]
    NothingToReview,
    #[error("a review needs `skill_manage`, which is not among its tools")]
    ReviewCannotManage,
}

const MODEL_NAMES: &str = "for example `--model claude-sonnet-4-5`, `gpt-5`, `gemini-2.5-pro` or \
    `ollama::llama3.2`;\nfor any OpenAI-compatible server, add `--base-url http://localhost:8080/v1`";

impl Error {
    fn code(&self) -> &str {
        match self {
            Self::Library(error) => error.code(),
            Self::NoModel { .. } => "no_model",
            Self::UnknownModel(_) => "unknown_model",
            Self::BadBaseUrl(_) => "invalid_base_url",
            Self::NoKey { .. } => "no_key",
            Self::BadKey(_) => "invalid_key",
            Self::UnknownTool(_) => "unknown_tool",
            Self::UnknownToolset { .. } => "invalid_config",
            Self::Unreachable { .. } => "model_unreachable",
            Self::Rejected { .. } => "model_error",
            Self::BrokenOff { .. } => "answer_broken_off",
            Self::Silent { .. } => "model_timeout",
            Self::Incomplete(_) => "incomplete_answer",
            Self::TooManySteps(_) => "too_many_steps",
            Self::Interrupted => "interrupted",
            Self::EmptyMessage => "empty_message",
            Self::MessageTooLarge => "message_too_large",
            Self::NoSuchConversation(_) => "no_such_conversation",
            Self::AmbiguousConversation(_) => "ambiguous_conversation",
            Self::InUse(_) => "conversation_in_use",
            Self::NewerFormat { .. } => "newer_format",
            Self::NothingToReview => "nothing_to_review",
            Self::ReviewCannotManage => "review_cannot_manage",
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::Library(error) => error.hint(),
            Self::NoModel { config } => format!(
                "pass `--model NAME`, or set `name` below `[model]` in {};\n{MODEL_NAMES}",
                config.display()
            ),
            Self::UnknownModel(_) => format!(
                "put `anthropic::`, `openai::`, `gemini::` or `ollama::` before it;\n{MODEL_NAMES}"
            ),
            Self::BadBaseUrl(_) => {
                "write it like http://localhost:8080/v1, and put any key in ANYY_API_KEY".into()
            }
            Self::NoKey { variable, .. } | Self::BadKey(variable) => {
                format!("run `export {variable}=...` with your key; anyy never stores it")
            }
            Self::UnknownTool(_) | Self::UnknownToolset { .. } => {
                "the tools are read, bash, skill_manage and codemode".into()
            }
            Self::Unreachable { .. } => "check that the server is running, and its address".into(),
            Self::Rejected { status: 401 | 403, key_advice, .. } => key_advice.clone(),
            Self::Rejected { status: 300..400 | 404 | 405, .. } => {
                "check the model's name, and any base URL, which usually ends in /v1".into()
            }
            Self::Rejected { status: 400 | 413, .. } => {
                "if the conversation has outgrown the model, start a new one".into()
            }
            Self::Rejected { .. } | Self::BrokenOff { .. } => "try again in a while".into(),
            Self::Silent { .. } => {
                "try again, or raise `timeout_seconds` below `[model]` in config.toml".into()
            }
            Self::Incomplete(_) | Self::TooManySteps(_) | Self::Interrupted => {
                "send another message to go on".into()
            }
            Self::EmptyMessage => "give some text with `-p`, or on standard input".into(),
            Self::MessageTooLarge => "put the text in a file, and ask the model to read it".into(),
            Self::NoSuchConversation(_) | Self::AmbiguousConversation(_) => {
                "give the ID that the chat printed, or `last` for the latest".into()
            }
            Self::InUse(_) => "close that chat first".into(),
            Self::NewerFormat { .. } => "upgrade anyy".into(),
            Self::NothingToReview => "send a message first".into(),
            Self::ReviewCannotManage => {
                "name it in `--tools`, and in `toolsets` below `[review]` in config.toml".into()
            }
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Library(error.into())
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { code: error.code().into(), message: error.to_string(), hint: error.hint() }
    }
}
