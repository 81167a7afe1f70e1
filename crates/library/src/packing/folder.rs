//! The files of any folder, by the rules that hold for a checkout.

use std::io::Read;
use std::path::Path;

use anyy_names::{ENTRY_FILE, MAX_CONTENT_BYTES, SkillName, SkillPath};
use anyy_package::{Notice as PackageNotice, Package, is_named_like_package};
use anyy_store::Store;

use super::{Gathered, PackError, name_in};
use crate::checkout::Checkout;
use crate::select::Managed;
use crate::{Client, Notice, Result, paths};

impl Gathered {
    /// `output` is where the package is to go, which may be inside `folder`.
    pub(crate) fn folder(
        client: &Client,
        store: &Store,
        folder: &Path,
        output: Option<&Path>,
    ) -> Result<Self> {
        let root = fs_err::canonicalize(client.locate(folder))?;
        let is_earlier_package = |name: Option<&SkillName>, path: &SkillPath| {
            let place = root.join(path);
            (Some(&*place) == output && !path.as_str().eq_ignore_ascii_case(ENTRY_FILE))
                || name.is_some_and(|it| is_package_of(it, &place))
        };
        // Only the profile knows all that is local in one of its own checkouts.
        let own_name = root.file_name().and_then(|it| it.to_str()?.parse::<SkillName>().ok());
        if let Some(name) = &own_name
            && paths::is_same_folder(&client.profile.checkout(name), &root)
            && let Ok(skill) = Managed::find(&client.profile, store, name.as_str())
            && !skill.state.removed
        {
            let mut gathered = Self::checkout(client, store, skill)?;
            if gathered.has_edits {
                let packages =
                    gathered.files.extract_if(.., |path, _| is_earlier_package(Some(name), path));
                gathered.left_out.extend(packages.map(|(path, _)| path.to_string()));
            }
            return Ok(gathered);
        }

        let entry = entry_file(&root, folder)?;
        let name = read_name(&root.join(&entry));
        let mut packages = vec![];
        let checkout = Checkout::scan_loose(root.clone(), |files| {
            let earlier = files.extract_if(.., |path| is_earlier_package(name.as_ref(), path));
            packages.extend(earlier.map(|it| it.to_string()));
        })?;
        let mut gathered = Self::scanned(checkout);
        gathered.left_out.extend(packages);

        let mut notices = vec![];
        if entry != ENTRY_FILE
            && let Some(file) = gathered.files.remove(&*entry)
        {
            gathered.files.insert(SkillPath::entry_file(), file);
            notices.push(PackageNotice::EntryFileRenamed { spelling: entry });
        }
        if let Some(name) = name.filter(|it| Some(it) != own_name.as_ref()) {
            let wrapper = root.file_name().unwrap_or_default().to_string_lossy().into_owned();
            notices.push(PackageNotice::WrapperDiffers { wrapper, name });
        }
        gathered.notices.extend(notices.iter().map(|it| Notice::new(it.code(), it)));
        Ok(gathered)
    }
}

/// The entry file's name as the folder spells it. Asking first spares a walk through a folder
/// that is no skill, such as a home folder.
fn entry_file(root: &Path, as_given: &Path) -> Result<String> {
    let mut names = vec![];
    for entry in fs_err::read_dir(root)? {
        names.extend(entry?.file_name().into_string());
    }
    // Capitals sort first.
    names.sort_unstable();
    if let Some(name) = names.iter().find(|name| name.eq_ignore_ascii_case(ENTRY_FILE)) {
        return Ok(name.clone());
    }
    let holds_skills = names.iter().any(|name| root.join(name).join(ENTRY_FILE).is_file());
    Err(PackError::NoEntryFile { folder: as_given.components().collect(), holds_skills }.into())
}

fn read_name(entry: &Path) -> Option<SkillName> {
    let mut bytes = vec![];
    let file = entry.is_file().then(|| fs_err::File::open(entry))?.ok()?;
    file.take(MAX_CONTENT_BYTES).read_to_end(&mut bytes).ok()?;
    name_in(&bytes)
}

/// A package of the skill, inside the skill, is what an earlier `pack` left there.
fn is_package_of(name: &SkillName, file: &Path) -> bool {
    let mut start = [0; 2];
    (is_named_like_package(file) || file.extension().is_none())
        && fs_err::File::open(file).and_then(|mut it| it.read_exact(&mut start)).is_ok()
        && start == *b"PK"
        && Package::open(file).is_ok_and(|it| it.frontmatter.name == *name)
}
