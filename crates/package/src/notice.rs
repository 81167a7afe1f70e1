use std::fmt;

use anyy_names::{SkillName, SkillPath};

use crate::excerpt::Excerpt;
use crate::frontmatter::MAX_DESCRIPTION_CHARACTERS;

/// Something odd that was accepted. Lines are those of `SKILL.md`, counted from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    WrapperDiffers { wrapper: String, name: SkillName },
    EntryFileRenamed { spelling: String },
    GitFolderDropped { folder: String },
    DuplicateEntry { path: SkillPath },
    LenientYaml { line: usize, cause: String },
    DuplicateKey { key: String, first_line: usize, line: usize },
    LongDescription { line: usize, characters: usize },
    DescriptionCut { line: usize, indicator: char },
    UnclearFlag { line: usize },
}

impl Notice {
    /// A stable name for the kind of notice.
    pub fn code(&self) -> &'static str {
        match self {
            Self::WrapperDiffers { .. } => "wrapper_differs",
            Self::EntryFileRenamed { .. } => "entry_file_renamed",
            Self::GitFolderDropped { .. } => "git_folder_dropped",
            Self::DuplicateEntry { .. } => "duplicate_entry",
            Self::LenientYaml { .. } => "lenient_yaml",
            Self::DuplicateKey { .. } => "duplicate_key",
            Self::LongDescription { .. } => "long_description",
            Self::DescriptionCut { .. } => "description_cut",
            Self::UnclearFlag { .. } => "unclear_flag",
        }
    }

    /// The line of `SKILL.md` that this is about, if it is about one.
    pub fn line(&self) -> Option<usize> {
        match self {
            Self::WrapperDiffers { .. }
            | Self::EntryFileRenamed { .. }
            | Self::GitFolderDropped { .. }
            | Self::DuplicateEntry { .. } => None,
            Self::LenientYaml { line, .. }
            | Self::DuplicateKey { line, .. }
            | Self::LongDescription { line, .. }
            | Self::DescriptionCut { line, .. }
            | Self::UnclearFlag { line } => Some(*line),
        }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line() {
            write!(f, "line {line} of SKILL.md: ")?;
        }
        match self {
            Self::WrapperDiffers { wrapper, name } => write!(
                f,
                "the folder is called {}, but the skill takes its name from SKILL.md: {name}",
                Excerpt(wrapper)
            ),
            Self::EntryFileRenamed { spelling } => {
                write!(f, "the entry file {spelling} is installed as SKILL.md")
            }
            Self::GitFolderDropped { folder } => {
                write!(f, "the Git repository {} is left out", Excerpt(folder))
            }
            Self::DuplicateEntry { path } => write!(
                f,
                "the entry {} appears more than once, with the same content",
                Excerpt(path.as_str())
            ),
            Self::LenientYaml { cause, .. } => write!(
                f,
                "the frontmatter is not strict YAML ({}), so each key was read on its own",
                Excerpt(cause)
            ),
            Self::DuplicateKey { key, first_line, .. } => write!(
                f,
                "`{}` was already given on line {first_line}, and the last one counts",
                Excerpt(key)
            ),
            Self::LongDescription { characters, .. } => write!(
                f,
                "the description has {characters} characters, and some agents take only \
                 {MAX_DESCRIPTION_CHARACTERS}"
            ),
            Self::DescriptionCut { indicator, .. } => write!(
                f,
                "in YAML, the part that starts with `{indicator}` is left out of the \
                 description; put quotes around the description to keep it"
            ),
            Self::UnclearFlag { .. } => f.write_str(
                "`disable-model-invocation` is neither true nor false, and is taken as true",
            ),
        }
    }
}
