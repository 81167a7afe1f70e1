use std::path::{Path, PathBuf};

use anyy_names::SkillName;
use anyy_store::disk;
use serde::{Deserialize, Serialize};

use crate::config::{self, Config, Setting};
use crate::discovery::DiscoveryError;
use crate::{Client, Notice, Request, Result, links, paths};

/// From now on keeps a link in `folder` to each enabled managed or external skill.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Link {
    #[serde(with = "crate::rpc::paths")]
    pub folder: PathBuf,
    /// Moves aside each folder in the way whose files equal the installed skill's.
    pub adopt: bool,
}

/// Removes the links that this profile made in `folder`, and makes no more.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Unlink {
    #[serde(with = "crate::rpc::paths")]
    pub folder: PathBuf,
}

/// The answer to [`Link`] and to [`Unlink`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Linked {
    pub folder: String,
    /// The skills that an agent now finds there.
    pub skills: Vec<SkillName>,
    pub added: Vec<SkillName>,
    pub removed: Vec<SkillName>,
    /// Those of `added` for which a folder was moved aside.
    pub adopted: Vec<SkillName>,
    pub blocked: Vec<Blocked>,
    pub notices: Vec<Notice>,
    /// The setting is saved, but not every link could be changed. A notice says why.
    pub unfinished: bool,
}

/// A skill whose place is taken by something that this profile did not make.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Blocked {
    pub name: SkillName,
    pub path: String,
    pub reason: String,
}

impl Request for Link {
    type Response = Linked;

    fn serve(self, client: &Client) -> Result<Linked> {
        let folder = resolve(client, &self.folder)?;
        if client.profile.holds(&folder) {
            return Err(DiscoveryError::InsideProfile(folder).into());
        } else if folder.is_symlink() || folder.exists() && !folder.is_dir() {
            return Err(DiscoveryError::NotAFolder(folder).into());
        }
        // A mistake in the file must refuse the request before a folder is made.
        Config::load(client)?;
        disk::create_folder(&folder)?;
        client.configure("linking", |owner, store| {
            Config::set(client, owner, Setting::Links, &folder, true)?;
            Ok(Linked::of(&folder, |it| links::renew(client, store, &folder, self.adopt, it)))
        })
    }
}

impl Request for Unlink {
    type Response = Linked;

    fn serve(self, client: &Client) -> Result<Linked> {
        let folder = resolve(client, &self.folder)?;
        if !Config::has(client, Setting::Links, &folder)?
            && links::Ledger::of(&client.profile, &folder)?.is_none()
        {
            let notice = Notice::new("not_linked", format!("{} was not linked", folder.display()));
            return Ok(Linked { notices: vec![notice], ..Linked::new(&folder) });
        }
        client.configure("unlinking", |owner, _| {
            Config::set(client, owner, Setting::Links, &folder, false)?;
            Ok(Linked::of(&folder, |report| links::remove(client, &folder, report)))
        })
    }
}

impl Linked {
    pub(crate) fn new(folder: &Path) -> Self {
        Self { folder: folder.to_string_lossy().into_owned(), ..Self::default() }
    }

    /// The report of `job`, which runs once the setting is saved and so cannot refuse any more.
    fn of(folder: &Path, job: impl FnOnce(&mut Self) -> Result<()>) -> Self {
        let mut report = Self::new(folder);
        if let Err(cause) = job(&mut report) {
            report.notices.push(Notice::unfinished(&cause));
            report.unfinished = true;
        }
        report
    }
}

fn resolve(client: &Client, folder: &Path) -> Result<PathBuf> {
    let folder = paths::real(&client.typed_folder(folder)?);
    config::as_text(&folder)?;
    Ok(folder)
}
