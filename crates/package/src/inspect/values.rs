//! Every value in the frontmatter as an agent would find it: decoded, and with aliases followed.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use serde_saphyr::granit_parser::{Event, Parser};

use crate::frontmatter::{Block, MAX_EXPANDED_BYTES, each_key_alone};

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
    let mut allowance = MAX_EXPANDED_BYTES;
    let mut read = |yaml: &str, line| {
        let (steps, is_whole) = steps(yaml, line, &mut allowance);
        walk(steps, visit);
        is_whole
    };
    if !read(&block.text, block.first_line) {
        // Agents forgive a fault in one key, such as a colon in the description.
        for (yaml, line) in each_key_alone(&block.text, block.first_line) {
            read(&yaml, line);
        }
    }
}

/// The steps of `yaml` as far as it can be read, and whether that is all of it. An alias repeats
/// the steps of its anchor while the `allowance` of bytes lasts, which it does if the skill installs.
fn steps(yaml: &str, first_line: usize, allowance: &mut usize) -> (Vec<Step>, bool) {
    let (mut steps, mut open, mut bytes) = (vec![], vec![], 0);
    let mut anchors: HashMap<usize, (Range<usize>, usize)> = HashMap::new();
    for parsed in Parser::new_from_str(yaml) {
        let Ok((event, span)) = parsed else { return (steps, false) };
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
                    None => steps.push(Step::Scalar("".into(), line)),
                }
                None
            }
            _ => None,
        };
        if let Some((anchor @ 1.., (first_step, bytes_before))) = finished {
            anchors.insert(anchor, (first_step..steps.len(), bytes - bytes_before));
        }
    }
    (steps, true)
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
