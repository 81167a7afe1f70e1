//! `skill://NAME/PATH`.

use anyy_library::ReadShelved;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

pub(crate) const TEMPLATE: &str = "skill://{name}/{+path}";

const SCHEME: &str = "skill://";
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(crate) fn of(name: &impl std::fmt::Display, path: &str) -> String {
    format!("{SCHEME}{name}/{}", utf8_percent_encode(path, ESCAPED))
}

/// The request that reads `uri`, if it has our form.
pub(crate) fn parse(uri: &str) -> Option<ReadShelved> {
    let (name, path) = uri.strip_prefix(SCHEME)?.split_once('/')?;
    Some(ReadShelved {
        name: name.into(),
        path: percent_decode_str(path).decode_utf8().ok()?.into(),
    })
}
