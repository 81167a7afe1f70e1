use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyy_names::SkillName;
use anyy_store::{Store, disk};

use crate::{Error, Result, paths};

/// Where one profile keeps things. Nothing inside it relies on its own path, so it can be moved.
#[derive(Clone, Debug)]
pub struct Profile {
    root: PathBuf,
}

impl Profile {
    /// The profile called `name` under `home`. It is created by its first change.
    pub fn new(home: &Path, name: &str) -> Result<Self> {
        let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.');
        if !(1..=64).contains(&name.len())
            || name.starts_with(['.', '-'])
            || !name.chars().all(is_plain)
        {
            return Err(Error::BadProfileName(name.to_owned()));
        }
        Ok(Self::at(Self::folder_of_all(&std::path::absolute(home)?).join(name)))
    }

    pub(crate) fn at(root: PathBuf) -> Self {
        Self { root }
    }

    /// The `home` that the `anyy` command uses, unless it is told of another.
    pub fn usual_home(users_home: &Path) -> PathBuf {
        users_home.join(".anyy")
    }

    /// The folder that holds every profile of `home`.
    pub fn folder_of_all(home: &Path) -> PathBuf {
        home.join("profiles")
    }

    /// The profile's own folder, which need not exist yet.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The `home` that it was made with.
    pub fn home(&self) -> &Path {
        self.root.ancestors().nth(2).unwrap_or(&self.root)
    }

    /// The `name` that it was made with.
    pub fn name(&self) -> &str {
        self.root.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    /// The folder that agents scan. Only checkouts belong in it.
    pub fn skills(&self) -> PathBuf {
        self.root.join("skills")
    }

    /// The folder of a managed skill.
    pub fn checkout(&self, name: &SkillName) -> PathBuf {
        self.skills().join(name)
    }

    /// The Gateway's socket and token.
    pub fn gateway(&self) -> PathBuf {
        self.root.join("gateway")
    }

    /// Transcripts and reviews.
    pub fn conversations(&self) -> PathBuf {
        self.root.join("conversations")
    }

    /// The settings, which need not exist.
    pub fn config(&self) -> PathBuf {
        self.root.join("config.toml")
    }

    /// The log and the settings. Every change writes to one of them.
    pub fn records(&self) -> [PathBuf; 2] {
        [Store::log_path(&self.store()), self.config()]
    }

    pub(crate) fn store(&self) -> PathBuf {
        self.root.join("store")
    }

    pub(crate) fn lock(&self) -> PathBuf {
        self.root.join("lock")
    }

    /// Checkouts on their way in. Anything here is the work of a change that has not finished.
    pub(crate) fn staging(&self) -> PathBuf {
        self.root.join("staging")
    }

    /// Checkouts that were replaced a moment ago, in which a program may still be writing.
    pub(crate) fn displaced(&self) -> PathBuf {
        self.root.join("displaced")
    }

    /// What history cannot hold and a checkout had no room for. Only the user deletes it.
    pub(crate) fn kept(&self) -> PathBuf {
        self.root.join("kept")
    }

    pub(crate) fn local(&self) -> PathBuf {
        self.root.join("local")
    }

    /// The local files of an uninstalled skill.
    pub(crate) fn parked(&self, name: &SkillName) -> PathBuf {
        self.local().join(name)
    }

    /// The list of a skill's files that stay local whatever its `.gitignore` says.
    pub(crate) fn carried_list(&self, name: &SkillName) -> PathBuf {
        self.parked(name).with_extension("carried")
    }

    /// What only saves time, and can be deleted.
    pub(crate) fn cache(&self) -> PathBuf {
        self.root.join("cache")
    }

    /// The record of each link that was made in an agent's folder.
    pub(crate) fn links(&self) -> PathBuf {
        self.root.join("links")
    }

    /// Whether `path` is, or leads to, something inside the profile.
    pub(crate) fn holds(&self, path: &Path) -> bool {
        paths::real(path).starts_with(paths::real(&self.root))
    }

    pub(crate) fn exists(&self) -> io::Result<bool> {
        Ok(disk::if_found(fs_err::metadata(&self.root))?.is_some())
    }

    /// [`Self::create`], unless anyone has ever owned the profile.
    pub(crate) fn create_unless_used(&self) -> io::Result<()> {
        if self.lock().exists() { Ok(()) } else { self.create() }
    }

    /// Creates the folder, private to its user from its first moment, or makes private one
    /// that the user made.
    pub fn create(&self) -> io::Result<()> {
        let profiles = self.root.parent().unwrap_or(&self.root);
        disk::create_folder(profiles)?;
        let created = std::fs::DirBuilder::new().mode(0o700).recursive(true).create(&self.root);
        created.map_err(|error| {
            let cause = format!("failed to create directory `{}`: {error}", self.root.display());
            io::Error::new(error.kind(), cause)
        })?;
        // One that its user has made read-only stays so.
        let mode = fs_err::metadata(&self.root)?.mode() & 0o700;
        fs_err::set_permissions(&self.root, PermissionsExt::from_mode(mode))?;
        disk::sync_path(profiles)
    }

    /// Creates `staging/` and `skills/`, which are durable by the next commit.
    pub(crate) fn create_checkout_folders(&self) -> io::Result<()> {
        let (staging, skills) = (self.staging(), self.skills());
        let has_staging = staging.is_dir();
        if has_staging && fs_err::metadata(&skills).is_ok_and(|it| it.nlink() > 2) {
            return Ok(());
        } else if !fs_err::exists(self.store())? {
            // Its creation syncs the folder that all three are in.
            return [staging, skills].iter().try_for_each(fs_err::create_dir_all);
        }
        // It is empty between changes, which `create_folder` would answer with a sync.
        if !has_staging {
            disk::create_folder(&staging)?;
        }
        disk::create_folder(&skills)
    }
}
