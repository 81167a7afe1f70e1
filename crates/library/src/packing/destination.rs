//! Where packages are written: all of them, each whole, once the last one has been made.

use std::path::{Path, PathBuf};

use anyy_names::SkillName;
use anyy_package::Package;
use anyy_store::disk;

use super::PackError;
use crate::output::{self, Output, Whole, Zone, folder_of};
use crate::paths::{self, nearest_existing};
use crate::{Client, DiscoveryError, Result};

pub(crate) struct Destination {
    /// As the user wrote it.
    given: PathBuf,
    /// With the links resolved that exist.
    real: PathBuf,
    is_folder: bool,
    staged: Vec<Whole>,
}

impl Destination {
    /// `given` is a folder if it is one already, or ends in a slash.
    pub(crate) fn new(client: &Client, given: PathBuf, skills: usize) -> Result<Self> {
        let path = client.locate(&given);
        let is_folder = path.is_dir() || given.to_string_lossy().ends_with('/');
        if !is_folder && skills > 1 {
            return Err(PackError::SeveralToOneFile(given).into());
        }
        let real = paths::real(&path);
        let found = nearest_existing(&real);
        if real.is_relative() {
            return Err(DiscoveryError::NoWorkingFolder.into());
        } else if !found.is_dir() && (is_folder || found != real) {
            return Err(PackError::FileInTheWay(found.to_owned()).into());
        } else if Zone::of(&client.profile, &real) == Zone::Reserved {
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
        // While it is empty, this finishes an earlier attempt to make it.
        disk::create_folder(nearest_existing(folder_of(&place)))?;
        let mut file = Output::create(client, place, 0o666)?;
        file.write(zip)?;
        self.staged.push(file.close()?);
        Ok((shown, replaced))
    }

    pub(crate) fn finish(self, client: &Client) -> Result<()> {
        client.about_to_commit(None)?;
        let folder = self.file().map_or(&*self.real, folder_of);
        let is_new = !folder.exists();
        disk::create_folder(folder)?;
        if is_new {
            client.apply_umask(folder, 0o777);
        }
        Ok(output::put_in_place(self.staged)?)
    }
}
