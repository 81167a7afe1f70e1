//! What a managed skill's `SKILL.md` says, and how to know that without reading it again.

use anyy_names::SkillName;
use anyy_package::{Frontmatter, FrontmatterError};
use serde::{Deserialize, Serialize};

use crate::stamp::Stamp;

/// Why a folder or a revision is not a usable skill.
#[derive(Debug, thiserror::Error)]
pub enum EntryProblem {
    #[error("it has no SKILL.md")]
    Missing,
    #[error("{0}")]
    Frontmatter(Box<FrontmatterError>),
    #[error("its SKILL.md has the name {0}")]
    OtherName(SkillName),
}

impl EntryProblem {
    pub(crate) fn hint(&self) -> String {
        match self {
            Self::Missing => "add a plain file named exactly SKILL.md".into(),
            Self::Frontmatter(error) => error.hint(),
            Self::OtherName(_) => "make `name` in SKILL.md and the folder's name the same".into(),
        }
    }
}

/// The frontmatter of the skill called `name`, from its entry file if it has one.
pub(crate) fn read(name: &SkillName, entry: Option<&[u8]>) -> Result<Frontmatter, EntryProblem> {
    let frontmatter = Frontmatter::parse(entry.ok_or(EntryProblem::Missing)?)
        .map_err(|error| EntryProblem::Frontmatter(error.into()))?;
    if frontmatter.name != *name {
        return Err(EntryProblem::OtherName(frontmatter.name));
    }
    Ok(frontmatter)
}

/// What an entry file said when it had a certain [`Stamp`]. Kept in the index.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Memo {
    pub(crate) stamp: Stamp,
    pub(crate) description: String,
    pub(crate) model_invocable: bool,
}

impl Memo {
    pub(crate) fn new(stamp: Stamp, frontmatter: &Frontmatter) -> Self {
        let description = frontmatter.description.clone();
        Self { stamp, description, model_invocable: frontmatter.model_invocable }
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        bincode::serde::encode_to_vec(self, bincode::config::standard()).unwrap_or_default()
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Some(bincode::serde::decode_from_slice(bytes, bincode::config::standard()).ok()?.0)
    }
}
