use std::fmt::{Display, Write};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::style::PLAIN;

/// One line of output, in which no character can act on a terminal.
#[derive(Clone, Debug, Default)]
pub(crate) struct Text(Vec<(Style, String)>);

impl Text {
    pub(crate) fn of(style: Style, text: impl Display) -> Self {
        Self::default().and(style, text)
    }

    pub(crate) fn plain(text: impl Display) -> Self {
        Self::of(PLAIN, text)
    }

    /// Prose, with its line breaks and runs of spaces each made one space.
    pub(crate) fn prose(style: Style, text: &str) -> Self {
        if is_printable_ascii(text) && !text.contains("  ") {
            return Self::of(style, text.trim());
        }
        Self::of(style, text.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    pub(crate) fn and(mut self, style: Style, text: impl Display) -> Self {
        let mut text = text.to_string();
        if has_active(&text) {
            text = escape(&text, |out, code| match code {
                0..0x80 => write!(out, "\\x{code:02x}"),
                _ => write!(out, "\\u{{{code:x}}}"),
            });
        }
        self.0.extend((!text.is_empty()).then_some((style, text)));
        self
    }

    pub(crate) fn then(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    pub(crate) fn width(&self) -> usize {
        self.0.iter().map(|(_, text)| if text.is_ascii() { text.len() } else { text.width() }).sum()
    }

    /// At most `width` columns, ending in an ellipsis if any were cut.
    pub(crate) fn clipped(self, width: usize) -> Self {
        if self.width() <= width {
            return self;
        }
        let mut clipped = Self::default();
        let mut room = width.saturating_sub(1);
        for (style, text) in self.0 {
            if text.width() > room {
                // Whole starts are measured, since a selector can widen the character before it.
                // By halves, since any number of characters may take no room.
                let ends = Vec::from_iter(text.char_indices().map(|(end, _)| end));
                let fitting = ends.partition_point(|&end| text[..end].width() <= room);
                return clipped.and(style, &text[..ends[fitting - 1]]).and(style, '…');
            }
            room -= text.width();
            clipped = clipped.and(style, text);
        }
        clipped
    }

    pub(super) fn render(&self, in_colour: bool) -> String {
        let mut line = String::with_capacity(self.0.iter().map(|it| it.1.len()).sum::<usize>() + 1);
        for (style, text) in &self.0 {
            if in_colour {
                let _ = write!(line, "{style}{text}{style:#}");
            } else {
                line += text;
            }
        }
        line
    }
}

/// JSON escapes only the first 32 control characters by itself.
pub(super) fn disarm_json(json: String) -> String {
    if has_active(&json) { escape(&json, |out, code| write!(out, "\\u{code:04x}")) } else { json }
}

fn escape(text: &str, spell: fn(&mut String, u32) -> std::fmt::Result) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if is_active(c) {
            let _ = spell(&mut out, c.into());
        } else {
            out.push(c);
        }
    }
    out
}

fn has_active(text: &str) -> bool {
    !is_printable_ascii(text) && text.contains(is_active)
}

/// With no early exit, the compiler tests many bytes at a time.
fn is_printable_ascii(text: &str) -> bool {
    text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'))
}

/// Control characters, and those that reorder the text around them.
fn is_active(c: char) -> bool {
    c.is_control() && c != '\t' || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn characters_that_act_on_a_terminal_are_spelled_out() {
        let text = Text::plain("a\u{1b}[2J\r\n\u{9b}\u{202e}é\tb");
        assert_eq!(text.render(false), "a\\x1b[2J\\x0d\\x0a\\u{9b}\\u{202e}é\tb");
        assert_eq!(disarm_json("\"\u{9b}\u{7f}\"".into()), r#""\u009b\u007f""#);
    }

    #[test]
    fn clipping_counts_columns_and_not_characters() {
        assert_eq!(Text::plain("日本語の説明").clipped(6).render(false), "日本…");
        assert_eq!(Text::plain("ab").and(PLAIN, "cdef").clipped(4).render(false), "abc…");
        assert_eq!(Text::plain("abcd").clipped(4).render(false), "abcd");
    }

    #[test]
    fn a_line_with_a_great_many_accents_is_clipped_too() {
        let heap = format!("a{}", "\u{301}".repeat(300_000));
        assert_eq!(Text::plain(format!("{heap}bcd")).clipped(3).render(false), heap + "b…");
    }
}
