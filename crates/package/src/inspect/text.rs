//! A file's text, however it was saved.

use std::borrow::Cow;
use std::cell::OnceCell;

use anyy_names::SkillPath;

use super::files::{Syntax, is_binary};

/// A file's text as inspection reads it and counts its lines, unless it is not text.
pub fn readable<'a>(path: &SkillPath, bytes: &'a [u8]) -> Option<Cow<'a, str>> {
    Text::decode(path, bytes).map(|it| it.text)
}

/// A file's text, without a byte order mark and with every line ending in `\n`.
pub(super) struct Text<'a> {
    text: Cow<'a, str>,
    pub(super) syntax: Syntax,
    line_ends: OnceCell<Vec<u32>>,
}

impl<'a> Text<'a> {
    pub(super) fn decode(path: &SkillPath, bytes: &'a [u8]) -> Option<Self> {
        let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
            let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
            Cow::Owned(String::from_utf16_lossy(&units))
        };
        let mut text = match bytes {
            [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
            [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
            _ => match str::from_utf8(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)) {
                Ok(text) => text.into(),
                Err(_) if is_binary(path, bytes) => return None,
                Err(_) => String::from_utf8_lossy(bytes),
            },
        };
        if text.contains('\r') {
            // Among other line ends, a lone CR is a way to hide the start of a line.
            let line_end = if text.contains('\n') { "\r\n" } else { "\r" };
            text = text.replace(line_end, "\n").into();
        }
        Some(Self { syntax: Syntax::of(path, &text), text, line_ends: OnceCell::new() })
    }

    pub(super) fn as_str(&self) -> &str {
        &self.text
    }

    pub(super) fn line(&self, offset: usize) -> usize {
        let ends = self.line_ends.get_or_init(|| {
            memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at as u32).collect()
        });
        ends.partition_point(|&end| (end as usize) < offset) + 1
    }
}
