use std::collections::BTreeMap;
use std::path::Path;

use anyy_names::{ENTRY_FILE, SkillPath};
use sha2::{Digest, Sha256};

use crate::archive::{self, Archive};
use crate::contents::{Contents, check_layout, read_frontmatter};
use crate::listing::Listing;
use crate::root::Root;
use crate::{Frontmatter, Notice, PackageError, Problems};

/// One file of a skill, byte for byte as the archive holds it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    pub bytes: Vec<u8>,
    pub executable: bool,
}

/// One skill, read from a ZIP and wholly validated.
#[derive(Clone, Debug)]
pub struct Package {
    pub frontmatter: Frontmatter,
    /// Without the wrapper folder or litter. The entry file is always `SKILL.md`.
    pub files: BTreeMap<SkillPath, File>,
    /// The frontmatter's notices are among these.
    pub notices: Vec<Notice>,
    /// The SHA-256 of the archive.
    pub sha256: [u8; 32],
}

impl Package {
    /// Reads the package at `path`, which may also be a pipe.
    pub fn open(path: &Path) -> Result<Self, PackageError> {
        Self::from_bytes(&archive::read_file(path)?)
    }

    /// Reads the package that is all of `zip`. A refusal is the first problem found.
    pub fn from_bytes(zip: &[u8]) -> Result<Self, PackageError> {
        Self::check(zip).map_err(|problems| problems.first)
    }

    /// As [`Self::from_bytes`], but a refusal has every problem that could be reached.
    pub fn check(zip: &[u8]) -> Result<Self, Problems<PackageError>> {
        Problems::gather(|problems| Self::read(zip, problems))
    }

    fn read(zip: &[u8], problems: &mut Vec<PackageError>) -> Result<Self, PackageError> {
        let mut archive = Archive::new(zip)?;
        let listing = Listing::read(&mut archive, problems)?;
        let root = Root::find(listing.paths(), problems)?;
        let mut contents = Contents::default();
        contents.extract(&mut archive, &listing, &root, problems)?;
        let Contents { files, duplicates } = contents;
        check_layout(&files, problems);

        let entry = files.get(ENTRY_FILE);
        let Some(frontmatter) = entry.and_then(|it| read_frontmatter(it, problems)) else {
            // Why the entry file is unusable is already among the problems.
            return Err(problems.pop().unwrap_or(PackageError::NoSkill { packages: Vec::new() }));
        };

        let mut notices = Vec::new();
        if let Some(wrapper) = root.wrapper.filter(|&name| name != frontmatter.name.as_str()) {
            let name = frontmatter.name.clone();
            notices.push(Notice::WrapperDiffers { wrapper: wrapper.to_owned(), name });
        }
        if root.entry_file != ENTRY_FILE {
            notices.push(Notice::EntryFileRenamed { spelling: root.entry_file.to_owned() });
        }
        notices.extend(listing.notices);
        notices.extend(duplicates.into_iter().map(|path| Notice::DuplicateEntry { path }));
        notices.extend_from_slice(&frontmatter.notices);
        Ok(Self { frontmatter, files, notices, sha256: Sha256::digest(zip).into() })
    }
}
