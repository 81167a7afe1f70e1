use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyy_names::{SkillName, is_litter};
use anyy_package::Package;
use anyy_store::{RevisionId, Store, TreeId};
use serde::{Deserialize, Serialize};

use crate::checkout::Checkout;
use crate::packing::{Destination, Gathered, Subject};
use crate::{Client, Error, Notice, PackError, Request, Result, Rev, some_of, source};

/// Writes a package of each skill. If any is refused, each such is named and none is written.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Pack {
    /// Each a skill's name, or the path of a folder.
    pub targets: Vec<String>,
    /// For managed skills; by default the current one.
    pub revision: Option<Rev>,
    /// A file, or a folder in which each package is `NAME.zip`.
    #[serde(with = "crate::rpc::paths")]
    pub output: PathBuf,
}

/// The answer to [`Pack`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Packed {
    pub packages: Vec<PackedSkill>,
    pub notices: Vec<Notice>,
}

/// One package that was written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PackedSkill {
    pub name: SkillName,
    pub path: String,
    /// What the package installs as.
    pub tree: TreeId,
    /// `None` unless the package is exactly a revision.
    pub revision: Option<RevisionId>,
    pub number: Option<u64>,
    pub files: usize,
    /// Of the ZIP, as is `sha256`.
    pub size: u64,
    pub sha256: String,
    /// The local files and earlier packages that were in the folder.
    pub left_out: Vec<String>,
    /// Whether a package was at `path` before.
    pub replaced: bool,
}

impl Request for Pack {
    type Response = Packed;

    fn serve(self, client: &Client) -> Result<Packed> {
        let mut output = Destination::new(client, self.output.clone(), self.targets.len())?;
        let mut packed = Packed::default();
        let (mut seen, mut refusals) = (HashMap::new(), vec![]);
        // A pattern such as `skills/*/` also matches what an archiver left among them.
        let has_more_than_litter = !self.targets.iter().all(|it| is_litter_path(it));
        for (done, target) in self.targets.iter().enumerate() {
            client.progress("Packing", done, self.targets.len());
            let notices = &mut packed.notices;
            if has_more_than_litter && is_litter_path(target) {
                notices
                    .push(Notice::new("left_out", format!("left out {target}, which is litter")));
                continue;
            }
            let (gathered, zip, package) = match self.build(client, target, &output, notices) {
                Err(Error::Pack(refusal)) => {
                    refusals.push(refusal);
                    continue;
                }
                built => built?,
            };
            let (name, tree) = (package.frontmatter.name.clone(), source::tree(&package).id());
            match seen.insert(name.clone(), (target, tree)) {
                None => {}
                Some((_, first)) if first == tree => continue,
                Some((first, _)) => {
                    let (first, second) = (first.clone(), target.clone());
                    refusals.push(PackError::SameNameTwice { name: name.clone(), first, second });
                }
            }
            if !refusals.is_empty() {
                continue;
            }

            let (path, replaced) = output.stage(client, &name, &zip)?;
            let path = path.display().to_string();
            let mut note = |code: &str, what: String| {
                notices.push(Notice::new(code, format!("{name}: {what}")));
            };
            gathered.notices.into_iter().for_each(|it| note(&it.code, it.message));
            package.notices.iter().for_each(|it| note(it.code(), it.to_string()));
            if !gathered.left_out.is_empty() {
                note("left_out", format!("left out {}", some_of(&gathered.left_out)));
            }
            packed.packages.push(PackedSkill {
                name,
                path,
                tree,
                revision: gathered.revision.map(|it| it.id),
                number: gathered.revision.map(|it| it.number),
                files: package.files.len(),
                size: zip.len() as u64,
                sha256: hex::encode(package.sha256),
                left_out: gathered.left_out,
                replaced,
            });
        }
        let mut refusals = refusals.into_iter();
        match (refusals.next(), Vec::from_iter(refusals)) {
            (None, _) => output.finish(client).map(|()| packed),
            (Some(only), others) if others.is_empty() => Err(only.into()),
            (Some(first), others) => Err(PackError::Several { first: first.into(), others }.into()),
        }
    }
}

fn is_litter_path(target: &str) -> bool {
    Path::new(target).file_name().and_then(|it| it.to_str()).is_some_and(is_litter)
}

impl Pack {
    /// The files of `target`, their ZIP, and what the installer reads in that.
    fn build(
        &self,
        client: &Client,
        target: &str,
        output: &Destination,
        notices: &mut Vec<Notice>,
    ) -> Result<(Gathered, Vec<u8>, Package)> {
        // Read one at a time, so that no change waits for all the compression.
        let gathered = client.read(|store| self.gather(client, store, target, output, notices))?;
        let zip = gathered.to_zip()?;
        let package = Package::from_bytes(&zip).map_err(|cause| PackError::WouldNotInstall {
            target: target.to_owned(),
            cause: cause.into(),
        })?;
        Ok((gathered, zip, package))
    }

    fn gather(
        &self,
        client: &Client,
        store: &Store,
        target: &str,
        output: &Destination,
        notices: &mut Vec<Notice>,
    ) -> Result<Gathered> {
        let subject = Subject::find(client, store, target, self.revision.as_ref(), notices)?;
        let gathered = match (subject, &self.revision) {
            (Subject::Managed(skill), Some(rev)) => Gathered::revision(client, store, &skill, rev)?,
            (Subject::Managed(skill), None) => {
                let gathered = Gathered::revision(client, store, &skill, &Rev::Current)?;
                let (name, current) = (&skill.name, skill.last);
                if Checkout::survey(&client.profile, store, name)?.has_edits() {
                    let message = format!(
                        "{name} has hand edits, which are not in {current} and so not in the \
                         package; `anyy skills save {name}` records them"
                    );
                    notices.push(Notice::new("edits_not_packed", message));
                }
                gathered
            }
            (Subject::Folder(_) | Subject::Discovered(_), Some(_)) => {
                return Err(PackError::NoRevisions(target.to_owned()).into());
            }
            (Subject::Discovered(found), None) => {
                Gathered::discovered(client, store, &found, output.file())?
            }
            (Subject::Folder(folder), None) => {
                Gathered::folder(client, store, &folder, output.file())?
            }
            (Subject::File(path), _) if client.locate(&path).exists() => {
                return Err(PackError::NotAFolder(path).into());
            }
            (Subject::File(path), _) => return Err(PackError::NoFolder(path).into()),
        };
        if !gathered.unpackable.is_empty() {
            let (target, files) = (target.to_owned(), gathered.unpackable);
            return Err(PackError::Unpackable { target, files }.into());
        }
        gathered.wrong_shape(target).map_or(Ok(gathered), |error| Err(error.into()))
    }
}
