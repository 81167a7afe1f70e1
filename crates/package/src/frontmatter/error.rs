use anyy_names::{NameError, SkillName};

use super::yaml::MAX_NESTING;
use crate::excerpt::Excerpt;

/// Why a `SKILL.md` is not usable. Lines are counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FrontmatterError {
    #[error("the text of SKILL.md is UTF-16, not UTF-8")]
    Utf16,
    #[error("line {line} of SKILL.md is not UTF-8")]
    NotUtf8 { line: usize },
    #[error("there is no frontmatter at the start of SKILL.md")]
    Missing,
    #[error("line {line} of SKILL.md: the frontmatter that opens here is never closed")]
    Unclosed { line: usize },
    #[error("the frontmatter of SKILL.md is larger than the limit of 64 KiB")]
    TooLarge,
    #[error("line {line} of SKILL.md: the YAML aliases expand past the limit of 1 MiB")]
    AliasesTooLarge { line: usize },
    #[error("line {line} of SKILL.md: the YAML is more than {MAX_NESTING} levels deep")]
    TooDeep { line: usize },
    #[error("the frontmatter of SKILL.md has no `name`")]
    NoName,
    #[error("line {line} of SKILL.md: invalid name: \"{}\" {cause}", Excerpt(.name))]
    InvalidName { line: usize, name: String, cause: NameError },
    #[error("line {line} of SKILL.md: this `name` differs from the one on line {first_line}")]
    ConflictingNames { first_line: usize, line: usize },
    #[error("the frontmatter of SKILL.md has no `description`")]
    NoDescription,
    #[error("line {line} of SKILL.md: the `description` is empty")]
    EmptyDescription { line: usize },
    #[error("line {line} of SKILL.md: in YAML, this `{key}` is a list or a mapping, not text")]
    NotText { line: usize, key: &'static str },
}

impl FrontmatterError {
    /// A stable name for the kind of error.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Utf16 => "skill_md_utf16",
            Self::NotUtf8 { .. } => "skill_md_not_utf8",
            Self::Missing => "no_frontmatter",
            Self::Unclosed { .. } => "unclosed_frontmatter",
            Self::TooLarge => "frontmatter_too_large",
            Self::AliasesTooLarge { .. } => "aliases_too_large",
            Self::TooDeep { .. } => "frontmatter_too_deep",
            Self::NoName => "no_name",
            Self::InvalidName { .. } => "invalid_name",
            Self::ConflictingNames { .. } => "conflicting_names",
            Self::NoDescription => "no_description",
            Self::EmptyDescription { .. } => "empty_description",
            Self::NotText { .. } => "not_text",
        }
    }

    /// The line of `SKILL.md` that this is about, if it is about one.
    pub fn line(&self) -> Option<usize> {
        match self {
            Self::Utf16 | Self::Missing | Self::TooLarge | Self::NoName | Self::NoDescription => {
                None
            }
            Self::NotUtf8 { line }
            | Self::Unclosed { line }
            | Self::AliasesTooLarge { line }
            | Self::TooDeep { line }
            | Self::InvalidName { line, .. }
            | Self::ConflictingNames { line, .. }
            | Self::EmptyDescription { line }
            | Self::NotText { line, .. } => Some(*line),
        }
    }

    /// What the user can do next.
    pub fn hint(&self) -> String {
        let hint = match self {
            Self::Utf16 | Self::NotUtf8 { .. } => "save SKILL.md again, with the encoding UTF-8",
            Self::Missing => {
                "start SKILL.md with four lines: `---`, `name: my-skill`, `description: …`, `---`"
            }
            Self::Unclosed { .. } => "after the last key, add a line of just `---`, not indented",
            Self::TooLarge => "move the long text below the closing `---`",
            Self::AliasesTooLarge { .. } => "remove the aliases (`*name`) from the frontmatter",
            Self::TooDeep { .. } => "move the nested data to a file of its own",
            Self::NoName => "add a line such as `name: my-skill`, with the key in lower case",
            Self::InvalidName { name, .. } => match SkillName::suggest(name) {
                Some(name) => return format!("write `name: {name}` in SKILL.md"),
                None => "use up to 64 of a-z and 0-9, joined by single hyphens, as in `my-skill`",
            },
            Self::ConflictingNames { .. } => "keep one `name` line",
            Self::NoDescription => {
                "add a line `description: …` that says what the skill does and when to use it"
            }
            Self::EmptyDescription { .. } => {
                "say what the skill does and when to use it, in quotes if that starts with `#`"
            }
            Self::NotText { key, .. } => return format!("put quotes around the {key}"),
        };
        hint.to_owned()
    }
}
