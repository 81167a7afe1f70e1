//! Reads frontmatter that strict YAML rejects: each top-level key on its own, as YAML where
//! that works and as plain text where it does not.

use super::block::indent;
use super::yaml::{self, Reading};
use super::{DESCRIPTION, Field, FrontmatterError, KEYS, NAME, Value};

/// A top-level key and the lines up to the next one.
struct Section<'a> {
    key: &'a str,
    line: usize,
    indent: usize,
    /// What follows the colon.
    head: &'a str,
    rest: Vec<&'a str>,
}

pub(super) fn read(text: &str, first_line: usize) -> Result<Vec<Field>, FrontmatterError> {
    sections(text, first_line).iter().map(Section::field).collect()
}

/// Each top-level key as a document of its own, with its line. So is stray text below a key, which
/// then cannot hide that key's value.
pub(crate) fn each_key_alone(text: &str, first_line: usize) -> Vec<(String, usize)> {
    let mut documents: Vec<(String, usize)> = vec![];
    for section in sections(text, first_line) {
        for (text, line) in section.to_yaml().split_inclusive('\n').zip(section.line..) {
            match documents.last_mut() {
                Some((open, _)) if !text.starts_with(char::is_alphanumeric) => open.push_str(text),
                _ => documents.push((text.to_owned(), line)),
            }
        }
    }
    documents
}

fn sections(text: &str, first_line: usize) -> Vec<Section<'_>> {
    let mut sections: Vec<Section<'_>> = Vec::new();
    let keys = text.lines().filter_map(|text| Section::starting(text, 0));
    let has_one_name = keys.filter(|section| section.key == NAME).count() == 1;
    for (text, line) in text.lines().zip(first_line..) {
        let current = sections.last_mut();
        match Section::starting(text, line) {
            Some(next)
                if (has_one_name && next.is_stray_name())
                    || current.as_ref().is_none_or(|current| current.ends_at(&next)) =>
            {
                sections.push(next);
            }
            _ => current.into_iter().for_each(|current| current.rest.push(text)),
        }
    }
    sections
}

impl<'a> Section<'a> {
    fn starting(text: &'a str, line: usize) -> Option<Self> {
        let (key, head) = text.split_once(':')?;
        let key = key.trim().trim_matches(['"', '\'']);
        let is_words = key.starts_with(char::is_alphanumeric)
            && key.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | ' '));
        // Only a known key may lack the space, or a line that starts with a URL would be one.
        let is_key = KEYS.contains(&key) || head.chars().next().is_none_or(char::is_whitespace);
        let head = head.trim();
        (is_words && is_key).then(|| Self { key, line, indent: indent(text), head, rest: vec![] })
    }

    /// A skill must have a name, so its only `name` is that, even after a stray space.
    fn is_stray_name(&self) -> bool {
        self.key == NAME && self.indent == 1
    }

    fn ends_at(&self, next: &Self) -> bool {
        if self.key != DESCRIPTION && KEYS.contains(&self.key) && !self.head.is_empty() {
            // A name or a flag takes one line, so an indent after it is only a stray space.
            return true;
        }
        // After unquoted prose, `Use it when: …` is more of the same.
        let is_prose = self.head.starts_with(char::is_alphanumeric) && next.key.contains(' ');
        next.indent <= self.indent && !is_prose
    }

    fn to_yaml(&self) -> String {
        format!("{}: {}\n{}\n", self.key, self.head, self.rest.join("\n"))
    }

    fn field(&self) -> Result<Field, FrontmatterError> {
        if let Reading::Fields(fields) = yaml::read(&self.to_yaml(), self.line)?
            && let Ok([field @ Field { value: Value::Text { .. }, .. }]) =
                <[_; 1]>::try_from(fields)
        {
            return Ok(field);
        }
        let value = Value::Text { text: self.plain_text(), quoted: false, cut: None };
        Ok(Field { key: self.key.to_owned(), line: self.line, value })
    }

    /// The value as written, with its lines joined as YAML would join them.
    fn plain_text(&self) -> String {
        let opens_block = matches!(self.head.trim_end_matches(['-', '+']), "|" | ">");
        let joint = if opens_block && self.head.starts_with('|') { '\n' } else { ' ' };
        let is_comment = |line: &str| line.trim().starts_with('#') && indent(line) <= self.indent;

        let mut text = String::from(if opens_block { "" } else { self.head });
        for line in self.rest.iter().filter(|line| !is_comment(line)).map(|line| line.trim()) {
            if line.is_empty() {
                text.push('\n');
            } else if joint == '\n' || !text.ends_with('\n') {
                text.push(joint);
            }
            text.push_str(line);
        }
        text
    }
}
