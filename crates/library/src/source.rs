//! What a user gave as a package: only a local ZIP will do.

use std::collections::BTreeMap;
use std::path::Path;

use anyy_names::SkillPath;
use anyy_package::{File, Package, PackageError, is_named_like_package};
use anyy_store::{Origin, Tree, TreeEntry};

use crate::{Client, Error, Result, audit, parallel};

pub(crate) fn open(client: &Client, source: &Path) -> Result<Package> {
    Package::open(&client.locate_input(source)).map_err(|error| refusal(client, source, error))
}

/// Why `source` could not be opened, in the light of what the user probably took it for.
pub(crate) fn refusal(client: &Client, source: &Path, error: PackageError) -> Error {
    let folder = &client.caller.folder;
    let path = client.locate(source);
    let text = source.to_string_lossy().into_owned();
    if path.is_dir() {
        Error::FolderSource(source.to_owned())
    } else if !path.exists() && is_github(&text, folder) {
        Error::GitHubSource(text)
    } else if !path.exists() && is_url(&text) {
        Error::UrlSource(text)
    } else if may_be_of_export(&error) && is_export(&path) {
        Error::ExportSource(source.to_owned())
    } else {
        Error::Package { path: source.to_owned(), source: error.into(), others: vec![] }
    }
}

/// The tree that a package installs as.
pub(crate) fn tree(package: &Package) -> Tree {
    tree_of(&package.files)
}

pub(crate) fn tree_of(files: &BTreeMap<SkillPath, File>) -> Tree {
    let threads = parallel::threads_for_files(files.values().map(|it| it.bytes.len() as u64));
    let files = parallel::map(files, threads, |(path, file)| {
        (path.clone(), TreeEntry::of(&file.bytes, file.executable))
    });
    Tree { files: files.into_iter().collect() }
}

/// What a revision records of the file or folder that it came from.
pub(crate) fn origin(path: &Path, sha256: Option<[u8; 32]>) -> Origin {
    let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Origin { file, sha256: sha256.map(hex::encode), commit: None }
}

/// Whether `text`, which names no file, was meant as somewhere to fetch from.
pub(crate) fn is_url(text: &str) -> bool {
    text.contains("://") || text.starts_with("git@")
}

/// Whether the file at `path` starts as an export does. A pipe would have been read already.
pub(crate) fn is_export(path: &Path) -> bool {
    path.is_file() && audit::output::start_of(path).is_ok_and(|start| audit::is_export(&start))
}

/// Whether an export, given as a package, could be refused so.
pub(crate) fn may_be_of_export(error: &PackageError) -> bool {
    use PackageError::{ArchiveTooLarge, NoSkill, TooManyEntries};
    matches!(error, NoSkill { .. } | ArchiveTooLarge | TooManyEntries)
}

/// `owner/repo` and its longer forms, unless that is more likely a mistyped path.
fn is_github(text: &str, folder: &Path) -> bool {
    if ["github:", "gh:", "github.com/"].iter().any(|start| text.starts_with(start)) {
        return true;
    }
    text.split_once('/').is_some_and(|(owner, rest)| {
        owner.starts_with(|c: char| c.is_ascii_alphanumeric())
            && owner.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
            && !rest.is_empty()
            && !is_named_like_package(rest)
            && !folder.join(owner).exists()
    })
}
