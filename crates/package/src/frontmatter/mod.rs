//! The keys at the top of a `SKILL.md` that anyy acts on. All others are left as they are.

mod block;
mod error;
mod json;
mod lenient;
mod yaml;

use std::collections::HashMap;

use anyy_names::SkillName;

pub(crate) use self::block::Block;
pub use self::block::{MAX_FRONTMATTER_BYTES, split_frontmatter};
pub use self::error::FrontmatterError;
pub(crate) use self::lenient::each_key_alone;
pub(crate) use self::yaml::MAX_EXPANDED_BYTES;
use self::yaml::Reading;
use crate::{Notice, Problems};

const NAME: &str = "name";
const DESCRIPTION: &str = "description";
const DISABLE_MODEL_INVOCATION: &str = "disable-model-invocation";
const KEYS: [&str; 3] = [NAME, DESCRIPTION, DISABLE_MODEL_INVOCATION];

/// The Agent Skills specification's limit. Real skills pass it, so that is only a notice.
pub(crate) const MAX_DESCRIPTION_CHARACTERS: usize = 1024;

/// What a usable `SKILL.md` says of its skill.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frontmatter {
    pub name: SkillName,
    /// Never empty, and without space at either end. It may have several lines.
    pub description: String,
    /// False when the skill sets `disable-model-invocation`.
    pub model_invocable: bool,
    pub notices: Vec<Notice>,
}

/// A top-level key.
struct Field {
    key: String,
    line: usize,
    value: Value,
}

#[derive(Clone)]
enum Value {
    Text {
        text: String,
        quoted: bool,
        /// The indicator of a comment, tag or anchor that YAML took off unquoted text.
        cut: Option<char>,
    },
    Collection,
}

impl Frontmatter {
    /// Reads the frontmatter from the bytes of a whole `SKILL.md`.
    pub fn parse(skill_md: &[u8]) -> Result<Self, FrontmatterError> {
        Self::check(skill_md).map_err(|problems| problems.first)
    }

    /// As [`Self::parse`], but a refusal has every problem that could be reached.
    pub fn check(skill_md: &[u8]) -> Result<Self, Problems<FrontmatterError>> {
        Problems::gather(|problems| {
            let mut notices = Vec::new();
            let fields = read_fields(skill_md, &mut notices)?;
            note_duplicates(&fields, &mut notices);
            let last = |key: &str| fields.iter().rfind(|field| field.key == key);

            let (name, description) =
                match (name(&fields), description(last(DESCRIPTION), &mut notices)) {
                    (Err(first), Err(second)) => {
                        problems.push(first);
                        return Err(second);
                    }
                    (name, description) => (name?, description?),
                };
            let disabled = last(DISABLE_MODEL_INVOCATION).is_some_and(|f| flag(f, &mut notices));
            Ok(Self { name, description, model_invocable: !disabled, notices })
        })
    }
}

impl Field {
    fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text { text, quoted: true, .. } => Some(text),
            // YAML leaves non-breaking spaces on, and a line end after a block.
            Value::Text { text, .. } => Some(text.trim()),
            Value::Collection => None,
        }
    }
}

/// The text of each top-level value as anyy reads it, with the line of its key.
pub(crate) fn values(skill_md: &[u8]) -> Vec<(String, usize)> {
    let fields = read_fields(skill_md, &mut Vec::new()).unwrap_or_default();
    fields.iter().filter_map(|it| Some((it.text()?.to_owned(), it.line))).collect()
}

fn read_fields(skill_md: &[u8], notices: &mut Vec<Notice>) -> Result<Vec<Field>, FrontmatterError> {
    let block = Block::find(skill_md)?;
    match yaml::read(&block.text, block.first_line)? {
        Reading::Fields(fields) => Ok(fields),
        Reading::Rejected { line, cause } => {
            notices.push(Notice::LenientYaml { line, cause });
            lenient::read(&block.text, block.first_line)
        }
    }
}

fn note_duplicates(fields: &[Field], notices: &mut Vec<Notice>) {
    let mut seen = HashMap::with_capacity(fields.len());
    for Field { key, line, .. } in fields {
        let (first_line, count) = seen.entry(key).or_insert((*line, 0));
        *count += 1;
        if *count == 2 {
            let (key, first_line) = (key.clone(), *first_line);
            notices.push(Notice::DuplicateKey { key, first_line, line: *line });
        }
    }
}

fn name(fields: &[Field]) -> Result<SkillName, FrontmatterError> {
    let mut names = fields.iter().filter(|field| field.key == NAME);
    let first = names.next().ok_or(FrontmatterError::NoName)?;
    let line = first.line;
    // The name decides which skill is replaced, so it is never guessed.
    if let Some(other) = names.find(|other| other.text() != first.text()) {
        return Err(FrontmatterError::ConflictingNames { first_line: line, line: other.line });
    }
    let name = first.text().ok_or(FrontmatterError::NotText { line, key: NAME })?;
    name.parse().map_err(|cause| FrontmatterError::InvalidName { line, name: name.into(), cause })
}

fn description(
    field: Option<&Field>,
    notices: &mut Vec<Notice>,
) -> Result<String, FrontmatterError> {
    let &Field { line, ref value, .. } = field.ok_or(FrontmatterError::NoDescription)?;
    let Value::Text { text, quoted, cut } = value else {
        return Err(FrontmatterError::NotText { line, key: DESCRIPTION });
    };
    let text = text.trim();
    if text.is_empty() || (!quoted && matches!(text, "~" | "null")) {
        return Err(FrontmatterError::EmptyDescription { line });
    }
    notices.extend(cut.map(|indicator| Notice::DescriptionCut { line, indicator }));
    let characters = text.chars().count();
    if characters > MAX_DESCRIPTION_CHARACTERS {
        notices.push(Notice::LongDescription { line, characters });
    }
    Ok(text.to_owned())
}

/// An unclear value counts as set: its author wrote the key to hold the model back.
fn flag(field: &Field, notices: &mut Vec<Notice>) -> bool {
    match field.text().map(str::to_ascii_lowercase).as_deref() {
        Some("true" | "yes" | "on" | "1") => true,
        Some("false" | "no" | "off" | "0" | "" | "~" | "null") => false,
        _ => {
            notices.push(Notice::UnclearFlag { line: field.line });
            true
        }
    }
}
