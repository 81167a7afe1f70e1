//! The skills that another program may hand to its model, and their files as they are on disk.

use std::path::{Path, PathBuf};

use anyy_names::{ENTRY_FILE, SkillName, SkillPath};
use anyy_store::{RevisionId, Store};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use super::catalog::{Reach, reach};
use super::view::{follow_links, on_disk};
use crate::catalog::{self, Audience};
use crate::checkout::Checkout;
use crate::{
    Client, Content, Listed, Notice, Request, Result, Source, entry, parallel, paths, select,
};

/// Lists by name the skills that are enabled, trusted, and neither shadowed nor broken.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Shelf {
    /// Only this one.
    pub name: Option<SkillName>,
}

/// A skill on the [`Shelf`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shelved {
    pub name: SkillName,
    pub description: String,
    pub source: Source,
    /// The entry file.
    pub location: String,
    pub revision: Option<RevisionId>,
    /// False for a skill that only a person may start.
    pub model_invocable: bool,
}

/// Describes every file of some skills that the [`Shelf`] gave.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Manifests {
    pub skills: Vec<Shelved>,
}

/// One skill of the answer to [`Manifests`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub name: SkillName,
    /// Every key, from the very bytes that `files` describes.
    pub frontmatter: Map<String, Value>,
    /// No local file is among them.
    pub files: Vec<FileDigest>,
}

/// One file of a [`Manifest`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileDigest {
    pub path: SkillPath,
    pub size: u64,
    pub sha256: String,
}

/// Reads one file of a skill on the [`Shelf`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReadShelved {
    pub name: String,
    pub path: String,
}

impl Request for Shelf {
    type Response = Vec<Shelved>;

    fn serve(self, client: &Client) -> Result<Vec<Shelved>> {
        let skills = match &self.name {
            Some(name) => catalog::rows_of(client, name)?,
            None => catalog::listing(client, Audience::Model)?.skills,
        };
        let usable = skills.into_iter().filter(|it| reach(it).0 >= Reach::Person);
        let shelved = usable.filter_map(|skill| {
            let Listed { name, description, source, revision, model_invocable, .. } = skill;
            let location = skill.location?;
            Some(Shelved { name, description, source, location, revision, model_invocable })
        });
        Ok(shelved.collect())
    }
}

impl Request for Manifests {
    type Response = Vec<Manifest>;

    fn serve(self, client: &Client) -> Result<Vec<Manifest>> {
        let Self { skills } = self;
        let threads = parallel::threads_for(skills.len() * 4);
        let manifests = client
            .read(|store| Ok(parallel::map(&skills, threads, |it| it.manifest(client, store))))?;
        // One skill that cannot be read hides no other.
        let tell = |skill: &Shelved, cause| {
            client
                .notify(Notice::new("not_served", format!("{} is left out: {cause}", skill.name)));
        };
        let manifests = manifests.into_iter().zip(&skills);
        Ok(manifests.filter_map(|(it, skill)| it.map_err(|why| tell(skill, why)).ok()).collect())
    }
}

impl Request for ReadShelved {
    type Response = Option<(Shelved, Content)>;

    /// `None` if the skill is not on the shelf.
    fn serve(self, client: &Client) -> Result<Self::Response> {
        let path = select::path(&self.path)?;
        let Ok(name) = self.name.parse() else { return Ok(None) };
        let Some(skill) = Shelf { name: Some(name) }.serve(client)?.pop() else { return Ok(None) };
        let viewed = client
            .read(|store| on_disk(client, store, skill.root(), skill.name.clone(), path, false))?;
        Ok(Some((skill, viewed.content)))
    }
}

impl Shelved {
    /// The folder of its entry file.
    pub fn folder(&self) -> &Path {
        let location = Path::new(&self.location);
        location.parent().unwrap_or(location)
    }

    /// Discovery follows links to folders. A checkout is never one.
    fn root(&self) -> PathBuf {
        let folder = self.folder();
        if self.source == Source::Managed { folder.to_owned() } else { paths::real(folder) }
    }

    fn manifest(&self, client: &Client, store: &Store) -> Result<Manifest, String> {
        let (name, root) = (&self.name, self.root());
        let scan = || {
            let current = store.skill(name)?.state.in_force();
            Checkout::scan_folder(&client.profile, store, name, root, current, None)
        };
        let checkout = scan().map_err(|it| it.to_string())?;
        let links = checkout.unstorable.iter().filter_map(|(path, _)| {
            let path: SkillPath = path.to_str()?.parse().ok()?;
            let file = checkout.files.get(&follow_links(&checkout.root, &path).ok()?)?;
            Some((path, &file.bytes[..]))
        });
        let files = checkout.files.iter().map(|(path, file)| (path.clone(), &file.bytes[..]));
        let files: Vec<_> = files.chain(links).collect();
        let entry_file = files.iter().find(|(path, _)| path.as_str() == ENTRY_FILE).map(|it| it.1);
        let frontmatter = entry::read(name, entry_file).map_err(|it| it.to_string())?;
        let frontmatter = frontmatter.to_json(entry_file.unwrap_or_default());
        let files = files.into_iter().map(|(path, bytes)| FileDigest {
            path,
            size: bytes.len() as u64,
            sha256: hex::encode(Sha256::digest(bytes)),
        });
        Ok(Manifest { name: name.clone(), frontmatter, files: files.collect() })
    }
}
