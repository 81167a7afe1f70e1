//! Reading one file that someone else may be changing.

use std::fs::Metadata;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyy_names::MAX_CONTENT_BYTES;
use anyy_store::{Time, TreeEntry, disk};
use fs_err::os::unix::fs::OpenOptionsExt;
use rustix::fs::OFlags;

use super::linked::FileId;

#[derive(Debug)]
pub(crate) struct DiskFile {
    pub(crate) bytes: Vec<u8>,
    pub(crate) modified: Time,
    pub(super) id: FileId,
}

/// At most one byte more than any skill may hold. `None` if the file has just gone.
pub(crate) fn read(path: &Path) -> io::Result<Option<(Vec<u8>, Metadata)>> {
    // It was a plain file a moment ago. If it no longer is, neither follow it nor wait on it.
    let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
    let file = fs_err::OpenOptions::new().read(true).custom_flags(flags).open(path);
    let Some(file) = disk::if_found(file)? else { return Ok(None) };
    let metadata = file.metadata()?;
    let mut bytes = Vec::with_capacity(metadata.len().min(MAX_CONTENT_BYTES) as usize + 1);
    // One call that has room for more and yields just that length has met the end.
    let first = rustix::io::read(&file, rustix::buffer::spare_capacity(&mut bytes));
    if first.map(|len| len as u64) != Ok(metadata.len()) {
        file.take((MAX_CONTENT_BYTES + 1).saturating_sub(bytes.len() as u64))
            .read_to_end(&mut bytes)?;
    }
    Ok(Some((bytes, metadata)))
}

/// A file as a tree would record it. `None` if it has just gone.
pub(super) fn read_entry(path: &Path) -> io::Result<Option<(TreeEntry, DiskFile)>> {
    let Some((bytes, metadata)) = read(path)? else { return Ok(None) };
    let modified = jiff::Timestamp::new(metadata.mtime(), metadata.mtime_nsec() as i32);
    let modified = modified.unwrap_or_default().into();
    let entry = TreeEntry::of(&bytes, metadata.mode() & 0o100 != 0);
    Ok(Some((entry, DiskFile { bytes, modified, id: FileId::of(&metadata) })))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_has_become_a_link_is_not_followed() {
        let folder = tempfile::tempdir().unwrap();
        let [secret, link] = ["secret", "link"].map(|it| folder.path().join(it));
        fs_err::write(&secret, "secret").unwrap();
        fs_err::os::unix::fs::symlink(secret, &link).unwrap();

        assert!(read(&link).is_err());
    }

    #[test]
    fn a_file_that_outgrows_its_size_is_read_on_to_one_byte_past_the_limit() {
        let (bytes, _) = read(Path::new("/dev/zero")).unwrap().unwrap();

        assert_eq!(bytes.len() as u64, MAX_CONTENT_BYTES + 1);
    }
}
