//! Finding a place for what an old checkout holds and no revision does.

use std::io;
use std::path::{Path, PathBuf};

use anyy_names::SkillName;
use anyy_store::{Time, disk};

use super::carried::Carried;
use super::moves::Moves;
use super::{Checkout, Presence, moves};
use crate::{Client, Notice, Profile};

#[derive(Default)]
pub(crate) struct Leftovers {
    local: Vec<PathBuf>,
    carried: Carried,
    /// Each with its description.
    unstorable: Vec<(PathBuf, String)>,
    is_not_a_folder: bool,
}

/// Moves leftovers, and says where to.
pub(crate) struct Mover<'a> {
    pub(crate) profile: &'a Profile,
    pub(crate) now: Time,
    pub(crate) notices: &'a mut Vec<Notice>,
}

impl<'a> Mover<'a> {
    pub(crate) fn new(client: &'a Client, notices: &'a mut Vec<Notice>) -> Self {
        Self { profile: &client.profile, now: client.now(), notices }
    }
}

impl Leftovers {
    pub(crate) fn of(old: &Checkout) -> Self {
        let paths = old.unstorable.iter().map(|(path, _)| path.clone());
        Self {
            local: old.local.clone(),
            carried: Carried::of(old),
            unstorable: paths.zip(old.describe_unstorable()).collect(),
            is_not_a_folder: old.presence == Presence::Other,
        }
    }
}

impl Mover<'_> {
    /// Takes the leftovers out of `old`. Local files go to `home`, if there is one and it has
    /// room for them, and the rest under `kept/`.
    pub(super) fn clear_out(
        &mut self,
        name: &SkillName,
        old: &Path,
        leftovers: &Leftovers,
        home: Option<&Path>,
    ) -> io::Result<()> {
        if leftovers.is_not_a_folder {
            return self.keep_whole(name, old, "what stood in place of its folder");
        }
        if home.is_some() {
            leftovers.carried.remember(self.profile, name, old)?;
        }
        self.move_across(name, old, leftovers, home)
    }

    /// Keeps the local files of an uninstalled skill until it comes back.
    pub(super) fn park(
        &mut self,
        name: &SkillName,
        old: &Path,
        leftovers: &Leftovers,
    ) -> io::Result<()> {
        let parked = self.profile.parked(name);
        self.clear_out(name, old, leftovers, Some(&parked))?;
        if !leftovers.local.is_empty() {
            let what: Vec<_> = leftovers.local.iter().map(|it| it.display().to_string()).collect();
            self.notices.push(Notice::parked(name, &what, &parked));
        }
        Ok(())
    }

    /// Brings back whatever [`Self::park`] kept.
    pub(super) fn unpark(&mut self, name: &SkillName) -> io::Result<()> {
        let parked = self.profile.parked(name);
        if !disk::exists(&parked)? {
            return Ok(());
        }
        let paths = disk::children(&parked)?;
        let local = paths.iter().filter_map(|path| Some(path.file_name()?.into())).collect();
        let leftovers = Leftovers { local, ..Leftovers::default() };
        self.move_across(name, &parked, &leftovers, Some(&self.profile.checkout(name)))?;
        fs_err::remove_dir_all(&parked)
    }

    pub(super) fn keep_whole(
        &mut self,
        name: &SkillName,
        path: &Path,
        what: &str,
    ) -> io::Result<()> {
        let kept = moves::keep(self.profile, name.as_str(), self.now, path)?;
        self.notices.push(Notice::moved_aside(name, &[what.into()], &kept));
        Ok(())
    }

    fn move_across(
        &mut self,
        name: &SkillName,
        old: &Path,
        leftovers: &Leftovers,
        home: Option<&Path>,
    ) -> io::Result<()> {
        let (mut moved, mut homeless) = (Moves::default(), vec![]);
        for path in &leftovers.local {
            match home {
                Some(home) => homeless.extend(moved.carry(old, home, path)?),
                None => homeless.push(path.clone()),
            }
        }
        let why = if home.is_some() { "its place is taken" } else { "left in a replaced folder" };
        let homeless = homeless.into_iter().map(|path| {
            let description = format!("your {} ({why})", path.display());
            (path, description)
        });
        let (paths, what): (Vec<_>, Vec<_>) =
            homeless.chain(leftovers.unstorable.iter().cloned()).unzip();
        if !paths.is_empty() {
            let kept = moves::new_kept_folder(self.profile, name.as_str(), self.now)?;
            for path in paths {
                if disk::exists(&old.join(&path))? {
                    moved.keep_at(&old.join(&path), &kept.join(&path))?;
                }
            }
            self.notices.push(Notice::moved_aside(name, &what, &kept));
        }
        moved.sync()
    }
}
