//! Revisions and operations as text: a line with the type and format, then a line of JSON.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Why some bytes are not the text of a tree, a revision or an operation.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TextError(String);

impl TextError {
    pub(crate) fn new(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

pub(super) fn write(header: &str, value: &impl Serialize) -> Vec<u8> {
    let mut text = header.as_bytes().to_vec();
    serde_json::to_writer(&mut text, value).expect("history has only string keys");
    text.push(b'\n');
    text
}

pub(super) fn read<T: DeserializeOwned>(header: &str, text: &[u8]) -> Result<T, TextError> {
    serde_json::from_str(body(header, text)?).map_err(TextError::new)
}

/// What follows the header line.
pub(super) fn body<'a>(header: &str, text: &'a [u8]) -> Result<&'a str, TextError> {
    let body = str::from_utf8(text).map_err(TextError::new)?.strip_prefix(header);
    body.ok_or_else(|| TextError(format!("the first line is not `{}`", header.trim_end())))
}
