//! Requests between processes, over a socket in the profile.
//!
//! A connection carries one request, as lines of JSON:
//!
//! 1. The Gateway sends a [`Greeting`], and the caller a [`Call`] and then the request.
//! 2. The Gateway sends [`Event`]s, of which the last is `Failed`, or `Done` and then the response.
//!
//! A change commits only once the caller has answered `MayCommit`. So a caller who loses the
//! connection, or gives up on it, knows either that nothing will change or which operation to look
//! for in the log.
//!
//! The greeting and `"stop"` never change, so that any version can name and stop any other.

mod answer;
mod call;
mod error;
mod line;
pub(crate) mod paths;
mod socket;

use std::path::PathBuf;

use anyy_store::OperationId;
use serde::{Deserialize, Serialize};

pub use answer::Answered;
pub(crate) use answer::FarCaller;
pub use call::Connection;
pub use error::GatewayError;
pub use socket::Socket;

use crate::{Caller, Notice, Progress, Refusal};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Who is answering on a profile's socket.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Greeting {
    pub version: String,
    pub pid: u32,
    /// The Dashboard's address.
    pub url: String,
}

impl Greeting {
    /// This process's.
    pub fn new(url: String) -> Self {
        Self { version: VERSION.into(), pid: std::process::id(), url }
    }
}

/// What a request is called between processes.
#[doc(hidden)]
pub trait Named {
    const NAME: &str;
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Call {
    Request { name: String, caller: Box<Caller> },
    Stop,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Event<'a> {
    Notice(Notice),
    #[serde(borrow)]
    Progress(Progress<'a>),
    /// Answered with an empty line, and the descriptor if there is one.
    Lend(PathBuf),
    /// Answered with an empty line.
    MayCommit(Option<OperationId>),
    Failed(Refusal),
    Done,
}
