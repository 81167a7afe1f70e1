//! Where packages are written: all of them, each whole, once the last one has been made.

use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyy_names::{SkillName, UNFINISHED_PREFIX};
use anyy_package::Package;
use anyy_store::disk;
use tempfile::TempPath;

use super::PackError;
use crate::{Client, Profile, Result, config};

pub(crate) struct Output {
    /// As the user wrote it.
    given: PathBuf,
    /// With the links resolved that exist.
    real: PathBuf,
    is_folder: bool,
    staged: Vec<(TempPath, PathBuf)>,
}

impl Output {
    /// `given` is a folder if it is one already, or ends in a slash.
    pub(crate) fn new(client: &Client, given: PathBuf, skills: usize) -> Result<Self> {
        let path = client.locate(&given);
        let is_folder = path.is_dir() || given.to_string_lossy().ends_with('/');
        if !is_folder && skills > 1 {
            return Err(PackError::SeveralToOneFile(given).into());
        }
        let path: PathBuf = path.components().collect();
        let found = nearest_existing(&path);
        if !found.is_dir() && (is_folder || found != path) {
            return Err(PackError::FileInTheWay(found.to_owned()).into());
        }
        let mut real = fs_err::canonicalize(found)?;
        real.extend(path.components().skip(found.components().count()));
        if is_reserved(&client.profile, &real) {
            return Err(PackError::InsideProfile(given).into());
        }
        Ok(Self { given, real, is_folder, staged: vec![] })
    }

    /// The one file that is to be written, unless the output is a folder.
    pub(crate) fn file(&self) -> Option<&Path> {
        (!self.is_folder).then_some(&self.real)
    }

    /// Returns the path to show, and whether a package of the same skill is to be replaced there.
    pub(crate) fn stage(
        &mut self,
        client: &Client,
        name: &SkillName,
        zip: &[u8],
    ) -> Result<(PathBuf, bool)> {
        let (mut shown, mut place) = (self.given.clone(), self.real.clone());
        if self.is_folder {
            shown.push(format!("{name}.zip"));
            place.push(format!("{name}.zip"));
        }
        let replaced = match disk::if_found(fs_err::metadata(&place))? {
            None => false,
            // As `mktemp` leaves it.
            Some(found) if found.is_file() && found.len() == 0 => false,
            Some(found) => match found.is_file().then(|| Package::open(&place)) {
                Some(Ok(package)) if package.frontmatter.name == *name => true,
                Some(Ok(package)) => {
                    let other = package.frontmatter.name;
                    return Err(PackError::OtherPackage { path: shown, other }.into());
                }
                _ => return Err(PackError::InTheWay(shown).into()),
            },
        };
        let folder = nearest_existing(place.parent().unwrap_or(&place));
        let write = || {
            // While it is empty, this finishes an earlier attempt to make it.
            disk::create_folder(folder)?;
            let mut file = tempfile::Builder::new()
                .prefix(UNFINISHED_PREFIX)
                .permissions(Permissions::from_mode(0o666))
                .tempfile_in(folder)?;
            client.apply_umask(file.path(), 0o666);
            file.write_all(zip)?;
            disk::sync_path(file.path())?;
            Ok(file.into_temp_path())
        };
        let unfinished = write().map_err(|error| failed(&shown, &error))?;
        self.staged.push((unfinished, place));
        Ok((shown, replaced))
    }

    pub(crate) fn finish(self, client: &Client) -> Result<()> {
        client.about_to_commit(None)?;
        let folder = self.file().and_then(Path::parent).unwrap_or(&self.real).to_owned();
        let is_new = !folder.exists();
        disk::create_folder(&folder)?;
        if is_new {
            client.apply_umask(&folder, 0o777);
        }
        for (unfinished, place) in self.staged {
            unfinished.persist(&place).map_err(|it| failed(&place, &it.error))?;
        }
        Ok(disk::sync_path(&folder)?)
    }
}

/// Of this profile and those beside it, only the skills' folders are the user's to write in.
fn is_reserved(profile: &Profile, path: &Path) -> bool {
    let profiles = config::real(profile.root().parent().unwrap_or(profile.root()));
    let beside = path.strip_prefix(profiles).ok().map(|it| it.iter().nth(1));
    let own = path.strip_prefix(config::real(profile.root())).ok().map(|it| it.iter().next());
    own.or(beside).is_some_and(|part| part.is_none_or(|it| it != "skills"))
}

fn nearest_existing(path: &Path) -> &Path {
    path.ancestors().find(|it| it.exists()).unwrap_or(path)
}

fn failed(path: &Path, cause: &io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("failed to write `{}`: {cause}", path.display()))
}
