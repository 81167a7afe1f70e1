//! `skill_manage`, the tool through which a model changes skills: its arguments, the rules that
//! hold for a model and not for the user, and how its edits become revisions.

mod arguments;
pub(crate) mod edit;
mod error;
pub(crate) mod rules;
mod text;

pub use arguments::{ManageAction, ManageArguments};
pub use error::ManageError;
pub(crate) use error::for_a_model;
