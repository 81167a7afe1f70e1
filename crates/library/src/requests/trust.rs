use std::path::PathBuf;

use anyy_names::SkillName;
use serde::{Deserialize, Serialize};

use crate::config::{self, Config, Setting};
use crate::discovery::{self, DiscoveryError, workspace};
use crate::{Client, Request, Result, Source, paths};

/// Lets a workspace's skills reach a model, or stops that.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trust {
    /// Any folder of the workspace. By default the caller's.
    #[serde(with = "crate::rpc::paths")]
    pub folder: Option<PathBuf>,
    pub revoke: bool,
}

/// The answer to [`Trust`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trusted {
    /// The root of the folder's repository, or outside any, the folder itself.
    pub workspace: String,
    pub trusted: bool,
    pub changed: bool,
    /// The workspace's skills, as seen from the folder.
    pub skills: Vec<SkillName>,
}

impl Request for Trust {
    type Response = Trusted;

    fn serve(self, client: &Client) -> Result<Trusted> {
        let folder = self.folder.unwrap_or_default();
        let folder = paths::real(&client.typed_folder(&folder)?);
        let trusted = !self.revoke;
        if trusted && !folder.is_dir() {
            return Err(DiscoveryError::NotAFolder(folder).into());
        }
        // The folder may have been trusted before it became part of a repository.
        let is_listed = self.revoke && Config::has(client, Setting::Trusted, &folder)?;
        let root = workspace::root(&folder);
        let workspace = config::as_text(root)?.to_owned();
        let changed = is_listed || Config::has(client, Setting::Trusted, root)? != trusted;
        if changed {
            client.configure("changing what is trusted", |owner, _| {
                if is_listed {
                    Config::set(client, owner, Setting::Trusted, &folder, false)?;
                }
                Config::set(client, owner, Setting::Trusted, root, trusted)
            })?;
        }
        let late = |error: crate::Error| error.after_saving(changed);
        let installed = client.read(discovery::installed).map_err(late)?;
        let config = Config { trusted: vec![], ..Config::load(client).map_err(late)? };
        let is_managed = |name: &SkillName| installed.contains(name);
        let found = discovery::search(client, &config, &is_managed);
        let found = found.with_workspace(client, &folder, &is_managed);
        let skills =
            found.skills.into_iter().filter(|it| it.source == Source::Local && !it.trusted);
        Ok(Trusted { workspace, trusted, changed, skills: skills.map(|it| it.name).collect() })
    }
}
