//! What the frontmatter asks of an agent: hooks to run, and tools to allow.

use super::values::{Level, each_value};
use super::{FindingKind, Sink, is_among};
use crate::frontmatter::Block;

const HOOKS: &str = "hooks";
const ALLOWED_TOOLS: &str = "allowed-tools";
/// The keys of a hook that say when or how it runs, and not what.
const SETTINGS: &str = "type matcher if timeout once async shell statusMessage prompt model url";

/// The sink is given lines, not offsets.
pub(super) fn scan(skill_md: &str, sink: Sink<'_>) {
    if let Ok(block) = Block::find(skill_md.as_bytes()) {
        each_value(&block, &mut |open, value, line| report(open, value, line, sink));
    }
}

fn report(open: &[Level], value: &str, line: usize, sink: Sink<'_>) {
    let keys = open.iter().filter_map(|level| match level {
        Level::Mapping(key) => key.as_deref(),
        Level::Sequence => None,
    });
    // This key merges a mapping into the one around it.
    let mut keys = keys.filter(|key| *key != "<<");
    match (keys.next(), keys.next_back()) {
        _ if matches!(value, "" | "~") => {}
        (Some(ALLOWED_TOOLS), None) => {
            tools(value).for_each(|tool| sink(FindingKind::AllowedTool, tool, line));
        }
        (Some(HOOKS), Some(key)) if !is_among(SETTINGS, key) => {
            sink(FindingKind::Hook, value, line)
        }
        // Where each key is read alone, an alias that brings this into `hooks` goes unseen.
        (_, Some("command")) => sink(FindingKind::Hook, value, line),
        _ => {}
    }
}

/// Splits `Read, Bash(git add *)` at the commas and spaces outside brackets.
fn tools(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    let is_gap = move |c: char| {
        depth = (depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
        depth == 0 && (c == ',' || c.is_whitespace())
    };
    list.split(is_gap).filter(|tool| !tool.is_empty())
}
