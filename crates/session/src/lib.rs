//! Conversations: tool selection, admission, the model loop and self-review.
//!
//! Depends on `anyy-library`. Every call blocks, and only a request to a model runs on a runtime.
//! It neither prints nor reads the environment: a [`Host`] shows and asks, and an [`Environment`]
//! is given.

mod admission;
mod chat;
mod environment;
mod error;
mod host;
mod model;
mod review;
mod selection;
mod storage;
mod tools;
mod trail;
mod turn;

pub use chat::{Answer, Chat, MAX_MESSAGE_BYTES, Options};
pub use environment::Environment;
pub use error::Error;
pub use host::{Consent, Event, Host, Question};
pub use model::ModelChoice;
pub use review::{Report, Review, State};
pub use selection::{Choices, Selection, Tool};
pub use storage::{Access, Seen};
pub use tokio_util::sync::CancellationToken;
pub use trail::{Trail, TrailEntry};

pub type Result<T, E = Error> = std::result::Result<T, E>;
