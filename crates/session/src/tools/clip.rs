//! Keeping the start and the end of an output of any length.

use std::collections::VecDeque;

use super::MAX_OUTPUT_BYTES;

#[derive(Default)]
pub(super) struct Clip {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: usize,
}

impl Clip {
    const HALF: usize = MAX_OUTPUT_BYTES / 2;

    pub(super) fn push(&mut self, bytes: &[u8]) {
        let (start, rest) = bytes.split_at(bytes.len().min(Self::HALF - self.head.len()));
        self.head.extend(start);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(Self::HALF);
        self.tail.drain(..excess);
        self.dropped += excess;
    }

    /// The output, and then `last_line` if that is not empty.
    pub(super) fn finish(mut self, last_line: &str) -> String {
        if self.dropped > 0 {
            self.head.extend(format!("\n[{} bytes left out]\n", self.dropped).bytes());
        }
        self.head.extend(self.tail);
        let output = String::from_utf8_lossy(&self.head);
        match (&*output, last_line) {
            ("", "") => "(no output)".into(),
            (only, "") | ("", only) => only.into(),
            _ => format!("{}\n{last_line}", output.trim_end()),
        }
    }
}
