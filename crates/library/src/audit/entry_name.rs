//! The names that an export's entries may have.

use std::fmt;

use anyy_store::BlobId;

/// Any object's ID. Each is the hash of some bytes, so all four kinds share one folder.
pub(crate) type ObjectId = BlobId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum EntryName {
    Head,
    Report,
    Object(ObjectId),
}

impl EntryName {
    pub(super) fn parse(raw: &[u8]) -> Option<Self> {
        match str::from_utf8(without_dot(raw)).ok()? {
            "HEAD" => Some(Self::Head),
            "REPORT.txt" => Some(Self::Report),
            name => {
                let id = name.strip_prefix("objects")?.strip_prefix(['/', '\\'])?;
                let is_lower_case = !id.contains(|c: char| c.is_ascii_uppercase());
                id.parse().ok().filter(|_| is_lower_case).map(Self::Object)
            }
        }
    }

    /// [`Self::parse`] for a name whose ID may be cut short.
    pub(super) fn may_start_with(raw: &[u8]) -> bool {
        let id = without_dot(raw).strip_prefix(b"objects/");
        Self::parse(raw).is_some() || id.is_some_and(|it| it.iter().all(u8::is_ascii_hexdigit))
    }

    /// Whether this names one of the folders, for which archivers add entries of their own.
    pub(super) fn is_folder(raw: &[u8]) -> bool {
        raw == b"./" || matches!(without_dot(raw), b"objects/" | b"objects\\")
    }

    pub(super) fn len(self) -> usize {
        match self {
            Self::Head => "HEAD".len(),
            Self::Report => "REPORT.txt".len(),
            Self::Object(_) => "objects/".len() + 64,
        }
    }
}

fn without_dot(raw: &[u8]) -> &[u8] {
    raw.strip_prefix(b"./").unwrap_or(raw)
}

impl fmt::Display for EntryName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Head => f.write_str("HEAD"),
            Self::Report => f.write_str("REPORT.txt"),
            Self::Object(id) => write!(f, "objects/{id}"),
        }
    }
}
