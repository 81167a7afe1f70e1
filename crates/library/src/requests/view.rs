use std::path::{Path, PathBuf};

use anyy_names::{SkillName, SkillPath};
use anyy_store::{RevisionId, Store, disk};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use crate::checkout::Checkout;
use crate::discovery::{self, Found, bundled};
use crate::select::{self, Managed};
use crate::{Client, Error, Request, Result, Rev, Source, source};

/// Reads one file of a skill: from its folder, from a revision, or from a package.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct View {
    /// A skill's name, or the path of a ZIP.
    pub target: String,
    /// By default `SKILL.md`.
    pub path: Option<String>,
    pub revision: Option<Rev>,
    /// Also lists the skill's files.
    pub list_files: bool,
}

/// The answer to [`View`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Viewed {
    pub name: SkillName,
    pub path: SkillPath,
    /// `None` for a checkout or a package.
    pub revision: Option<RevisionId>,
    #[serde(flatten)]
    pub content: Content,
    /// Empty unless asked for.
    pub files: Vec<SkillPath>,
}

/// A file's bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "encoding", content = "content")]
pub enum Content {
    #[serde(rename = "utf-8")]
    Text(String),
    #[serde(rename = "base64")]
    Binary(String),
}

impl Content {
    pub(super) fn new(bytes: Vec<u8>) -> Self {
        match String::from_utf8(bytes) {
            Ok(text) => Self::Text(text),
            Err(error) => Self::Binary(BASE64_STANDARD.encode(error.as_bytes())),
        }
    }

    /// Exactly the file's bytes, whichever way they travelled.
    pub fn into_bytes(self) -> Vec<u8> {
        match self {
            Self::Text(text) => text.into_bytes(),
            Self::Binary(encoded) => BASE64_STANDARD.decode(encoded).unwrap_or_default(),
        }
    }
}

impl Request for View {
    type Response = Viewed;

    fn serve(self, client: &Client) -> Result<Viewed> {
        let path = select::path_or_entry_file(self.path.as_deref())?;
        let location = client.locate(&self.target);
        let is_file = location.exists() && !location.is_dir();
        let in_skill = if select::is_path(&self.target) {
            None
        } else {
            client.read(|store| {
                let mut notices = vec![];
                if self.revision.is_none()
                    && let Some(found) =
                        discovery::find_and_tell(client, store, &self.target, &mut notices)?
                {
                    notices.into_iter().for_each(|notice| client.notify(notice));
                    return self.discovered(client, store, found, path.clone()).map(Some);
                }
                let name = match Managed::find(&client.profile, store, &self.target) {
                    Err(Error::NoSuchSkill { .. }) if is_file => return Ok(None),
                    Err(Error::NotManaged(name)) if self.revision.is_none() => name,
                    skill => match &self.revision {
                        Some(rev) => {
                            return in_revision(client, store, skill?, rev, path.clone()).map(Some);
                        }
                        None => skill?.installed()?.name,
                    },
                };
                let root = client.profile.checkout(&name);
                on_disk(client, store, root, name, path.clone(), self.list_files).map(Some)
            })?
        };
        // A package may be a pipe that never ends, and must not keep every change waiting.
        let mut viewed = in_skill.map_or_else(|| self.in_package(client, path), Ok)?;
        if !self.list_files {
            viewed.files.clear();
        }
        Ok(viewed)
    }
}

impl View {
    fn in_package(&self, client: &Client, path: SkillPath) -> Result<Viewed> {
        let mut package = source::open(client, Path::new(&self.target))?;
        if self.revision.is_some() {
            return Err(Error::RevisionOfPackage);
        }
        let files = package.files.keys().cloned().collect();
        let Some(file) = package.files.remove(&path) else {
            return Err(select::no_such_file(self.target.clone(), path, files));
        };
        let content = Content::new(file.bytes);
        Ok(Viewed { name: package.frontmatter.name, path, revision: None, content, files })
    }

    fn discovered(
        &self,
        client: &Client,
        store: &Store,
        found: Found,
        path: SkillPath,
    ) -> Result<Viewed> {
        if found.source != Source::Bundled {
            return on_disk(client, store, found.real_folder()?, found.name, path, self.list_files);
        }
        let files = vec![SkillPath::entry_file()];
        if !path.is_entry_file() {
            return Err(select::no_such_file(found.name.to_string(), path, files));
        }
        let content = Content::new(bundled::TEXT.to_vec());
        Ok(Viewed { name: found.name, path, revision: None, content, files })
    }
}

/// A file of the folder `root`, which need not be a checkout.
pub(super) fn on_disk(
    client: &Client,
    store: &Store,
    root: PathBuf,
    name: SkillName,
    path: SkillPath,
    list_files: bool,
) -> Result<Viewed> {
    let current = store.skill(&name)?.state.in_force();
    let scan = |only: Option<&Path>| {
        Checkout::scan_folder(&client.profile, store, &name, root.clone(), current, only)
    };
    let real_path = follow_links(&root, &path)?;
    let mut checkout =
        scan(Some(real_path.as_ref()).filter(|_| !list_files))?.require_folder(&name)?;
    let Some(file) = checkout.files.remove(&real_path) else {
        if checkout.local.iter().any(|local| Path::new(real_path.as_str()).starts_with(local)) {
            return Err(Error::LocalFile(path));
        }
        if let Some(why) = checkout.why_unstorable(&real_path) {
            return Err(Error::Unstorable { why: why.to_owned(), path });
        }
        let files = scan(None)?.files.into_keys().collect();
        return Err(select::no_such_file(name.to_string(), path, files));
    };
    let files = checkout.tree.files.into_keys().collect();
    Ok(Viewed { name, path, revision: None, content: Content::new(file.bytes), files })
}

fn in_revision(
    client: &Client,
    store: &Store,
    skill: Managed,
    rev: &Rev,
    path: SkillPath,
) -> Result<Viewed> {
    let (label, revision) = skill.resolve_for(client, store, rev)?;
    let tree = store.tree(revision.tree)?;
    let place = format!("{label} of {}", skill.name);
    let entry = select::file(&tree, &place, &path)?;
    let files = tree.files.into_keys().collect();
    let bytes = store.blob(entry.blob).map_err(|cause| Error::of_file(cause, &place, &path))?;
    let content = Content::new(bytes);
    Ok(Viewed { name: skill.name, path, revision: Some(label.id), content, files })
}

/// Where `path` really is, as long as that is inside `root`.
pub(super) fn follow_links(root: &Path, path: &SkillPath) -> Result<SkillPath> {
    let Ok(real) = fs_err::canonicalize(root.join(path)) else { return Ok(path.clone()) };
    let real_root = disk::if_found(fs_err::canonicalize(root))?.unwrap_or_default();
    let inside = real.strip_prefix(real_root).map_err(|_| Error::LeavesSkill(path.clone()))?;
    Ok(inside.to_str().and_then(|it| it.parse().ok()).unwrap_or_else(|| path.clone()))
}
