use std::io;

use anyy_library::Refusal;

/// Why a Gateway could not start, or be asked about.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Library(#[from] anyy_library::Error),
    #[error("cannot listen on port {port}: {cause}")]
    Port { port: u16, cause: io::Error },
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Library(error.into())
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error {
            Error::Library(error) => error.into(),
            Error::Port { .. } => Self {
                code: "port_unavailable".into(),
                message: error.to_string(),
                hint: "choose another with `--port N`, or any free one with `--port 0`".into(),
            },
        }
    }
}
