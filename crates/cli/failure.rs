use anyy_library::Refusal;
use serde::Serialize;

/// Why a command did nothing, as it is told to the user.
#[derive(Debug, Serialize)]
pub(crate) struct Failure {
    pub(crate) code: String,
    pub(crate) message: String,
    pub(crate) hint: String,
    #[serde(skip)]
    pub(crate) exit: Exit,
}

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Done = 0,
    /// Nothing was changed.
    Refused = 1,
    Usage = 2,
    /// The change is saved, but a later step failed.
    Unfinished = 3,
}

impl Failure {
    pub(crate) fn new(code: &str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into(), hint: hint.into(), exit: Exit::Refused }
    }

    pub(crate) fn usage(error: &clap::Error) -> Self {
        let text = error.render().to_string();
        let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        let message = cause.split_whitespace().collect::<Vec<_>>().join(" ");
        Self::misuse(message, "add `--help` to see the usage")
    }

    pub(crate) fn misuse(message: impl Into<String>, hint: &str) -> Self {
        Self { exit: Exit::Usage, ..Self::new("usage", message, hint) }
    }
}

impl From<anyy_library::Error> for Failure {
    fn from(error: anyy_library::Error) -> Self {
        let exit = if error.may_have_changed() { Exit::Unfinished } else { Exit::Refused };
        Self { exit, ..Refusal::from(error).into() }
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        anyy_library::Error::from(error).into()
    }
}

impl From<anyy_gateway::Error> for Failure {
    fn from(error: anyy_gateway::Error) -> Self {
        Refusal::from(error).into()
    }
}

impl From<anyy_session::Error> for Failure {
    fn from(error: anyy_session::Error) -> Self {
        Refusal::from(error).into()
    }
}

impl From<Refusal> for Failure {
    fn from(Refusal { code, message, hint }: Refusal) -> Self {
        Self { code, message, hint, exit: Exit::Refused }
    }
}
