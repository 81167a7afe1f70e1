//! Where an export may be written, and what becomes of a file that is there.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyy_store::disk;

use super::{AuditError, signature};
use crate::checkout::moves;
use crate::output::{Output, Zone, folder_of};
use crate::{Client, Result, paths};

const START_BYTES: u64 = 64;

/// A file that is there already is replaced only if it is empty, or `is_ours` by its start.
pub(crate) fn create(client: &Client, typed: &Path, is_ours: fn(&[u8]) -> bool) -> Result<Output> {
    let refuse = |why| AuditError::BadOutput { path: typed.to_owned(), why };
    let given = client.locate(typed);
    let names_folder = given.as_os_str().as_encoded_bytes().ends_with(b"/");
    if names_folder || given.exists() && !given.is_file() {
        return Err(refuse("it is not a plain file").into());
    }
    let path = resolve(client, typed)?;
    if disk::if_found(start_of(&path))?.is_some_and(|it| !it.is_empty() && !is_ours(&it)) {
        return Err(refuse("another kind of file is there, which it would destroy").into());
    }
    Ok(Output::create(client, path, 0o600)?)
}

/// Enough of a plain file to tell its kind.
pub(crate) fn start_of(path: &Path) -> io::Result<Vec<u8>> {
    let mut start = vec![];
    fs_err::File::open(path)?.take(START_BYTES).read_to_end(&mut start)?;
    Ok(start)
}

/// Where an export of any format goes, with every link resolved.
pub(crate) fn resolve(client: &Client, typed: &Path) -> Result<PathBuf> {
    let given = client.locate(typed);
    let path = paths::real(&given);
    let why = if typed == Path::new("-") {
        "it is not a plain file"
    } else if !folder_of(&given).is_dir() {
        "there is no such folder"
    } else if Zone::of(&client.profile, &path) != Zone::Outside {
        "it is inside a profile"
    } else {
        return Ok(path);
    };
    Err(AuditError::BadOutput { path: typed.to_owned(), why }.into())
}

/// Moves the file at `path` to a free name beside it, with its `signature` if any.
pub(crate) fn keep_earlier(path: &Path, signature: &Path) -> io::Result<PathBuf> {
    let read = |file: &Path| match disk::if_found(fs_err::metadata(file))? {
        Some(found) if found.is_file() => fs_err::read(file).map(Some),
        _ => Ok(None),
    };
    let (signed, mut number) = (read(signature)?, 0);
    loop {
        number += 1;
        let mut ending = std::ffi::OsString::from(format!("earlier-{number}"));
        ending.extend(path.extension().into_iter().flat_map(|it| [".".as_ref(), it]));
        let kept = path.with_extension(ending);
        let kept_signature = signature::beside(&kept);
        // An attempt that failed may have copied the signature, which therefore goes first.
        let is_taken = disk::exists(&kept)?
            || disk::exists(&kept_signature)? && read(&kept_signature)? != signed;
        if let Some(signed) = signed.as_deref().filter(|_| !is_taken) {
            // A copy, since the export may have been named by a link on another disk.
            disk::replace_file(&kept_signature, signed)?;
        }
        if !is_taken && moves::rename_if_free(path, &kept)? {
            return Ok(kept);
        }
    }
}
