//! Every value in the frontmatter as an agent would find it: decoded, and with aliases followed.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use serde_saphyr::granit_parser::{Event, Parser};

use crate::frontmatter::{Block, MAX_EXPANDED_BYTES, each_key_alone};

/// Each costs one more reading of the text.
const MAX_FAULTS: usize = 16;
/// Stands for an alias that is too large to follow, so that it still shows.
const UNFOLLOWED: &str = "*alias";

/// Takes the collections around a value, its text, and the line on which that is written.
type Visit<'a> = &'a mut dyn FnMut(&[Level], &str, usize);

/// An open collection.
#[derive(Clone)]
pub(super) enum Level {
    Sequence,
    /// With the key whose value is being read.
    Mapping(Option<Rc<str>>),
}

#[derive(Clone)]
enum Step {
    Open(Level),
    Close,
    Scalar(Rc<str>, usize),
}

/// A value may be visited twice.
pub(super) fn each_value(block: &Block<'_>, visit: Visit<'_>) {
    let mut read = |yaml: &str, line, allowance: &mut usize| {
        let (steps, is_whole) = forgiving_steps(yaml, line, allowance);
        walk(steps, visit);
        is_whole
    };
    let [mut for_all, mut for_keys] = [MAX_EXPANDED_BYTES; 2];
    if !read(&block.text, block.first_line, &mut for_all) {
        for (yaml, line) in each_key_alone(&block.text, block.first_line) {
            read(&yaml, line, &mut for_keys);
        }
    }
}

/// Agents forgive a fault such as a colon in a description, and take the value as plain text. If
/// that does not mend `yaml`, these are its steps as far as it can be read, and `false`.
fn forgiving_steps(yaml: &str, first_line: usize, allowance: &mut usize) -> (Vec<Step>, bool) {
    let before = *allowance;
    let (as_written, fault) = steps(yaml, first_line, allowance);
    let Some(mut fault) = fault else { return (as_written, true) };
    let mut lines = Vec::from_iter(yaml.split('\n').map(String::from));
    for _ in 0..MAX_FAULTS {
        let Some(line) = lines.get_mut(fault.wrapping_sub(1)) else { break };
        let Some(quoted) = with_quoted_value(line) else { break };
        *line = quoted;
        let mut left = before;
        match steps(&lines.join("\n"), first_line, &mut left) {
            (steps, None) => {
                *allowance = left;
                return (steps, true);
            }
            (_, Some(next)) if next > fault => fault = next,
            _ => break,
        }
    }
    (as_written, false)
}

/// `None` unless the line has a value, after a key or a list's dash.
fn with_quoted_value(line: &str) -> Option<String> {
    let item = line.trim_start().strip_prefix("- ");
    let entry = item.unwrap_or(line).trim_start().split_once(": ");
    let after_key = entry.filter(|(key, _)| !key.contains(['(', ' '])).map(|(_, value)| value);
    let value = after_key.or(item).filter(|it| !it.trim().is_empty())?;
    Some(format!("{}'{}'", &line[..line.len() - value.len()], value.replace('\'', "''")))
}

/// The steps of `yaml` as far as it can be read, and the line of its first fault. An alias repeats
/// the steps of its anchor, while the `allowance` of bytes lasts.
fn steps(yaml: &str, first_line: usize, allowance: &mut usize) -> (Vec<Step>, Option<usize>) {
    let (mut steps, mut open, mut bytes) = (vec![], vec![], 0);
    let mut anchors: HashMap<usize, (Range<usize>, usize)> = HashMap::new();
    for parsed in Parser::new_from_str(yaml) {
        let (event, span) = match parsed {
            Ok(parsed) => parsed,
            Err(fault) => return (steps, Some(fault.marker().line())),
        };
        let line = first_line + span.start.line() - 1;
        let start = (steps.len(), bytes);
        let finished = match event {
            Event::MappingStart { anchor_id, .. } | Event::SequenceStart { anchor_id, .. } => {
                let is_mapping = matches!(event, Event::MappingStart { .. });
                steps.push(Step::Open(if is_mapping {
                    Level::Mapping(None)
                } else {
                    Level::Sequence
                }));
                open.push((anchor_id, start));
                bytes += 1;
                None
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                steps.push(Step::Close);
                open.pop()
            }
            Event::Scalar { value, anchor_id, .. } => {
                bytes += 1 + value.len();
                steps.push(Step::Scalar(value.into(), line));
                Some((anchor_id, start))
            }
            Event::Alias { anchor_id, .. } => {
                match anchors.get(&anchor_id).filter(|(_, size)| size <= allowance) {
                    Some((range, size)) => {
                        steps.extend_from_within(range.clone());
                        (*allowance, bytes) = (*allowance - size, bytes + size);
                    }
                    None => steps.push(Step::Scalar(UNFOLLOWED.into(), line)),
                }
                None
            }
            _ => None,
        };
        if let Some((anchor @ 1.., (first_step, bytes_before))) = finished {
            anchors.insert(anchor, (first_step..steps.len(), bytes - bytes_before));
        }
    }
    (steps, None)
}

fn walk(steps: Vec<Step>, visit: Visit<'_>) {
    let mut open = vec![];
    for step in steps {
        match (step, open.last_mut()) {
            (Step::Open(level), _) => {
                open.push(level);
                continue;
            }
            (Step::Scalar(text, _), Some(Level::Mapping(key @ None))) => {
                *key = Some(text);
                continue;
            }
            (Step::Scalar(text, line), _) => visit(&open, text.trim(), line),
            (Step::Close, _) => drop(open.pop()),
        }
        if let Some(Level::Mapping(key)) = open.last_mut() {
            *key = None;
        }
    }
}
