//! What the frontmatter says only once its YAML escapes, such as `\x65`, are decoded.

use std::collections::HashSet;

use super::files::Syntax;
use super::{Sink, hidden, scan_needs, values};
use crate::frontmatter::{self, Block};

/// Reports what the text as written does not show. The sink is given lines, not offsets.
pub(super) fn scan(skill_md: &[u8], sink: Sink<'_>) {
    let Some(block) = Block::find(skill_md).ok().filter(|it| it.text.contains('\\')) else {
        return;
    };
    let mut known = HashSet::new();
    scan_text(&block.text, &mut |kind, found, _| {
        known.insert((kind, found.to_owned()));
    });
    let mut visit = |value: &str, line| {
        scan_text(value, &mut |kind, found, _| {
            if known.insert((kind, found.to_owned())) {
                sink(kind, found, line);
            }
        });
    };
    frontmatter::values(skill_md).iter().for_each(|(value, line)| visit(value, *line));
    values::each_value(&block, &mut |_, value, line| visit(value, line));
}

fn scan_text(text: &str, sink: Sink<'_>) {
    scan_needs(text, Syntax::Other, sink);
    hidden::scan(text, sink);
}
