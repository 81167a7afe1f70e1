//! Finds the text between the `---` fences of a `SKILL.md`.

use std::borrow::Cow;

use super::FrontmatterError;

/// The most bytes between the fences.
pub const MAX_FRONTMATTER_BYTES: usize = 64 * 1024;

pub(crate) struct Block<'a> {
    /// Every line ends in `\n`, whatever the file has.
    pub text: Cow<'a, str>,
    /// The line of the file on which `text` starts.
    pub first_line: usize,
    /// All that follows the closing fence.
    body: &'a str,
}

impl<'a> Block<'a> {
    pub(crate) fn find(skill_md: &'a [u8]) -> Result<Self, FrontmatterError> {
        let text = decode(skill_md)?.trim_start_matches('\u{feff}');
        let mut lines = lines(text).zip(1..).skip_while(|((_, line), _)| line.trim().is_empty());
        let Some(((at, opening), line)) = lines.next().filter(|((_, l), _)| l.trim() == "---")
        else {
            return Err(FrontmatterError::Missing);
        };
        // Dashes that are indented further than the opening fence belong to a value.
        let closes = |candidate: &str| {
            matches!(candidate.trim(), "---" | "...") && indent(candidate) <= indent(opening)
        };
        let ((end, closing), _) = lines
            .find(|((_, candidate), _)| closes(candidate))
            .ok_or(FrontmatterError::Unclosed { line })?;

        let inside = &text[at + opening.len()..end];
        if inside.len() > MAX_FRONTMATTER_BYTES {
            return Err(FrontmatterError::TooLarge);
        }
        let body = &text[end + closing.len()..];
        let text = if inside.contains('\r') {
            inside.replace("\r\n", "\n").replace('\r', "\n").into()
        } else {
            inside.into()
        };
        Ok(Self { text, first_line: line + 1, body })
    }
}

/// The frontmatter of a Markdown text with its fences, which may be nothing, and the rest.
pub fn split_frontmatter(text: &str) -> (&str, &str) {
    let body = Block::find(text.as_bytes()).map_or(text, |block| block.body);
    text.split_at(text.len() - body.len())
}

/// How many spaces of any kind start a line.
pub(super) fn indent(line: &str) -> usize {
    line.chars().take_while(|c| c.is_whitespace()).count()
}

fn decode(bytes: &[u8]) -> Result<&str, FrontmatterError> {
    // Without a byte order mark, UTF-16 of ASCII text is valid UTF-8 that is half NULs.
    if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [_, 0, _, 0, ..] | [0, _, 0, _, ..] = bytes {
        return Err(FrontmatterError::Utf16);
    }
    str::from_utf8(bytes).map_err(|error| {
        let through_fault = String::from_utf8_lossy(&bytes[..=error.valid_up_to()]);
        FrontmatterError::NotUtf8 { line: lines(&through_fault).count() }
    })
}

/// Each line with its offset and its end, which is LF, CRLF or a lone CR.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next;
        let rest = text.as_bytes().get(start..).filter(|rest| !rest.is_empty())?;
        next += match rest.iter().position(|byte| matches!(byte, b'\n' | b'\r')) {
            Some(end) if rest[end..].starts_with(b"\r\n") => end + 2,
            Some(end) => end + 1,
            None => rest.len(),
        };
        Some((start, &text[start..next]))
    })
}
