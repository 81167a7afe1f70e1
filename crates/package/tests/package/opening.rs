//! From a path on disk to a package.

use anyy_package::{Package, PackageError};
use sha2::{Digest, Sha256};

use crate::builder::*;

#[test]
fn the_content_decides_and_not_the_extension() {
    let folder = tempfile::tempdir().unwrap();
    let (path, zip) = (folder.path().join("notes.skill"), beside_skill([]));
    fs_err::write(&path, &zip).unwrap();

    let package = Package::open(&path).unwrap();

    assert_eq!(paths(&package), ["SKILL.md"]);
    assert_eq!(package.sha256, <[u8; 32]>::from(Sha256::digest(&zip)));
}

#[test]
fn a_missing_file_and_a_folder_each_have_their_own_error() {
    let folder = tempfile::tempdir().unwrap();
    let missing = Package::open(&folder.path().join("a.zip")).unwrap_err();
    assert_eq!(missing.code(), "package_not_found");
    assert_eq!(Package::open(folder.path()).unwrap_err().code(), "package_is_folder");
}

#[test]
#[cfg(unix)]
fn an_unreadable_file_is_refused_without_its_path() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("loop.zip");
    fs_err::os::unix::fs::symlink(&path, &path).unwrap();

    let error = Package::open(&path).unwrap_err();

    assert_eq!(error.code(), "package_unreadable");
    assert!(error.to_string().contains("Too many levels of symbolic links"), "{error}");
    assert!(!error.to_string().contains("loop.zip"), "{error}");
}

#[test]
#[cfg(unix)]
fn an_endless_file_is_read_only_up_to_the_limit() {
    let error = Package::open("/dev/zero".as_ref()).unwrap_err();
    assert!(matches!(error, PackageError::ArchiveTooLarge), "{error}");
}

#[test]
fn a_file_that_is_not_a_zip_is_called_what_it_is() {
    let tar = [&[b'a'; 257][..], b"ustar"].concat();
    for (bytes, what) in [
        (&b""[..], "the file is empty"),
        (SKILL_MD.as_bytes(), "it looks like a bare SKILL.md"),
        (b"\n<!DOCTYPE html>", "it looks like a web page"),
        (b"\x1f\x8b\x08", "it is a gzip file"),
        (&tar, "it is a tar file"),
        (b"version https://git-lfs.github.com/spec/v1", "it is a Git LFS pointer"),
        (b"404: Not Found", "it does not start as one does"),
    ] {
        assert_eq!(refused(bytes, "not_a_zip").to_string(), format!("not a ZIP: {what}"));
    }
}
