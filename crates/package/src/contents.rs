//! An archive's files, and the checks that need their bytes.

use std::collections::{BTreeMap, BTreeSet};

use anyy_names::{Layout, LayoutError, SkillPath};

use crate::archive::Archive;
use crate::inflate::{Budget, Inflater};
use crate::listing::{Listing, Role};
use crate::root::Root;
use crate::{File, Frontmatter, PackageError};

#[derive(Default)]
pub(crate) struct Contents {
    pub files: BTreeMap<SkillPath, File>,
    /// The paths that came again with the same content.
    pub duplicates: BTreeSet<SkillPath>,
}

impl Contents {
    /// After a failure, what was extracted before it is still here.
    pub(crate) fn extract(
        &mut self,
        archive: &mut Archive<'_>,
        listing: &Listing,
        root: &Root<'_>,
        problems: &mut Vec<PackageError>,
    ) -> Result<(), PackageError> {
        let mut inflater = Inflater::new(archive.bytes, &listing.boundaries);
        inflater.run_ahead(archive);
        archive.for_each(|index, entry| {
            let outcome = match &listing.roles[index] {
                Role::Skipped => Ok(()),
                Role::Dropped => inflater.extract(entry, Budget::Dropped).map(drop),
                &Role::File { ref path, executable } => root.place(path).and_then(|place| {
                    let Some(place) = place else { return Ok(()) };
                    let bytes = inflater.extract(entry, self.budget_for(&place))?;
                    self.add(place, File { bytes, executable })
                }),
            };
            match outcome {
                Ok(()) => {}
                // Carrying on past these could cost work that no budget counts: a bzip2
                // stream can decode a whole block, and then fail before it yields a byte.
                Err(
                    last @ (PackageError::ContentTooLarge { .. }
                    | PackageError::DroppedTooLarge { .. }
                    | PackageError::OverlappingEntries { .. }
                    | PackageError::DamagedEntry { .. }),
                ) => return Err(last),
                Err(problem) => problems.push(problem),
            }
            Ok(())
        })
    }

    fn budget_for(&self, path: &SkillPath) -> Budget {
        if self.files.contains_key(path) { Budget::Dropped } else { Budget::Content }
    }

    fn add(&mut self, path: SkillPath, file: File) -> Result<(), PackageError> {
        match self.files.get(&path) {
            None => drop(self.files.insert(path, file)),
            Some(first) if *first == file => drop(self.duplicates.insert(path)),
            Some(_) => return Err(PackageError::ConflictingDuplicate { entry: path.to_string() }),
        }
        Ok(())
    }
}

pub(crate) fn read_frontmatter(
    entry: &File,
    problems: &mut Vec<PackageError>,
) -> Option<Frontmatter> {
    Frontmatter::check(&entry.bytes)
        .map_err(|faults| problems.extend(faults.into_vec().into_iter().map(PackageError::from)))
        .ok()
}

pub(crate) fn check_layout(files: &BTreeMap<SkillPath, File>, problems: &mut Vec<PackageError>) {
    let mut layout = Layout::default();
    for (path, file) in files {
        let Err(fault) = layout.add(path, file.bytes.len() as u64) else { continue };
        let entry = path.to_string();
        problems.push(match fault {
            LayoutError::Lookalike { path, other } => PackageError::PathsCollide { path, other },
            LayoutError::FileAndFolder(path) => PackageError::FileAndFolder { path },
            // Extraction rules these out.
            LayoutError::Duplicate(_) => PackageError::ConflictingDuplicate { entry },
            LayoutError::GitFolder(_) => PackageError::SpecialFile { entry },
            LayoutError::TooManyFiles => PackageError::TooManyEntries,
            LayoutError::TooLarge => PackageError::ContentTooLarge { entry },
        });
    }
}
