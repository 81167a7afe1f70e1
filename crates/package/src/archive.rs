//! The ZIP container: its file, and the walk over its central directory.

use std::io::{self, Cursor, Read};
use std::path::Path;

use anyy_names::MAX_FILES;
use zip::read::{ArchiveOffset, Config, ZipFileEntry};
use zip::result::ZipError;
use zip::unstable::read::ZipIterable;

use crate::{Format, PackageError};

/// The most bytes in a package's own file.
pub const MAX_ARCHIVE_BYTES: u64 = 10 * 1024 * 1024;
/// The most entries in a package, folders and litter included.
pub const MAX_ENTRIES: usize = MAX_FILES;

const CENTRAL_HEADER: &[u8] = b"PK\x01\x02";
const END_RECORD: &[u8] = b"PK\x05\x06";
const END_RECORD_BYTES: usize = 22;
/// More than the end records and the longest comment take.
const MAX_END_BYTES: usize = 128 << 10;

/// Reads at most one byte past the limit, so that an endless file is safe to name.
pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, PackageError> {
    let read = || -> io::Result<Vec<u8>> {
        #[allow(clippy::disallowed_types, reason = "the caller names it as the user did")]
        let file = std::fs::File::open(path)?;
        let expected = file.metadata()?.len().min(MAX_ARCHIVE_BYTES);
        let mut bytes = Vec::with_capacity(expected as usize + 1);
        file.take(MAX_ARCHIVE_BYTES + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => PackageError::NotFound,
        _ if path.is_dir() => PackageError::IsFolder,
        _ => PackageError::Unreadable(error.to_string()),
    })
}

/// A ZIP within the limits on its size and its number of entries.
///
/// `zip::ZipArchive` would index every entry before they can be counted, and would keep only
/// the last of two with one name. This holds one entry at a time, and sees them all.
pub(crate) struct Archive<'a> {
    pub(crate) bytes: &'a [u8],
    directory: ZipIterable<Cursor<&'a [u8]>>,
}

impl<'a> Archive<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Result<Self, PackageError> {
        if bytes.len() as u64 > MAX_ARCHIVE_BYTES {
            return Err(PackageError::ArchiveTooLarge);
        } else if !bytes.starts_with(b"PK") {
            return Err(PackageError::NotZip(Format::of(bytes)));
        }
        // A search for the start could take a ZIP stored inside a cut-off one for the package.
        let config = Config { archive_offset: ArchiveOffset::Known(0) };
        let directory = ZipIterable::try_new(Cursor::new(bytes), config).map_err(damaged)?;
        if directory.len() > MAX_ENTRIES {
            return Err(PackageError::TooManyEntries);
        }
        Ok(Self { bytes, directory })
    }

    /// Visits the entries in the directory's order, each with its index.
    pub(crate) fn for_each(
        &mut self,
        mut visit: impl FnMut(usize, ZipFileEntry<'static>) -> Result<(), PackageError>,
    ) -> Result<(), PackageError> {
        let entries = self.directory.files().map_err(damaged)?;
        for (index, entry) in entries.by_ref().enumerate() {
            visit(index, entry.map_err(damaged)?)?;
        }
        check_zip_end(entries.reader_mut())
            .map_err(|cause| PackageError::Damaged { cause: cause.to_string() })
    }
}

/// Given what follows the last entry of a ZIP's directory, refuses a file in which other tools
/// would find other entries.
pub fn check_zip_end(rest: impl Read) -> io::Result<()> {
    let mut end = vec![];
    rest.take(MAX_END_BYTES as u64).read_to_end(&mut end)?;
    let records = end.windows(END_RECORD_BYTES).filter(|it| it.starts_with(END_RECORD));
    if end.starts_with(CENTRAL_HEADER) {
        // The count wraps at 65,536 in some archivers, and files must never go missing unsaid.
        Err(io::Error::other("its directory holds more entries than it declares"))
    } else if records.count() > 1 || end.len() == MAX_END_BYTES {
        // `zip` passes over an end record whose offsets are shifted, and `unzip` follows it.
        Err(io::Error::other("another ZIP, or other data, follows its directory"))
    } else {
        Ok(())
    }
}

fn damaged(error: ZipError) -> PackageError {
    PackageError::Damaged { cause: cause(error) }
}

/// The `zip` crate's reason, without the preamble that our own message replaces.
pub(crate) fn cause(error: ZipError) -> String {
    match error {
        ZipError::InvalidArchive(text) if text.ends_with("find EOCD") => {
            "its end is missing".to_owned()
        }
        ZipError::InvalidArchive(text) => {
            text.trim_start_matches("header inconsistency detected: ").to_owned()
        }
        ZipError::UnsupportedArchive(text) => text.to_owned(),
        ZipError::Io(error) => error.to_string(),
        other => other.to_string(),
    }
}
