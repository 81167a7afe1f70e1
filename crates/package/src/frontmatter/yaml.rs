//! Reads the top-level keys of strict YAML.
//!
//! This follows the parser's events and builds no document. So a scalar stays the text that
//! was written (`007` is not 7), and an alias is measured without ever being expanded.

use std::collections::HashMap;

use serde_saphyr::granit_parser::{ErrorKind, Event, Options, Parser, ScalarStyle, Span};

use super::{Field, FrontmatterError, KEYS, Value};

pub(super) const MAX_NESTING: usize = 64;
/// Agents do expand aliases, so what they would expand to is limited too.
pub(crate) const MAX_EXPANDED_BYTES: usize = 1024 * 1024;

pub(super) enum Reading {
    Fields(Vec<Field>),
    /// The text is not a YAML mapping, or not the one that its author meant.
    Rejected {
        line: usize,
        cause: String,
    },
}

/// `first_line` is the line of the file on which `text` starts.
pub(super) fn read(text: &str, first_line: usize) -> Result<Reading, FrontmatterError> {
    let mut options = Options::default();
    options.set_emit_comments(false);
    options.flow_nesting_limit = MAX_NESTING;
    options.block_nesting_limit = MAX_NESTING;
    let in_file = |line: usize| first_line + line.saturating_sub(1);

    let mut walk = Walk::default();
    for step in Parser::new_from_str_with_options(text, options) {
        let (event, span) = match step {
            Ok(step) => step,
            Err(error) => {
                let line = in_file(error.marker().line());
                return match error.kind() {
                    ErrorKind::RecursionLimitExceeded => Err(FrontmatterError::TooDeep { line }),
                    _ => Ok(Reading::Rejected { line, cause: error.info() }),
                };
            }
        };
        let line = in_file(span.start.line());
        if let Err(cause) = walk.step(event, line, || comment_follows(text, span)) {
            return Ok(Reading::Rejected { line, cause: cause.to_owned() });
        } else if walk.expanded > MAX_EXPANDED_BYTES {
            return Err(FrontmatterError::AliasesTooLarge { line });
        }
    }
    Ok(Reading::Fields(walk.finish()))
}

fn comment_follows(text: &str, span: Span) -> bool {
    let rest = span.end.byte_offset().and_then(|end| text.get(end..));
    rest.is_some_and(|rest| rest.trim_start_matches([' ', '\t']).starts_with('#'))
}

#[derive(Default)]
struct Walk {
    fields: Vec<Field>,
    /// The top-level key that waits for its value, with its line.
    key: Option<(String, usize)>,
    /// The anchor of each open collection, and what `expanded` was when it opened.
    open: Vec<(usize, usize)>,
    /// The value and the expanded size of each finished node that has an anchor.
    anchors: HashMap<usize, (Value, usize)>,
    /// Anchors on unquoted top-level values that no alias names, each with its field's index.
    unused_anchors: HashMap<usize, usize>,
    /// The size of the document so far, were its aliases expanded.
    expanded: usize,
    has_root: bool,
}

impl Walk {
    fn step(
        &mut self,
        event: Event<'_>,
        line: usize,
        comment_follows: impl Fn() -> bool,
    ) -> Result<(), &'static str> {
        let depth = self.open.len();
        if depth == 0 && event.is_node() {
            if self.has_root || !matches!(event, Event::MappingStart { .. }) {
                return Err("expected `key: value`");
            }
            self.has_root = true;
        }
        let value = match event {
            Event::MappingStart { anchor_id, .. } | Event::SequenceStart { anchor_id, .. } => {
                self.open.push((anchor_id, self.expanded));
                self.expanded += 1;
                Value::Collection
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                if let Some((anchor @ 1.., before)) = self.open.pop() {
                    self.anchors.insert(anchor, (Value::Collection, self.expanded - before));
                }
                return Ok(());
            }
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let size = 1 + value.len();
                self.expanded += size;
                let plain = matches!(style, ScalarStyle::Plain { .. });
                let cut = match tag {
                    _ if !plain => None,
                    Some(tag) if !tag.is_yaml_core_schema() => Some('!'),
                    _ => comment_follows().then_some('#'),
                };
                let quoted = matches!(
                    style,
                    ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. }
                );
                let omitted = matches!(style, ScalarStyle::Plain { implicit: true, .. });
                let text = if omitted { String::new() } else { value.into_owned() };
                let value = Value::Text { text, quoted, cut };
                if anchor_id != 0 {
                    self.anchors.insert(anchor_id, (value.clone(), size));
                    if plain && depth == 1 && self.key.is_some() {
                        self.unused_anchors.insert(anchor_id, self.fields.len());
                    }
                }
                value
            }
            Event::Alias { anchor_id, .. } => {
                let (value, size) = self.anchors.get(&anchor_id).ok_or("an alias holds itself")?;
                self.expanded += size;
                self.unused_anchors.remove(&anchor_id);
                value.clone()
            }
            _ => return Ok(()),
        };
        if depth == 1 { self.top_level(value, line) } else { Ok(()) }
    }

    fn finish(mut self) -> Vec<Field> {
        // An anchor that nothing refers to was most likely meant as the first word.
        for index in self.unused_anchors.into_values() {
            if let Value::Text { cut, .. } = &mut self.fields[index].value {
                *cut = Some('&');
            }
        }
        self.fields
    }

    fn top_level(&mut self, node: Value, line: usize) -> Result<(), &'static str> {
        match (self.key.take(), node) {
            (Some((key, line)), value) => self.fields.push(Field { key, line, value }),
            (None, Value::Text { text, quoted: false, .. }) if is_misspaced(&text) => {
                return Err("a space is missing or is a non-breaking one");
            }
            (None, Value::Text { text, .. }) => self.key = Some((text, line)),
            (None, Value::Collection) => return Err("a key is not text"),
        }
        Ok(())
    }
}

/// Whether YAML took for one key what was meant as an indented line, or as a key and the start
/// of its value, as in `description:Use when: …`.
fn is_misspaced(key: &str) -> bool {
    key.trim() != key
        || KEYS.iter().any(|known| key.strip_prefix(known).is_some_and(|r| r.starts_with(':')))
}
