//! Getting back what the store has lost, from wherever a good copy lies.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyy_names::{SkillName, SkillPath};
use anyy_package::Package;
use anyy_store::{Batch, Lost, Store, StoreError, Tree};

use super::{Affected, UpkeepError};
use crate::audit::{Object, Source as _, VerifiedExport};
use crate::checkout::Checkout;
use crate::checkout::displaced::Displaced;
use crate::checkout::leftovers::Mover;
use crate::checkout::slot::Slot;
use crate::checkout::staging::{Contents, Staging};
use crate::{Client, Error, Notice, Profile, Result, source};

/// The files that a repair was given.
#[derive(Default)]
pub(crate) struct Sources {
    /// Read again when they are needed, so that only one is in memory. A pipe cannot be.
    packages: Vec<(PathBuf, Option<Package>)>,
    exports: Vec<VerifiedExport>,
}

impl Sources {
    pub(crate) fn open(client: &Client, files: &[PathBuf]) -> Result<Self> {
        let mut sources = Self::default();
        for file in files {
            let is_file = client.locate(file).is_file();
            match source::open(client, file) {
                Ok(package) => sources.packages.push((file.clone(), (!is_file).then_some(package))),
                Err(error) if !is_file => return Err(error),
                Err(package) => sources.exports.push(open_export(client, file, package)?),
            }
        }
        Ok(sources)
    }

    /// The bytes that `id` is the hash of, whatever their kind, if an export has them.
    pub(crate) fn exported(&self, id: &str) -> Option<Vec<u8>> {
        let object = Object::Blob(id.parse().ok()?);
        let bytes = self.exports.iter().find_map(|export| export.source().bytes(object).ok());
        bytes.map(std::sync::Arc::unwrap_or_clone)
    }

    /// Stores each of `wanted` that a checkout or one of these files holds.
    pub(crate) fn heal(
        &self,
        client: &Client,
        mut batch: Batch<'_>,
        wanted: &BTreeSet<Lost>,
    ) -> Result<()> {
        for place in places(&client.profile, &batch)? {
            match place.scan(&client.profile, &batch) {
                Ok(checkout) => {
                    in_checkout(&checkout, wanted).try_for_each(|(_, bytes)| batch.heal(&bytes))?
                }
                Err(cause) => client.notify(Notice::new(
                    "not_searched",
                    format!("a checkout could not be searched for good copies: {cause}"),
                )),
            }
        }
        for (file, held) in &self.packages {
            let package = held.clone().map_or_else(|| source::open(client, file), Ok)?;
            let files = package.files.iter().map(|(path, file)| (path, &file.bytes[..]));
            let tree = source::tree(&package);
            among(&tree, files, wanted).try_for_each(|(_, bytes)| batch.heal(&bytes))?;
        }
        for object in wanted.iter().filter(|it| !matches!(it, Lost::Revision(_))) {
            if let Some(bytes) = self.exported(&object.to_string()) {
                batch.heal(&bytes)?;
            }
        }
        Ok(batch.commit_objects()?)
    }
}

fn open_export(client: &Client, file: &Path, as_package: Error) -> Result<VerifiedExport> {
    VerifiedExport::open(client, file).map_err(|export| {
        let (package, export) = (as_package.into(), export.into());
        UpkeepError::NotASource { file: file.to_owned(), package, export }.into()
    })
}

/// A folder that may hold good copies.
enum Place {
    Live(SkillName),
    Displaced(Displaced, Slot),
}

impl Place {
    fn scan(&self, profile: &Profile, store: &Store) -> Result<Checkout> {
        match self {
            Self::Live(name) => Checkout::scan(profile, store, name),
            Self::Displaced(displaced, slot) => displaced.scan(profile, store, slot),
        }
    }
}

fn places(profile: &Profile, store: &Store) -> Result<Vec<Place>> {
    let live = store.skills()?.into_iter().map(|(name, _)| Place::Live(name));
    let displaced = Displaced::all_slots(profile)?.into_iter();
    Ok(live.chain(displaced.map(|(folder, slot)| Place::Displaced(folder, slot))).collect())
}

/// Each live or displaced checkout, read when its turn comes.
pub(super) fn checkouts(
    profile: &Profile,
    store: &Store,
) -> Result<impl Iterator<Item = Checkout>> {
    Ok(places(profile, store)?.into_iter().filter_map(|place| place.scan(profile, store).ok()))
}

/// Those of `wanted` that a checkout holds, with their bytes.
pub(super) fn in_checkout<'a>(
    checkout: &'a Checkout,
    wanted: &'a BTreeSet<Lost>,
) -> impl Iterator<Item = (Lost, Cow<'a, [u8]>)> {
    among(&checkout.tree, checkout.files.iter().map(|(path, it)| (path, &it.bytes[..])), wanted)
}

fn among<'a>(
    tree: &'a Tree,
    files: impl Iterator<Item = (&'a SkillPath, &'a [u8])>,
    wanted: &'a BTreeSet<Lost>,
) -> impl Iterator<Item = (Lost, Cow<'a, [u8]>)> {
    let blobs = files.map(|(path, bytes)| (Lost::Blob(tree.files[path].blob), bytes.into()));
    let all = blobs.chain([(Lost::Tree(tree.id()), tree.to_text().into())]);
    all.filter(|(object, _)| wanted.contains(object))
}

/// Writes out again each of the `missing` checkouts whose content can be read.
///
/// No operation is needed: a staging folder named after the head is one that recovery finishes.
pub(crate) fn restore_checkouts(
    client: &Client,
    store: &Store,
    missing: &[Affected],
) -> Result<Vec<Notice>> {
    let (profile, mut notices) = (&client.profile, vec![]);
    let Some(head) = store.head()? else { return Ok(notices) };
    let mut staging = Staging::new(profile);
    for (index, Affected { name, revision, .. }) in missing.iter().enumerate() {
        client.progress("Restoring", index, missing.len());
        let read = store.tree_of(*revision).and_then(|tree| {
            let files =
                tree.files.iter().map(|(path, it)| Ok((path.clone(), store.blob(it.blob)?)));
            Ok((files.collect::<Result<BTreeMap<_, _>, StoreError>>()?, tree))
        });
        let (files, tree) = match read {
            Err(error) if error.is_lost() => continue,
            read => read?,
        };
        let bytes = |path: &SkillPath| files.get(path).map(Vec::as_slice);
        let old = Checkout::scan(profile, store, name)?;
        staging.put(name, &old, None, &Contents { tree: &tree, bytes: &bytes })?;
    }
    // The head is in the log already, so here the folder's name is the commit point.
    staging.sync()?;
    staging.name_after(head)?;
    if let Some(swaps) = staging.into_swaps(head) {
        let mut mover = Mover::new(client, &mut notices);
        swaps.finish(&mut mover, store, store.operation_count()?)?;
    }
    Ok(notices)
}
