use std::path::{Path, PathBuf};

use anyy_names::{SkillName, SkillPath};
use anyy_store::BlobId;
use serde::{Deserialize, Serialize};

use crate::checkout::Checkout;
use crate::{Client, Label, Request, Result, paths, select};

/// Says what the library knows of one path in a skill's folder.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Examine {
    pub name: SkillName,
    #[serde(with = "crate::rpc::paths")]
    pub folder: PathBuf,
    pub path: String,
}

/// The answer to [`Examine`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Examined {
    pub path: SkillPath,
    /// Whether it is one of the user's own files, which never enter history.
    pub is_local: bool,
    pub enabled: bool,
    /// The current revision, if the folder is a managed skill's checkout.
    pub revision: Option<Label>,
    /// What that revision has at the path.
    pub content: Option<BlobId>,
}

impl Request for Examine {
    type Response = Examined;

    fn serve(self, client: &Client) -> Result<Examined> {
        let Self { name, folder, path } = self;
        let (profile, path) = (&client.profile, select::path(&path)?);
        client.read(|store| {
            let skill = store.skill(&name)?;
            let is_checkout = paths::is_same_folder(&folder, &profile.checkout(&name));
            let current = skill.state.in_force().filter(|_| is_checkout);
            let only = Path::new(path.as_str());
            let root = paths::real(&folder);
            let checkout = Checkout::scan_folder(profile, store, &name, root, current, Some(only))?;
            Ok(Examined {
                is_local: checkout.local.iter().any(|local| only.starts_with(local)),
                enabled: !skill.state.disabled,
                revision: current.zip(skill.number).map(|(id, number)| Label { id, number }),
                content: checkout.expected.files.get(&path).map(|entry| entry.blob),
                path,
            })
        })
    }
}
