use std::borrow::Borrow;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The file that makes a folder a skill.
pub const ENTRY_FILE: &str = "SKILL.md";

/// How anyy names a file that it has not finished writing. That makes it [litter](is_litter),
/// which no package or revision takes in, even after a crash.
pub const UNFINISHED_PREFIX: &str = "._anyy-";

const MAX_PATH_BYTES: usize = 1024;
const MAX_COMPONENT_BYTES: usize = 255;
const MAX_DEPTH: usize = 32;

/// A `/`-separated relative path that cannot leave the folder it is joined to.
///
/// Stored trees are parsed through this type, so its rules are part of the store's format
/// and may never be tightened.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct SkillPath(Box<str>);

/// Why some text is not a path inside a skill. Reads on from "the path …".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PathError {
    #[error("is absolute")]
    Absolute,
    #[error("starts with a drive letter")]
    DriveLetter,
    #[error("leaves the skill through `..`")]
    Traversal,
    #[error("has an empty or `.` part")]
    EmptyComponent,
    #[error("has a backslash")]
    Backslash,
    #[error("has a control character")]
    ControlCharacter,
    #[error("is longer than {MAX_PATH_BYTES} bytes")]
    TooLong,
    #[error("has a part longer than {MAX_COMPONENT_BYTES} bytes")]
    ComponentTooLong,
    #[error("is more than {MAX_DEPTH} levels deep")]
    TooDeep,
}

impl SkillPath {
    /// The path of the skill's own `SKILL.md`.
    pub fn entry_file() -> Self {
        Self(ENTRY_FILE.into())
    }

    /// Reads a path as people and archivers write it: either slash, `./` and doubled slashes.
    pub fn normalize(text: &str) -> Result<Self, PathError> {
        if text.starts_with(['/', '\\']) {
            return Err(PathError::Absolute);
        }
        let parts: Vec<&str> =
            text.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        parts.join("/").parse()
    }

    /// The path, with `/` between its parts.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether this is the skill's own `SKILL.md`, and not one in a folder.
    pub fn is_entry_file(&self) -> bool {
        self.as_str() == ENTRY_FILE
    }

    /// The names of its folders, and then of the file.
    pub fn components(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.split('/')
    }

    /// The last of its components.
    pub fn file_name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    /// The folders above this path, outermost first: `a` and `a/b` for `a/b/c`.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.0.match_indices('/').map(|(end, _)| &self.0[..end])
    }
}

impl FromStr for SkillPath {
    type Err = PathError;

    fn from_str(text: &str) -> Result<Self, PathError> {
        let parts = || text.split('/');
        let fault = match text.as_bytes() {
            [b'/', ..] => PathError::Absolute,
            [letter, b':', ..] if letter.is_ascii_alphabetic() => PathError::DriveLetter,
            _ if parts().any(|part| part == "..") => PathError::Traversal,
            _ if parts().any(|part| matches!(part, "" | ".")) => PathError::EmptyComponent,
            _ if text.contains('\\') => PathError::Backslash,
            _ if text.contains(char::is_control) => PathError::ControlCharacter,
            _ if text.len() > MAX_PATH_BYTES => PathError::TooLong,
            _ if parts().any(|part| part.len() > MAX_COMPONENT_BYTES) => {
                PathError::ComponentTooLong
            }
            _ if parts().count() > MAX_DEPTH => PathError::TooDeep,
            _ => return Ok(Self(text.into())),
        };
        Err(fault)
    }
}

impl TryFrom<String> for SkillPath {
    type Error = PathError;

    fn try_from(text: String) -> Result<Self, PathError> {
        text.parse()
    }
}

impl fmt::Display for SkillPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl Borrow<str> for SkillPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl AsRef<std::path::Path> for SkillPath {
    fn as_ref(&self) -> &std::path::Path {
        self.as_str().as_ref()
    }
}

/// Whether a file or folder of this name is left by a program that will make it again.
pub fn is_litter(name: &str) -> bool {
    matches!(name, ".DS_Store" | "Thumbs.db" | "__pycache__" | "__MACOSX") || name.starts_with("._")
}

/// Whether Git would take this name for its own folder, whose hooks and settings run code.
pub fn is_git_folder(name: &str) -> bool {
    name.eq_ignore_ascii_case(".git")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separators_are_normalised_before_the_path_is_checked() {
        assert_eq!(SkillPath::normalize(r".\a//b\c.md").unwrap().as_str(), "a/b/c.md");
        for (bad, why) in [
            (r"a\..\..\b", PathError::Traversal),
            (r"\a", PathError::Absolute),
            ("/a", PathError::Absolute),
            (r".\C:\a", PathError::DriveLetter),
            ("./", PathError::EmptyComponent),
            ("a\u{1b}b", PathError::ControlCharacter),
            ("a\u{9b}b", PathError::ControlCharacter),
        ] {
            assert_eq!(SkillPath::normalize(bad), Err(why), "{bad:?}");
        }
    }

    #[test]
    fn each_limit_admits_its_own_value_and_no_more() {
        let parse = |text: String| text.parse::<SkillPath>().err();
        assert_eq!(parse("a".repeat(255)), None);
        assert_eq!(parse("a".repeat(256)), Some(PathError::ComponentTooLong));
        assert_eq!(parse(["a"; 32].join("/")), None);
        assert_eq!(parse(["a"; 33].join("/")), Some(PathError::TooDeep));
        let long = vec!["a".repeat(204); 5].join("/");
        assert_eq!(parse(long.clone()), None);
        assert_eq!(parse(long + "a"), Some(PathError::TooLong));
    }
}
