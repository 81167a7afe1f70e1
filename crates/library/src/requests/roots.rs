use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyy_names::SkillName;
use serde::{Deserialize, Serialize};

use crate::config::{self, Config, Setting};
use crate::discovery::{self, DiscoveryError};
use crate::{Client, Notice, Request, Result, Source, links, paths};

/// Lists the external roots, after adding or removing one. Neither is an operation.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Roots {
    List,
    Add(#[serde(with = "crate::rpc::paths")] PathBuf),
    Remove(#[serde(with = "crate::rpc::paths")] PathBuf),
}

/// The answer to [`Roots`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RootList {
    /// In order of precedence.
    pub roots: Vec<Root>,
    /// The root that was added or removed, unless that changed nothing.
    pub changed: Option<String>,
    pub notices: Vec<Notice>,
    /// The setting is saved, but not every link could be changed. A notice says why.
    pub unfinished: bool,
}

/// A folder that is searched for external skills.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Root {
    pub path: String,
    pub exists: bool,
    /// How many skills lie below it, broken and shadowed ones included.
    pub skills: usize,
}

impl Request for Roots {
    type Response = RootList;

    fn serve(self, client: &Client) -> Result<RootList> {
        let mut list = RootList::default();
        let installed = match &self {
            Self::List => client.read(discovery::installed)?,
            Self::Add(folder) => set(client, folder, true, &mut list)?,
            Self::Remove(folder) => set(client, folder, false, &mut list)?,
        };
        let config = Config::load(client).map_err(|it| it.after_saving(list.changed.is_some()))?;
        let found = discovery::search(client, &config, &|name| installed.contains(name));
        list.notices.extend(found.notices);
        let roots = config.roots.iter().map(|root| {
            let below = found.skills.iter().filter(|it| it.folder.starts_with(root));
            Root {
                path: root.to_string_lossy().into_owned(),
                exists: root.is_dir(),
                skills: below.filter(|it| it.source == Source::External).count(),
            }
        });
        Ok(RootList { roots: roots.collect(), ..list })
    }
}

/// Returns the names that are installed.
fn set(
    client: &Client,
    folder: &Path,
    is_wanted: bool,
    list: &mut RootList,
) -> Result<HashSet<SkillName>> {
    let mut folder = client.typed_folder(folder)?;
    // A link is kept as it is, since its owner may point it elsewhere later.
    if folder.components().any(|it| it == std::path::Component::ParentDir) {
        folder = paths::real(&folder);
    }
    let text = config::as_text(&folder)?.to_owned();
    if is_wanted && !folder.is_dir() {
        return Err(DiscoveryError::NotAFolder(folder).into());
    } else if is_wanted && client.profile.holds(&folder) {
        return Err(DiscoveryError::InsideProfile(folder).into());
    } else if !Config::has(client, Setting::Roots, &folder)? && !is_wanted {
        return Err(DiscoveryError::NoSuchRoot(folder).into());
    }
    client.configure("changing the roots", |owner, store| {
        let is_changed = Config::set(client, owner, Setting::Roots, &folder, is_wanted)?;
        list.changed = is_changed.then_some(text);
        list.unfinished = links::refresh(client, store, &mut list.notices);
        discovery::installed(store)
    })
}
