//! The file that an export is written to.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyy_names::UNFINISHED_PREFIX;
use anyy_store::disk;
use tempfile::NamedTempFile;

use super::{AuditError, signature};
use crate::checkout::moves;
use crate::{Client, Result};

const START_BYTES: u64 = 64;

/// A file that takes its name only once it is whole. Dropped before then, it leaves no trace.
pub(crate) struct Output {
    pub(crate) unfinished: NamedTempFile,
    /// With every link resolved.
    pub(crate) path: PathBuf,
}

impl Output {
    /// A file that is there already is replaced only if it is empty, or `is_ours` by its start.
    pub(crate) fn create(
        client: &Client,
        typed: &Path,
        is_ours: fn(&[u8]) -> bool,
    ) -> Result<Self> {
        let refuse = |why| AuditError::BadOutput { path: typed.to_owned(), why };
        let given = client.locate(typed);
        let names_folder = given.as_os_str().as_encoded_bytes().ends_with(b"/");
        if names_folder || given.exists() && !given.is_file() {
            return Err(refuse("it is not a plain file").into());
        }
        let path = Self::resolve(client, typed)?;
        let mut start = vec![];
        if let Some(file) = disk::if_found(fs_err::File::open(&path))?
            && file.take(START_BYTES).read_to_end(&mut start)? > 0
            && !is_ours(&start)
        {
            return Err(refuse("another kind of file is there, which it would destroy").into());
        }
        let folder = path.parent().unwrap_or(&path);
        let unfinished = tempfile::Builder::new().prefix(UNFINISHED_PREFIX).tempfile_in(folder)?;
        Ok(Self { unfinished, path })
    }

    /// Where an export of any format goes, with every link resolved.
    pub(crate) fn resolve(client: &Client, typed: &Path) -> Result<PathBuf> {
        let refuse = |why| AuditError::BadOutput { path: typed.to_owned(), why };
        if typed == Path::new("-") {
            return Err(refuse("it is not a plain file").into());
        }
        let given = client.locate(typed);
        let in_folder = || Some(given.parent()?.canonicalize().ok()?.join(given.file_name()?));
        let path = given.canonicalize().ok().or_else(in_folder);
        let path = path.ok_or_else(|| refuse("there is no such folder"))?;
        let root = client.profile.root();
        let profiles = [root, root.parent().unwrap_or(root)].map(Path::canonicalize);
        if profiles.iter().flatten().any(|folder| path.starts_with(folder)) {
            return Err(refuse("it is inside a profile").into());
        }
        Ok(path)
    }

    /// Moves the file that is there now to a free name beside it, with its `signature` if any.
    pub(crate) fn keep_earlier(&self, signature: &Path) -> io::Result<PathBuf> {
        let mut number = 0;
        loop {
            number += 1;
            let mut ending = std::ffi::OsString::from(format!("earlier-{number}"));
            ending.extend(self.path.extension().into_iter().flat_map(|it| [".".as_ref(), it]));
            let kept = self.path.with_extension(ending);
            let kept_signature = signature::beside(&kept);
            if !moves::exists(&kept_signature)? && moves::rename_if_free(&self.path, &kept)? {
                if signature.is_file() {
                    // A copy, since the export may have been named by a link on another disk.
                    disk::replace_file(&kept_signature, fs_err::File::open(signature)?)?;
                }
                return Ok(kept);
            }
        }
    }

    /// Gives the file its name, durably.
    pub(crate) fn finish(self) -> io::Result<()> {
        disk::sync_path(self.unfinished.path())?;
        let mut unfinished = self.unfinished.into_temp_path();
        fs_err::rename(&unfinished, &self.path)?;
        unfinished.disable_cleanup(true);
        disk::sync_path(self.path.parent().unwrap_or(&self.path))
    }
}
