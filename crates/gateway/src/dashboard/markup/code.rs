//! Source text: coloured within a budget, and in parts that a browser can lay out.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyy_library::SkillPath;
use maud::{Markup, html};
use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

use super::text::visible;

const PART_LINES: usize = 2000;
const PART_BYTES: usize = 200 << 10;
/// A grammar's time can grow much faster than the line that it reads.
const MAX_COLOURED_LINE: usize = 2000;
const PATIENCE: Duration = Duration::from_secs(1);
/// Coloured whatever the clock says, since a grammar is compiled when it is first used.
const ASSURED_BYTES: usize = 4 << 10;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(SyntaxSet::load_defaults_newlines);
/// The first that fits decides.
static CLASSES: LazyLock<Vec<(Scope, &str)>> = LazyLock::new(|| {
    let classes = [
        ("comment markup.quote", "remark"),
        ("entity.name.tag keyword.operator.logical storage", "keyword"),
        ("keyword.operator", "operator"),
        ("string markup.raw markup.inserted", "string"),
        ("constant support.constant variable.language variable.other.readwrite", "constant"),
        ("keyword markup.deleted", "keyword"),
        ("entity support variable.function markup.heading markup.underline", "name"),
    ];
    let scopes = classes.into_iter().flat_map(|(scopes, class)| {
        scopes.split(' ').filter_map(move |scope| Some((Scope::new(scope).ok()?, class)))
    });
    scopes.collect()
});

/// Colours the code of one page, until its time is up.
pub(crate) struct Painter {
    deadline: Instant,
    bytes: usize,
    /// Whether something that has a grammar was left plain.
    pub(crate) gave_up: bool,
}

/// As much of a text as one page shows. A very long line runs on into the next part.
pub(crate) struct Part<'a> {
    pub(crate) first_line: usize,
    pub(crate) text: &'a str,
}

impl Painter {
    pub(crate) fn new() -> Self {
        Self { deadline: Instant::now() + PATIENCE, bytes: 0, gave_up: false }
    }

    /// Each line, without its end. `language` is a name or a file's extension.
    pub(crate) fn lines(&mut self, language: &str, text: &str) -> Vec<Markup> {
        let syntax = syntax(language, text);
        let mut state = syntax.map(|it| (ParseState::new(it), ScopeStack::new()));
        let lines = text.split_inclusive('\n').map(|line| {
            self.bytes += line.len();
            let has_time = self.bytes <= ASSURED_BYTES || Instant::now() < self.deadline;
            let is_affordable = has_time && line.len() <= MAX_COLOURED_LINE;
            let painted = state.as_mut().filter(|_| is_affordable).and_then(|it| paint(it, line));
            painted.unwrap_or_else(|| {
                self.gave_up |= state.take().is_some();
                visible(line.trim_end_matches('\n'))
            })
        });
        lines.collect()
    }
}

fn syntax(language: &str, text: &str) -> Option<&'static SyntaxReference> {
    let language = match language {
        "" | "text" | "txt" if !text.starts_with("#!") => return None,
        "ts" | "tsx" | "jsx" | "mjs" | "cjs" | "typescript" => "js",
        "shell" => "sh",
        "jsonc" | "jsonl" | "ipynb" => "json",
        other => other,
    };
    let first_line = text.lines().next().filter(|it| it.len() <= MAX_COLOURED_LINE);
    let by_name = Some(language).filter(|it| !it.is_empty());
    let by_name = by_name.and_then(|it| SYNTAXES.find_syntax_by_token(it));
    by_name.or_else(|| SYNTAXES.find_syntax_by_first_line(first_line?))
}

fn paint((parser, stack): &mut (ParseState, ScopeStack), line: &str) -> Option<Markup> {
    let steps = parser.parse_line(line, &SYNTAXES).ok()?;
    let mut runs: Vec<(Option<&str>, String)> = vec![];
    for (text, step) in ScopeRegionIterator::new(&steps, line) {
        stack.apply(step).ok()?;
        let class = stack.as_slice().iter().rev().find_map(|&scope| {
            CLASSES.iter().find(|(prefix, _)| prefix.is_prefix_of(scope)).map(|it| it.1)
        });
        match (runs.last_mut(), text.trim_end_matches('\n')) {
            (_, "") => {}
            (Some((last, run)), text) if *last == class => run.push_str(text),
            (_, text) => runs.push((class, text.to_owned())),
        }
    }
    Some(html! {
        @for (class, run) in runs {
            @if let Some(class) = class { span class=(class) { (visible(&run)) } } @else { (visible(&run)) }
        }
    })
}

/// At least one.
pub(crate) fn parts(mut text: &str) -> Vec<Part<'_>> {
    let (mut parts, mut first_line) = (vec![], 1);
    loop {
        let room = &text[..text.floor_char_boundary(PART_BYTES)];
        let ends = room.match_indices('\n').take(PART_LINES).zip(1..);
        let (end, lines) = ends.last().map_or((room.len(), 0), |((at, _), lines)| (at + 1, lines));
        if end == text.len() || lines < PART_LINES && room.len() == text.len() {
            parts.push(Part { first_line, text });
            return parts;
        }
        parts.push(Part { first_line, text: &text[..end] });
        (text, first_line) = (&text[end..], first_line + lines);
    }
}

/// With line numbers. Only a file's first part is coloured, since a grammar must start at the top.
pub(crate) fn listing(path: &SkillPath, part: &Part<'_>, is_first: bool) -> Markup {
    let language = path.file_name().rsplit('.').next().filter(|_| is_first);
    let mut painter = Painter::new();
    let lines = painter.lines(language.unwrap_or_default(), part.text);
    html! {
        @if painter.gave_up {
            p.caption { "Some of this is left uncoloured: its lines are very long, or it took too long." }
        }
        @if lines.is_empty() { p.caption { "This file is empty." } }
        div.code.listing {
            @for (line, number) in lines.iter().zip(part.first_line..) {
                div id={ "L" (number) } data-number=(number) { span { (line) } }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_of_a_text_hold_all_of_it_and_know_their_lines() {
        let many = "a\n".repeat(2 * PART_LINES) + "end";
        let long = format!("a\n{}\nb", "é".repeat(PART_BYTES));
        for (text, first_lines) in [
            ("", &[1][..]),
            ("a\nb", &[1]),
            (&many, &[1, PART_LINES + 1, 2 * PART_LINES + 1]),
            (&long, &[1, 2, 2, 2]),
        ] {
            let parts = parts(text);
            assert_eq!(parts.iter().map(|it| it.text).collect::<String>(), text);
            assert_eq!(Vec::from_iter(parts.iter().map(|it| it.first_line)), first_lines);
        }
    }
}
