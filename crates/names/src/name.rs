use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const MAX_LENGTH: usize = 64;

/// A skill's name, safe to use as one path component.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct SkillName(Box<str>);

/// Why some text is not a skill's name. Reads on from "the name …".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    #[error("is empty")]
    Empty,
    #[error("is {0} characters long, and the limit is {MAX_LENGTH}")]
    TooLong(usize),
    #[error("has {0:?}, and a name holds only a-z, 0-9 and hyphens")]
    Character(char),
    #[error("has a hyphen at one end, or two in a row")]
    Hyphen,
}

impl SkillName {
    /// The name as it is written.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The valid name closest to `text`, if it has any letter or digit to keep.
    pub fn suggest(text: &str) -> Option<Self> {
        let words: Vec<&str> = text
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        let mut name = words.join("-").to_ascii_lowercase();
        name.truncate(MAX_LENGTH);
        name.trim_end_matches('-').parse().ok()
    }
}

impl FromStr for SkillName {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        if let Some(c) = text.chars().find(|c| !matches!(c, 'a'..='z' | '0'..='9' | '-')) {
            Err(NameError::Character(c))
        } else if text.is_empty() {
            Err(NameError::Empty)
        } else if text.len() > MAX_LENGTH {
            Err(NameError::TooLong(text.len()))
        } else if text.split('-').any(str::is_empty) {
            Err(NameError::Hyphen)
        } else {
            Ok(Self(text.into()))
        }
    }
}

impl TryFrom<String> for SkillName {
    type Error = NameError;

    fn try_from(text: String) -> Result<Self, NameError> {
        text.parse()
    }
}

impl fmt::Display for SkillName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl AsRef<std::path::Path> for SkillName {
    fn as_ref(&self) -> &std::path::Path {
        self.as_str().as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_words_of_letters_and_digits_joined_by_single_hyphens() {
        for good in ["a", "007", "pdf-2-text", &"a".repeat(64)] {
            assert_eq!(good.parse::<SkillName>().unwrap().as_str(), good);
        }
        for (bad, why) in [
            ("", NameError::Empty),
            (&"a".repeat(65), NameError::TooLong(65)),
            ("Pdf", NameError::Character('P')),
            ("../x", NameError::Character('.')),
            ("café", NameError::Character('é')),
            ("-a", NameError::Hyphen),
            ("a-", NameError::Hyphen),
            ("a--b", NameError::Hyphen),
        ] {
            assert_eq!(bad.parse::<SkillName>(), Err(why), "{bad}");
        }
    }

    #[test]
    fn a_suggestion_is_a_valid_name() {
        assert_eq!(SkillName::suggest(" My_PDF  tool!").unwrap().as_str(), "my-pdf-tool");
        assert_eq!(SkillName::suggest("日本語"), None);
    }
}
