use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyy_names::{ENTRY_FILE, SkillPath};

use crate::archive::{self, Archive};
use crate::contents::{Contents, check_layout, read_frontmatter};
use crate::listing::Listing;
use crate::root::Root;
use crate::{File, Frontmatter, Notice, Package, PackageError};

/// All that can be learned of a package, whether or not it would install.
#[derive(Debug, Default)]
pub struct Survey {
    /// Empty if it would install.
    pub problems: Vec<PackageError>,
    pub notices: Vec<Notice>,
    pub frontmatter: Option<Frontmatter>,
    /// Those that could be extracted. Where the ZIP is not shaped as one skill, they have the
    /// paths that it gives them.
    pub files: BTreeMap<SkillPath, File>,
}

impl Survey {
    /// Fails only if there is no file to read.
    pub fn open(path: &Path) -> Result<Self, PackageError> {
        Ok(Self::of(&archive::read_file(path)?))
    }

    /// Reads all that can be read of `zip`, within the limits of a package.
    pub fn of(zip: &[u8]) -> Self {
        match Package::check(zip) {
            Ok(Package { frontmatter, files, notices, .. }) => {
                Self { problems: Vec::new(), notices, frontmatter: Some(frontmatter), files }
            }
            Err(problems) => {
                let mut survey = Self { problems: problems.into_vec(), ..Self::default() };
                let mut met = Vec::new();
                let last = survey.salvage(zip, &mut met).err();
                // The first reading stops where it finds no one skill, and this one goes on.
                let known: BTreeSet<String> =
                    survey.problems.iter().map(|it| it.to_string()).collect();
                let met = met.into_iter().chain(last);
                survey.problems.extend(met.filter(|it| !known.contains(&it.to_string())));
                survey
            }
        }
    }

    fn salvage(
        &mut self,
        zip: &[u8],
        problems: &mut Vec<PackageError>,
    ) -> Result<(), PackageError> {
        let mut archive = Archive::new(zip)?;
        let listing = Listing::read(&mut archive, &mut Vec::new())?;
        let mut outside = Vec::new();
        let root = Root::find(listing.paths(), &mut outside).ok().filter(|_| outside.is_empty());
        let root = root.unwrap_or(Root { wrapper: None, entry_file: ENTRY_FILE });
        let mut contents = Contents::default();
        let outcome = contents.extract(&mut archive, &listing, &root, problems);
        self.files = contents.files;
        check_layout(&self.files, problems);

        // An entry file that lies above all the others is the skill's own.
        let entries = self.files.iter().filter(|(path, _)| path.file_name() == ENTRY_FILE);
        let top = entries.clone().map(|(path, _)| path.folders().count()).min();
        let mut entries = entries.filter(|(path, _)| Some(path.folders().count()) == top);
        if let (Some((_, only)), None) = (entries.next(), entries.next()) {
            self.frontmatter = read_frontmatter(only, problems);
            self.notices.extend(self.frontmatter.iter().flat_map(|it| it.notices.clone()));
        }
        outcome
    }
}
