//! An input as a list of parts, which are sealed only after the fuzzer has mutated them. So a
//! mutation gets past the checksums and hashes, to the code behind them.
//!
//! A part is `~`, a label, a line feed and a body. In a body, `$a` stands for the ID of the first
//! part, `$b` for that of the second, and `%a` for a size. The label `!` is damage to the result:
//! each three bytes are a position and a new byte.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

pub(super) struct Part {
    pub(super) label: String,
    pub(super) body: Vec<u8>,
    pub(super) id: blake3::Hash,
}

pub(super) struct Parts {
    pub(super) list: Vec<Part>,
    damage: Vec<u8>,
}

impl Parts {
    pub(super) fn of(input: &[u8]) -> Self {
        let mut parts = Self { list: vec![], damage: vec![] };
        for part in input.split(|&byte| byte == b'~').skip(1).take(64) {
            let mut halves = part.splitn(2, |&byte| byte == b'\n');
            let label = String::from_utf8_lossy(halves.next().unwrap_or_default()).into_owned();
            let body = halves.next().unwrap_or_default();
            if label == "!" {
                parts.damage.extend(body);
            } else {
                let body = parts.expand(body);
                parts.list.push(Part { label, id: blake3::hash(&body), body });
            }
        }
        parts
    }

    fn expand(&self, mut rest: &[u8]) -> Vec<u8> {
        let mut body = vec![];
        while let Some((&byte, after)) = rest.split_first() {
            let named = after.first().and_then(|it| self.list.get(it.wrapping_sub(b'a') as usize));
            rest = match (byte, named) {
                (b'$' | b'%', Some(part)) => {
                    let size = part.body.len().to_string();
                    body.extend(if byte == b'$' { part.id.to_string() } else { size }.bytes());
                    &after[1..]
                }
                _ => {
                    body.push(byte);
                    after
                }
            };
        }
        body
    }

    pub(super) fn damage(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        for &[low, high, byte] in self.damage.as_chunks().0 {
            let at = usize::from(u16::from_le_bytes([low, high])) % bytes.len();
            bytes[at] = byte;
        }
        bytes
    }
}

/// A ZIP of those entries that the writer takes. Their sizes decide how each is stored.
pub(super) fn zip<'a>(entries: impl IntoIterator<Item = (String, &'a [u8])>) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(vec![]));
    for (name, bytes) in entries {
        let is_deflated = bytes.len() % 8 == 0;
        let method =
            if is_deflated { CompressionMethod::DEFLATE } else { CompressionMethod::Stored };
        let options = SimpleFileOptions::default()
            .compression_method(method)
            .large_file(bytes.len() % 7 == 0)
            .unix_permissions(if bytes.starts_with(b"#!") { 0o755 } else { 0o644 });
        if zip.start_file(name, options).is_ok() {
            zip.write_all(bytes).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}
