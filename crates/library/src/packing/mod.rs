//! A skill's files, from wherever they are, as the package that they make. `pack` writes that
//! package and `inspect` reads it, so the two cannot disagree on what would install.

mod destination;
mod error;
mod folder;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyy_names::{ENTRY_FILE, SkillName, SkillPath};
use anyy_package::{File, Frontmatter, write_zip};
use anyy_store::Store;

pub(crate) use self::destination::Destination;
pub use self::error::PackError;
use crate::checkout::Checkout;
use crate::discovery::{Found, bundled};
use crate::select::{self, Managed};
use crate::{Client, Error, Label, Notice, Result, Rev, Source, discovery, paths, phrases};

/// What a user's `NAME|ZIP|DIR` stands for.
pub(crate) enum Subject {
    Managed(Managed),
    Discovered(Found),
    /// Paths start at the caller's folder.
    Folder(PathBuf),
    /// It need not exist.
    File(PathBuf),
}

/// The files that go into a package, and what was passed over.
#[derive(Default)]
pub(crate) struct Gathered {
    pub(crate) files: BTreeMap<SkillPath, File>,
    /// The revision that the files are exactly.
    pub(crate) revision: Option<Label>,
    pub(crate) has_edits: bool,
    /// Local files and earlier packages, which do not belong in a package.
    pub(crate) left_out: Vec<String>,
    /// What belongs to the skill and cannot be packed, each with the reason.
    pub(crate) unpackable: Vec<String>,
    pub(crate) notices: Vec<Notice>,
}

impl Subject {
    /// A name goes before a folder or a file that is called so.
    pub(crate) fn find(
        client: &Client,
        store: &Store,
        target: &str,
        revision: Option<&Rev>,
        notices: &mut Vec<Notice>,
    ) -> Result<Self> {
        let path = client.locate(target);
        let exists = !target.is_empty() && path.exists();
        let at_path =
            || if path.is_dir() { Self::Folder(target.into()) } else { Self::File(target.into()) };
        if select::is_path(target) {
            return Ok(at_path());
        }
        let managed = Managed::find(&client.profile, store, target);
        // The history of an uninstalled skill outlives its claim to the name.
        let is_history = revision.is_some() && managed.is_ok();
        let found = if is_history {
            None
        } else {
            discovery::find_and_tell(client, store, target, notices)?
        };
        let (subject, home) = match (found, managed) {
            (Some(found), _) => {
                let folder = found.folder.clone();
                (Self::Discovered(found), folder)
            }
            (None, Ok(skill)) if skill.state.removed && exists && !is_history => {
                return Ok(at_path());
            }
            (None, Ok(skill)) => {
                let checkout = client.profile.checkout(&skill.name);
                (Self::Managed(skill), checkout)
            }
            (None, Err(Error::NotManaged(name))) => {
                let folder = client.profile.checkout(&name);
                (Self::Folder(folder.clone()), folder)
            }
            (None, Err(Error::NoSuchSkill { .. })) if exists => return Ok(at_path()),
            (None, Err(error)) => return Err(error),
        };
        if exists && !paths::is_same_folder(&path, &home) {
            let message = format!(
                "{target} is taken as the name of a skill; for the one in this folder, write {}",
                phrases::folder_argument(target.as_ref())
            );
            notices.push(Notice::new("name_before_path", message));
        }
        Ok(subject)
    }
}

impl Gathered {
    pub(crate) fn revision(
        client: &Client,
        store: &Store,
        skill: &Managed,
        rev: &Rev,
    ) -> Result<Self> {
        let (label, revision) = skill.resolve_for(client, store, rev)?;
        let mut files = BTreeMap::new();
        let place = format!("{label} of {}", skill.name);
        for (path, entry) in store.tree(revision.tree)?.files {
            let bytes = store.blob(entry.blob).map_err(|it| Error::of_file(it, &place, &path))?;
            files.insert(path, File { bytes, executable: entry.executable });
        }
        Ok(Self { files, revision: Some(label), ..Self::default() })
    }

    /// What agents read of a managed skill, hand edits included.
    pub(crate) fn checkout(client: &Client, store: &Store, skill: Managed) -> Result<Self> {
        let Managed { name, last, .. } = skill.installed()?;
        let checkout = Checkout::scan(&client.profile, store, &name)?.require_folder(&name)?;
        let has_edits = checkout.has_edits();
        // A shipped `.env` that was edited is no hand edit, but it is left out.
        let is_whole = checkout.files.len() == checkout.expected.files.len();
        let revision = (!has_edits && is_whole).then_some(last);
        Ok(Self { revision, has_edits, ..Self::scanned(checkout) })
    }

    /// The bundled skill is taken from the program, so that no profile is created for it.
    pub(crate) fn discovered(
        client: &Client,
        store: &Store,
        found: &Found,
        output: Option<&Path>,
    ) -> Result<Self> {
        if found.source != Source::Bundled {
            return Self::folder(client, store, &found.real_folder()?, output);
        }
        let file = File { bytes: bundled::TEXT.to_vec(), executable: false };
        Ok(Self { files: [(SkillPath::entry_file(), file)].into(), ..Self::default() })
    }

    /// Why the files are not one skill, told in their own paths and not a ZIP's.
    pub(crate) fn wrong_shape(&self, target: &str) -> Option<PackError> {
        let files = nested_entry_files(self.files.keys());
        if !self.files.keys().any(|it| it.as_str().eq_ignore_ascii_case(ENTRY_FILE)) {
            return Some(PackError::NoEntryFile { folder: target.into(), holds_skills: false });
        }
        let (target, is_stored) = (target.to_owned(), self.revision.is_some());
        (!files.is_empty()).then_some(PackError::NestedSkills { target, files, is_stored })
    }

    fn scanned(checkout: Checkout) -> Self {
        let unpackable = checkout.describe_unstorable();
        let left_out = checkout.local.iter().map(|path| path.display().to_string()).collect();
        let files = checkout.files.into_iter().map(|(path, file)| {
            let executable = checkout.tree.files.get(&path).is_some_and(|it| it.executable);
            (path, File { bytes: file.bytes, executable })
        });
        Self { files: files.collect(), left_out, unpackable, ..Self::default() }
    }

    /// Not yet validated. Without a usable name it is no package, whatever its wrapper.
    pub(crate) fn to_zip(&self) -> Result<Vec<u8>> {
        let name = self.files.get(ENTRY_FILE).and_then(|it| name_in(&it.bytes));
        Ok(write_zip(name.as_ref().map_or("skill", SkillName::as_str), &self.files)?)
    }
}

/// Each `SKILL.md` below the top of a skill, which no package may hold.
pub(crate) fn nested_entry_files<'a>(paths: impl Iterator<Item = &'a SkillPath>) -> Vec<String> {
    let nested = paths.filter(|it| it.file_name() == ENTRY_FILE && !it.is_entry_file());
    nested.map(ToString::to_string).collect()
}

fn name_in(skill_md: &[u8]) -> Option<SkillName> {
    Frontmatter::parse(skill_md).ok().map(|it| it.name)
}
